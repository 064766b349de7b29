//! The audit, for people.

use std::collections::HashSet;

use super::package::{Audit, Verdict};

const HEADINGS: [&str; 5] = ["Crate", "Verdict", ".cu files", "Own AMD feature", "Libraries"];
const CAUSES_SHOWN: usize = 3;

pub fn text(audits: &[Audit], is_verbose: bool) -> String {
    if audits.is_empty() {
        return "No crate of this build uses CUDA. If one should, give its `--features`.\n".to_owned();
    }
    let rows: Vec<_> = [HEADINGS.map(str::to_owned)].into_iter().chain(audits.iter().map(row)).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<_> = (0..HEADINGS.len()).map(width).collect();
    let line = |row: &[String; 5]| {
        let cells: String = row.iter().zip(&widths).map(|(cell, width)| format!("{cell:<width$}   ")).collect();
        format!("{}\n", cells.trim_end())
    };
    rows.iter().map(line).chain(audits.iter().map(|audit| places(audit, is_verbose))).collect()
}

fn row(audit: &Audit) -> [String; 5] {
    let verdict = match audit.verdict {
        Verdict::Ports => "ports",
        Verdict::Likely => "likely ports",
        Verdict::Refused => "refused",
        Verdict::Off => "CUDA is off",
    };
    let libraries =
        audit.libraries.iter().map(|it| format!("{}{}", it.name, if it.provided { "" } else { " (lacking)" }));
    [
        format!("{} {}", audit.name, audit.version),
        verdict.to_owned(),
        audit.kernel_files.to_string(),
        audit.amd_features.join(", "),
        libraries.collect::<Vec<_>>().join(", "),
    ]
}

fn places(audit: &Audit, is_verbose: bool) -> String {
    let mut causes = HashSet::new();
    let distinct = audit.refusals.iter().filter(|refusal| is_verbose || causes.insert(&refusal.cause));
    let shown: Vec<_> = distinct.take(if is_verbose { usize::MAX } else { CAUSES_SHOWN }).collect();
    let mut text = String::new();
    for refusal in &shown {
        let level = if refusal.only_if.is_some() { "warning" } else { "error" };
        text += &format!("\n{level}: {}: {}\n", audit.name, refusal.cause);
        text += &format!("  --> {}:{}\n", audit.folder.join(&refusal.file), refusal.line);
        text.extend(refusal.only_if.iter().map(|condition| format!("  = note: this matters only if {condition}\n")));
        text += &format!("  = help: {}\n", refusal.way_out);
    }
    match audit.refusals.len() - shown.len() {
        0 => text,
        more => format!("{text}\nnote: `-v` shows {more} more places in {}\n", audit.name),
    }
}
