//! CUDA's host API and headers under their ROCm names.

use hipify_mappings::{Action, Kind, Lacking, Library, Mapping, table::Rewrite};

use crate::{
    Dnn, Include, IncludeKind, Program, Refusal,
    calls::Calls,
    code::Code,
    dialect,
    edits::Edits,
    own_names::{self, Declared},
};

const HIPDNN_HEADER: &str = "hipify/native/hipdnn.h";
const NOT_IN_HIPDNN: Action = Action::Refuse("hipDNN has only a part of the graph API, and `--dnn miopen` has more");

/// Goes over the tokens of one file.
pub struct Renamer<'a> {
    code: &'a Code<'a>,
    /// What is known of all files. At first, nothing.
    program: &'a Program,
    pub found: Program,
    pub refusals: Vec<Refusal>,
    pub calls: Calls,
}

impl<'a> Renamer<'a> {
    pub fn new(code: &'a Code, program: &'a Program) -> Self {
        Self { code, program, found: Program::default(), refusals: Vec::new(), calls: Calls::default() }
    }

    /// Replaces the name of a header that is not the program's, if ROCm's has another.
    pub fn header(&mut self, include: &Include, index: usize, edits: &mut Edits) {
        let action = hipify_mappings::header(&include.name).filter(|_| include.kind != IncludeKind::Computed);
        if let Some(lacking) = Lacking::with_header(&include.name).filter(|_| !include.is_question) {
            self.found.names_cuda = true;
            return self.refuse(index, lacking.cause(), &lacking.way_out());
        }
        self.found.names_cuda |= action.is_some();
        if action.is_some() {
            self.found.libraries.extend(libraries_of(&include.name).iter().chain(&[Library::Runtime]));
        }
        let is_for_hipdnn = self.program.dnn == Dnn::Hipdnn && libraries_of(&include.name) == [Library::Cudnn];
        let target = match action {
            Some(_) if is_for_hipdnn => HIPDNN_HEADER,
            Some(Action::Rename(target) | Action::Wrap(target)) => target,
            Some(Action::Refuse(way_out)) if !include.is_question => {
                return self.refuse(index, format!("there is no translation for `{}`", include.name), way_out);
            }
            _ => return self.found.needs_dialect |= dialect::is_dialect_header(&include.name),
        };
        edits.replace(self.code.tokens[index].span(), format!("<{target}>"));
    }

    /// Deals with the identifier `name` at `index`.
    pub fn name(&mut self, name: &[u8], index: usize, edits: &mut Edits) {
        let code = self.code;
        self.found.needs_dialect = self.found.needs_dialect || dialect::is_dialect_name(name);
        match name {
            // HIP's device properties have AMD's numbers for the compute capability.
            b"major" | b"minor" if code.is_member(index) => _ = self.found.wrapped.insert(Library::Runtime),
            // ROCm 6 has these for few pairs of types, and cuts the others down to `int`.
            b"min" | b"max" if code.is_any(index + 1, b"(") => {
                self.found.needs_dialect |= !own_names::is_in_scope(code, index) && !code.is_after(index, ">::");
            }
            b"__global__" | b"__device__" | b"__host__" | b"__constant__" | b"dim3" => self.found.names_cuda = true,
            _ => {}
        }
        let is_pasted_to = code.is_at(index + 1, "##");
        self.found.pastes |= is_pasted_to;
        if !hipify_mappings::begins_a_name(name) || code.is_after(index, "##") {
            return;
        }
        match hipify_mappings::lookup(name) {
            _ if is_pasted_to => self.found.keeps_names = true,
            Some(mapping) if mapping.library == Library::Nvtx => {}
            Some(mapping) if self.is_cudas(name, index, &mapping) => self.replace(name, index, &mapping, edits),
            Some(_) => {}
            None => {
                self.found.passes_a_prefix |= code.is_any(index.wrapping_sub(1), b"(,") && code.is_any(index + 1, b",)")
            }
        }
    }

    /// Whether this use of `name` surely means CUDA's.
    fn is_cudas(&mut self, name: &[u8], index: usize, mapping: &Mapping) -> bool {
        let code = self.code;
        let here = own_names::declared(code, index, mapping.kind);
        here.inspect(|&how| self.found.declare(name, how));
        match self.program.declared.get(name) {
            None => true,
            Some(_) if !self.program.libraries.contains(&mapping.library) => false,
            Some(Declared::StandIn) => match mapping.action {
                // The stand-in is renamed with its uses, unless it is a macro that renames them itself.
                Action::Rename(target) | Action::Wrap(target) => {
                    !(code.is_macro_name(index) && code.is_word(index + 1, &[target]))
                }
                Action::Refuse(_) => false,
                _ => self.leave_to_compiler(),
            },
            Some(Declared::Object) if here.is_some() => false,
            Some(Declared::Object) if code.is_after(index, "::") => true,
            Some(Declared::Object) if mapping.kind == Kind::Type => own_names::is_used_as_type(code, index),
            Some(Declared::Object) => self.leave_to_compiler(),
        }
    }

    /// For a name that may be the program's or CUDA's: it stays, and CUDA's gets defined.
    fn leave_to_compiler(&mut self) -> bool {
        self.found.keeps_names = true;
        false
    }

    fn replace(&mut self, name: &[u8], index: usize, mapping: &Mapping, edits: &mut Edits) {
        self.found.names_cuda = true;
        let is_for_hipdnn = self.program.dnn == Dnn::Hipdnn && mapping.library == Library::Cudnn;
        let action = if is_for_hipdnn { mapping.hipdnn.unwrap_or(NOT_IN_HIPDNN) } else { mapping.action };
        match action {
            Action::Rename(target) | Action::Wrap(target) => {
                self.found.wrapped.extend(matches!(action, Action::Wrap(_)).then_some(mapping.library));
                if target.as_bytes() != name {
                    edits.replace(self.code.tokens[index].span(), target);
                }
            }
            Action::Rewrite(call) => {
                let begin = |rewrite| self.calls.begin(self.code, index, mapping.parameters, rewrite, edits);
                self.found.keeps_names |= Rewrite::parse(call).and_then(begin).is_none();
            }
            Action::Keep | Action::Ignore | Action::Shim => self.found.keeps_names = true,
            Action::Refuse(reason) => {
                let way_out = match mapping.shim {
                    Action::Refuse(_) => "remove it, or keep it for NVIDIA builds in a file that is not translated",
                    _ => "port it yourself, or keep the CUDA source and build it with `cargo hipify`",
                };
                let cause = format!("`{}` cannot be translated: {reason}", String::from_utf8_lossy(name));
                self.refuse(index, cause, way_out);
            }
        }
    }

    fn refuse(&mut self, index: usize, cause: String, way_out: &str) {
        self.refusals.push(Refusal { span: self.code.tokens[index].span(), cause, way_out: way_out.to_owned() });
    }
}

/// The libraries, beyond the runtime, that one of CUDA's headers declares.
fn libraries_of(header: &str) -> &'static [Library] {
    match header.split(['.', '_']).next() {
        _ if header == "cuda.h" => &[Library::Driver],
        Some("cublas") => &[Library::Cublas],
        Some("cublasLt") => &[Library::Cublas, Library::CublasLt],
        Some("cudnn") => &[Library::Cudnn],
        Some("curand") => &[Library::Curand],
        Some("nvrtc") => &[Library::Nvrtc],
        _ => &[],
    }
}
