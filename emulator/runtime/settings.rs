//! What the environment asks of the emulator.

use std::{env, sync::LazyLock};

use crate::{
    fault::end_run,
    target::{TARGETS, Target},
};

const MAX_DEVICES: usize = 16;

pub struct Settings {
    pub target: &'static Target,
    pub devices: usize,
    /// Whether to report what hardware would let pass.
    pub checks: bool,
    /// Whether to print each launch's instruction count and time.
    pub statistics: bool,
}

pub static SETTINGS: LazyLock<Settings> = LazyLock::new(|| {
    let names: Vec<_> = TARGETS.iter().map(|target| target.name).collect();
    Settings {
        target: read("CARGO_HIPIFY_EMULATED_GFX", "", &format!("one of {}", names.join(", ")), |name| {
            TARGETS.iter().find(|target| target.name == name)
        }),
        devices: read("CARGO_HIPIFY_EMULATED_DEVICES", "1", &format!("a number from 1 to {MAX_DEVICES}"), |count| {
            count.parse().ok().filter(|count| (1..=MAX_DEVICES).contains(count))
        }),
        checks: switch("CARGO_HIPIFY_EMULATOR_CHECKS", "1"),
        statistics: switch("CARGO_HIPIFY_EMULATOR_STATS", "0"),
    }
});

fn switch(variable: &str, default: &str) -> bool {
    read(variable, default, "0 or 1", |value| matches!(value, "0" | "1").then_some(value == "1"))
}

fn read<T>(variable: &str, default: &str, expected: &str, parse: impl Fn(&str) -> Option<T>) -> T {
    let value = env::var_os(variable).filter(|value| !value.is_empty()).unwrap_or_else(|| default.into());
    let value = value.to_string_lossy();
    parse(&value).unwrap_or_else(|| end_run(&format!("error: {variable} is `{value}`\n  = help: set it to {expected}")))
}
