//! `cargo hipify translate`.

use std::{env, fs, os::unix::fs::symlink, path::Path};

use walkdir::WalkDir;

use crate::support::{Run, Sandbox, clean_command, emulated, fixture};

const PLAIN: &str = "#include <cstdio>\n#include <cuda_runtime.h>\n\
    __global__ void k(int* p) { atomicAdd(p, threadIdx.x); }\n\
    int main() { int* p; cudaMallocHost(&p, 4); *p = 0; k<<<1, 5>>>(p); cudaDeviceSynchronize(); printf(\"%d\", *p); }\n";

fn files_in(folder: &Path) -> Vec<String> {
    let files = WalkDir::new(folder).sort_by_file_name().into_iter().flatten().filter(|it| it.file_type().is_file());
    files.map(|file| file.path().strip_prefix(folder).unwrap().to_str().unwrap().to_owned()).collect()
}

fn read(sandbox: &Sandbox, name: &str) -> String {
    fs::read_to_string(sandbox.path(name)).unwrap()
}

/// What `out/NAME` prints, when hipcc alone has built it.
fn built_by_hipcc(sandbox: &Sandbox, name: &str, libraries: &[&str]) -> String {
    let hipcc = env::var("ROCM_PATH").map_or("hipcc".to_owned(), |root| format!("{root}/bin/hipcc"));
    let mut hipcc = clean_command(&hipcc);
    hipcc.current_dir(sandbox.path("")).args(["--offload-arch=gfx90a", "-std=c++17", "-O1", "-Iout", "-o", "program"]);
    hipcc.arg(format!("out/{name}")).args(libraries).succeeds();
    emulated(&sandbox.path("program"), "gfx90a").succeeds()
}

#[test]
fn a_simple_program_becomes_plain_hip() {
    let sandbox = Sandbox::new();
    sandbox.write("a.cu", PLAIN);
    let printed = sandbox.hipify("translate a.cu").succeeds();
    assert!(!printed.contains("cuda") && !printed.contains("hipify") && printed.lines().count() == 4, "{printed}");
    sandbox.hipify("translate a.cu -o out").succeeds();
    assert_eq!((files_in(&sandbox.path("out")), read(&sandbox, "out/a.cu")), (vec!["a.cu".to_owned()], printed));
    assert_eq!(built_by_hipcc(&sandbox, "a.cu", &[]), "10");
}

#[test]
fn translations_print_what_their_sources_print_on_nvidia() {
    for (name, libraries) in [("runtime", &[][..]), ("overloads", &[]), ("run_time_source", &["-lhiprtc"])] {
        let (sandbox, source) = (Sandbox::new(), fixture(&format!("native/{name}.cu")));
        sandbox.hipify("translate -o out").arg(&source).succeeds();
        let expected = fs::read_to_string(source.with_extension("expected")).unwrap();
        assert_eq!(built_by_hipcc(&sandbox, &format!("{name}.cu"), libraries), expected);
    }
}

#[test]
fn only_the_headers_that_are_needed_are_written() {
    let sandbox = Sandbox::new();
    let written = |source: &str| {
        let _ = fs::remove_dir_all(sandbox.path("out"));
        sandbox.write("a.cu", source);
        sandbox.hipify("translate a.cu -o out --cuda-version 12.8 --compute-capability 8.6").succeeds();
        files_in(&sandbox.path("out")).join(" ")
    };
    let has = |files: &str| {
        ["dialect.h", "cuda_fp16.h", "miopen.h", "hipblas.h", "names/", "api/"].map(|it| files.contains(it))
    };
    assert_eq!(has(&written("#include <cudnn.h>")), [false, false, true, false, false, false]);
    assert_eq!(has(&written("#include <cuda_fp16.h>")), [true, true, false, false, false, false]);
    assert_eq!(
        has(&written("#include <cublas_v2.h>\n#define F(x) cublas##x")),
        [false, false, false, true, true, false]
    );
    assert!(read(&sandbox, "out/hipify/version.h").ends_with("MINOR__ 8\n#define __HIPIFY_CAPABILITY__ 86\n"));
}

