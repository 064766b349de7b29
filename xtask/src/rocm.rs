//! The ROCm that the tasks use: the machine's own, or Debian's, unpacked into a folder without installing it.

use std::{env, fs, os::unix::fs::symlink, path::Path, process::Command};

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use walkdir::WalkDir;

use crate::shell;

/// The benchmarks' peers are here too, and `patchelf`, so that nothing has to be installed on the machine.
const PACKAGES: &str = "hipcc libamdhip64-dev libmiopen-dev libhipblaslt-dev libhipblas-dev librocblas-dev \
    libhipcub-dev librocthrust-dev libhiprand-dev hipify-perl ccache patchelf";
const KEYRING: &str = "/usr/share/keyrings/debian-archive-keyring.gpg";
const LIBRARIES: &str = "usr/lib/x86_64-linux-gnu";
const FINISHED_MARKER: &str = "finished";
const LINKER_VARIABLE: &str = "CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_LINKER";

pub struct Rocm {
    /// What `ROCM_PATH` would be.
    pub root: Utf8PathBuf,
    /// An unpacked ROCm needs a newer glibc than the host's, so programs must be linked by its own clang.
    pub linker: Option<Utf8PathBuf>,
}

impl Rocm {
    /// Debian's of version `major`. Without one, the machine's own if it has one, and otherwise version 7.
    pub fn get(major: Option<u32>) -> Result<Self> {
        if major.is_none()
            && let Some(root) = hipify_compile::Rocm::locate(env::var("ROCM_PATH").ok().as_deref())?
        {
            return Ok(Self { root, linker: env::var(LINKER_VARIABLE).ok().map(Utf8PathBuf::from) });
        }
        let major = major.unwrap_or(7);
        let cache = Utf8PathBuf::try_from(dirs::cache_dir().context("there is no home folder")?)?;
        let folder = cache.join(format!("cargo-hipify-rocm-{major}"));
        if !folder.join(FINISHED_MARKER).exists() {
            eprintln!("Unpacking ROCm {major} into {folder}");
            let _ = fs::remove_dir_all(&folder);
            download_and_unpack(&folder, major)?;
            relocate(&folder)?;
            fs::write(folder.join(FINISHED_MARKER), "")?;
        }
        Ok(Self { root: folder.join("usr"), linker: Some(llvm_folders(&folder)?.0.join("bin/clang")) })
    }

    /// For commands that build or run GPU programs.
    pub fn variables(&self) -> impl Iterator<Item = (&'static str, &Utf8Path)> {
        [("ROCM_PATH", self.root.as_path())].into_iter().chain(self.linker.as_deref().map(|it| (LINKER_VARIABLE, it)))
    }

    /// A program that came with ROCm, or else the one on `PATH`.
    pub fn program(&self, name: &str) -> Utf8PathBuf {
        Some(self.root.join("bin").join(name)).filter(|path| path.exists()).unwrap_or_else(|| name.into())
    }
}

/// ROCm 6 is in Debian's unstable and 7 in its experimental. apt works on lists of its own, so it needs no root.
fn download_and_unpack(folder: &Utf8Path, major: u32) -> Result<()> {
    let suites: &[&str] = if major == 6 { &["sid"] } else { &["sid", "experimental"] };
    let (apt, mirror) = (folder.join("apt"), debian_mirror()?);
    for name in ["lists/partial", "archives/partial", "none"] {
        fs::create_dir_all(apt.join(name))?;
    }
    fs::write(apt.join("status"), "")?;
    let sources = suites.iter().map(|suite| format!("deb [signed-by={KEYRING}] {mirror} {suite} main\n"));
    fs::write(apt.join("sources.list"), sources.collect::<String>())?;
    let apt_get = |arguments: &str| {
        let places = [
            "State=",
            "Cache=",
            "State::status=/status",
            "Etc::sourcelist=/sources.list",
            "Etc::sourceparts=/none",
            "Etc::preferencesparts=/none",
        ];
        let options = places.map(|place| format!("-oDir::{}", place.replacen('=', &format!("={apt}"), 1)));
        shell::run(
            Command::new("apt-get")
                .args(["-qq", "-oAcquire::Retries=3"])
                .args(options)
                .args(arguments.split_whitespace()),
        )
    };
    apt_get("update")?;
    apt_get(&format!("install --download-only --no-install-recommends -t {} {PACKAGES}", suites[suites.len() - 1]))?;
    for package in apt.join("archives").read_dir_utf8()?.flatten().filter(|it| it.path().extension() == Some("deb")) {
        shell::run(Command::new("dpkg-deb").arg("-x").arg(package.path()).arg(folder))?;
    }
    Ok(fs::remove_dir_all(apt)?)
}

