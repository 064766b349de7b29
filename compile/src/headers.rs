//! CUDA's device-side headers: the files of `include/`, and those that `forwarding.txt` describes.

use std::borrow::Cow;

use crate::{HEADERS, lacking};

const FORWARDING: &str = include_str!("../include/hipify/forwarding.txt");

/// The path and the content of each.
pub fn headers() -> impl Iterator<Item = (&'static str, Cow<'static, [u8]>)> {
    let forwarding = forwarding_headers(FORWARDING).map(|(name, text)| (name, text.into_bytes().into()));
    HEADERS.files.iter().map(|&(name, content)| (name, content.into())).chain(forwarding).chain(lacking::headers())
}

/// Each header's name and text.
fn forwarding_headers(table: &str) -> impl Iterator<Item = (&str, String)> {
    table.split("\n\n").flat_map(|entry| {
        let template: String =
            entry.lines().filter_map(|line| line.strip_prefix("> ")).flat_map(|line| [line, "\n"]).collect();
        let names = entry.lines().filter(|line| line.starts_with(' ')).flat_map(str::split_whitespace);
        names.map(move |name| (name, fill(&template, name)))
    })
}

fn fill(template: &str, name: &str) -> String {
    let inner = name.split_once('/').map_or(name, |(_, inner)| inner);
    let stem = inner.rsplit_once('.').map_or(inner, |(stem, _)| stem);
    let leaf = name.rsplit_once('/').map_or(name, |(_, leaf)| leaf);
    template.replace("{name}", name).replace("{stem}", stem).replace("{leaf}", leaf)
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn an_entry_gives_each_name_its_own_text() {
        let table = "# A comment.\n\n> {name} {stem}\n> {leaf}\n  a/b/c.h\n  d\n\n> other\n  e.h f.h\n";
        let expected = [("a/b/c.h", "a/b/c.h b/c\nc.h\n"), ("d", "d d\nd\n"), ("e.h", "other\n"), ("f.h", "other\n")];
        assert_eq!(forwarding_headers(table).collect::<Vec<_>>(), expected.map(|(name, text)| (name, text.to_owned())));
    }

    #[test]
    fn no_header_is_written_twice() {
        let mut names: HashSet<_> = HEADERS.files.iter().map(|(name, _)| *name).collect();
        for (name, _) in forwarding_headers(FORWARDING) {
            assert!(names.insert(name), "{name}");
        }
    }
}
