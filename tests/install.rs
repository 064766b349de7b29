//! Both ways to install, each from a copy of the repository that is deleted before the tool runs.

use std::{fs, process::Command};

use crate::{
    crates::{RESULT, sys_crates},
    support::{Run, Sandbox, clean_command, emulated, fixture, kept_folder},
};

fn cargo(place: &Sandbox, arguments: &str) -> Command {
    let mut cargo = clean_command(env!("CARGO"));
    cargo.current_dir(place.path("")).env("CARGO_TARGET_DIR", kept_folder("install"));
    cargo.env("CARGO_PROFILE_DEV_DEBUG", "false").args(arguments.split(' '));
    cargo
}

/// What is committed.
fn checkout() -> Sandbox {
    let checkout = Sandbox::new();
    clean_command("git").args(["clone", "--quiet"]).arg(fixture("..")).arg(checkout.path("")).succeeds();
    checkout
}

fn assert_does_the_main_job(home: &Sandbox) {
    let project = sys_crates();
    cargo(&project, "fetch --manifest-path cc-sys/Cargo.toml").succeeds();
    let mut run = cargo(&project, "hipify run --offline --emulate --gfx gfx942 --manifest-path cc-sys/Cargo.toml");
    let path = format!("{}:{}", home.path("bin").display(), std::env::var("PATH").unwrap());
    run.env("PATH", path).env("XDG_DATA_HOME", home.path("data")).env("CARGO_HIPIFY_CACHE_DIR", home.path("cache"));
    assert_eq!(run.env_remove("CARGO_TARGET_DIR").succeeds(), RESULT);
}

#[test]
#[ignore = "builds the product again"]
fn from_git() {
    let (checkout, home) = (checkout(), Sandbox::new());
    let url = url::Url::from_file_path(checkout.path("")).unwrap();
    cargo(&home, &format!("install --debug --locked --root . --git {url} cargo-hipify")).succeeds();
    drop(checkout);
    assert_does_the_main_job(&home);
}

#[test]
#[ignore = "builds the product again"]
fn from_packages() {
    let (checkout, home, packages) = (checkout(), Sandbox::new(), Sandbox::new());
    cargo(&checkout, "package --workspace --exclude xtask --no-verify --target-dir target").succeeds();
    // The unpacked packages stand in for the registry.
    let mut patches = String::from("[patch.crates-io]\n");
    for file in fs::read_dir(checkout.path("target/package")).unwrap().flatten().map(|it| it.path()) {
        if file.extension() == Some("crate".as_ref()) {
            let (name, _) = file.file_name().unwrap().to_str().unwrap().rsplit_once('-').unwrap();
            fs::create_dir(packages.path(name)).unwrap();
            clean_command("tar")
                .args(["--strip-components=1", "-xf"])
                .arg(&file)
                .arg("-C")
                .arg(packages.path(name))
                .succeeds();
            patches += &format!("{name}.path = '{}'\n", packages.path(name).display());
        }
    }
    drop(checkout);
    let patches = packages.write("patches.toml", patches);
    let mut install = cargo(&home, "install --debug --root . --path");
    install.arg(packages.path("cargo-hipify")).arg("--config").arg(&patches).succeeds();

    let project = sys_crates();
    let manifest = fs::read_to_string(project.path("helper-sys/Cargo.toml")).unwrap();
    let from_registry = |line| if str::starts_with(line, "hipify-build") { "hipify-build = '*'" } else { line };
    project.write("helper-sys/Cargo.toml", manifest.lines().map(from_registry).collect::<Vec<_>>().join("\n"));
    cargo(&project, "build --manifest-path helper-sys/Cargo.toml --config").arg(&patches).succeeds();
    drop(packages);
    assert_eq!(emulated(&kept_folder("install/debug/helper-sys"), "gfx1100").succeeds(), RESULT);
    assert_does_the_main_job(&home);
}
