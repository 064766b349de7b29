//! NVIDIA's libraries that have no stand-in.

#[derive(Debug, PartialEq, Eq)]
pub struct Lacking {
    pub title: &'static str,
    /// What ROCm has for the same job.
    pub nearest: &'static str,
    /// As after `-l`.
    pub link_names: &'static [&'static str],
    /// The folder of one that is in a folder stands for all headers there.
    pub headers: &'static [&'static str],
}

const fn lacking(
    title: &'static str,
    nearest: &'static str,
    link_names: &'static [&'static str],
    headers: &'static [&'static str],
) -> Lacking {
    Lacking { title, nearest, link_names, headers }
}

#[rustfmt::skip]
pub const LACKING: &[Lacking] = &[
    lacking("cuBLASXt", "hipBLAS", &[], &["cublasXt.h"]),
    lacking("cuFFT", "hipFFT", &["cufft", "cufftw"], &["cufft.h", "cufftXt.h", "cufftw.h"]),
    lacking("CUPTI", "ROCprofiler", &["cupti"], &["cupti.h"]),
    lacking("cuSOLVER", "hipSOLVER", &["cusolver", "cusolverMg"], &["cusolverDn.h", "cusolverSp.h", "cusolver_common.h"]),
    lacking("cuSPARSE", "hipSPARSE", &["cusparse"], &["cusparse.h", "cusparse_v2.h"]),
    lacking("cuSPARSELt", "hipSPARSELt", &["cusparseLt"], &["cusparseLt.h"]),
    lacking("cuTENSOR", "hipTensor", &["cutensor"], &["cutensor.h"]),
    lacking("CUTLASS", "Composable Kernel", &[], &[
        "cutlass/cutlass.h", "cutlass/array.h", "cutlass/numeric_types.h", "cutlass/gemm/device/gemm.h", "cute/tensor.hpp",
    ]),
    lacking("NCCL", "RCCL", &["nccl"], &["nccl.h"]),
    lacking("NPP", "RPP", &["nppc"], &["npp.h", "nppi.h"]),
    lacking("nvJPEG", "rocJPEG", &["nvjpeg"], &["nvjpeg.h"]),
    lacking("NVML", "AMD SMI", &["nvidia-ml"], &["nvml.h"]),
    lacking("NVSHMEM", "rocSHMEM", &["nvshmem"], &["nvshmem.h"]),
];

impl Lacking {
    pub fn with_header(name: &str) -> Option<&'static Self> {
        let first_part = name.split_inclusive('/').next();
        LACKING.iter().find(|it| it.headers.iter().any(|header| header.split_inclusive('/').next() == first_part))
    }

    pub fn linked_as(name: &str) -> Option<&'static Self> {
        LACKING.iter().find(|it| it.link_names.contains(&name.trim_end_matches("_static")))
    }

    pub fn cause(&self) -> String {
        format!("cargo-hipify has no {}", self.title)
    }

    pub fn way_out(&self) -> String {
        format!("turn off the feature that needs it, or port that part to ROCm's {}", self.nearest)
    }
}
