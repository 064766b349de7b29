//! Linking: of device code across objects, and of programs.

use std::{collections::BTreeSet, process::Command};

use camino::Utf8PathBuf;
use hipify_compile::{Error, FATBIN_PREFIX, RELOCATABLE_SECTION, Result};
use object::{Object, ObjectSection, ObjectSymbol, read::archive::ArchiveFile};

use super::{
    invocation::{Field, Invocation, List, Switch},
    libraries, options,
};
use crate::{Context, Libraries};

/// The relocatable device code of some objects and archives.
#[derive(Default)]
pub struct DeviceCode {
    pub sections: Vec<Vec<u8>>,
    needed: BTreeSet<String>,
    defined: BTreeSet<String>,
}

impl DeviceCode {
    pub fn of(invocation: &Invocation, files: &[Utf8PathBuf]) -> Result<Self> {
        let folders = invocation.list(List::LibraryFolders);
        let archive = |name| {
            folders.iter().map(|folder| format!("{folder}/lib{name}.a").into()).find(|path: &Utf8PathBuf| path.exists())
        };
        let mut code = Self::default();
        for path in files.iter().cloned().chain(invocation.list(List::Libraries).iter().filter_map(archive)) {
            let content = fs_err::read(&path)?;
            match ArchiveFile::parse(&*content) {
                Ok(archive) => {
                    archive.members().filter_map(|it| it.ok()?.data(&*content).ok()).for_each(|it| code.add(it))
                }
                Err(_) => code.add(&content),
            }
        }
        Ok(code)
    }

    /// What is no object is left for the linker to judge.
    fn add(&mut self, object: &[u8]) {
        let Ok(object) = object::File::parse(object) else { return };
        let section = object.section_by_name(RELOCATABLE_SECTION).and_then(|section| section.data().ok());
        // An archive may be named twice.
        self.sections.extend(section.filter(|new| self.sections.iter().all(|known| known != new)).map(<[u8]>::to_vec));
        for symbol in object.symbols().filter(ObjectSymbol::is_global) {
            let id = symbol.name().ok().and_then(|name| name.strip_prefix(FATBIN_PREFIX));
            let id = id.filter(|id| id.bytes().all(|digit| digit.is_ascii_hexdigit())).map(str::to_owned);
            if symbol.is_undefined() { &mut self.needed } else { &mut self.defined }.extend(id);
        }
    }

    /// The ids of the objects that no device link has completed yet.
    pub fn unlinked(&self) -> Vec<String> {
        self.needed.difference(&self.defined).cloned().collect()
    }
}

/// The command that links `files` into a program or a shared library, but for its output.
pub fn command(invocation: &Invocation, context: &Context, files: &[Utf8PathBuf]) -> Result<Command> {
    let mut linker = context.rocm()?.tool("clang++");
    linker.arg("-Qunused-arguments").args(invocation.is(Switch::Shared).then_some("-shared"));
    linker.args(options::host_flags(invocation)).args(files);
    // First, so that NVIDIA's libraries are never found.
    let ours = context.toolkit()?.libraries();
    let is_native = context.settings.libraries == Libraries::Native;
    if needs_shim(invocation, context) {
        linker.arg("-L").arg(&ours).args(["-Xlinker", "-rpath", "-Xlinker"]).arg(&ours);
    }
    linker.args(invocation.list(List::LibraryFolders).iter().flat_map(|folder| ["-L", folder]));
    linker.args(invocation.list(List::LinkerFlags).iter().flat_map(|flag| ["-Xlinker", flag]));
    let is_replaced = |name: &&String| is_native && libraries::is_shimmed(name) && !is_nvrtc(name);
    linker.args(
        invocation.list(List::Libraries).iter().filter(|name| !is_replaced(name)).map(|name| format!("-l{name}")),
    );
    linker.args(runtime_flags(invocation, context)?);
    libraries::refuse_nvidia_libraries(linker.get_args().filter_map(|argument| argument.to_str()), &ours)?;
    Ok(linker)
}

/// Even `native` code takes NVRTC from the shim, since what it compiles at run time is CUDA.
pub fn needs_shim(invocation: &Invocation, context: &Context) -> bool {
    context.settings.libraries == Libraries::Shim || invocation.list(List::Libraries).iter().any(|name| is_nvrtc(name))
}

fn is_nvrtc(library: &str) -> bool {
    library.starts_with("nvrtc")
}

/// The libraries that every program gets.
pub fn runtime_flags(invocation: &Invocation, context: &Context) -> Result<Vec<String>> {
    let mut flags = match (context.settings.libraries, invocation.field(Field::Runtime)) {
        (Libraries::Native, _) => libraries::native_link_flags(context.rocm()?),
        (_, Some("none")) => Vec::new(),
        (_, None | Some("shared" | "static" | "hybrid")) => vec!["-lcudart".to_owned()],
        (_, Some(other)) => {
            return Err(Error::new(format!("`--cudart` cannot be `{other}`"), "give `static`, `shared` or `none`"));
        }
    };
    flags.extend(["-lrt", "-lpthread", "-ldl"].map(str::to_owned));
    Ok(flags)
}
