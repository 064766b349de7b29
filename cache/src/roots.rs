//! Folders whose place differs between checkouts and machines, and the fixed names that stand for them.

use camino::Utf8Path;

#[derive(Debug, Clone, Default)]
pub struct Roots {
    /// Folder and name, both ending in a slash. The longest folder comes first, because it wins.
    roots: Vec<(String, String)>,
}

/// Marks a root's name in stored text. No path or compiler message holds it.
const MARK: char = '\0';

impl Roots {
    /// Of two names for one folder, the first wins.
    pub fn add(&mut self, folder: &Utf8Path, name: &str) {
        let folder = format!("{}/", folder.as_str().trim_end_matches('/'));
        // Compilers take the pair as `folder=name`, which a folder with `=` would split in the wrong place.
        let is_usable = folder.starts_with('/') && folder != "/" && !folder.contains('=');
        if is_usable && self.roots.iter().all(|(known, _)| *known != folder) {
            self.roots.push((folder, format!("{name}/")));
            self.roots.sort_by_key(|(folder, _)| std::cmp::Reverse(folder.len()));
        }
    }

    /// Each folder with its name, the shortest folder first.
    pub fn pairs(&self) -> impl Iterator<Item = (&str, &str)> {
        self.roots.iter().rev().map(|(folder, name)| (folder.as_str(), name.as_str()))
    }

    /// `path`, as it is in every checkout.
    pub fn portable(&self, path: &Utf8Path) -> String {
        let path = format!("{path}/");
        let replaced = |(folder, name): &(String, String)| Some(format!("{MARK}{name}{}", path.strip_prefix(folder)?));
        let mut portable = self.roots.iter().find_map(replaced).unwrap_or(path);
        portable.pop();
        portable
    }

    /// The path here of a portable one. It has none if its root is unknown.
    pub(crate) fn resolve(&self, portable: &str) -> Option<String> {
        let Some(named) = portable.strip_prefix(MARK) else { return Some(portable.to_owned()) };
        self.roots.iter().find_map(|(folder, name)| Some([folder, named.strip_prefix(name)?].concat()))
    }

    pub(crate) fn portable_text(&self, text: &str) -> String {
        self.roots.iter().fold(text.to_owned(), |text, (folder, name)| text.replace(folder, &marked(name)))
    }

    pub(crate) fn resolve_text(&self, text: &str) -> String {
        let text = self.roots.iter().fold(text.to_owned(), |text, (folder, name)| text.replace(&marked(name), folder));
        text.replace(MARK, "")
    }
}

fn marked(name: &str) -> String {
    format!("{MARK}{name}{MARK}")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn checkout(folder: &str) -> Roots {
        let mut roots = Roots::default();
        roots.add(folder.into(), "/workspace");
        roots.add(&Utf8Path::new(folder).join("target"), "/target");
        roots
    }

    #[test]
    fn paths_move_with_their_innermost_root() {
        let (here, there) = (checkout("/a/b"), checkout("/c d"));
        for (path, moved) in [
            ("/a/b/x.cu", "/c d/x.cu"),
            ("/a/b/target/x.h", "/c d/target/x.h"),
            ("/a/bb/x.cu", "/a/bb/x.cu"),
            ("/workspace/x.cu", "/workspace/x.cu"),
            ("src/x.cu", "src/x.cu"),
        ] {
            assert_eq!(there.resolve(&here.portable(path.into())).as_deref(), Some(moved));
        }
        assert_eq!(here.portable("/a/b".into()), there.portable("/c d".into()));
        assert_eq!(there.resolve_text(&here.portable_text("/a/b/x.cu:1: warning")), "/c d/x.cu:1: warning");
    }
}
