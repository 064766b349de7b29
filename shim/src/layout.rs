//! The names under which crates look for CUDA's libraries.

use std::{fs, io, os::unix::fs::symlink, path::Path};

use crate::{Install, LIBRARY};

/// Each library with the number in its usual file name.
fn libraries(install: &Install) -> [(&'static str, u32); 8] {
    let cuda = install.cuda_version.0;
    [
        ("cudart", cuda),
        ("cublas", cuda),
        ("cublasLt", cuda),
        ("nvrtc", cuda),
        ("cuda", 1),
        ("cudnn", 9),
        ("curand", 10),
        ("nvToolsExt", 1),
    ]
}

/// Links every library's names to the one shared library.
pub fn names(install: &Install) -> io::Result<()> {
    let stubs = install.staging.join("stubs");
    fs::create_dir(&stubs)?;
    for (name, number) in libraries(install) {
        symlink(LIBRARY, install.staging.join(format!("lib{name}.so")))?;
        symlink(LIBRARY, install.staging.join(format!("lib{name}.so.{number}")))?;
        symlink(Path::new("..").join(LIBRARY), stubs.join(format!("lib{name}.so")))?;
    }
    Ok(())
}

/// Writes `NAME.pc`, and `NAME-12.4.pc` as NVIDIA's packages have it.
pub fn pkg_config(install: &Install) -> io::Result<()> {
    let folder = install.staging.join("pkgconfig");
    fs::create_dir(&folder)?;
    let cuda = format!("{}.{}", install.cuda_version.0, install.cuda_version.1);
    for (name, number) in libraries(install) {
        let version = if name == "cudnn" { format!("{number}.0") } else { cuda.clone() };
        let text = format!(
            "libdir=${{pcfiledir}}/..\nincludedir=${{pcfiledir}}/../../include\n\n\
             Name: {name}\nDescription: {name} on ROCm, by cargo-hipify\nVersion: {version}\n\
             Libs: -L${{libdir}} -l{name}\nCflags: -I${{includedir}}\n"
        );
        fs::write(folder.join(format!("{name}.pc")), &text)?;
        fs::write(folder.join(format!("{name}-{cuda}.pc")), &text)?;
    }
    Ok(())
}
