//! The stand-in nvcc's modes.

use std::fs;

use crate::support::{Run, Sandbox, fixture};

fn with_program(name: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("a.cu", fs::read(fixture(&format!("programs/build/{name}.cu"))).unwrap());
    sandbox
}

#[test]
fn objects_archives_and_host_files_link() {
    let sandbox = with_program("cache_unit_id");
    sandbox.write("host.cpp", "#include <cuda_runtime.h>\nint count(cudaStream_t) { return CUDART_VERSION; }");
    sandbox.write("plain.c", "int new = 1;");
    sandbox.hipify("nvcc -c a.cu -o first.o").succeeds();
    sandbox.hipify("nvcc -c a.cu -o second.o").succeeds();
    sandbox.hipify("nvcc --lib -o libhost.a host.cpp plain.c").succeeds();
    sandbox.hipify("nvcc first.o second.o -L. -lhost -Xlinker -u,_Z5countP11CUstream_st -o program").succeeds();
    assert_eq!(sandbox.run("program"), "5\n");
}

#[test]
fn device_code_calls_across_files() {
    let sandbox = with_program("device_link");
    sandbox.hipify("nvcc -dc a.cu -DPART=1 -o one.o").succeeds();
    sandbox.hipify("nvcc -rdc=true -c a.cu -DPART=2 -o two.o").succeeds();
    sandbox.hipify("nvcc -dlink one.o two.o -o linked.o").succeeds();
    sandbox.hipify("nvcc one.o two.o linked.o -o explicit").succeeds();
    sandbox.hipify("nvcc one.o two.o -o implicit").succeeds();
    assert_eq!([sandbox.run("explicit"), sandbox.run("implicit")], ["15\n"; 2]);
    sandbox.hipify("nvcc -dlink two.o").fails_with(&["undefined", "triple"]);
    sandbox.hipify("nvcc --gfx gfx90a -dlink one.o two.o").fails_with(&["no code for gfx90a"]);
}

#[test]
fn ptx_is_text_with_code_for_every_target() {
    let sandbox = Sandbox::new();
    sandbox.write("k.cu", "extern \"C\" __global__ void k(int *out) { *out = 1; }");
    fs::create_dir(sandbox.path("out")).unwrap();
    sandbox.hipify("nvcc --gfx gfx90a,gfx1100 --ptx --output-directory out k.cu").succeeds();
    let text = fs::read_to_string(sandbox.path("out/k.ptx")).unwrap();
    assert!(text.starts_with("// cargo-hipify module 1 gfx90a,gfx1100\n") && !text.contains('\0'));
}

#[test]
fn preprocessing_sees_a_cuda_compiler_and_arguments_stay_text() {
    let sandbox = Sandbox::new();
    sandbox.write("a.cu", "#if defined(__NVCC__) && !defined(__HIPCC__)\nseen __CUDA_ARCH__ LABEL\n#endif");
    let mut nvcc =
        sandbox.hipify("nvcc -E -gencode arch=compute_75,code=sm_75 -gencode arch=compute_90,code=sm_90 a.cu");
    assert!(nvcc.arg("-DLABEL=\"two,  $(words)\"").succeeds().contains("seen 750 \"two,  $(words)\"\n"));
}

#[test]
fn a_depfile_lists_nested_headers() {
    let sandbox = Sandbox::new();
    sandbox.write("a.cu", "#include \"my dir/b.h\"");
    sandbox.write("my dir/b.h", "#include <c.h>");
    sandbox.write("include/c.h", "");
    sandbox.hipify("nvcc -c a.cu -Iinclude -MD -MT goal -MF a.d").succeeds();
    let rule = fs::read_to_string(sandbox.path("a.d")).unwrap();
    assert!(rule.starts_with("goal:") && rule.contains("my\\ dir/b.h") && rule.contains("include/c.h"), "{rule}");
}

