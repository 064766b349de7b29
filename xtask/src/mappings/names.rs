//! The name rule: two names may be a pair if they have the same key.

/// Words that only say whose name it is.
const PREFIXES: [&str; 14] = [
    "cublas", "cudnn", "curand", "cudart", "cuda", "cu", "nvrtc", "hipblas", "miopen", "hiprand", "hiprtc", "hipdrv",
    "hip", "ihip",
];

/// Spellings that the vendors, or CUDA's two APIs, differ in.
const SYNONYMS: [(&str, &str); 7] = [
    ("attribute", "attr"),
    ("device", "dev"),
    ("maximum", "max"),
    ("context", "ctx"),
    ("algorithm", "algo"),
    ("function", "func"),
    ("memory", "mem"),
];

/// `name` without its vendor, version, case and underscores.
pub fn key(name: &str) -> String {
    let is_suffix = |word: &str| matches!(word, "t" | "st" | "enum" | "union" | "v1" | "v2" | "v3" | "v4");
    let joined: String = name.split('_').filter(|word| !is_suffix(word)).collect::<String>().to_ascii_lowercase();
    let bare = PREFIXES.iter().find_map(|prefix| joined.strip_prefix(prefix)).unwrap_or(&joined);
    SYNONYMS.iter().fold(bare.to_owned(), |key, (long, short)| key.replace(long, short))
}

/// The keys of one enum's enumerators without the beginning that they share.
pub fn member_keys(names: &[&str]) -> Vec<String> {
    let keys: Vec<_> = names.iter().map(|name| key(name)).collect();
    let [first, _, ..] = keys.as_slice() else { return keys };
    let is_shared = |length: &usize| keys.iter().all(|key| key.starts_with(&first[..*length]));
    let shared = (0..=first.len()).take_while(is_shared).last().unwrap_or(0);
    keys.iter().map(|key| key[shared..].to_owned()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn vendors_and_versions_do_not_count() {
        assert_eq!(key("cublasSgemm_v2_64"), key("hipblasSgemm_64"));
        assert_eq!(key("CU_DEVICE_ATTRIBUTE_WARP_SIZE"), key("cudaDevAttrWarpSize"));
        assert_ne!(key("cublasSgemm_v2"), key("hipblasDgemm"));
    }

    #[test]
    fn enumerators_lose_their_common_beginning() {
        assert_eq!(member_keys(&["CUDNN_DATA_FLOAT", "CUDNN_DATA_HALF"]), member_keys(&["miopenFloat", "miopenHalf"]));
    }
}