#[test]
fn a_folder_keeps_its_shape_and_its_files_agree() {
    let sandbox = Sandbox::new();
    sandbox
        .write("src/kernels/a.cu", "#include \"../pool.h\"\n#include <far.h>\nint f(Pool p) { return p.cudaFree; }\n");
    sandbox.write("src/pool.h", "struct Pool { int cudaFree; cudaStream_t stream; };\n");
    sandbox.write("src/other.cpp", "int g();\n");
    sandbox.write("src/notes.txt", "cudaFree");
    sandbox.write("src/.hidden/b.cu", "");
    sandbox.write("include/far.h", "cudaEvent_t event;\n");
    sandbox.hipify("translate src -I include -o out").succeeds();
    assert_eq!(files_in(&sandbox.path("out")), ["include/far.h", "src/kernels/a.cu", "src/other.cpp", "src/pool.h"]);
    assert_eq!(read(&sandbox, "out/src/pool.h"), "struct Pool { int cudaFree; hipStream_t stream; };\n");
    let prologue = "#include <hip/hip_runtime.h>\n#line 1\n";
    assert_eq!(read(&sandbox, "out/src/kernels/a.cu"), prologue.to_owned() + &read(&sandbox, "src/kernels/a.cu"));
    assert_eq!(read(&sandbox, "out/src/other.cpp"), "int g();\n");
    sandbox.hipify("translate src").fails_with(&["more than one file", "-o DIR"]);
}

#[test]
fn a_refusal_fails_with_everything_else_written() {
    let sandbox = Sandbox::new();
    sandbox.write("bad.cu", "#include <cuda.h>\nvoid f() { cuInit(0);\n  cuTensorMapEncodeTiled(); }\n");
    sandbox.write("good.cu", PLAIN);
    let finished = sandbox.hipify("translate bad.cu absent.cu good.cu -o out").finish();
    assert_eq!(finished.code, Some(1));
    for part in ["--> bad.cu:3:3", "`cuTensorMapEncodeTiled` cannot be translated", "help: ", "cannot read `absent.cu`"]
    {
        assert!(finished.stderr.contains(part), "{}", finished.stderr);
    }
    assert!(
        read(&sandbox, "out/bad.cu").contains("hipInit(0)") && read(&sandbox, "out/good.cu").contains("hipHostMalloc")
    );
    let printed = sandbox.hipify("translate bad.cu").finish();
    assert_eq!((printed.code, printed.stdout), (Some(1), read(&sandbox, "out/bad.cu")));
}

#[test]
fn no_input_is_overwritten() {
    let sandbox = Sandbox::new();
    sandbox.write("src/a.cu", PLAIN);
    symlink("src", sandbox.path("link")).unwrap();
    for arguments in ["src -o src", "src/a.cu -o src/../src", "src/a.cu -o link", "link -o src"] {
        sandbox.hipify(&format!("translate {arguments}")).fails_with(&["would overwrite its input"]);
    }
    assert_eq!(read(&sandbox, "src/a.cu"), PLAIN);
    for _ in 0..2 {
        sandbox.hipify("translate src -o src/hip").succeeds();
        assert_eq!(files_in(&sandbox.path("src")), ["a.cu", "hip/a.cu"]);
    }
}

