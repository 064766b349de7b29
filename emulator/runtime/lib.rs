//! An AMD GPU in software, behind the interface of `libhsa-runtime64.so.1`.
//!
//! [`hsa`] is what HIP calls. It hands kernel launches to [`machine`], which schedules waves on the host's cores.
//! [`isa`] turns each instruction into a closure when it is first reached. Nothing happens before `hsa_init`, because
//! the library is preloaded into compilers and build scripts too.

mod code_object;
mod comgr;
mod fault;
mod hsa;
mod isa;
mod machine;
mod os;
mod regions;
mod settings;
mod target;
