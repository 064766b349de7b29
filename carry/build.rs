//! Records which compiler builds the product, for `rustc()`.

use std::{env, error::Error, process::Command};

fn main() -> Result<(), Box<dyn Error>> {
    let sysroot = Command::new(env::var("RUSTC")?).args(["--print", "sysroot"]).output()?.stdout;
    println!("cargo::rustc-env=OWN_RUSTC={}/bin/rustc", String::from_utf8(sysroot)?.trim());
    println!("cargo::rerun-if-changed=build.rs");
    Ok(())
}