fn debian_mirror() -> Result<String> {
    env::var("DEBIAN_MIRROR").or_else(|_| {
        let addresses = shell::output(Command::new("apt-get").args(["update", "--print-uris"])).unwrap_or_default();
        let mirror = addresses.lines().find_map(|line| Some(line.strip_prefix('\'')?.split_once("/debian/dists/")?.0));
        mirror.map(|host| format!("{host}/debian")).context(
            "no ROCm is installed, and apt knows no Debian mirror to get one from. Install ROCm, or install \
             `debian-archive-keyring` and set DEBIAN_MIRROR",
        )
    })
}

/// Makes the programs in `folder` use the loader and the libraries that were unpacked with them.
fn relocate(folder: &Utf8Path) -> Result<()> {
    symlink("usr/lib", folder.join("lib"))?;
    symlink("usr/lib64", folder.join("lib64"))?;
    for entry in WalkDir::new(folder).into_iter().flatten().filter(|entry| entry.path_is_symlink()) {
        if let Ok(destination) = fs::read_link(entry.path())?.strip_prefix("/") {
            fs::remove_file(entry.path())?;
            symlink(folder.as_std_path().join(destination), entry.path())?;
        }
    }
    let (llvm, bitcode) = llvm_folders(folder)?;
    let libraries = folder.join(LIBRARIES);
    let loader = libraries.join("ld-linux-x86-64.so.2");
    let patchelf = |arguments: &[&str], file: &Path| {
        let mut command = Command::new(&loader);
        shell::output(
            command
                .arg("--library-path")
                .arg(&libraries)
                .arg(folder.join("usr/bin/patchelf"))
                .args(arguments)
                .arg(file),
        )
    };
    let programs = ["hipcc", "hipconfig", "rocminfo", "ccache"].map(|name| folder.join("usr/bin").join(name).into());
    for program in programs.into_iter().chain(files_in(&llvm.join("bin"))) {
        if patchelf(&["--print-interpreter"], &program).is_ok() {
            let search_path = format!("{libraries}:{llvm}/lib");
            patchelf(&["--set-interpreter", loader.as_str(), "--force-rpath", "--set-rpath", &search_path], &program)?;
        }
    }
    // A library's own search path would switch off the program's.
    for library in
        files_in(&libraries).chain(files_in(&llvm.join("lib"))).filter(|it| it.to_string_lossy().contains(".so"))
    {
        if patchelf(&["--print-rpath"], &library).is_ok_and(|path| !path.trim().is_empty()) {
            patchelf(&["--remove-rpath"], &library)?;
        }
    }
    let flags = [
        format!("--sysroot={folder}"),
        format!("--rocm-path={folder}/usr"),
        format!("--rocm-device-lib-path={bitcode}"),
        "-fuse-ld=lld".to_owned(),
        format!("-Wl,--dynamic-linker={loader},--disable-new-dtags,-rpath,{libraries}"),
    ];
    let configuration = flags.map(|flag| format!("\"{flag}\"\n")).concat();
    Ok(["clang", "clang++"]
        .iter()
        .try_for_each(|name| fs::write(llvm.join(format!("bin/{name}.cfg")), &configuration))?)
}

fn files_in(folder: &Utf8Path) -> impl Iterator<Item = std::path::PathBuf> + use<> {
    let entries = WalkDir::new(folder).max_depth(1).into_iter().flatten();
    entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path)
}

/// The folders of the LLVM that has the device libraries, and of those.
fn llvm_folders(folder: &Utf8Path) -> Result<(Utf8PathBuf, Utf8PathBuf)> {
    let candidates = folder.join("usr/lib").read_dir_utf8()?.flatten().filter_map(|llvm| {
        let bitcode = llvm.path().join(format!("lib/clang/{}/amdgcn/bitcode", llvm.file_name().strip_prefix("llvm-")?));
        bitcode.join("ocml.bc").exists().then(|| (llvm.into_path(), bitcode))
    });
    candidates.max().context("the packages hold no device libraries")
}
