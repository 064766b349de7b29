//! Any text is parsed and lowered, or refused. What is parsed survives printing.
#![no_main]

use hipify_ptx::{standalone, syntax::parse};

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(items) = parse(text) {
        let printed: String = items.iter().map(|item| format!("{item}\n")).collect();
        assert_eq!(parse(&printed), Ok(items), "{printed}");
    }
    if let Ok(code) = standalone::lambda(text, 4, 12) {
        assert!(!code.contains(['\n', '"', '#', '\\', '/']), "the text leaks into {code}");
    }
});
