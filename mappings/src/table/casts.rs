//! Where C++ needs a cast to hand a translated program's argument to ROCm, though the bits fit.

use super::{Builtin, Class, Declaration, Index, Type};

/// A type without its typedefs, as the compiler sees it after translation.
#[derive(Debug, Clone, PartialEq)]
pub enum Shape {
    Builtin(&'static str),
    Enum(&'static str),
    Pointer {
        to: Box<Shape>,
        constant: bool,
    },
    /// A struct or a function. No cast makes one of them into another.
    Other,
}

impl Shape {
    /// `named` gives the shape of a name that is no builtin.
    pub fn of(ty: &Type, named: &dyn Fn(&'static str) -> Self) -> Self {
        match ty {
            Type::Named("size_t" | "uint64_t" | "uintptr_t") => Self::Builtin("unsigned long"),
            Type::Named("int64_t") => Self::Builtin("long"),
            Type::Named("uint32_t") => Self::Builtin("unsigned int"),
            Type::Named("int32_t") => Self::Builtin("int"),
            Type::Named(name) if Builtin::named(name).is_some() => Self::Builtin(name),
            Type::Named(name) => named(name),
            Type::Pointer { to, constant } => Self::Pointer { to: Box::new(Self::of(to, named)), constant: *constant },
            Type::Array(..) | Type::Function(_) | Type::Record(_) => Self::Other,
        }
    }

    pub fn in_rocm(ty: &Type, rocm: &Index) -> Self {
        Self::of(ty, &|name| match rocm.declaration(&Type::Named(name)) {
            Some(Declaration::Alias(ty)) => Self::in_rocm(ty, rocm),
            Some(Declaration::Enum { .. }) => Self::Enum(name),
            _ => Self::Other,
        })
    }

    /// Whether a value of this shape is right for a parameter of the shape `wanted`, but only with a cast.
    pub fn needs_cast_to(&self, wanted: &Self) -> bool {
        let converts = match (self, wanted) {
            (Self::Builtin(_) | Self::Enum(_), Self::Builtin(_)) => true,
            (Self::Pointer { to, constant }, Self::Pointer { to: wanted, constant: stays_constant }) => {
                constant <= stays_constant && (to == wanted || **wanted == Self::Builtin("void"))
            }
            _ => self == wanted,
        };
        !converts && self.has_bits_of(wanted)
    }

    fn has_bits_of(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Pointer { to, .. }, Self::Pointer { to: other, .. }) => {
                **other == Self::Builtin("void") || to.has_bits_of(other)
            }
            (Self::Enum(name), Self::Enum(other)) => name == other,
            _ => self.bits() == other.bits(),
        }
    }

    fn bits(&self) -> Option<(Class, usize)> {
        match self {
            Self::Builtin(name) => Builtin::named(name).map(|builtin| (builtin.class, builtin.size)),
            Self::Enum(_) => Some((Class::Integer, 4)),
            Self::Pointer { .. } => Some((Class::Integer, 8)),
            Self::Other => None,
        }
    }
}

/// A name or a pointer, as C writes it in a cast or before a parameter's name.
pub fn spell(ty: &Type) -> String {
    match ty {
        Type::Pointer { to, constant: true } if matches!(**to, Type::Named(_)) => format!("const {to}*"),
        Type::Pointer { to, constant } => format!("{}{}*", spell(to), if *constant { " const" } else { "" }),
        _ => ty.to_string(),
    }
}
