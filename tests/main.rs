//! End-to-end tests, in one program so that it is linked once. They need ROCm: run them with `cargo xtask test`.

mod programs;
mod support;
