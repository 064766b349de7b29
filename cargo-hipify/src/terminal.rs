//! What we print, in cargo's style.

use std::{
    fmt::Display,
    io::{self, IsTerminal, Write},
};

use anstream::ColorChoice;
use anstyle::{AnsiColor, Style};
use hipify_toolkit::{Error, Result, variable};

const STATUS: Style = AnsiColor::Green.on_default().bold();
const WARNING: Style = AnsiColor::Yellow.on_default().bold();
const ERROR: Style = AnsiColor::Red.on_default().bold();

/// `flag` is the value of cargo's `--color`, which beats its variable.
pub fn choose_colours(flag: Option<&str>) {
    match flag.or(variable("CARGO_TERM_COLOR").as_deref()) {
        Some("always") => ColorChoice::Always.write_global(),
        Some("never") => ColorChoice::Never.write_global(),
        _ => {}
    }
}

pub fn status(verb: &str, message: impl Display) {
    line(format_args!("{STATUS}{verb:>12}{STATUS:#} {message}"));
}

pub fn warning(message: impl Display) {
    line(format_args!("{WARNING}warning{WARNING:#}: {message}"));
}

pub fn error(error: &Error) {
    let text = error.to_string();
    match text.strip_prefix("error") {
        Some(rest) => line(format_args!("{ERROR}error{ERROR:#}{rest}")),
        None => line(text),
    }
}

/// To standard error, over cargo's progress bar if that is showing.
pub fn line(text: impl Display) {
    let erase = if io::stderr().is_terminal() { "\r\x1b[K" } else { "" };
    let _ = anstream::stderr().write_all(format!("{erase}{text}\n").as_bytes());
}

/// To standard output.
pub fn print(content: impl AsRef<[u8]>) -> Result<()> {
    hipify_toolkit::nvcc::print(content.as_ref())
}
