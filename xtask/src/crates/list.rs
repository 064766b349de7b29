//! The published crates that are tried, and how.

pub struct Published {
    pub name: &'static str,
    pub version: &'static str,
    /// Tells several rows of one crate apart.
    pub variant: &'static str,
    pub trial: Trial,
}

pub enum Trial {
    /// The crate's own tests.
    Suite {
        /// For `cargo test`.
        arguments: &'static str,
        /// A test runs if its name has one of these parts. With none, all run.
        only: &'static [&'static str],
        /// A part of a name, and why tests that have it do not run.
        left_out: &'static [(&'static str, &'static str)],
    },
    /// The program of ours in `fixtures/published/NAME`, which fails unless it computes the right result.
    Program,
}

const GPU_TESTS: &[&str] = &["cuda", "gpu"];

const fn suite(
    name: &'static str,
    version: &'static str,
    arguments: &'static str,
    only: &'static [&'static str],
) -> Published {
    Published { name, version, variant: "", trial: Trial::Suite { arguments, only, left_out: &[] } }
}

const fn program(name: &'static str, version: &'static str) -> Published {
    Published { name, version, variant: "", trial: Trial::Program }
}

impl Published {
    const fn called(self, variant: &'static str) -> Self {
        Self { variant, ..self }
    }

    pub fn title(&self) -> String {
        format!("{} {} {}", self.name, self.version, self.variant).trim_end().to_owned()
    }
}

#[rustfmt::skip]
pub const CRATES: &[Published] = &[
    suite("candle-core", "0.11.1", "--features cuda,cudnn", GPU_TESTS),
    suite("candle-nn", "0.11.1", "--features cuda,cudnn", GPU_TESTS),
    suite("cudarc", "0.19.10", "--lib --features cuda-version-from-build-system,cudnn,f16", &[]),
    suite("cudarc", "0.19.10", "--lib --no-default-features --features std,driver,runtime,nvrtc,cublas,cublaslt,curand,cuda-version-from-build-system,cudnn,f16,dynamic-linking", &[]).called("dynamic-linking"),
    suite("cudarc", "0.19.10", "--lib --no-default-features --features std,driver,runtime,nvrtc,cublas,cublaslt,curand,cuda-version-from-build-system,cudnn,f16,static-linking", &[]).called("static-linking"),
    suite("cudarc", "0.16.6", "--lib --features cuda-version-from-build-system,cudnn", &[]),
    suite("dfdx", "0.13.0", "--lib --features cuda", &[]),
    suite("neptune", "13.0.0", "--lib --release --features cuda,arity8,arity11", &["test_tree_builder", "test_column_tree_builder"]),
    program("cust", "0.3.2"),
    program("rcudnn-sys", "0.5.0"),
    program("sppark", "0.1.16"),
    program("risc0-sys", "1.5.0"),
    program("candle-layer-norm", "0.0.1"),
];
