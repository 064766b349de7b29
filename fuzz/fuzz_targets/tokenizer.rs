//! Any bytes split into tokens that lie in order, and translate without losing a line.
#![no_main]

use hipify_translate::{Mode, lexer::tokenize, translate};

libfuzzer_sys::fuzz_target!(|source: &[u8]| {
    let mut end = 0;
    for token in tokenize(source) {
        assert!(end <= token.span().start && token.span().end <= source.len());
        assert!(token.text(source).len() <= token.span().len());
        end = token.span().end;
    }
    let lines = |text: &[u8]| text.iter().filter(|&&byte| byte == b'\n').count();
    for mode in [Mode::Shim, Mode::Native, Mode::Standalone] {
        let translated = translate(source, mode, &|_| false).text;
        assert!(translated.is_none_or(|text| lines(&text) >= lines(source)));
    }
});
