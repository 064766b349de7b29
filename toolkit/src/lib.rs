//! The stand-in CUDA toolkit, which `cargo hipify` and `hipify-build` share: the settings, the folder that build
//! scripts find, and nvcc.

mod context;
mod folder;
pub mod install;
pub mod nvcc;
mod project;
pub mod remote;
mod settings;
mod versions;

pub use context::{Context, EVENTS_VARIABLE, TARGET_ROOT_VARIABLE, WORKSPACE_VARIABLE, current_folder, variable};
pub use folder::Toolkit;
pub use hipify_compile::{Error, Result};
pub use project::{Project, Selection, metadata};
pub use settings::{Layer, Libraries, Setting, Settings};
pub use versions::{Capability, CudaVersion};

/// ROCm exists for this one target.
pub const HOST_TRIPLE: &str = "x86_64-unknown-linux-gnu";
