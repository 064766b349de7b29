//! Building for AMD GPUs, with the stand-in nvcc inside the build script's own process.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
};

use camino::Utf8PathBuf;
use hipify_compile::in_parallel;
use hipify_toolkit::{
    Context, Error, Layer, Libraries, Project, Result, Selection, Setting, Settings, WORKSPACE_VARIABLE,
    nvcc::{self, Event},
    variable,
};

use crate::{Build, rerun_if_changed, warn, watched_variable};

pub fn compile(build: &Build, name: &str) -> Result<()> {
    let context = context()?;
    let out_dir = variable("OUT_DIR").ok_or_else(|| Error::new("OUT_DIR is not set", "call this from build.rs"))?;
    let flags = flags(build)?;
    let read = Mutex::new(BTreeSet::new());
    let listener = |event: Event| {
        match event {
            Event::Read(file) => _ = read.lock().unwrap_or_else(PoisonError::into_inner).insert(file.to_owned()),
            Event::Warnings(text) => warn(text),
            _ => {}
        }
        Ok(())
    };
    let nvcc = |arguments: &[String], output: String| {
        nvcc::run(&[&flags, arguments, &["-o".to_owned(), output.clone()]].concat(), &context, &listener)
            .map(|()| output)
    };

    let files: Vec<_> = build.files.iter().enumerate().collect();
    let compile = |&(index, file): &(usize, &PathBuf)| {
        nvcc(&["-c".to_owned(), text(file)?], format!("{out_dir}/{name}-{index}.o"))
    };
    let mut objects = in_parallel(&files, compile).into_iter().collect::<Result<Vec<_>>>()?;
    if nvcc::is_relocatable(&flags)? {
        objects
            .push(nvcc(&[&["-dlink".to_owned()], objects.as_slice()].concat(), format!("{out_dir}/{name}-dlink.o"))?);
    }
    cc::Build::new().cpp(true).objects(&objects).try_compile(name).map_err(Error::plain)?;

    read.into_inner().unwrap_or_else(PoisonError::into_inner).iter().for_each(rerun_if_changed);
    // A new header there may shadow one that was read. A folder that holds OUT_DIR would change with every build.
    let holds_output =
        |folder: &&PathBuf| folder.canonicalize().map_or(true, |it| PathBuf::from(&out_dir).starts_with(it));
    build.includes.iter().filter(|folder| !holds_output(folder)).for_each(rerun_if_changed);
    link_libraries(&context)
}

fn context() -> Result<Context> {
    for name in Setting::ALL.map(Setting::variable).into_iter().chain(nvcc::VARIABLES).chain(["ROCM_PATH"]) {
        watched_variable(name);
    }
    let (cache, mut layers) = (Context::open_cache(warn)?, vec![Layer::environment()]);
    // Under `cargo hipify` the environment has every setting, and a dependency's manifest has no say.
    if variable(WORKSPACE_VARIABLE).is_none() {
        let manifest_path = variable("CARGO_MANIFEST_PATH").map(Utf8PathBuf::from);
        if let Some(project) = Project::find(&Selection { manifest_path, package: None }, &cache)? {
            project.manifests.iter().for_each(rerun_if_changed);
            layers.extend(project.layers()?);
        }
    }
    Ok(Context::new(Settings::resolve(&layers)?, cache, None))
}

fn flags(build: &Build) -> Result<Vec<String>> {
    let level = variable("OPT_LEVEL").filter(|level| level.parse::<u8>().is_ok()).unwrap_or_else(|| "2".to_owned());
    let mut flags = vec![format!("-O{level}")];
    if variable("DEBUG").is_some_and(|debug| debug != "false") {
        flags.extend(["-g", "-lineinfo"].map(str::to_owned));
    }
    for folder in &build.includes {
        flags.extend(["-I".to_owned(), text(folder)?]);
    }
    Ok([flags, build.flags.clone()].concat())
}

fn link_libraries(context: &Context) -> Result<()> {
    let (toolkit, rocm) = (context.toolkit()?, context.rocm()?);
    toolkit.install_libraries(rocm, || {})?;
    rerun_if_changed(toolkit.libraries().join("libcudart.so"));
    println!("cargo::rustc-link-search=native={}", toolkit.libraries());
    if context.settings.libraries == Libraries::Native {
        println!("cargo::rustc-link-search=native={}", rocm.libraries);
        nvcc::native_libraries(rocm).for_each(|library| println!("cargo::rustc-link-lib=dylib={library}"));
    }
    Ok(())
}

fn text(path: &Path) -> Result<String> {
    let path =
        Utf8PathBuf::try_from(path.to_owned()).map_err(|error| Error::new(error, "rename it: paths must be UTF-8"))?;
    // A name that starts with a dash is no flag.
    Ok(if path.as_str().starts_with('-') { format!("./{path}") } else { path.into() })
}
