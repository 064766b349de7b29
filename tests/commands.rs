//! Settings, the environment, `doctor`, and what each kind of bad input is told.

use std::{fs, os::unix::process::ExitStatusExt};

use crate::support::{Run, Sandbox, clean_command};

const CAPABILITY: &str = "exec -- nvidia-smi --query-gpu=compute_cap --format=csv,noheader";

fn workspace(workspace_settings: &str, package_settings: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("src/main.rs", "fn main() {}");
    let package = "[package]\nname = 'app'\nedition = '2024'";
    let tables =
        format!("[workspace.metadata.hipify]\n{workspace_settings}\n[package.metadata.hipify]\n{package_settings}");
    sandbox.write("Cargo.toml", format!("{package}\n{tables}"));
    sandbox
}

#[test]
fn flag_beats_environment_beats_package_beats_workspace() {
    let codes = |sandbox: &Sandbox, flags: &str, variable: &str| {
        let listed =
            sandbox.hipify(&format!("nvcc {flags} --list-gpu-code")).env("CUDA_COMPUTE_CAP", variable).succeeds();
        listed.lines().last().unwrap().to_owned()
    };
    let both = workspace("compute-capability = 7.0", "compute-capability = '7.5'");
    assert_eq!(codes(&both, "--compute-capability 8.9", "86"), "sm_89");
    assert_eq!(codes(&both, "", "86"), "sm_86");
    assert_eq!(codes(&both, "", ""), "sm_75");
    let edited = fs::read_to_string(both.path("Cargo.toml")).unwrap().replace("compute-capability = '7.5'", "");
    both.write("Cargo.toml", edited);
    assert_eq!(codes(&both, "", ""), "sm_70");
    assert_eq!(codes(&Sandbox::new(), "", ""), "sm_80");
}

#[test]
fn a_crate_may_have_a_capability_of_its_own() {
    let sandbox = workspace("", "crates.fast-gemm.compute-capability = '8.9'");
    assert_eq!(sandbox.hipify(CAPABILITY).env("CARGO_PKG_NAME", "fast-gemm").succeeds(), "8.9\n");
    assert_eq!(sandbox.hipify(CAPABILITY).env("CARGO_PKG_NAME", "other").succeeds(), "8.0\n");
}

#[test]
fn the_printed_environment_overrides_an_installed_cuda() {
    let sandbox = Sandbox::new();
    let script = sandbox.hipify("env --cuda-version 12.6").env("CUDA_HOME", "/usr/local/cuda").succeeds();
    let checks = "nvcc --version | sed -n 4p; nvidia-smi --query-gpu=compute_cap --format=csv; cd \"$CUDA_HOME\"; \
        ls -d include/cuda.h lib64/libcudart_static.a targets/x86_64-linux/lib/libcuda.so";
    let printed = clean_command("sh").arg("-ec").arg(format!("{script}{checks}")).succeeds();
    assert!(printed.starts_with("Cuda compilation tools, release 12.6, V12.6.131\ncompute_cap\n8.0\n"), "{printed}");
}

#[test]
fn exit_statuses_and_signals_pass_through() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.hipify("exec -- sh -c 'exit 42'").finish().code, Some(42));
    assert_eq!(sandbox.hipify("exec -- sh -c 'kill -USR1 $$'").status().unwrap().signal(), Some(libc::SIGUSR1));
    assert_eq!(workspace("", "").hipify("build --bin missing").finish().code, Some(101));
}

#[test]
fn doctor_names_what_it_found_and_fails_without_rocm() {
    let sandbox = workspace("", "cuda-version = '12.6'");
    let report = sandbox.hipify("doctor").succeeds();
    assert!(report.contains("clang version") && report.contains("12.6, from `[package.metadata.hipify]`"), "{report}");
    let broken = sandbox.hipify("doctor").env("ROCM_PATH", "/nowhere").finish();
    assert!(broken.code == Some(1) && broken.stdout.contains("ROCM_PATH is `/nowhere`"), "{}", broken.stdout);
}

