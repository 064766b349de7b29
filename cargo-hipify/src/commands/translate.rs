//! `translate`.

mod files;
mod support;

use std::{
    collections::{HashMap, HashSet},
    process::ExitCode,
};

use camino::{Utf8Path, Utf8PathBuf};
use hipify_compile::{SearchPath, Source, Sources, normalized};
use hipify_mappings::{Action, Library};
use hipify_toolkit::{Error, Result, Selection};
use hipify_translate::{Dnn, Mode, Program, scan_includes, with_prologue};

use self::files::Output;
use crate::{
    cli::{DnnLibrary, SettingFlags, TranslateArguments},
    terminal,
};

pub fn run(arguments: &TranslateArguments, flags: &SettingFlags) -> Result<ExitCode> {
    let mut sources = Sources::new(Mode::Standalone, SearchPath { folders: arguments.include.clone() });
    let mut problems = Vec::new();
    match (arguments.paths.as_slice(), &arguments.out_dir) {
        ([file], None) if !file.is_dir() => {
            sources.add(file)?;
            print(file, &Translated::new(&mut sources, arguments.dnn)?)?;
        }
        (_, None) => {
            return Err(Error::new("there is more than one file to translate", "name a folder for them with `-o DIR`"));
        }
        (paths, Some(out_dir)) => {
            for path in paths {
                problems.extend(files::below(path, out_dir)?.iter().filter_map(|file| sources.add(file).err()));
            }
            write(&Translated::new(&mut sources, arguments.dnn)?, paths, out_dir, flags)?;
        }
    }
    problems.extend(sources.check().err());
    problems.iter().for_each(terminal::error);
    Ok(if problems.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn print(file: &Utf8Path, translated: &Translated) -> Result<()> {
    let path = normalized(file)?;
    let Some(source) = translated.sources.get(file) else { return Ok(()) };
    terminal::print(translated.text(&path, source))
}

fn write(translated: &Translated, given: &[Utf8PathBuf], out_dir: &Utf8Path, flags: &SettingFlags) -> Result<()> {
    let Translated { sources, program, .. } = translated;
    let base = files::common_folder(sources, given)?;
    let texts: Vec<_> = sources.iter().map(|(path, source)| (path, source, translated.text(path, source))).collect();
    let foreign_includes = texts.iter().flat_map(|(_, source, text)| {
        scan_includes(text).into_iter().filter(|include| sources.search.find(&source.path, include).is_none())
    });
    let settings = super::open(flags, Some(&Selection::default()))?.context.settings;
    let headers = support::needed(foreign_includes.collect(), program, &settings);

    let own = texts.iter().map(|(path, source, content)| Output {
        name: path.strip_prefix(&base).unwrap_or(path),
        content,
        input: source.path.canonicalize_utf8().ok(),
    });
    let mut outputs: Vec<_> = own.collect();
    if let Some(Output { name, .. }) = outputs.iter().find(|output| headers.contains_key(output.name.as_str())) {
        let cause = format!("the translation needs a header of ours where the program has its own `{name}`");
        return Err(Error::new(cause, "translate the folder above, or rename that file"));
    }
    outputs.extend(headers.iter().map(|(name, content)| Output { name: Utf8Path::new(name), content, input: None }));
    files::write_all(&outputs, out_dir)
}

/// The files as one program. All get the same headers, since types that pass between them must agree.
struct Translated<'a> {
    sources: &'a Sources,
    program: Program,
    /// The files that the compiler may be given, and that use CUDA themselves or through their includes.
    roots: HashSet<Utf8PathBuf>,
}

impl<'a> Translated<'a> {
    fn new(sources: &'a mut Sources, dnn: DnnLibrary) -> Result<Self> {
        let survey = |sources: &Sources| {
            let mut program = Program::new(if matches!(dnn, DnnLibrary::Hipdnn) { Dnn::Hipdnn } else { Dnn::Miopen });
            for (path, source) in sources.iter() {
                program.join(&source.translation.program);
                // nvcc includes the runtime's header by itself.
                program.libraries.extend(files::has_extension(path, &["cu", "cuh"]).then_some(Library::Runtime));
            }
            program
        };
        let mut program = survey(sources);
        if program.changes_translation() {
            sources.translate_again(&program);
            program = survey(sources);
        }
        Ok(Self { roots: roots(sources)?, sources, program })
    }

    fn text(&self, path: &Utf8Path, source: &Source) -> Vec<u8> {
        let becomes_runtime =
            |name: &String| hipify_mappings::header(name) == Some(Action::Rename("hip/hip_runtime.h"));
        let has_runtime =
            || !files::has_extension(path, &["cu"]) || self.sources.leading_headers(path).iter().any(becomes_runtime);
        let prologue = if self.roots.contains(path) { self.program.prologue(has_runtime()) } else { Vec::new() };
        with_prologue(source.translated(), &prologue)
    }
}

fn roots(sources: &Sources) -> Result<HashSet<Utf8PathBuf>> {
    let mut includers: HashMap<_, Vec<_>> = HashMap::new();
    for (path, source) in sources.iter() {
        for included in source.translation.includes.iter().filter_map(|it| sources.search.find(&source.path, it)) {
            includers.entry(normalized(&included)?).or_default().push(path);
        }
    }
    let mut pending: Vec<_> =
        sources.iter().filter(|(_, it)| it.translation.program.uses_cuda()).map(|it| it.0).collect();
    let mut users = HashSet::new();
    while let Some(path) = pending.pop() {
        if users.insert(path.to_owned()) {
            pending.extend(includers.get(path).into_iter().flatten());
        }
    }
    users.retain(|path| files::is_unit(path) || !includers.contains_key(path));
    Ok(users)
}
