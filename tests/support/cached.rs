//! A small project whose result depends on every kind of input that the cache must follow.

use std::{
    fs::{self, File},
    path::PathBuf,
    process::Command,
};

use walkdir::WalkDir;

use super::{Run, Sandbox};

pub const SOURCE: &str = r#"#include "near.h"
#include <far.h>
#if __has_include("optional.h")
#include "optional.h"
#else
#define OPTIONAL 0
#endif
#ifdef __CUDA_ARCH__
#include "device.h"
#else
#include "host.h"
#endif
#ifndef LEVEL
#define LEVEL 0
#endif
__global__ void k(int *out) { *out = NEAR + 10 * FAR + 100 * OPTIONAL + 1000 * SIDE + 10000 * LEVEL + __FILE__[*out]; }
int host_side() { return SIDE; }
"#;
pub const COMPILE: &str = "nvcc -c a.cu -Ifirst -Isecond";

/// A project with a cache of its own.
pub struct Project(pub Sandbox);

impl Project {
    pub fn new() -> Self {
        let project = Self(Sandbox::new());
        project.0.write("a.cu", SOURCE);
        for (header, name) in [("near.h", "NEAR"), ("second/far.h", "FAR"), ("device.h", "SIDE"), ("host.h", "SIDE")] {
            project.define(header, name, 1);
        }
        project
    }

    /// The file keeps its size and its modification time.
    pub fn define(&self, header: &str, name: &str, digit: u32) {
        let path = self.0.write(header, format!("#define {name} {digit}\n"));
        File::open(path).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    }

    pub fn hipify(&self, arguments: &str) -> Command {
        let mut command = self.0.hipify(arguments);
        command.env("CARGO_HIPIFY_CACHE_DIR", self.0.path("cache"));
        command
    }

    pub fn object(&self, command: &mut Command) -> Vec<u8> {
        command.succeeds();
        fs::read(self.0.path("a.o")).unwrap()
    }

    pub fn build(&self) -> Vec<u8> {
        self.object(&mut self.hipify(COMPILE))
    }

    pub fn stat(&self, name: &str) -> u64 {
        let stats: serde_json::Value = serde_json::from_str(&self.hipify("cache stats --json").succeeds()).unwrap();
        stats[name].as_u64().unwrap()
    }

    pub fn hits_and_misses(&self) -> (u64, u64) {
        (self.stat("hits"), self.stat("misses"))
    }

    pub fn entries(&self, bucket: &str) -> Vec<PathBuf> {
        let files = WalkDir::new(self.0.path("cache").join(bucket)).into_iter().flatten();
        files.filter(|file| file.file_type().is_file()).map(|file| file.into_path()).collect()
    }

    /// Precompiled headers stay, as they take most of the time.
    pub fn forget_results(&self) {
        ["manifests-v1", "results-v1"]
            .iter()
            .flat_map(|it| self.entries(it))
            .for_each(|it| fs::remove_file(it).unwrap());
    }
}
