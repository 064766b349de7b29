//! Turns the declarations of parsed headers into rows without actions.
#![allow(non_upper_case_globals, reason = "libclang's constants are matched on")]

use std::collections::{HashMap, HashSet};

use clang_sys::*;
use hipify_mappings::table::{Builtin, Declaration, Field, Record, Row, Signature, Type};

use super::clang::{CType, Cursor};

/// The section that a header's declarations go to, if they are wanted.
pub type Sections<'a> = &'a dyn Fn(&str) -> Option<&'static str>;

struct Reader<'a> {
    sections: Sections<'a>,
    macros: Vec<Row>,
    rows: Vec<Row>,
    positions: HashMap<&'static str, usize>,
}

/// The rows of `unit`, in its order.
pub fn rows(unit: Cursor, sections: Sections) -> Vec<Row> {
    let mut reader = Reader { sections, macros: Vec::new(), rows: Vec::new(), positions: HashMap::new() };
    reader.read_children(unit);
    let Reader { mut macros, rows, .. } = reader;

    let mut known: HashSet<_> = rows.iter().map(|row| row.name).collect();
    macros.retain(|row| {
        let is_kept = matches!(row.declaration, Declaration::Macro(body) if is_constant(row.name, body, &known));
        known.extend(is_kept.then_some(row.name));
        is_kept
    });
    [macros, rows].concat()
}

/// Version macros are left out, because they follow the configured version.
fn is_constant(name: &str, body: &str, known: &HashSet<&str>) -> bool {
    let is_version =
        ["_VERSION", "_MAJOR", "_MINOR", "_PATCH", "_PATCHLEVEL", "_BUILD"].iter().any(|end| name.ends_with(end));
    let mut words = body.split(|c| !is_word_part(c)).filter(|word| word.starts_with(|c: char| !c.is_ascii_digit()));
    let is_known = |word| word != name && (known.contains(word) || word == "sizeof" || Builtin::named(word).is_some());
    !is_version && !name.starts_with('_') && !body.is_empty() && words.all(is_known)
}

fn is_word_part(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// A tag, or the typedef name that stands in for a missing one.
fn tag(declaration: Cursor) -> Option<&'static str> {
    let name = declaration.ty().spelling().trim_start_matches("enum ").trim_start_matches("struct ");
    name.chars().all(is_word_part).then_some(name)
}

