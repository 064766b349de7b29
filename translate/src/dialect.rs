//! Whether a standalone translation is plain HIP, or needs our headers to keep CUDA's meaning.

use crate::lexer::start_of_text;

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
    b"__func__",
    b"__FILE__",
    b"__LINE__",
    b"__VA_ARGS__",
];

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
    match name {
        [b'_', b'_', ..] => !SAME_IN_HIP.contains(&name),
        [element @ .., b'1'..=b'4'] => VECTOR_ELEMENTS.contains(&element.strip_prefix(b"make_").unwrap_or(element)),
        [b'C', b'U', ..] => name.ends_with(b"_VERSION"),
        _ => matches!(name, b"warpSize" | b"half" | b"asm" | b"nvcuda" | b"cooperative_groups" | b"cub" | b"thrust"),
    }
}

/// `text` with our header in front, which gives HIP CUDA's device language. Line numbers hold.
pub fn with_dialect_header(text: &[u8]) -> Vec<u8> {
    let (byte_order_mark, rest) = text.split_at(start_of_text(text));
    let uses_crlf = rest.split(|&byte| byte == b'\n').next().is_some_and(|line| line.ends_with(b"\r"));
    let newline = if uses_crlf { "\r\n" } else { "\n" };
    [byte_order_mark, format!("#include <hipify/dialect.h>{newline}#line 1{newline}").as_bytes(), rest].concat()
}
