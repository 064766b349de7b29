//! One vendor's rows, by name.

use std::collections::HashMap;

use super::{Builtin, Declaration, Kind, Record, Row, Type};

/// The size and alignment of a type, in bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Layout {
    pub size: usize,
    pub align: usize,
}

/// One vendor's rows as one major version sees them. A name that only the other version has is there too.
pub struct Index<'a> {
    pub major: u32,
    rows: HashMap<&'static str, &'a Row>,
    enumerators: HashMap<&'static str, Vec<&'a Row>>,
}

impl<'a> Index<'a> {
    /// Indexes `rows`.
    pub fn new(rows: impl IntoIterator<Item = &'a Row>, major: u32) -> Self {
        let mut index = Self { major, rows: HashMap::new(), enumerators: HashMap::new() };
        for row in rows {
            let known = index.rows.entry(row.name).or_insert(row);
            if row.is_in(major) && !known.is_in(major) {
                *known = row;
            }
            if let Declaration::Enumerator { of, .. } = row.declaration
                && row.is_in(major)
            {
                index.enumerators.entry(of).or_default().push(row);
            }
        }
        index
    }

    /// The row of `name`.
    pub fn get(&self, name: &str) -> Option<&'a Row> {
        self.rows.get(name).copied()
    }

    /// The row of `name`, or the one that it leads to if it is a macro or typedef for another name.
    pub fn definition(&self, name: &str) -> Option<&'a Row> {
        let row = self.get(name)?;
        match row.declaration {
            Declaration::Macro(next) | Declaration::Alias(Type::Named(next)) => self.definition(next).or(Some(row)),
            _ => Some(row),
        }
    }

    /// The enumerators that the enum with the tag `name` has in this version.
    pub fn enumerators(&self, name: &str) -> &[&'a Row] {
        self.enumerators.get(name).map_or(&[], Vec::as_slice)
    }

    /// `ty` without its typedefs: a name that remains is a builtin or a tag.
    pub fn resolve<'t>(&self, ty: &'t Type) -> &'t Type
    where
        'a: 't,
    {
        match self.declaration(ty) {
            Some(Declaration::Alias(next)) => self.resolve(next),
            _ => ty,
        }
    }

    /// The declaration of the name that `ty` is.
    pub fn declaration(&self, ty: &Type) -> Option<&'a Declaration> {
        let Type::Named(name) = ty else { return None };
        self.get(name).filter(|row| row.kind() == Kind::Type).map(|row| &row.declaration)
    }

    /// The fields of `ty`, if it is a struct or a union.
    pub fn record<'t>(&self, ty: &'t Type) -> Option<&'t Record>
    where
        'a: 't,
    {
        let ty = self.resolve(ty);
        match (ty, self.declaration(ty)) {
            (Type::Record(record), _) | (_, Some(Declaration::Record { record, .. })) => Some(record),
            _ => None,
        }
    }

    /// Whether `ty` is an enum.
    pub fn is_enum(&self, ty: &Type) -> bool {
        matches!(self.declaration(self.resolve(ty)), Some(Declaration::Enum { .. }))
    }

    /// The layout of `ty` on 64-bit Linux. An incomplete type has size 0.
    pub fn layout(&self, ty: &Type) -> Layout {
        if let Some(record) = self.record(ty) {
            return self.place(record).1;
        }
        match self.resolve(ty) {
            Type::Array(element, length) => {
                let element = self.layout(element);
                Layout { size: element.size * length, ..element }
            }
            Type::Named(_) if self.is_enum(ty) => Layout { size: 4, align: 4 },
            Type::Named(name) => Builtin::named(name)
                .map_or(Layout { size: 0, align: 1 }, |Builtin { size, align, .. }| Layout { size, align }),
            _ => Layout { size: 8, align: 8 },
        }
    }

    /// The offset of each field, and the layout of the whole.
    pub fn place(&self, record: &Record) -> (Vec<usize>, Layout) {
        let mut whole = Layout { size: 0, align: record.align.unwrap_or(1) };
        let offsets = record.fields.iter().map(|field| {
            let Layout { size, align } = self.layout(&field.ty);
            let offset = if record.union { 0 } else { whole.size.next_multiple_of(align) };
            whole = Layout { size: whole.size.max(offset + size), align: whole.align.max(align) };
            offset
        });
        (offsets.collect(), Layout { size: whole.size.next_multiple_of(whole.align), ..whole })
    }
}
