//! Values from CUDA's form to ROCm's and back. The generated code implements these traits with the macros below.

use std::mem::transmute_copy;

use crate::prelude::*;

/// A C enum. It is a number and not a Rust `enum`, because C may pass any.
pub trait Enumeration: Copy {
    const MEMBERS: &[(i32, &CStr)];

    fn number(self) -> i32;

    /// The enumerator's name, if the number is one.
    fn name(self) -> Option<&'static CStr> {
        name_of(Self::MEMBERS, self.number())
    }

    /// The enumerator's name for a message.
    fn describe(self) -> String {
        describe(Self::MEMBERS, self.number())
    }
}

fn name_of(members: &[(i32, &'static CStr)], number: i32) -> Option<&'static CStr> {
    members.iter().find(|member| member.0 == number).map(|member| member.1)
}

fn describe(members: &[(i32, &'static CStr)], number: i32) -> String {
    name_of(members, number).map_or_else(|| format!("unknown value {number}"), |name| name.to_string_lossy().into())
}

/// A CUDA enum or struct that ROCm has a counterpart of.
pub trait Paired: Copy {
    type Rocm: Copy;

    /// Fails with "invalid value" if CUDA does not know the value, and with "not supported" if only ROCm does not.
    fn to_rocm(self) -> Result<Self::Rocm>;

    fn from_rocm(value: Self::Rocm) -> Result<Self>;
}

pub fn number_to_rocm(pairs: &[(i32, i32)], members: &[(i32, &'static CStr)], number: i32) -> Result<i32> {
    pairs.iter().find(|pair| pair.0 == number).map(|pair| pair.1).ok_or_else(|| match name_of(members, number) {
        Some(_) => Error::unsupported(format!("ROCm has no counterpart of {}", describe(members, number))),
        // The one enum that has a status of its own.
        None if members == cudaMemcpyKind::MEMBERS => hipErrorInvalidMemcpyDirection.into(),
        None => Error::InvalidValue,
    })
}

pub fn number_from_rocm(pairs: &[(i32, i32)], members: &[(i32, &'static CStr)], number: i32) -> Result<i32> {
    let unpaired = || Error::unsupported(format!("CUDA has no counterpart of {}", describe(members, number)));
    pairs.iter().find(|pair| pair.1 == number).map(|pair| pair.0).ok_or_else(unpaired)
}

/// Copies the bytes that both types have. The rest of the result is zero.
pub unsafe fn common_bytes<From, To>(from: From) -> To {
    let mut to: To = zeroed();
    (&raw const from).cast::<u8>().copy_to((&raw mut to).cast(), size_of::<From>().min(size_of::<To>()));
    to
}

/// An integer, an enumerator or a null pointer that a rewrite adds to a call.
pub unsafe fn literal<T>(value: i64) -> T {
    transmute_copy(&value)
}

/// ROCm's form of what a pointer argument points to. A null pointer stays one.
pub struct Temporary<T: Paired>(Option<T::Rocm>);

impl<T: Paired> Temporary<T> {
    /// For a value that ROCm reads.
    pub unsafe fn from(source: *const T) -> Result<Self> {
        source.as_ref().map(|value| value.to_rocm()).transpose().map(Self)
    }

    /// For a value that ROCm writes, and [`store`](Self::store) then hands on.
    pub unsafe fn to(destination: *mut T) -> Self {
        Self((!destination.is_null()).then(|| zeroed()))
    }

    pub fn pointer(&mut self) -> *mut T::Rocm {
        self.0.as_mut().map_or(null_mut(), |value| value)
    }

    pub unsafe fn store(self, destination: *mut T) -> Result {
        self.0.map_or(Ok(()), |value| put(destination, T::from_rocm(value)?))
    }
}

macro_rules! enumeration {
    ($name:ident, $members:expr) => {
        impl Enumeration for $name {
            const MEMBERS: &[(i32, &CStr)] = &$members;

            fn number(self) -> i32 {
                self.0
            }
        }
    };
}

macro_rules! paired_enum {
    ($cuda:ident, $rocm:ident, $pairs:expr) => {
        impl $cuda {
            const PAIRS: &[(i32, i32)] = &$pairs;
        }

        impl Paired for $cuda {
            type Rocm = $rocm;

            fn to_rocm(self) -> Result<$rocm> {
                Ok($rocm(convert::number_to_rocm(Self::PAIRS, Self::MEMBERS, self.0)?))
            }

            fn from_rocm(value: $rocm) -> Result<Self> {
                Ok(Self(convert::number_from_rocm(Self::PAIRS, $rocm::MEMBERS, value.0)?))
            }
        }
    };
}

macro_rules! same_struct {
    ($cuda:ident, $rocm:ident) => {
        impl Paired for $cuda {
            type Rocm = $rocm;

            fn to_rocm(self) -> Result<$rocm> {
                Ok(unsafe { convert::common_bytes(self) })
            }

            fn from_rocm(value: $rocm) -> Result<Self> {
                Ok(unsafe { convert::common_bytes(value) })
            }
        }
    };
}

/// A field that only one side has is zero on the other.
macro_rules! paired_struct {
    ($cuda:ident, $rocm:ident, $($how:ident $ours:ident $theirs:ident,)*) => {
        impl Paired for $cuda {
            type Rocm = $rocm;

            fn to_rocm(self) -> Result<$rocm> {
                unsafe { Ok($rocm { $($theirs: paired_struct!($how to_rocm self.$ours),)* ..zeroed() }) }
            }

            fn from_rocm(value: $rocm) -> Result<Self> {
                unsafe { Ok(Self { $($ours: paired_struct!($how from_rocm value.$theirs),)* ..zeroed() }) }
            }
        }
    };
    (same $direction:ident $value:expr) => { convert::common_bytes($value) };
    (converted $direction:ident $value:expr) => { Paired::$direction($value)? };
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use crate::prelude::*;

    #[test]
    fn enums_are_converted_by_table() {
        assert_eq!(CUBLAS_OP_T.to_rocm().ok().map(|operation| operation.0), Some(112));
        assert!(
            cudaDevP2PAttrAccessSupported.to_rocm().is_ok_and(|it| it == hipDevP2PAttrAccessSupported && it.0 == 1)
        );
        assert!(CUmemorytype_enum::from_rocm(hipMemoryTypeUnified).is_ok_and(|it| it == CU_MEMORYTYPE_UNIFIED));
        assert!(
            matches!(CUBLAS_OP_CONJG.to_rocm(), Err(Error::Explained(_, text)) if text.contains("CUBLAS_OP_CONJG"))
        );
    }

    #[test]
    fn structs_are_copied_by_field_name() {
        let theirs = hipFuncAttributes { sharedSizeBytes: 96, numRegs: 7, ..unsafe { zeroed() } };
        let ours = cudaFuncAttributes::from_rocm(theirs).ok().unwrap();
        assert_eq!((ours.sharedSizeBytes, ours.numRegs, ours.constSizeBytes), (96, 7, 0));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_number_is_converted_only_if_it_is_an_enumerator(number in -5..200) {
            let attribute = CUdevice_attribute_enum(number);
            match attribute.to_rocm() {
                Ok(theirs) => prop_assert!(CUdevice_attribute_enum::from_rocm(theirs).is_ok_and(|back| back == attribute)),
                Err(error) => prop_assert_eq!(matches!(error, Error::InvalidValue), attribute.name().is_none()),
            }
        }
    }
}
