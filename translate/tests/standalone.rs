//! What a standalone translation makes of small sources.

use hipify_mappings::Library;
use hipify_translate::{Dnn, Mode, Program, Translation, translate, translate_in};
use proptest::{prelude::*, test_runner::RngSeed};

/// As the only file of a .cu program, which has a `cuda.h` of its own only if it says `"cuda.h"`.
fn translation_for(dnn: Dnn, source: &str) -> Translation {
    let is_own = |include: &hipify_translate::Include| source.contains(&format!("\"{}\" // own", include.name));
    let mut program = Program::new(dnn);
    program.libraries.insert(Library::Runtime);
    program.join(&translate(source.as_bytes(), Mode::Standalone, &is_own).program);
    translate_in(&program, source.as_bytes(), Mode::Standalone, &is_own)
}

fn translation(source: &str) -> Translation {
    translation_for(Dnn::Miopen, source)
}

fn text(source: &str) -> String {
    translation(source).text.map_or(source.to_owned(), |text| String::from_utf8(text).unwrap())
}

/// Each source becomes its translation, which needs none of CUDA's names.
#[track_caller]
fn assert_translate(cases: &[(&str, &str)]) {
    for (source, expected) in cases {
        assert_eq!(text(source), *expected);
        let Translation { program, refusals, .. } = translation(source);
        assert!(!program.needs_cuda_names() && refusals.is_empty(), "{source}: {refusals:?}");
    }
}

fn refused(source: &str) -> Vec<&str> {
    translation(source).refusals.into_iter().map(|refusal| &source[refusal.span]).collect()
}

#[test]
fn names_change_in_every_branch_but_not_in_text() {
    let source = "#if 0\ncudaFree(p); // cudaFree\n#else\nputs(\"cudaFree\"); my_cudaFree(); cudaFreeAll();\n#endif\n";
    assert_eq!(text(source), source.replacen("cudaFree", "hipFree", 1));
    for mode in [Mode::Shim, Mode::Native] {
        assert_eq!(translate(source.as_bytes(), mode, &|_| false).text, None);
    }
}

#[test]
fn the_programs_own_header_wins() {
    let source = "#include \"cuda.h\" // own\n#include \"cuda_runtime.h\"\n";
    assert_eq!(text(source), "#include \"cuda.h\" // own\n#include <hip/hip_runtime.h>\n");
}

#[test]
fn arguments_are_dropped_added_reordered_and_cast() {
    assert_translate(&[
        ("cuMemcpyPeer(a, c, b, d, n);", "hipMemcpy((void*)a, (const void*)b, n, hipMemcpyDefault);"),
        ("cudnnSetLRNDescriptor(d,n,a,b,k)", "miopenSetLRNDescriptor(d,miopenLRNCrossChannel,n,a,b, k)"),
        ("::cuMemFree(base + 8)", "::hipFree((void*)(base + 8))"),
        ("cuMemAlloc(&s->p, f(1, 2))", "hipMalloc((void**)&s->p, f(1, 2))"),
        ("cudaMallocHost((void **)&p, n)", "hipHostMalloc((void **)&p, n, hipHostMallocDefault)"),
        ("cuMemFree(at(cuMemFree(p), CUDA_SUCCESS))", "hipFree((void*)(at(hipFree((void*)p), hipSuccess)))"),
        ("#define FREE(p) cuMemFree(p)", "#define FREE(p) hipFree((void*)(p))"),
    ]);
}

#[test]
fn a_dropped_argument_keeps_its_effect() {
    assert_translate(&[
        (
            "CHECK(::cudnnGetConvolutionForwardWorkspaceSize(h, x, w, c, y, algos[i++], &n));",
            "CHECK(((void)(algos[i++]), ::miopenConvolutionForwardGetWorkSpaceSize(h, w, x, c, y, &n)));",
        ),
        (
            "#define COPY(c) cuMemcpyPeer(0, c, 0, 0, 4)",
            "#define COPY(c) ((void)(c), (void)(0), hipMemcpy((void*)(0), (const void*)(0), 4, hipMemcpyDefault))",
        ),
    ]);
}