#[test]
fn bad_input_gets_one_message_with_its_cause_and_way_out() {
    let sandbox = Sandbox::new();
    sandbox.write("a.cu", "__global__ void k() {}");
    sandbox.write("wide.cu", b"\xff\xfei\0n\0t\0");
    sandbox.write("loop.txt", "--options-file loop.txt");
    sandbox.write("broken/bin/hipcc", "");
    for (arguments, variable, words) in [
        ("build", ("ROCM_PATH", "/nowhere"), ["ROCM_PATH is `/nowhere`", "unset it"]),
        ("build", ("ROCM_PATH", "broken"), ["does not work", "set ROCM_PATH to another"]),
        ("build --gfx gfx1109", ("", ""), ["unknown gfx target `gfx1109`", "did you mean `gfx1100`?"]),
        ("build --gfx gfx90a:fast", ("", ""), ["unknown feature `fast`", "`xnack`"]),
        ("run --emulate --gfx gfx908", ("", ""), ["the emulator has no gfx908", "gfx942"]),
        ("build --libraries both", ("", ""), ["`libraries` cannot be `both`", "`shim` or `native`"]),
        ("build", ("CUDA_COMPUTE_CAP", "8.3"), ["`CUDA_COMPUTE_CAP` cannot be `8.3`", "such as 7.5"]),
        ("build --cuda-version 9", ("", ""), ["`cuda-version` cannot be `9`", "such as 12.4"]),
        ("cache stats", ("CARGO_HIPIFY_CACHE_SIZE", "big"), ["cannot be `big`", "10GiB"]),
        ("exec -- no-such-program", ("", ""), ["cannot run `no-such-program`", "PATH"]),
        ("nvcc -c missing.cu", ("", ""), ["cannot read `missing.cu`", "check the path"]),
        ("nvcc -c wide.cu", ("", ""), ["UTF-16", "save it as UTF-8"]),
        ("nvcc -c a.cu --use-fast-math", ("", ""), ["unknown nvcc flag `--use-fast-math`", "`--use_fast_math`?"]),
        ("nvcc -c a.cu -arch", ("", ""), ["`-arch` has no value", "give one"]),
        ("nvcc -c a.cu -arch=gfx90a", ("", ""), ["unknown GPU architecture `gfx90a`", "sm_80"]),
        ("nvcc -c a.cu -o a.cu", ("", ""), ["both an input and the output", "another name"]),
        ("nvcc -c kernel.ptx", ("", ""), ["`kernel.ptx` is compiled already", ".cu source"]),
        ("nvcc a.cu -lcufft", ("", ""), ["NVIDIA's `cufft`", "hipFFT"]),
        ("nvcc --options-file loop.txt", ("", ""), ["more than 256 options files", "names itself"]),
    ] {
        let message = sandbox.hipify(arguments).envs(Some(variable).filter(|it| !it.0.is_empty())).fails_with(&words);
        assert_eq!(message.lines().filter(|line| line.starts_with("error")).count(), 1, "{message}");
    }
    let mut left: Vec<_> = fs::read_dir(sandbox.path("")).unwrap().map(|file| file.unwrap().file_name()).collect();
    left.sort();
    assert_eq!(left, ["a.cu", "broken", "loop.txt", "wide.cu"]);
    workspace("gxf = 'gfx90a'", "").hipify("build").fails_with(&["unknown setting `gxf`", "did you mean `gfx`?"]);
}

#[test]
fn what_the_machine_lacks_is_asked_for() {
    let sandbox = Sandbox::new();
    let hide_gpus = ("ROCR_VISIBLE_DEVICES", "");
    sandbox.hipify("env").env_remove("CARGO_HIPIFY_GFX").envs([hide_gpus]).fails_with(&["no gfx target", "--gfx"]);
    if hipify_compile::Rocm::locate(None) == Ok(None) {
        sandbox.hipify("env").env_remove("ROCM_PATH").fails_with(&["no ROCm found", "set ROCM_PATH"]);
    }
}
