//! What each mistake is told, word for word. After a change, `INSTA_UPDATE=always` writes the snapshots again.

use std::fs;

use crate::support::{Run, Sandbox};

/// Runs each line, in which variables may come first. None may succeed, or leave a file behind.
fn assert_messages(snapshot: &str, sandbox: &Sandbox, lines: &str) {
    let files = || fs::read_dir(sandbox.path("")).unwrap().count();
    let (before, mut text) = (files(), String::new());
    for line in lines.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let variables: Vec<_> = line.split(' ').map_while(|word| word.split_once('=')).collect();
        let arguments = line.splitn(variables.len() + 1, ' ').last().unwrap();
        let message = sandbox.hipify(arguments).envs(variables).fails_with(&["error"]);
        text += &format!("$ {line}\n{}\n", sandbox.portable(&message));
        assert_eq!(files(), before, "{line}");
    }
    insta::assert_snapshot!(snapshot, text, "each command and its messages");
}

fn with_files(files: &[(&str, &[u8])]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("a.cu", "__global__ void k() {}");
    files.iter().for_each(|(name, content)| _ = sandbox.write(name, content));
    sandbox
}

#[test]
fn settings() {
    let package = |table: &str| format!("package.name = 'app'\nlib.path = '../a.cu'\n{table}").into_bytes();
    let sandbox = with_files(&[
        ("typo/Cargo.toml", &package("package.metadata.hipify.gxf = 'gfx90a'")),
        ("flat/Cargo.toml", &package("package.metadata.hipify = 1")),
        ("crates/Cargo.toml", &package("package.metadata.hipify.crates.gemm.compute-capability = 3")),
        ("fine/Cargo.toml", &package("")),
    ]);
    assert_messages(
        "settings",
        &sandbox,
        "build --gfx gfx1109
        build --gfx gfx90a:fast
        CARGO_HIPIFY_GFX= ROCR_VISIBLE_DEVICES= build
        run --emulate --gfx gfx908
        build --libraries both
        build --cuda-version 9
        CUDA_COMPUTE_CAP=8.3 build
        CARGO_HIPIFY_EMULATE=maybe build
        CARGO_HIPIFY_CRATE_CAPABILITIES=gemm build
        build --manifest-path typo/Cargo.toml
        build --manifest-path flat/Cargo.toml
        build --manifest-path crates/Cargo.toml
        audit --manifest-path fine/Cargo.toml -p ap
        bundle --manifest-path fine/Cargo.toml
        bundel",
    );
}

#[test]
fn the_machine() {
    let sandbox = with_files(&[("broken/bin/hipcc", b"")]);
    assert_messages(
        "the_machine",
        &sandbox,
        "ROCM_PATH=/nowhere build
        ROCM_PATH=broken build
        XDG_DATA_HOME=/dev/null/data nvcc -c a.cu
        exec -- no-such-program
        exec -- nvidia-smi --reset
        exec -- nvidia-smi --query-gpu=fan.speed",
    );
}

#[test]
fn the_cache() {
    assert_messages(
        "the_cache",
        &with_files(&[]),
        "CARGO_HIPIFY_CACHE_SIZE=big cache stats
        cache prune --max-size big
        cache export missing/cache.tar.zst
        cache import missing.tar.zst
        cache import a.cu
        CARGO_HIPIFY_REMOTE_CACHE=somewhere env
        CARGO_HIPIFY_REMOTE_CACHE=ftp://127.0.0.1 env
        CARGO_HIPIFY_REMOTE_CACHE=redis://127.0.0.1/first env
        CARGO_HIPIFY_REMOTE_CACHE=s3://bucket?colour=red env",
    );
}

#[test]
fn nvcc_flags() {
    assert_messages(
        "nvcc_flags",
        &with_files(&[("loop.txt", b"--options-file loop.txt"), ("b.cpp", b""), ("libcudart.so", b"")]),
        "nvcc -c
        nvcc -c a.cu --use-fast-math
        nvcc -c a.cu -arch
        nvcc -c a.cu -arch=gfx90a
        nvcc -c a.cu --fmad=perhaps
        nvcc -c a.cu --machine 32
        nvcc -c a.cu --default-stream own
        nvcc -c a.cu --optix-ir
        nvcc -c a.cu -Xcompiler \"'-O2\"
        nvcc -c a.cu -o a.cu
        nvcc -c a.cu -o missing/a.o
        nvcc -c a.cu b.cpp -o both.o
        nvcc --ptx b.cpp
        nvcc -c kernel.ptx
        nvcc -c loop.txt
        nvcc --options-file loop.txt
        nvcc --options-file missing.txt
        nvcc a.cu --cudart=mine
        nvcc a.cu -lcufft
        nvcc a.cu libcudart.so",
    );
}

#[test]
fn sources() {
    let sandbox = with_files(&[
        ("wide.cu", b"\xff\xfei\0n\0t\0"),
        ("folder.cu/file", b""),
        ("call.cu", b"void f() { cudaGetExportTable(0, 0); }"),
        ("ptx.cu", b"__global__ void k() { asm volatile(\"wgmma.fence.sync.aligned;\"); }"),
        ("syntax.cu", b"__global__ void k(int *p) { asm(\"add.u32 %0, %0;\" : \"+r\"(*p)); }"),
        ("library.cu", b"#include <cutlass/cutlass.h>\n#include <cutlass/half.h>\ncutlass::half_t a;"),
        ("vendored/cute/layout.hpp", b"#include <cute/config.hpp>\nint a = b, c = d;"),
        ("vendored/cute/config.hpp", b""),
        ("vendored.cu", b"#include <cute/layout.hpp>"),
    ]);
    fs::File::create(sandbox.path("huge.cu")).unwrap().set_len(65 << 20).unwrap();
    assert_messages(
        "sources",
        &sandbox,
        "nvcc -c missing.cu
        nvcc -c wide.cu
        nvcc -c folder.cu
        nvcc -c huge.cu
        nvcc --ptx ptx.cu
        nvcc --ptx syntax.cu
        nvcc --ptx library.cu
        nvcc --ptx vendored.cu -Ivendored
        translate call.cu
        translate a.cu call.cu
        translate a.cu -o .
        translate folder.cu -o out
        translate missing.cu",
    );
}