impl Reader<'_> {
    fn read_children(&mut self, parent: Cursor) {
        for cursor in parent.children() {
            match cursor.kind() {
                CXCursor_LinkageSpec | CXCursor_UnexposedDecl => self.read_children(cursor),
                CXCursor_MacroExpansion | CXCursor_InclusionDirective => {}
                _ => {
                    if let Some(header) = (self.sections)(cursor.file()) {
                        self.read(cursor, header);
                    }
                }
            }
        }
    }

    fn read(&mut self, cursor: Cursor, header: &'static str) {
        match (cursor.kind(), cursor.name()) {
            (CXCursor_MacroDefinition, name) if !cursor.is_function_like() => {
                let body = Declaration::Macro(macro_body(&cursor.tokens()[1..]));
                self.macros.retain(|row| row.name != name);
                self.macros.push(Row { header, name, major: None, declaration: body, action: None, native: None });
            }
            (CXCursor_FunctionDecl, name) if !cursor.is_definition() && cursor.symbol() == name => {
                let signature = self.signature(cursor.ty(), cursor);
                self.add(header, name, Declaration::Function { signature, symbol: None });
            }
            (CXCursor_EnumDecl, _) => {
                let Some(of) = tag(cursor) else { return };
                self.add(header, of, Declaration::Enum { typedef: false });
                for constant in cursor.children().into_iter().filter(|child| child.kind() == CXCursor_EnumConstantDecl)
                {
                    self.add(header, constant.name(), Declaration::Enumerator { of, value: constant.value() });
                }
            }
            (CXCursor_StructDecl | CXCursor_UnionDecl, _) => match tag(cursor) {
                Some(name) if cursor.is_definition() => {
                    let record = self.record(cursor);
                    self.add(header, name, Declaration::Record { typedef: false, record });
                }
                Some(name) if cursor.ty().size() < 0 => self.add(header, name, Declaration::Opaque { typedef: false }),
                _ => {}
            },
            (CXCursor_TypedefDecl | CXCursor_TypeAliasDecl, name) => match self.ty(cursor.aliased(), cursor) {
                Type::Named(tag) if tag == name => self.mark_typedef(name),
                ty => self.add(header, name, Declaration::Alias(ty)),
            },
            _ => {}
        }
    }

    fn add(&mut self, header: &'static str, name: &'static str, declaration: Declaration) {
        if Builtin::named(name).is_none() && !self.positions.contains_key(name) {
            self.positions.insert(name, self.rows.len());
            self.rows.push(Row { header, name, major: None, declaration, action: None, native: None });
        }
    }

    fn mark_typedef(&mut self, name: &str) {
        if let Some(&position) = self.positions.get(name)
            && let Declaration::Enum { typedef } | Declaration::Opaque { typedef } | Declaration::Record { typedef, .. } =
                &mut self.rows[position].declaration
        {
            *typedef = true;
        }
    }

    /// `owner` is the declaration that has the type, and so the names of a function type's parameters.
    fn ty(&self, ty: CType, owner: Cursor) -> Type {
        let declaration = ty.declaration();
        match ty.kind() {
            CXType_Elaborated => self.ty(ty.named(), owner),
            CXType_Pointer if ty.pointee().canonical().kind() == CXType_FunctionProto => {
                Type::Function(Box::new(self.signature(ty.pointee(), owner)))
            }
            CXType_Pointer => self.pointer(ty.pointee(), owner),
            CXType_ConstantArray => Type::Array(Box::new(self.ty(ty.element(), owner)), ty.length() as usize),
            CXType_Typedef => match declaration.name() {
                name if Builtin::named(name).is_some() || self.positions.contains_key(name) => Type::Named(name),
                _ => self.ty(declaration.aliased(), declaration),
            },
            CXType_Record | CXType_Enum => match tag(declaration) {
                Some(name) => Type::Named(name),
                None if ty.kind() == CXType_Enum => Type::Named("int"),
                None => Type::Record(self.record(declaration)),
            },
            _ => Type::Named(ty.canonical().spelling().trim_start_matches("const ")),
        }
    }

    fn pointer(&self, to: CType, owner: Cursor) -> Type {
        Type::Pointer { to: Box::new(self.ty(to, owner)), constant: to.is_const() }
    }

    fn signature(&self, function: CType, owner: Cursor) -> Signature {
        let declared: Vec<_> = owner.children().into_iter().filter(|child| child.kind() == CXCursor_ParmDecl).collect();
        let parameter = |(position, ty): (usize, CType)| {
            let declaration = declared.get(position).copied();
            let owner = declaration.unwrap_or(owner);
            let is_array = matches!(ty.kind(), CXType_ConstantArray | CXType_IncompleteArray);
            Field {
                name: declaration.map(Cursor::name).filter(|name| !name.is_empty()).unwrap_or("_"),
                ty: if is_array { self.pointer(ty.element(), owner) } else { self.ty(ty, owner) },
                default: declaration
                    .and_then(|it| it.printed().split_once(" = "))
                    .and_then(|(_, value)| default(value)),
            }
        };
        let parameters = function.parameters().into_iter().enumerate().map(parameter).collect();
        Signature { parameters, result: self.ty(function.result(), owner) }
    }

    fn record(&self, definition: Cursor) -> Record {
        let whole = definition.ty();
        let is_member = |child: &Cursor| child.kind() == CXCursor_FieldDecl || child.is_anonymous_member();
        let members: Vec<_> = definition.children().into_iter().filter(is_member).collect();
        let field = |name, ty| Field { name, ty, default: None };
        let fields = if members.iter().any(|member| member.is_bit_field()) {
            vec![field("bits", Type::Array(Box::new(Type::Named("unsigned int")), whole.size() as usize / 4))]
        } else {
            let name = |member: &Cursor| if member.is_anonymous_member() { "_" } else { member.name() };
            members.iter().map(|member| without_synonyms(field(name(member), self.ty(member.ty(), *member)))).collect()
        };
        let is_stricter = members.iter().all(|member| member.ty().align() < whole.align());
        let align = is_stricter.then_some(whole.align() as usize);
        Record { union: definition.kind() == CXCursor_UnionDecl, align, fields }
    }
}

/// An anonymous union of one type only gives a field a second name.
fn without_synonyms(field: Field) -> Field {
    match (field.name, &field.ty) {
        ("_", Type::Record(Record { union: true, fields, .. })) if fields.iter().all(|it| it.ty == fields[0].ty) => {
            fields[0].clone()
        }
        _ => field,
    }
}

/// CUDA's defaults are all single words, and ROCm's are not needed.
fn default(value: &'static str) -> Option<&'static str> {
    value.chars().all(is_word_part).then_some(if value == "__null" { "0" } else { value })
}

/// CUDA's macros that add the suffix of the per-thread default stream are dropped, since rows keep it apart.
fn macro_body(tokens: &[&'static str]) -> &'static str {
    if let [wrapper, "(", name, ")"] = tokens
        && wrapper.contains("_API_PT")
    {
        return name;
    }
    let mut body = String::new();
    for token in tokens {
        if body.ends_with(is_word_part) && token.starts_with(is_word_part) {
            body.push(' ');
        }
        body.push_str(token);
    }
    body.leak()
}