#[test]
fn errors_point_at_the_users_line_and_leave_no_output() {
    let sandbox = Sandbox::new();
    sandbox.write("kernels/launch.cuh", "__global__ void k() {}\nvoid f() { k << <1, 1 >> > ();\n  missing(); }");
    sandbox.write("translated.cu", "#include \"kernels/launch.cuh\"");
    sandbox.write(
        "refused.cu",
        "void f() {\n  cudaGraphicsMapResources(0, 0);\n  cudaInitDevice(0, 0, 0);\n cudaGetExportTable(0, 0); }",
    );
    sandbox.write("large.cu", "\n__global__ void k(int *p) { __shared__ int s[50000]; s[p[0]] = 1; p[1] = s[p[2]]; }");
    let message =
        sandbox.hipify("nvcc --gfx gfx90a,gfx1100 -c translated.cu").fails_with(&["kernels/launch.cuh:3:3: error"]);
    assert_eq!(message.matches("error").count(), 1, "{message}");
    sandbox.hipify("nvcc -c refused.cu").fails_with(&["refused.cu:4:", "cudaGetExportTable"]);
    sandbox.hipify("nvcc -c large.cu").fails_with(&["large.cu:2:", "200000", "65536"]);
    assert!(["translated.o", "refused.o", "large.o"].iter().all(|name| !sandbox.path(name).exists()));
}

#[test]
fn a_header_that_only_a_macro_names_is_translated() {
    let sandbox = Sandbox::new();
    sandbox.write("launch.h", "__global__ void k() { printf(\"ran\\n\"); }\nvoid launch() { k << <1, 1 >> > (); }");
    sandbox
        .write("a.cu", "#include <cstdio>\n#include HEADER\nint main() { launch(); return cudaDeviceSynchronize(); }");
    sandbox.hipify("nvcc a.cu '-DHEADER=\"launch.h\"' -o program").succeeds();
    assert_eq!(sandbox.run("program"), "ran\n");
}

#[test]
fn files_as_people_save_them_give_the_same_code() {
    let clean = "// plain\n#define ONE \\\n  1\nextern \"C\" __global__ void k(int *out) { *out = ONE; }\n";
    let saved =
        [b"\xef\xbb\xbf// caf\xe9", clean["// plain".len()..].trim_end().replace('\n', "\r\n").as_bytes()].concat();
    let sandbox = Sandbox::new();
    sandbox.write("clean.cu", clean);
    sandbox.write("saved é.cu", saved);
    let built = sandbox.hipify("nvcc --ptx clean.cu 'saved é.cu'").finish();
    assert_eq!((built.code, built.stderr.as_str()), (Some(0), ""));
    assert!(fs::read(sandbox.path("clean.ptx")).unwrap() == fs::read(sandbox.path("saved é.ptx")).unwrap());
}

#[test]
fn kernels_of_different_groups_share_their_variables() {
    let each = |line: &dyn Fn(u32) -> String| (0..60).map(line).collect::<String>();
    let kernels = each(&|n| match n % 29 {
        0 => format!("__global__ void k{n}(int *out) {{ *out += counter += factor; }}\n"),
        _ => format!("__global__ void k{n}(int *out) {{ __shared__ int s; s = pick({n}); *out += s; }}\n"),
    });
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.cu",
        format!(
            "#include <cstdio>\nstatic __device__ int counter; __constant__ int factor; __device__ int unused = 7;\n\
         __device__ __noinline__ int pick(int n) {{ return \"\\1\\2\"[n % 2]; }}\n{kernels}\
         int main() {{ int *out, five = 5, sum, seven; cudaMalloc(&out, 4); cudaMemset(out, 0, 4);\n\
         cudaMemcpyToSymbol(factor, &five, 4);\n{}cudaMemcpyFromSymbol(&seven, unused, 4);\n\
         cudaMemcpy(&sum, out, 4, cudaMemcpyDeviceToHost); printf(\"%d %d\\n\", sum, seven); }}",
            each(&|n| format!("k{n}<<<1, 1>>>(out);\n"))
        ),
    );
    for flags in ["", "-G"] {
        sandbox.hipify(&format!("nvcc a.cu {flags} -o program")).succeeds();
        // The counter gives 5, 10 and 15; 28 other even kernels give 1, and 29 odd ones 2.
        assert_eq!(sandbox.run("program"), "116 7\n");
    }
}

#[test]
fn zero_minus_zero_is_positive() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.cu",
        r#"#include <cstdio>
        __global__ void k(float x, double y) {
          float sum = 0;
          sum -= x;
          printf("%g %g %g\n", sum * 3, -fabsf(x) + 0.0f, 1 / (0.0 - y));
        }
        int main() { k<<<1, 1>>>(0, 0); return cudaDeviceSynchronize(); }"#,
    );
    sandbox.hipify("nvcc a.cu -o program").succeeds();
    assert_eq!(sandbox.run("program"), "0 0 inf\n");
}
