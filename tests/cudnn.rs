//! cuDNN from Rust, and what it does that NVIDIA's does not.
//!
//! What its functions compute is in `fixtures/programs/cudnn/`.

use std::fs;

use crate::support::{Run, Sandbox, TARGETS, emulated, fixture, hipify, kept_folder};

/// The losses were recorded with six decimals, and each sum may be added up in another order.
const TOLERANCE: f64 = 2e-5;

#[test]
fn a_network_trains_through_cudarc_with_the_losses_of_cudnn() {
    let (folder, target) = (fixture("cudnn-training"), kept_folder("cudnn-training"));
    let mut build = hipify();
    build.args(["build", "--locked", "--gfx", &TARGETS.join(",")]);
    build.current_dir(&folder).env("CARGO_TARGET_DIR", &target).succeeds();
    let numbers = |text: &str| Vec::from_iter(text.lines().map(|line| line.parse::<f64>().unwrap()));
    let recorded = numbers(&fs::read_to_string(folder.join("losses.txt")).unwrap());
    for gfx in TARGETS {
        let losses = numbers(&emulated(&target.join("hipify/debug/cudnn-training"), gfx).succeeds());
        let is_close = losses.iter().zip(&recorded).all(|(ours, theirs)| (ours - theirs).abs() < TOLERANCE);
        assert!(losses.len() == recorded.len() && is_close, "on {gfx}: {losses:?}");
    }
}

#[test]
fn a_refusal_is_logged_and_numbered_as_in_the_chosen_version() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.cpp",
        r#"#include <cudnn.h>
        #include <stdio.h>
        int main() {
          cudnnTensorDescriptor_t tensor;
          cudnnCreateTensorDescriptor(&tensor);
          cudnnStatus_t statuses[] = {
              cudnnSetTensor4dDescriptor(tensor, CUDNN_TENSOR_NCHW_VECT_C, CUDNN_DATA_INT8x4, 1, 4, 1, 1),
              cudnnBackendFinalize(nullptr)};
          printf("%zu", cudnnGetVersion());
          for (cudnnStatus_t status : statuses) printf(" %d %s", status, cudnnGetErrorString(status) + 13);
        }"#,
    );
    sandbox.hipify("nvcc a.cpp -lcudnn -o a").succeeds();
    let nine = "91000 3000 NOT_SUPPORTED 2002 BAD_PARAM_NULL_POINTER";
    for (version, printed, logged) in
        [("9", nine, "use NCHW or NHWC"), ("8", "8907 9 NOT_SUPPORTED 3 BAD_PARAM", "VECT_C"), ("7", nine, "8 or 9")]
    {
        let ran = emulated(&sandbox.path("a"), TARGETS[1]).env("CARGO_HIPIFY_CUDNN_VERSION", version).finish();
        assert_eq!(ran.stdout, printed, "{}", ran.stderr);
        assert!(ran.stderr.contains(logged), "{}", ran.stderr);
    }
}