#[test]
fn comments_and_lines_between_arguments_stay() {
    assert_translate(&[(
        "cuMemcpyPeer(a, // to\r\n  c, b /* from */, d,\r\n  n);",
        "hipMemcpy((void*)a, // to\r\n  (const void*)b, n /* from */, hipMemcpyDefault\r\n  );",
    )]);
}

#[test]
fn a_variable_is_declared_wherever_the_call_stands() {
    let (declaration, call) =
        ("miopenLRNMode_t hipify_lrn_mode = {};", "miopenGetLRNDescriptor(d, &hipify_lrn_mode, n, a, b, k)");
    let translated = |place: &str| text(&place.replace('@', "cudnnGetLRNDescriptor(d, n, a, b, k)"));
    assert_eq!(
        translated("{ s = @; @; }"),
        format!("{{ {{ {declaration} s = {call}; }} {{ {declaration} {call}; }} }}")
    );
    let places = [
        "if (@) f();",
        "if (x) @; else g();",
        "CHECK(@);",
        "{ int s = @; }",
        "for (; s = @;) {}",
        "case 1: @;",
        "s = ({ f(); @; });",
        "#define GET f(); @;",
    ];
    for place in places {
        assert_eq!(translated(place), place.replace('@', &format!("({{ {declaration} {call}; }})")));
    }
}

#[test]
fn what_tokens_cannot_rewrite_keeps_cudas_name() {
    let sources = [
        "auto release = &cuMemFree;",
        "cuMemFree(pointer<A, B>());",
        "cudaEventCreate(&event, flags);",
        "#define FREE(...) cuMemFree(__VA_ARGS__)",
        "cuMemAlloc(&p,\n#if BIG\n8\n#else\n4\n#endif\n);",
        "#define RT(name) cuda##name",
        "#define COPY(how) cudaMemcpy ## how",
        "#define JOIN(a, b) a##b\nJOIN(cublas, Sgemm)",
        "case CUBLAS_STATUS_LICENSE_ERROR:",
    ];
    for source in sources {
        assert_eq!((text(source).as_str(), translation(source).program.needs_cuda_names()), (source, true));
    }
}

#[test]
fn nesting_is_limited() {
    let nested = |depth| format!("{}p{}", "cuMemFree(".repeat(depth), ")".repeat(depth));
    assert_eq!(text(&nested(1000)).matches("hipFree").count(), 32);
    assert_eq!(refused(&nested(1001)), ["("]);
}

#[test]
fn the_programs_own_names_stay() {
    let unchanged = [
        "#define CUDA_SUCCESS 0\nint cuInit(int x) { return CUDA_SUCCESS; } int y = cuInit(1);",
        "enum Status { CUDNN_STATUS_SUCCESS, CUDNN_STATUS_BAD_PARAM }; Status s = CUDNN_STATUS_BAD_PARAM;",
        "struct cudnnContext { int cudaFree; }; int f(cudnnContext* c) { return c->cudaFree; }",
        "int cudaLogLevel = 1; int f() { return cudaLogLevel + 1; }",
        "#define cudaDeviceProp hipDeviceProp_t",
    ];
    assert_translate(&unchanged.map(|source| (source, source)));
    assert_translate(&[
        (
            "cudaError_t cudaError = f(); if (cudaError) g(cudaError); cudaError_t e;",
            "hipError_t cudaError = f(); if (cudaError) g(cudaError); hipError_t e;",
        ),
        ("void Pool::cudaFree(T* p) { ::cudaFree(p); }", "void Pool::cudaFree(T* p) { ::hipFree(p); }"),
        ("typedef struct CUstream_st* cudaStream_t;", "typedef struct ihipStream_t* hipStream_t;"),
        (
            "f(flags & cudaEventDisableTiming, a && cudaGetLastError());",
            "f(flags & hipEventDisableTiming, a && hipGetLastError());",
        ),
        ("f(cudaMemcpyKind::cudaMemcpyDefault);", "f(hipMemcpyKind::hipMemcpyDefault);"),
    ]);
}

