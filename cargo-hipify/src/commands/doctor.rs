//! `doctor`.

use std::{fmt::Display, fs::File, io::ErrorKind, process::ExitCode};

use hipify_compile::{Rocm, gpus_present};
use hipify_toolkit::{Context, Error, Result, Setting, remote, variable};

use super::{Opened, cache};
use crate::terminal;

/// ROCm's library, what it stands in for, and its package from AMD and from Debian.
const LIBRARIES: [(&str, &str, &str, &str); 4] = [
    ("hipblas", "cuBLAS", "hipblas-dev", "libhipblas-dev"),
    ("hipblaslt", "cuBLASLt", "hipblaslt-dev", "libhipblaslt-dev"),
    ("MIOpen", "cuDNN", "miopen-hip-dev", "libmiopen-dev"),
    ("hiprand", "cuRAND", "hiprand-dev", "libhiprand-dev"),
];
const DRIVER_DEVICE: &str = "/dev/kfd";

#[derive(Default)]
struct Report {
    text: String,
    /// Something keeps every build from working.
    has_errors: bool,
}

/// Fails if nothing could be built. A missing library or GPU matters only to some programs.
pub fn run(Opened { context, .. }: Opened) -> Result<ExitCode> {
    let mut report = Report::default();
    match context.rocm() {
        Ok(rocm) => {
            report.rocm(rocm);
            report.result("targets", context.targets().map(|targets| targets.join(", ")));
            report.result("toolkit", context.toolkit().map(|toolkit| &toolkit.folder));
        }
        Err(error) => report.result("ROCm", Err::<&str, _>(error)),
    }
    report.gpus();
    report.settings(&context);
    let size = context.cache.stats().map_err(Error::from).map(|stats| cache::mebibytes(stats.bytes));
    report.result("cache", size.map(|size| format!("{size} in {}", context.cache.folder())));
    let named =
        if variable(remote::VARIABLE).is_some() { format!("from {}", remote::VARIABLE) } else { "not set".to_owned() };
    report.result("remote cache", remote::check().map(|()| named));
    terminal::print(&report.text)?;
    Ok(if report.has_errors { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

impl Report {
    fn row(&mut self, subject: &str, finding: impl Display) {
        self.text += &format!("{subject:<19} {}\n", finding.to_string().replace('\n', "\n                    "));
    }

    fn result(&mut self, subject: &str, finding: Result<impl Display>) {
        self.has_errors |= finding.is_err();
        self.row(subject, finding.map_or_else(|error| error.to_string(), |finding| finding.to_string()));
    }

    fn rocm(&mut self, rocm: &Rocm) {
        self.row("ROCm", format_args!("{}.{} in {}", rocm.version.0, rocm.version.1, rocm.root));
        self.row("compiler", format_args!("{} in {}", rocm.clang_version, rocm.llvm));
        for (name, stands_for, amd_package, debian_package) in LIBRARIES {
            let path = rocm.libraries.join(format!("lib{name}.so"));
            let package = if rocm.libraries.ends_with("x86_64-linux-gnu") { debian_package } else { amd_package };
            let missing =
                format!("missing, so {stands_for} calls will fail\n  = help: install the package `{package}`");
            self.row(name, if path.exists() { path.into() } else { missing });
        }
    }

    fn gpus(&mut self) {
        let gpus = gpus_present();
        let access = File::options().read(true).write(true).open(DRIVER_DEVICE).map_err(|error| error.kind());
        let finding = match access {
            Err(ErrorKind::PermissionDenied) => {
                format!(
                    "no access to {DRIVER_DEVICE}\n  = help: run `sudo usermod -aG render,video $USER` and log in again"
                )
            }
            _ if gpus.is_empty() => "none\n  = help: `--emulate` runs programs on an emulated one".to_owned(),
            Err(_) => format!(
                "{}, but no {DRIVER_DEVICE}\n  = help: give a container `--device /dev/kfd --device /dev/dri`",
                gpus.join(", ")
            ),
            Ok(_) => gpus.join(", "),
        };
        self.row("GPUs", finding);
    }

    fn settings(&mut self, context: &Context) {
        for setting in Setting::ALL {
            let (text, place) = (context.settings.text(setting), context.settings.place(setting));
            self.row(
                setting.name(),
                if text.is_empty() { "not set".to_owned() } else { format!("{text}, from {place}") },
            );
        }
    }
}
