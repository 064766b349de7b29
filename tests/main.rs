//! End-to-end tests, in one program so that it is linked once. They need ROCm: run them with `cargo xtask test`.

mod cache;
mod commands;
mod crates;
mod emulator;
mod native;
mod nvcc;
mod programs;
mod ptx;
mod remote;
mod shim;
mod support;
mod translate;
