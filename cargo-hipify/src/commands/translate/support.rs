//! Those of our headers that a translation includes.

use std::{borrow::Cow, collections::BTreeMap};

use camino::{Utf8Component, Utf8Path, Utf8PathBuf};
use hipify_mappings::NATIVE_HEADERS;
use hipify_toolkit::{Settings, Toolkit};
use hipify_translate::{Include, IncludeKind, Program, scan_includes};

/// Holds the text of the headers that hipRTC gets.
const RUN_TIME_HEADERS: &str = "hipify/run_time_headers.h";
/// Stand-ins for the standard headers that those include.
const RUN_TIME_STANDARD: &str = "hipify/native/run_time/";
/// What source that is compiled at run time may include.
const RUN_TIME_INCLUDES: [&str; 9] = [
    "hipify/prelude.h",
    "cooperative_groups.h",
    "cuComplex.h",
    "cuda_bf16.h",
    "cuda_fp16.h",
    "cuda_fp8.h",
    "curand_kernel.h",
    "math_constants.h",
    "mma.h",
];

pub type Headers = BTreeMap<&'static str, Cow<'static, [u8]>>;

/// The headers that `includes` name, and all that those include.
pub fn needed(includes: Vec<Include>, program: &Program, settings: &Settings) -> Headers {
    let mut all: Headers = Toolkit::headers(settings.cuda_version, settings.compute_capability).collect();
    all.insert(RUN_TIME_HEADERS, Cow::default());
    // The device language's headers include those of the host API, which here must lead to ROCm's.
    for (name, _) in hipify_mappings::HEADERS.files {
        if let Some(redirection) = all.remove(format!("{NATIVE_HEADERS}/{name}").as_str()) {
            all.insert(name, redirection);
        }
    }
    let mut unmet = vec!["!defined(__HIPIFY_HIP_HOST_API__)", "__HIPIFY_NATIVE__"];
    unmet.extend((!program.needs_dialect).then_some("defined(__HIPIFY_HIP_HOST_API__)"));
    unmet.extend((!program.needs_cuda_names()).then_some("defined(HIPIFY_CUDA_NAMES)"));
    let mut needed = reached(&all, includes, &unmet);
    if let Some(content) = needed.get_mut(RUN_TIME_HEADERS) {
        *content = run_time_headers(&all).into();
    }
    needed
}

fn run_time_headers(all: &Headers) -> Vec<u8> {
    let include = |name: &str| Include { name: name.to_owned(), kind: IncludeKind::Angled, is_question: false };
    let headers =
        reached(all, RUN_TIME_INCLUDES.map(include).into(), &["!defined(__CUDACC_RTC__)", "__HIPIFY_NATIVE__"]);
    let mut text = b"#pragma once\nstatic const char* const __hipify_run_time_headers[][2] = {\n".to_vec();
    let standard =
        all.iter().filter_map(|(name, content)| Some((name.strip_prefix(RUN_TIME_STANDARD)?, content.clone())));
    for (name, content) in headers.into_iter().chain(standard) {
        text.extend([format!("{{\"{name}\", R\"header(").as_bytes(), &content, b")header\"},\n"].concat());
    }
    [&text[..], b"};\n"].concat()
}

/// Follows `includes` through `all`, but not into a branch whose condition has one of `unmet`.
fn reached(all: &Headers, includes: Vec<Include>, unmet: &[&str]) -> Headers {
    let mut reached = Headers::new();
    let mut pending: Vec<_> = includes.into_iter().map(|include| ("", include)).collect();
    while let Some((includer, include)) = pending.pop() {
        let beside = (include.kind == IncludeKind::Quoted).then(|| beside(includer, &include.name));
        let mut candidates = beside.iter().map(|path| path.as_str()).chain([include.name.as_str()]);
        let Some((&name, content)) = candidates.find_map(|name| all.get_key_value(name)) else { continue };
        if reached.insert(name, content.clone()).is_none() {
            let live = without_branches(&String::from_utf8_lossy(content), unmet);
            pending.extend(scan_includes(live.as_bytes()).into_iter().map(|include| (name, include)));
        }
    }
    reached
}

fn without_branches(header: &str, unmet: &[&str]) -> String {
    let mut depth = 0;
    let is_live = |line: &&str| {
        let is_unmet = || !line.contains("||") && unmet.iter().any(|condition| line.contains(condition));
        if line.starts_with("#if") && (depth > 0 || is_unmet()) {
            depth += 1;
        } else if depth > 0 && line.starts_with("#endif") || depth == 1 && line.starts_with("#el") {
            depth -= 1;
        }
        depth == 0
    };
    header.split_inclusive('\n').filter(is_live).collect()
}

fn beside(includer: &str, name: &str) -> Utf8PathBuf {
    let mut path = Utf8Path::new(includer).parent().unwrap_or("".as_ref()).to_owned();
    for component in Utf8Path::new(name).components() {
        match component {
            Utf8Component::ParentDir => _ = path.pop(),
            _ => path.push(component),
        }
    }
    path
}
