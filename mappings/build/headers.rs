//! Writes rows as C declarations. The macros used here are in `include/hipify/api.h`.

use crate::table::{Action, Declaration, Field, Index, Library, Record, Row, Signature, Type};

/// The header that declares `rows`.
pub fn write(library: Library, rows: &[Row], index: &Index) -> String {
    let writer = Writer { library, index };
    let items = rows.chunk_by(|_, next| next.value().is_some());
    let body: String = items.map(|item| guarded(&item[0], writer.item(&item[0], &item[1..]))).collect();
    format!("#pragma once\n#include <hipify/api.h>\n__HIPIFY_BEGIN_C\n{body}__HIPIFY_END_C\n")
}

pub fn guarded(row: &Row, code: String) -> String {
    match row.major {
        Some(major) => format!("#if __HIPIFY_API_MAJOR == {major}\n{code}\n#endif\n"),
        None => code + "\n",
    }
}

pub struct Writer<'a> {
    pub library: Library,
    pub index: &'a Index<'a>,
}

impl Writer<'_> {
    pub fn item(&self, row: &Row, enumerators: &[Row]) -> String {
        let name = row.name;
        let tagged = |typedef: bool, code| if typedef { format!("typedef {code} {name};") } else { format!("{code};") };
        match &row.declaration {
            Declaration::Enum { typedef } => {
                let members: String =
                    enumerators.iter().map(|member| guarded(member, self.item(member, &[]))).collect();
                tagged(*typedef, format!("enum {name} {{\n{members}}}"))
            }
            Declaration::Enumerator { value, .. } => format!("  {name} = {value},"),
            Declaration::Opaque { typedef } => tagged(*typedef, format!("struct {name}")),
            Declaration::Record { typedef, record } => tagged(*typedef, self.record(record, name)),
            Declaration::Alias(ty) => format!("typedef {};", self.declare(ty, "", name)),
            Declaration::Function { signature, symbol } => self.function(row, signature, *symbol),
            Declaration::Macro(body) => format!("#define {name} {body}"),
        }
    }

    fn function(&self, row: &Row, signature: &Signature, per_thread: Option<&str>) -> String {
        let parameters = self.parameters(signature);
        let declaration = self.declare(&signature.result, "", &format!("{}({parameters})", row.name));
        // NVTX 3 has no library to link.
        if self.library == Library::Nvtx {
            let body = if signature.result == Type::Named("void") { "" } else { "return 0;" };
            return format!("static __inline__ {declaration} {{ {body} }}");
        }
        match (row.action, per_thread) {
            (Some(Action::Refuse(reason)), _) => format!("{declaration} __HIPIFY_UNAVAILABLE({reason:?});"),
            (_, Some(symbol)) => format!("{declaration} __HIPIFY_PER_THREAD({symbol:?});"),
            _ => declaration + ";",
        }
    }

    fn parameters(&self, signature: &Signature) -> String {
        let parameter = |field: &Field| match field.default {
            Some(value) => format!("{} __HIPIFY_DEFAULT({value})", self.field(field)),
            None => self.field(field),
        };
        let parameters: Vec<_> = signature.parameters.iter().map(parameter).collect();
        if parameters.is_empty() { "void".into() } else { parameters.join(", ") }
    }

    fn field(&self, field: &Field) -> String {
        self.declare(&field.ty, "", if field.name == "_" { "" } else { field.name })
    }

    fn record(&self, record: &Record, tag: &str) -> String {
        let keyword = if record.union { "union" } else { "struct" };
        let align = record.align.map(|align| format!(" __attribute__((aligned({align})))")).unwrap_or_default();
        let fields: String = record.fields.iter().map(|field| format!("  {};\n", self.field(field))).collect();
        format!("{keyword}{align} {tag} {{\n{fields}}}")
    }

    /// Declares `name` as a `ty`. `qualifier` is empty or `const `.
    fn declare(&self, ty: &Type, qualifier: &str, name: &str) -> String {
        match ty {
            Type::Named(base) => format!("{qualifier}{}{base} {name}", self.keyword(ty)),
            Type::Pointer { to, constant } => {
                let name = format!("*{qualifier}{name}");
                let name = if matches!(**to, Type::Array(..)) { format!("({name})") } else { name };
                self.declare(to, if *constant { "const " } else { "" }, &name)
            }
            Type::Array(element, length) => self.declare(element, qualifier, &format!("{name}[{length}]")),
            Type::Function(signature) => {
                self.declare(&signature.result, "", &format!("(*{qualifier}{name})({})", self.parameters(signature)))
            }
            Type::Record(record) => format!("{} {name}", self.record(record, "")),
        }
    }

    /// What C needs before the name of a tag.
    fn keyword(&self, ty: &Type) -> &'static str {
        match self.index.declaration(ty) {
            Some(Declaration::Enum { .. }) => "enum ",
            Some(Declaration::Record { record, .. }) if record.union => "union ",
            Some(Declaration::Record { .. } | Declaration::Opaque { .. }) => "struct ",
            _ if matches!(ty, Type::Named("__half" | "__nv_bfloat16")) => "struct ",
            _ => "",
        }
    }
}
