//! What a file that needs a library without a stand-in is told.

use std::borrow::Cow;

use hipify_mappings::{LACKING, Lacking};
use hipify_translate::Refusal;

use crate::{Source, Sources, messages};

/// Headers that hold only the message, for the compilers that we do not run ourselves.
pub fn headers() -> impl Iterator<Item = (&'static str, Cow<'static, [u8]>)> {
    LACKING.iter().flat_map(|lacking| {
        let text = format!("#error \"{}: {}\"\n", lacking.cause(), lacking.way_out());
        lacking.headers.iter().map(move |&name| (name, text.clone().into_bytes().into()))
    })
}

/// One message in place of clang's `log`, if that has errors in such a library's headers.
pub fn blame(log: &str, sources: &Sources) -> Option<String> {
    let includes = || sources.iter().flat_map(|(_, source)| lacking_includes(source).map(move |it| (source, it)));
    let is_blamed = |name: &str| log.lines().any(|line| line.contains("error: ") && line.contains(name));
    let (_, (_, lacking)) = includes().find(|(_, (name, _))| is_blamed(name))?;
    // A project may have its own copy of the library, whose files include each other.
    let is_part_of_it = |source: &Source| includes().any(|(_, (name, _))| source.path.ends_with(name));
    let (source, (name, _)) = includes().find(|(source, (_, it))| *it == lacking && !is_part_of_it(source))?;
    let start = memchr::memmem::find(&source.content, name.as_bytes())?;
    let refusal = Refusal { span: start..start + name.len(), cause: lacking.cause(), way_out: lacking.way_out() };
    Some(messages::render(&source.path, &source.content, &refusal))
}

fn lacking_includes(source: &Source) -> impl Iterator<Item = (&str, &'static Lacking)> {
    source.translation.includes.iter().filter_map(|it| Some((it.name.as_str(), Lacking::with_header(&it.name)?)))
}
