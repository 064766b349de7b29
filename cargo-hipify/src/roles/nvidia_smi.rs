//! `nvidia-smi`, as far as build scripts ask it which GPU to compile for.

use std::process::ExitCode;

use hipify_toolkit::{Error, Result};

use crate::terminal;

const DRIVER_VERSION: &str = "580.0";

pub fn run(arguments: &[String]) -> Result<ExitCode> {
    let settings = super::context()?.settings;
    let name =
        format!("AMD {} (cargo-hipify)", settings.targets().map_or("GPU".to_owned(), |targets| targets.join(" ")));
    let fields = [
        ("compute_cap", settings.capability_for_this_crate().to_string()),
        ("name", name.clone()),
        ("gpu_name", name.clone()),
        ("driver_version", DRIVER_VERSION.to_owned()),
        ("index", "0".to_owned()),
    ];
    let mut answer =
        format!("NVIDIA-SMI stand-in    Driver Version: {DRIVER_VERSION}    CUDA Version: {}\n", settings.cuda_version);
    let (mut asked, mut format) = (None, "");
    let mut arguments = arguments.iter().flat_map(|argument| argument.splitn(2, '='));
    while let Some(flag) = arguments.next() {
        match flag {
            "--query-gpu" => asked = arguments.next(),
            "--format" => format = arguments.next().unwrap_or_default(),
            "-i" | "--id" => _ = arguments.next(),
            "-L" | "--list-gpus" => answer = format!("GPU 0: {name}\n"),
            "--version" => {}
            _ => {
                return Err(Error::new(
                    format!("the stand-in nvidia-smi has no `{flag}`"),
                    "use `amd-smi` or `rocm-smi`",
                ));
            }
        }
    }
    if let Some(asked) = asked {
        let value = |asked: &str| {
            let known = || format!("it has {}", fields.each_ref().map(|(name, _)| *name).join(", "));
            let field = fields.iter().find(|(name, _)| *name == asked.trim());
            field
                .map(|(_, value)| value.as_str())
                .ok_or_else(|| Error::new(format!("the stand-in nvidia-smi has no field `{asked}`"), known()))
        };
        let header =
            if format.contains("noheader") { String::new() } else { format!("{}\n", asked.replace(',', ", ")) };
        answer = format!("{header}{}\n", asked.split(',').map(value).collect::<Result<Vec<_>>>()?.join(", "));
    }
    terminal::print(answer).map(|()| ExitCode::SUCCESS)
}
