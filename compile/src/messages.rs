//! Messages that point into the user's source.

use std::collections::HashSet;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use camino::Utf8Path;
use hipify_translate::Refusal;

/// A refusal as rustc would print it.
pub fn render(path: &Utf8Path, source: &[u8], refusal: &Refusal) -> String {
    // Only its line is decoded, which is quick and keeps the span right whatever the file's encoding.
    let start = refusal.span.start.min(source.len());
    let line_start = memchr::memrchr(b'\n', &source[..start]).map_or(0, |newline| newline + 1);
    let line_end = memchr::memchr2(b'\n', b'\r', &source[start..]).map_or(source.len(), |length| start + length);
    let end = refusal.span.end.clamp(start, line_end);
    let [before, marked, after] =
        [line_start..start, start..end, end..line_end].map(|part| String::from_utf8_lossy(&source[part]));
    let snippet = Snippet::source(format!("{before}{marked}{after}"))
        .path(path.as_str())
        .line_start(1 + memchr::memchr_iter(b'\n', &source[..line_start]).count())
        .annotation(AnnotationKind::Primary.span(before.len()..before.len() + marked.len()));
    let report =
        Level::ERROR.primary_title(&refusal.cause).element(snippet).element(Level::HELP.message(&refusal.way_out));
    Renderer::plain().render(&[report]) + "\n"
}

/// The messages of several passes over one file, each once, without clang's counts.
pub fn merge<'a>(logs: impl IntoIterator<Item = &'a str>) -> String {
    let mut messages: Vec<String> = Vec::new();
    for log in logs {
        let mut has_headline = true;
        for line in log.lines().filter(|line| !line.contains(" generated when compiling for ")) {
            let is_headline = line.contains("warning: ") || line.contains("error: ");
            if messages.is_empty() || has_headline && (is_headline || line.starts_with("In file included from ")) {
                messages.push(String::new());
                has_headline = false;
            }
            has_headline |= is_headline;
            messages.last_mut().expect("a message was begun").extend([line, "\n"]);
        }
    }
    let mut seen = HashSet::new();
    messages.iter().map(String::as_str).filter(|message| seen.insert(*message)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_warning_of_every_pass_shows_once() {
        let both = "In file included from a.cu:1:\nb.h:2:3: warning: x\n    2 | int y;\n";
        let device = format!("{both}1 warning generated when compiling for gfx90a.\n");
        let host = format!("a.cu:9:1: warning: z\n{both}2 warnings generated when compiling for host.\n");
        assert_eq!(merge([device.as_str(), &device, &host]), format!("{both}a.cu:9:1: warning: z\n"));
    }

    #[test]
    fn a_refusal_points_at_its_place_after_latin_1() {
        let refusal = Refusal { span: 10..13, cause: "no".into(), way_out: "do".into() };
        let text = render("a.cu".into(), b"x\r\n/* \xe9 */bad();\r\n", &refusal);
        assert!(text.contains("--> a.cu:2:8") && text.contains("|        ^^^\n"), "{text}");
    }
}
