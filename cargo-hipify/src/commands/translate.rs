//! `translate`.

use std::{borrow::Cow, collections::HashSet, process::ExitCode};

use camino::{Utf8Path, Utf8PathBuf};
use hipify_compile::{Scratch, SearchPath, Source, Sources};
use hipify_toolkit::{Error, Result, Selection, Toolkit, install};
use hipify_translate::{Mode, with_dialect_header};
use walkdir::WalkDir;

use crate::{
    cli::{SettingFlags, TranslateArguments},
    terminal,
};

const UNIT_EXTENSIONS: [&str; 5] = ["cu", "c", "cc", "cpp", "cxx"];
const HEADER_EXTENSIONS: [&str; 7] = ["cuh", "h", "hh", "hpp", "hxx", "inl", "inc"];

pub fn run(arguments: &TranslateArguments, flags: &SettingFlags) -> Result<ExitCode> {
    let mut sources = Sources::new(Mode::Standalone, SearchPath { folders: arguments.include.clone() });
    let Some(out_dir) = &arguments.out_dir else {
        return match arguments.paths.as_slice() {
            [file] if !file.is_dir() => print(file, sources),
            _ => Err(Error::new("there is more than one file to translate", "name a folder for them with `-o DIR`")),
        };
    };
    let mut problems = Vec::new();
    for path in &arguments.paths {
        problems.extend(files_in(path, out_dir)?.iter().filter_map(|file| sources.add(file).err()));
    }
    let needs_dialect = needs_dialect(&sources);
    write_all(&sources, &arguments.paths, out_dir, needs_dialect)?;
    if needs_dialect {
        write_support_headers(&sources, out_dir, flags)?;
    }
    problems.extend(sources.check().err());
    problems.iter().for_each(terminal::error);
    Ok(if problems.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn print(file: &Utf8Path, mut sources: Sources) -> Result<ExitCode> {
    sources.add(file)?;
    if let Some(source) = sources.get(file) {
        terminal::print(text(source, needs_dialect(&sources)))?;
    }
    sources.check().map(|()| ExitCode::SUCCESS)
}

/// All files get the same headers or none, since types that pass between them must agree.
fn needs_dialect(sources: &Sources) -> bool {
    sources.iter().any(|(_, source)| source.translation.needs_dialect)
}

fn text(source: &Source, needs_dialect: bool) -> Cow<'_, [u8]> {
    // A header has ours from the file that includes it.
    let is_header = source.path.extension().is_some_and(|extension| HEADER_EXTENSIONS.contains(&extension));
    if needs_dialect && !is_header {
        with_dialect_header(source.translated()).into()
    } else {
        source.translated().into()
    }
}

/// `path` itself, or the C, C++ and CUDA files below it.
fn files_in(path: &Utf8Path, out_dir: &Utf8Path) -> Result<Vec<Utf8PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let out_dir = out_dir.canonicalize().ok();
    let is_wanted = |entry: &walkdir::DirEntry| {
        let is_build_output =
            || entry.path().join("CACHEDIR.TAG").exists() || entry.path().canonicalize().ok() == out_dir;
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        entry.depth() == 0 || !(is_hidden || entry.file_type().is_dir() && is_build_output())
    };
    let mut files = Vec::new();
    for entry in WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(is_wanted) {
        let file = entry.map_err(Error::plain)?.into_path();
        let extension = file.extension().and_then(|extension| extension.to_str()).unwrap_or_default();
        if (UNIT_EXTENSIONS.contains(&extension) || HEADER_EXTENSIONS.contains(&extension)) && file.is_file() {
            files.push(Utf8PathBuf::try_from(file).map_err(|error| Error::new(error, "rename it"))?);
        }
    }
    if files.is_empty() {
        return Err(Error::new(format!("`{path}` holds no CUDA, C or C++ file"), "name the files themselves"));
    }
    Ok(files)
}

/// The files keep their places relative to one another, so that their includes hold.
fn write_all(sources: &Sources, given: &[Utf8PathBuf], out_dir: &Utf8Path, needs_dialect: bool) -> Result<()> {
    let given_folders = given.iter().filter(|path| path.is_dir()).map(|folder| hipify_compile::normalized(folder));
    let mut folders = given_folders.collect::<Result<Vec<_>>>()?;
    folders.extend(sources.iter().filter_map(|(path, _)| path.parent().map(Utf8Path::to_owned)));
    let mut ancestors = folders.first().into_iter().flat_map(|folder| folder.ancestors());
    let Some(base) = ancestors.find(|base| folders.iter().all(|folder| folder.starts_with(base))) else {
        return Ok(());
    };
    let destination = |path: &Utf8Path| out_dir.join(path.strip_prefix(base).unwrap_or(path));

    let inputs = real_paths(sources);
    if let Some(input) = sources.iter().map(|(path, _)| destination(path)).find(|path| is_one_of(&inputs, path)) {
        return Err(Error::new(
            format!("the translation would overwrite its input `{input}`"),
            "give `-o` another folder",
        ));
    }
    sources.iter().try_for_each(|(path, source)| write(&destination(path), &text(source, needs_dialect)))
}

/// Ours, which give HIP CUDA's device language. One that the project has itself stays the project's.
fn write_support_headers(sources: &Sources, out_dir: &Utf8Path, flags: &SettingFlags) -> Result<()> {
    let (scratch, settings) = (Scratch::new()?, super::open(flags, Some(&Selection::default()))?.context.settings);
    let (headers, inputs) = (scratch.path("include"), real_paths(sources));
    Toolkit::write_headers(&headers, settings.cuda_version)?;
    let own_names: HashSet<_> = sources.iter().filter_map(|(path, _)| path.file_name()).collect();
    for header in WalkDir::new(&headers).into_iter().flatten().filter(|entry| entry.file_type().is_file()) {
        let name = header.path().strip_prefix(&headers).ok().and_then(|name| name.to_str()).unwrap_or_default();
        if !own_names.contains(name) && !is_one_of(&inputs, &out_dir.join(name)) {
            write(&out_dir.join(name), &fs_err::read(header.path())?)?;
        }
    }
    Ok(())
}

fn real_paths(sources: &Sources) -> HashSet<Utf8PathBuf> {
    sources.iter().filter_map(|(_, source)| source.path.canonicalize_utf8().ok()).collect()
}

fn is_one_of(real_paths: &HashSet<Utf8PathBuf>, path: &Utf8Path) -> bool {
    path.canonicalize_utf8().is_ok_and(|path| real_paths.contains(&path))
}

fn write(path: &Utf8Path, content: &[u8]) -> Result<()> {
    fs_err::create_dir_all(path.parent().unwrap_or(path))?;
    Ok(install::write_whole(path, content, 0o666)?)
}