#[test]
fn what_rocm_lacks_is_refused_and_the_rest_translated() {
    let source = "#include <cufft.h>\ncuTensorMapEncodeTiled(); cudnnSetRNNDescriptor_v8(); cudaFree(p);";
    assert_eq!(refused(source), ["<cufft.h>", "cuTensorMapEncodeTiled", "cudnnSetRNNDescriptor_v8"]);
    assert!(text(source).ends_with("hipFree(p);"));
}

#[test]
fn c_functions_pass_no_type_that_differs() {
    let misread = [
        ("extern \"C\" void f(int n, cublasOperation_t op) {}", "cublasOperation_t"),
        ("#ifdef __cplusplus\nextern \"C\" {\n#endif\nvoid g() {} cudnnStatus_t f(void);}", "cudnnStatus_t"),
        ("#define API extern \"C\"\nAPI int f(cudaDeviceProp* p);", "cudaDeviceProp"),
        ("struct Layer { cudnnDataType_t type; }; extern \"C\" void f(Layer layer);", "Layer"),
        ("using Type = cudnnDataType_t; namespace a { extern \"C\" void f(Type t); }", "Type"),
    ];
    for (source, name) in misread {
        assert_eq!(refused(source), [name]);
        let native = translate(source.as_bytes(), Mode::Native, &|_| false);
        assert!(native.refusals.is_empty() && String::from_utf8(native.text.unwrap()).unwrap().contains("GCC error"));
    }
    let safe = [
        "extern \"C\" cudaError_t f(cudaStream_t s, cudaMemcpyKind k, cudnnHandle_t h) { cudaDeviceProp p; }",
        "extern \"C\" { static int f(cudnnStatus_t s); } int g(cudnnStatus_t s);",
        "extern \"C\" { extern \"C++\" { int g(cudnnStatus_t s); } }",
        "struct Layer { cudnnDataType_t type; }; extern \"C\" Layer* create();",
    ];
    assert_eq!(safe.map(refused).concat(), [""; 0]);
}

#[test]
fn no_number_is_cast_to_an_enum_that_differs() {
    let misread = [
        "f((cublasOperation_t)1);",
        "op = (cublasOperation_t)(flags & 1);",
        "return static_cast<cublasOperation_t>(is_transposed);",
        "f(h, cublasOperation_t(n));",
    ];
    assert_eq!(misread.map(refused), [["cublasOperation_t"]; 4]);
    let safe = [
        "f((cublasOperation_t)(t ? CUBLAS_OP_T : CUBLAS_OP_N), (cudnnStatus_t)0, (cudnnConvolutionFwdAlgo_t)i);",
        "size = sizeof(cublasOperation_t) * 2; f((cudaMemcpyKind)n, (cudaDeviceProp*)p, cublasOperation_t());",
        "int f(cublasOperation_t) const; void g(cublasOperation_t (*get)(int), function<cublasOperation_t(int)>);",
        "struct Op { operator cublasOperation_t() const; };",
    ];
    assert_eq!(safe.map(refused).concat(), [""; 0]);
}

#[test]
fn a_lock_that_would_stall_its_wavefront_is_refused() {
    let stalling = [
        "while (atomicCAS(lock, 0, 1) != 0) {}",
        "if (i < n) { while (atomicExch(lock, 1) == 1); }",
        "if (x == 0) { f(); } while (atomicCAS_block(lock, 0, 1)) __nanosleep(8);",
        "do {} while (atomicCAS(lock, 0, 1));",
    ];
    assert_eq!(stalling.map(refused), [["while"]; 4]);
    let safe = [
        "if (threadIdx.x == 0) while (atomicCAS(lock, 0, 1)); if (lane == 0) { f(); while (atomicExch(lock, 1)); }",
        "do { old = *p; } while (atomicCAS(p, old, old * 2) != old);",
        "while (atomicCAS(&table[at], 0, key) != 0) at++; while (atomicCAS(&table[at++], 0, key));",
        "while (!done) if (atomicCAS(lock, 0, 1) == 0) { done = true; atomicExch(lock, 0); }",
    ];
    assert_eq!(safe.map(refused).concat(), [""; 0]);
}

