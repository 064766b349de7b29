//! The little of libclang that reading declarations takes.

use std::{
    ffi::{CStr, CString},
    ptr, slice,
};

use anyhow::{Result, anyhow, ensure};
use camino::Utf8Path;
use clang_sys::*;

/// Something in a parsed file. Parsed files are never freed, so it stays valid.
#[derive(Clone, Copy)]
pub struct Cursor(CXCursor);

/// A type in a parsed file.
#[derive(Clone, Copy)]
pub struct CType(CXType);

fn text(string: CXString) -> &'static str {
    // SAFETY: libclang gave the string, which is copied before it is disposed of.
    unsafe {
        let characters = clang_getCString(string);
        let copy =
            if characters.is_null() { String::new() } else { CStr::from_ptr(characters).to_string_lossy().into() };
        clang_disposeString(string);
        copy.leak()
    }
}

/// Parses `file` as C++, with its macros.
pub fn parse(file: &Utf8Path, flags: &[String]) -> Result<Cursor> {
    if !is_loaded() {
        load().map_err(|error| anyhow!("{error}\nhelp: install libclang, or set LIBCLANG_PATH"))?;
    }
    let flags = flags.iter().map(|flag| CString::new(flag.as_str())).collect::<Result<Vec<_>, _>>()?;
    let flags: Vec<_> = flags.iter().map(|flag| flag.as_ptr()).collect();
    let (name, count) = (CString::new(file.as_str())?, flags.len().try_into()?);
    // SAFETY: the strings outlive the call, and the unit is checked before it is used.
    unsafe {
        let (index, options) = (clang_createIndex(0, 0), CXTranslationUnit_DetailedPreprocessingRecord);
        let unit = clang_parseTranslationUnit(index, name.as_ptr(), flags.as_ptr(), count, ptr::null_mut(), 0, options);
        ensure!(!unit.is_null(), "libclang cannot read {file}");
        for diagnostic in (0..clang_getNumDiagnostics(unit)).map(|number| clang_getDiagnostic(unit, number)) {
            let message = text(clang_formatDiagnostic(diagnostic, clang_defaultDiagnosticDisplayOptions()));
            ensure!(clang_getDiagnosticSeverity(diagnostic) < CXDiagnostic_Error, "{message}");
        }
        Ok(Cursor(clang_getTranslationUnitCursor(unit)))
    }
}

/// Defines methods that hand `self` to one libclang function, which accepts any cursor or type.
macro_rules! queries {
    ($owner:ty { $($name:ident -> $result:ty = $function:ident $(then $wrap:expr)?;)* }) => {
        impl $owner {
            $(pub fn $name(self) -> $result {
                // SAFETY: `self` came from a unit that is still loaded.
                $($wrap)?(unsafe { $function(self.0) })
            })*
        }
    };
}

fn is_set(flag: u32) -> bool {
    flag != 0
}

queries!(Cursor {
    kind -> CXCursorKind = clang_getCursorKind;
    name -> &'static str = clang_getCursorSpelling then text;
    symbol -> &'static str = clang_Cursor_getMangling then text;
    ty -> CType = clang_getCursorType then CType;
    aliased -> CType = clang_getTypedefDeclUnderlyingType then CType;
    value -> i64 = clang_getEnumConstantDeclValue;
    is_definition -> bool = clang_isCursorDefinition then is_set;
    is_bit_field -> bool = clang_Cursor_isBitField then is_set;
    is_anonymous_member -> bool = clang_Cursor_isAnonymousRecordDecl then is_set;
    is_function_like -> bool = clang_Cursor_isMacroFunctionLike then is_set;
});

queries!(CType {
    spelling -> &'static str = clang_getTypeSpelling then text;
    declaration -> Cursor = clang_getTypeDeclaration then Cursor;
    canonical -> CType = clang_getCanonicalType then CType;
    named -> CType = clang_Type_getNamedType then CType;
    pointee -> CType = clang_getPointeeType then CType;
    element -> CType = clang_getArrayElementType then CType;
    result -> CType = clang_getResultType then CType;
    length -> i64 = clang_getArraySize;
    size -> i64 = clang_Type_getSizeOf;
    align -> i64 = clang_Type_getAlignOf;
    is_const -> bool = clang_isConstQualifiedType then is_set;
});

impl Cursor {
    pub fn children(self) -> Vec<Cursor> {
        extern "C" fn collect(child: CXCursor, _: CXCursor, children: CXClientData) -> CXChildVisitResult {
            // SAFETY: `children` is the vector below.
            unsafe { &mut *children.cast::<Vec<Cursor>>() }.push(Cursor(child));
            CXChildVisit_Continue
        }
        let mut children = Vec::new();
        // SAFETY: the vector outlives the visit.
        unsafe { clang_visitChildren(self.0, collect, (&raw mut children).cast()) };
        children
    }

    /// The file that the cursor is in.
    pub fn file(self) -> &'static str {
        let (mut file, ignored) = (ptr::null_mut(), ptr::null_mut());
        // SAFETY: libclang skips the results whose pointers are null.
        unsafe {
            clang_getExpansionLocation(clang_getCursorLocation(self.0), &mut file, ignored, ignored, ignored);
            text(clang_getFileName(file))
        }
    }

    /// The declaration as clang prints it, with its macros expanded.
    pub fn printed(self) -> &'static str {
        // SAFETY: a null policy means the default one.
        text(unsafe { clang_getCursorPrettyPrinted(self.0, ptr::null_mut()) })
    }

    /// The tokens that the cursor spans, without comments.
    pub fn tokens(self) -> Vec<&'static str> {
        let (mut tokens, mut count) = (ptr::null_mut(), 0);
        // SAFETY: libclang gives `count` tokens, and a macro's definition has at least its name.
        unsafe {
            let unit = clang_Cursor_getTranslationUnit(self.0);
            clang_tokenize(unit, clang_getCursorExtent(self.0), &mut tokens, &mut count);
            let tokens = slice::from_raw_parts(tokens, count as usize).iter();
            let code = tokens.filter(|&&token| clang_getTokenKind(token) != CXToken_Comment);
            code.map(|&token| text(clang_getTokenSpelling(unit, token))).collect()
        }
    }
}

impl CType {
    pub fn kind(self) -> CXTypeKind {
        self.0.kind
    }

    /// The parameter types of a function type.
    pub fn parameters(self) -> Vec<CType> {
        // SAFETY: the positions are below the count.
        unsafe { (0..clang_getNumArgTypes(self.0)).map(|at| CType(clang_getArgType(self.0, at as u32))).collect() }
    }
}
