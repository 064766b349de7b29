//! Whether a standalone translation is plain HIP, or needs our headers to keep CUDA's meaning.

/// CUDA's reserved names that mean the same to hipcc. Any other may not.
const SAME_IN_HIP: &[&[u8]] = &[
    b"__global__",
    b"__device__",
    b"__host__",
    b"__shared__",
    b"__constant__",
    b"__restrict__",
    b"__restrict",
    b"__forceinline__",
    b"__syncthreads",
    b"__threadfence",
    b"__threadfence_block",
    b"__attribute__",
    b"__cplusplus",
    b"__declspec",
    b"__func__",
    b"__inline__",
    b"__int128",
    b"__int64",
    b"__linux__",
    b"__noinline__",
    b"__typeof__",
    b"__unix__",
    b"__x86_64__",
];

/// How the compiler's own names begin.
const COMPILER_PREFIXES: [&[u8]; 3] = [b"__builtin_", b"__has_", b"__cpp_"];

/// How the macros begin by which a program tells what it is compiled for.
const PLATFORM_PREFIXES: [&[u8]; 5] = [b"__CUDA", b"__NV", b"__HIP", b"__AMD", b"__GFX"];

/// HIP's vector types have other sizes than CUDA's, and operators that clash with a program's own.
const VECTOR_ELEMENTS: &[&[u8]] = &[
    b"char",
    b"uchar",
    b"short",
    b"ushort",
    b"int",
    b"uint",
    b"long",
    b"ulong",
    b"longlong",
    b"ulonglong",
    b"float",
    b"double",
    b"half",
];

pub fn is_dialect_name(name: &[u8]) -> bool {
    let begins_with = |prefixes: &[&[u8]]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    match name {
        [b'_', b'_', b'A'..=b'Z', ..] => begins_with(&PLATFORM_PREFIXES),
        [b'_', b'_', ..] => !SAME_IN_HIP.contains(&name) && !begins_with(&COMPILER_PREFIXES),
        [element @ .., b'1'..=b'4'] => VECTOR_ELEMENTS.contains(&element.strip_prefix(b"make_").unwrap_or(element)),
        [b'a', b't', b'o', b'm', b'i', b'c', b'A'..=b'Z', ..] => name.ends_with(b"_block"),
        [b't', b'e', b'x', b'1'..=b'3', b'D', ..] | [b's', b'u', b'r', b'f', b'1'..=b'3', b'D', ..] => true,
        b"cuComplex" | b"cuDoubleComplex" | b"cuFloatComplex" | b"half" | b"nv_bfloat16" | b"warpSize" | b"asm" => true,
        _ => matches!(name, b"llmax" | b"llmin" | b"ullmax" | b"ullmin" | b"umax" | b"umin"),
    }
}

/// Whether `name` is one of the device language's headers, which are ours.
pub fn is_dialect_header(name: &str) -> bool {
    let prefixes = [
        "cuda_",
        "cuda/",
        "cub/",
        "thrust/",
        "cooperative_groups",
        "curand_",
        "vector_",
        "math_",
        "sm_",
        "device_",
        "crt/",
        "nv/",
    ];
    prefixes.iter().any(|prefix| name.starts_with(prefix)) || matches!(name, "mma.h" | "cuComplex.h" | "host_defines.h")
}