#[test]
fn only_a_program_that_needs_our_headers_gets_them() {
    let prologue = |source| translation(source).program.prologue(true).join("\n");
    let plain =
        "#ifndef __A_H__\n__global__ void k(int* p) { atomicAdd(p, std::min(__builtin_abs(1), 2)); __syncthreads(); }";
    assert_eq!(prologue(plain), "");
    assert_eq!(prologue("#if CUDART_VERSION > 1"), "#include <hipify/native/runtime.h>");
    assert_eq!(prologue("properties.major"), "#include <hipify/native/runtime.h>");
    assert_eq!(prologue("cuModuleLoad(&m, path)"), "#include <hipify/native/driver.h>");
    for source in
        ["__shfl_sync(m, x, 0)", "#ifdef __CUDA_ARCH__", "float3 x;", "warpSize", "min(n, 1)", "#include <cub/cub.cuh>"]
    {
        assert!(prologue(source).starts_with("#include <hipify/dialect.h>"), "{source}");
    }
}

#[test]
fn hipdnn_takes_the_graph_api_and_nothing_else() {
    let source = "#include <cudnn.h>\ncudnnBackendSetAttribute(d, CUDNN_ATTR_OPERATION_POINTWISE_XDESC, \
        CUDNN_TYPE_BACKEND_DESCRIPTOR, 1, &x); m = CUDNN_CONVOLUTION; cudnnAddTensor(); cudaFree(p);";
    let Translation { text, refusals, .. } = translation_for(Dnn::Hipdnn, source);
    let expected = "#include <hipify/native/hipdnn.h>\nhipdnnBackendSetAttribute(d, \
        HIPDNN_ATTR_OPERATION_POINTWISE_IN_0_EXT, HIPDNN_TYPE_BACKEND_DESCRIPTOR, 1, &x); m = HIPDNN_CONVOLUTION; \
        cudnnAddTensor(); hipFree(p);";
    assert_eq!(String::from_utf8(text.unwrap()).unwrap(), expected);
    assert_eq!(Vec::from_iter(refusals.into_iter().map(|refusal| &source[refusal.span])), ["cudnnAddTensor"]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 500, ..ProptestConfig::default() })]

    /// Argument `n` is a call to `effect_n`, which must still be there exactly once.
    #[test]
    fn every_argument_survives_a_rewrite_once(
        (name, count) in prop::sample::select(vec![
            ("cudnnConvolutionBackwardData", 13), ("cudnnFindConvolutionForwardAlgorithmEx", 13),
            ("cudnnSetDropoutDescriptor", 6), ("cuMemcpyPeerAsync", 6),
        ]),
        gaps in prop::collection::vec(prop::sample::select(vec![",", " , ", ",\n", ", // a, b)\n", "/* ( */,\r\n", ",\\\n"]), 13),
        place in prop::sample::select(vec!["@", "{ s = @; }", "if (a) @; else b;", "CHECK(@)", "cuMemFree(@)"]),
    ) {
        let arguments: String = (0..count).map(|n| format!("{}effect_{n}({{1, 2}})", if n == 0 { "" } else { gaps[n] })).collect();
        let source = place.replace('@', &format!("{name}({arguments})"));
        let translated = text(&source);
        prop_assert!(!translated.contains(name));
        prop_assert_eq!(translated.matches('\n').count(), source.matches('\n').count());
        for n in 0..count {
            prop_assert_eq!(translated.matches(&format!("effect_{n}({{1, 2}})")).count(), 1);
        }
    }
}
