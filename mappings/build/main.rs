//! Makes the lookup table and the headers from the data files.

mod headers;
#[path = "../src/table/mod.rs"]
#[allow(dead_code, unused_imports, reason = "the library uses the rest")]
mod table;

use std::{
    collections::BTreeMap,
    env, fs, io,
    path::{Path, PathBuf},
};

use table::{Index, Library, Row, UNDECLARED};

fn main() -> io::Result<()> {
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let libraries = Library::ALL.map(|library| (library, library.rows()));
    let index = Index::new(libraries.iter().flat_map(|(_, rows)| rows), table::CUDA_MAJORS[0]);
    write_lookup(&out, &libraries, &index)?;

    let generated = out.join("include");
    if generated.exists() {
        fs::remove_dir_all(&generated)?;
    }
    fs::create_dir_all(generated.join("hipify/api"))?;
    for (library, rows) in &libraries {
        for section in rows.chunk_by(|a, b| a.header == b.header).filter(|section| section[0].header != UNDECLARED) {
            fs::write(generated.join("hipify/api").join(section[0].header), headers::write(*library, section, &index))?;
        }
    }
    hipify_carry::embed(&[Path::new("include"), &generated])?;
    hipify_carry::export_digest(&["build", "cuda", "include", "src"].map(Path::new))
}

/// One line for each name, sorted, and where each line starts.
fn write_lookup(out: &Path, libraries: &[(Library, Vec<Row>)], index: &Index) -> io::Result<()> {
    let mut lines = BTreeMap::new();
    for (library, rows) in libraries {
        for name in rows.iter().map(|row| row.name).filter(|name| table::has_cuda_prefix(name.as_bytes())) {
            let Some(row) = index.get(name).filter(|row| row.action.is_some()).or(index.definition(name)) else {
                continue;
            };
            let (Some(native), Some(shim)) = (row.native_action(), row.action) else { continue };
            lines.insert(name, format!("{name}\t{}\t{}\t{native}\t{shim}\n", row.kind() as u8, *library as u8));
        }
    }
    let (mut entries, mut starts) = (String::new(), Vec::new());
    for line in lines.values() {
        starts.push(entries.len());
        entries.push_str(line);
    }
    fs::write(out.join("entries.txt"), entries)?;
    fs::write(out.join("starts.rs"), format!("{starts:?}"))
}