#[test]
fn a_file_that_links_give_several_names_stays_one_file() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "src/one.h",
        "#pragma once\n#include \"a/one.h\"\n#include \"b/one.h\"\nstruct One { cudaStream_t s; };\n",
    );
    sandbox.write("src/MAIN.CU", format!("#include \"one.h\"\n#include \"far/two.h\"\n{PLAIN}"));
    sandbox.write("elsewhere/two.h", "cudaEvent_t two;");
    sandbox.write("elsewhere/three.h", "cudaEvent_t three;");
    for (target, link) in [(".", "src/a"), (".", "src/b"), ("../elsewhere", "src/far"), ("nowhere", "src/broken.h")] {
        symlink(target, sandbox.path(link)).unwrap();
    }
    sandbox.hipify("translate src -o out").succeeds();
    assert!(read(&sandbox, "out/far/three.h").ends_with("hipEvent_t three;"));
    fs::rename(sandbox.path("out/MAIN.CU"), sandbox.path("out/main.cu")).unwrap();
    assert_eq!(built_by_hipcc(&sandbox, "main.cu", &[]), "10");
    sandbox.hipify("nvcc --ptx -x cu src/MAIN.CU").succeeds();
}

#[test]
fn what_is_past_a_limit_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("nested.cu", format!("int x =\n{}1{};", "(".repeat(100_000), ")".repeat(100_000)));
    fs::File::create(sandbox.path("large.cu")).unwrap().set_len((64 << 20) + 1).unwrap();
    sandbox.write("wide.cu", b"\xff\xfei\0n\0t\0");
    sandbox.write("endless.cu", "#include \"endless.cu\"");
    for command in ["translate", "nvcc --ptx"] {
        let message =
            sandbox.hipify(&format!("{command} nested.cu")).fails_with(&["nested.cu:2:1001", "limit of 1000"]);
        assert!(message.len() < 1000);
        sandbox.hipify(&format!("{command} large.cu")).fails_with(&["limit of 64 MiB"]);
        sandbox.hipify(&format!("{command} wide.cu")).fails_with(&["UTF-16", "save it as UTF-8"]);
    }
    sandbox.hipify("nvcc --ptx endless.cu").fails_with(&["endless.cu:1:", "nested too deeply"]);
}

#[test]
fn no_needless_byte_changes() {
    let cases: [(&[u8], &[u8]); 6] = [
        (b"#include <cuda.h>\r#define F cuda\\\rFree\r", b"#include <hip/hip_runtime.h>\r#define F hipFree\\\r\r"),
        (
            b"\xef\xbb\xbfcudaFree(p);\r\n\r\n",
            b"\xef\xbb\xbf#include <hip/hip_runtime.h>\r\n#line 1\r\nhipFree(p);\r\n\r\n",
        ),
        (
            b"#include <cuda.h> /* \xe9 */\n\tcudaFree (\"\xff\")",
            b"#include <hip/hip_runtime.h> /* \xe9 */\n\thipFree (\"\xff\")",
        ),
        (
            b"#include <cuda.h>\r\n#define F cuda\\\r\nFree \\\r\n(p)\r\n",
            b"#include <hip/hip_runtime.h>\r\n#define F hipFree\\\r\n \\\r\n(p)\r\n",
        ),
        (b"auto s = R\"x(\"cudaFree)\" \n#include <cuda.h>)x\"; // cudaFree \\\ncudaFree", b""),
        (b"", b""),
    ];
    let sandbox = Sandbox::new();
    for (source, expected) in cases {
        sandbox.write("a.cu", source);
        let printed = sandbox.hipify("translate a.cu").output().unwrap().stdout;
        let expected = if expected.is_empty() { source } else { expected };
        assert_eq!(printed.escape_ascii().to_string(), expected.escape_ascii().to_string());
    }
}

#[test]
fn hipdnn_is_a_target() {
    let sandbox = Sandbox::new();
    sandbox.write("a.cpp", "#include <cudnn.h>\n#if CUDNN_MAJOR >= 9\nauto mode = CUDNN_POINTWISE_ADD;\n#endif\n");
    sandbox.hipify("translate a.cpp --dnn hipdnn -o out").succeeds();
    let expected =
        "#include <hipify/native/hipdnn.h>\n#if CUDNN_MAJOR >= 9\nauto mode = HIPDNN_POINTWISE_ADD;\n#endif\n";
    assert_eq!(read(&sandbox, "out/a.cpp"), expected);
    assert!(!files_in(&sandbox.path("out")).concat().contains("miopen"));
}
