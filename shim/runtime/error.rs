//! Why a call failed, in terms that each library turns into a status of its own.

use crate::abi::*;

pub type Result<T = ()> = std::result::Result<T, Error>;

pub enum Error {
    /// A null pointer, a number out of range, or a value that is not of its enum.
    InvalidValue,
    NotSupported,
    /// One of ROCm's libraries cannot be loaded.
    NoRocm,
    /// A fault of ours.
    Internal,
    /// A status of the library that was called, as in `CUBLAS_STATUS_NOT_INITIALIZED.into()`.
    Status(i32),
    Hip(hipError_t),
    Hipblas(hipblasStatus_t),
    Hiprand(hiprandStatus),
    Miopen(miopenStatus_t),
    /// An error whose status alone would leave the user guessing. The text is logged.
    Explained(Box<Error>, String),
}

impl Error {
    /// "Not supported", for this reason.
    pub fn unsupported(reason: impl Into<String>) -> Self {
        Self::NotSupported.because(format!("not supported: {}", reason.into()))
    }

    /// The same error, with a text that says the cause and the way out.
    pub fn because(self, text: impl Into<String>) -> Self {
        Self::Explained(Box::new(self), text.into())
    }
}
