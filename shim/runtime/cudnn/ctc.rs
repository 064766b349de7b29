//! CTC loss. MIOpen's fails on a sequence that is too short for its labels, cannot read labels from device memory, and
//! compiles a kernel for each total number of labels.

use super::{
    handle::Workspace,
    kernel::{BLOCK, Kernel, Operand, Source},
    map::formula,
    prelude::*,
    softmax::Softmax,
};

#[derive(Clone, Copy)]
pub struct CtcLoss {
    compute_type: cudnnDataType_t,
    normalization: cudnnLossNormalizationMode_t,
    /// Whether a sequence that is too short for its labels leaves the gradient as it is. Otherwise that becomes zero.
    skips_impossible: bool,
    most_labels: i32,
}

/// The limit of the setters that take none.
const MOST_LABELS: i32 = 256;

descriptor!(cudnnCTCLossDescriptor_t: CtcLoss = None, cudnnCreateCTCLossDescriptor, cudnnDestroyCTCLossDescriptor);

/// As in `ctc.hip`.
#[repr(C)]
struct Job {
    /// Steps, sequences and classes.
    dims: [i64; 3],
    most_states: i64,
    has_softmax: i64,
    skips_impossible: i64,
    /// The labels, how many each sequence has, and how many steps.
    lists: [*const i32; 3],
    log_probabilities: *mut c_void,
    paths: *mut c_void,
    costs: *mut c_void,
    gradients: Operand,
}

/// Numbers that fit among a kernel's arguments, as in `ctc.hip`.
const UPLOADED: usize = 960;

#[repr(C)]
struct Upload {
    to: *mut i32,
    count: i64,
    numbers: [i32; UPLOADED],
}

/// Copies `numbers` to scratch memory. HIP's own copy from the host would wait for the stream.
unsafe fn upload(session: &mut Session, numbers: &[i32], real: Element) -> Result<*mut i32> {
    let start = session.scratch_bytes(size_of_val(numbers))?.cast::<i32>();
    for (at, part) in numbers.chunks(UPLOADED).enumerate() {
        let mut job = Upload { to: start.add(at * UPLOADED), count: part.len() as i64, numbers: [0; UPLOADED] };
        job.numbers[..part.len()].copy_from_slice(part);
        Kernel { source: Source::Ctc, name: c"upload", real }.launch(session, job.count, &job)?;
    }
    Ok(start)
}

impl CtcLoss {
    fn paths(&self, x: &Shape) -> Result<Shape> {
        require(x.rank >= 3 && x.count() == x.dims[..3].iter().product())?;
        let dims = [x.dims[1], x.dims[0] + 2, 2 * i64::from(self.most_labels) + 1];
        Ok(Shape::packed(x.element.floating("CTC loss")?.real(), &dims))
    }

    /// The loss with just the room that these labels need.
    unsafe fn fitted(self, x: &Shape, label_lengths: *const i32) -> Result<Self> {
        let lengths = array(label_lengths, x.dims[1])?;
        require(lengths.iter().all(|&length| length >= 0))?;
        Ok(Self { most_labels: lengths.iter().copied().fold(0, i32::max), ..self })
    }

    unsafe fn run(
        &self,
        session: &mut Session,
        x: Tensor,
        lists: [*const i32; 3],
        costs: *mut c_void,
        gradients: Option<Tensor>,
        workspace: Workspace,
    ) -> Result {
        let (paths, [steps, batch, classes, ..]) = (self.paths(&x)?, x.dims);
        require(gradients.is_none_or(|gradients| gradients.dims == x.dims) && !lists.contains(&null()))?;
        let logarithms = session.scratch(x.repacked(paths.element, false))?;
        let has_softmax = self.normalization == CUDNN_LOSS_NORMALIZATION_SOFTMAX;
        if has_softmax {
            let rows = [steps * batch, classes];
            let x = session.staged(x, *logarithms)?.reshape(&rows);
            let softmax = Softmax { algorithm: CUDNN_SOFTMAX_LOG, mode: CUDNN_SOFTMAX_MODE_CHANNEL };
            softmax.forward(session, x, logarithms.reshape(&rows).overwritten())?;
        } else {
            session.map(formula("logarithm"), &[x], logarithms.overwritten())?;
        }
        let costs = Shape::packed(x.element, &[batch]).at(costs)?.overwritten();
        let written = session.destination(costs, costs.repacked(paths.element, false))?;
        let job = Job {
            dims: [steps, batch, classes],
            most_states: paths.dims[2],
            has_softmax: has_softmax.into(),
            skips_impossible: self.skips_impossible.into(),
            lists,
            log_probabilities: logarithms.data,
            paths: session.workspace(workspace, paths.bytes())?,
            costs: written.data,
            gradients: gradients.unwrap_or(Tensor::constant(0.0)).into(),
        };
        Kernel { source: Source::Ctc, name: c"loss", real: paths.element }.launch(session, batch * BLOCK, &job)?;
        session.deliver(written, costs)
    }
}

pub unsafe fn cudnnSetCTCLossDescriptor(loss: cudnnCTCLossDescriptor_t, compute_type: cudnnDataType_t) -> Result {
    cudnnSetCTCLossDescriptorEx(loss, compute_type, CUDNN_LOSS_NORMALIZATION_NONE, CUDNN_NOT_PROPAGATE_NAN)
}

pub unsafe fn cudnnSetCTCLossDescriptorEx(
    loss: cudnnCTCLossDescriptor_t,
    compute_type: cudnnDataType_t,
    normalization: cudnnLossNormalizationMode_t,
    nan: cudnnNanPropagation_t,
) -> Result {
    cudnnSetCTCLossDescriptor_v8(loss, compute_type, normalization, nan, MOST_LABELS)
}

pub unsafe fn cudnnSetCTCLossDescriptor_v8(
    loss: cudnnCTCLossDescriptor_t,
    compute_type: cudnnDataType_t,
    normalization: cudnnLossNormalizationMode_t,
    nan: cudnnNanPropagation_t,
    most_labels: i32,
) -> Result {
    let mode =
        if known(nan)? == CUDNN_PROPAGATE_NAN { CUDNN_CTC_SKIP_OOB_GRADIENTS } else { CUDNN_CTC_ZERO_OOB_GRADIENTS };
    cudnnSetCTCLossDescriptor_v9(loss, compute_type, normalization, mode, most_labels)
}

pub unsafe fn cudnnSetCTCLossDescriptor_v9(
    loss: cudnnCTCLossDescriptor_t,
    compute_type: cudnnDataType_t,
    normalization: cudnnLossNormalizationMode_t,
    mode: cudnnCTCGradMode_t,
    most_labels: i32,
) -> Result {
    require(most_labels >= 0)?;
    let (compute_type, normalization) = (known(compute_type)?, known(normalization)?);
    let skips_impossible = known(mode)? == CUDNN_CTC_SKIP_OOB_GRADIENTS;
    loss.set(CtcLoss { compute_type, normalization, skips_impossible, most_labels })
}

pub unsafe fn cudnnGetCTCLossDescriptor(loss: cudnnCTCLossDescriptor_t, compute_type: *mut cudnnDataType_t) -> Result {
    put(compute_type, loss.value()?.compute_type)
}

pub unsafe fn cudnnGetCTCLossDescriptorEx(
    loss: cudnnCTCLossDescriptor_t,
    compute_type: *mut cudnnDataType_t,
    normalization: *mut cudnnLossNormalizationMode_t,
    nan: *mut cudnnNanPropagation_t,
) -> Result {
    cudnnGetCTCLossDescriptor_v8(loss, compute_type, normalization, nan, null_mut())
}

pub unsafe fn cudnnGetCTCLossDescriptor_v8(
    loss: cudnnCTCLossDescriptor_t,
    compute_type: *mut cudnnDataType_t,
    normalization: *mut cudnnLossNormalizationMode_t,
    nan: *mut cudnnNanPropagation_t,
    most_labels: *mut i32,
) -> Result {
    put_optional(nan, if loss.value()?.skips_impossible { CUDNN_PROPAGATE_NAN } else { CUDNN_NOT_PROPAGATE_NAN });
    cudnnGetCTCLossDescriptor_v9(loss, compute_type, normalization, null_mut(), most_labels)
}

pub unsafe fn cudnnGetCTCLossDescriptor_v9(
    loss: cudnnCTCLossDescriptor_t,
    compute_type: *mut cudnnDataType_t,
    normalization: *mut cudnnLossNormalizationMode_t,
    mode: *mut cudnnCTCGradMode_t,
    most_labels: *mut i32,
) -> Result {
    let it = loss.value()?;
    put_optional(mode, if it.skips_impossible { CUDNN_CTC_SKIP_OOB_GRADIENTS } else { CUDNN_CTC_ZERO_OOB_GRADIENTS });
    report!(compute_type => it.compute_type, normalization => it.normalization, most_labels => it.most_labels)
}

pub unsafe fn cudnnGetCTCLossWorkspaceSize(
    handle: cudnnHandle_t,
    x: cudnnTensorDescriptor_t,
    _gradients: cudnnTensorDescriptor_t,
    _labels: *const i32,
    label_lengths: *const i32,
    _lengths: *const i32,
    algorithm: cudnnCTCLossAlgo_t,
    loss: cudnnCTCLossDescriptor_t,
    size: *mut usize,
) -> Result {
    get(handle).and(known(algorithm))?;
    put(size, loss.value()?.fitted(x.value()?, label_lengths)?.paths(x.value()?)?.bytes())
}

pub unsafe fn cudnnGetCTCLossWorkspaceSize_v8(
    handle: cudnnHandle_t,
    algorithm: cudnnCTCLossAlgo_t,
    loss: cudnnCTCLossDescriptor_t,
    x: cudnnTensorDescriptor_t,
    _gradients: cudnnTensorDescriptor_t,
    size: *mut usize,
) -> Result {
    get(handle).and(known(algorithm))?;
    put(size, loss.value()?.paths(x.value()?)?.bytes())
}

/// The three lists are in host memory.
#[rustfmt::skip]
pub unsafe fn cudnnCTCLoss(
    handle: cudnnHandle_t, x_shape: cudnnTensorDescriptor_t, x: *const c_void,
    labels: *const i32, label_lengths: *const i32, lengths: *const i32,
    costs: *mut c_void, gradients_shape: cudnnTensorDescriptor_t, gradients: *mut c_void,
    algorithm: cudnnCTCLossAlgo_t, loss: cudnnCTCLossDescriptor_t, workspace: *mut c_void, workspace_bytes: usize,
) -> Result {
    known(algorithm)?;
    let x = tensor(x_shape, x)?;
    let (loss, [steps, batch, classes, ..]) = (loss.value()?.fitted(&x, label_lengths)?, x.dims);
    let (label_lengths, lengths) = (array(label_lengths, batch)?, array(lengths, batch)?);
    let labels = array(labels, label_lengths.iter().map(|&length| i64::from(length)).sum::<i64>())?;
    require(labels.iter().all(|&label| (0..classes).contains(&label.into())))?;
    require(lengths.iter().all(|&length| (0..=steps).contains(&length.into())))?;

    let (session, lists) = (&mut *session(handle)?, [label_lengths, lengths, labels].concat());
    let (copy, batch) = (upload(session, &lists, x.element.real())?, batch as usize);
    let lists = [2 * batch, 0, batch].map(|start| copy.add(start).cast_const());
    loss.run(session, x, lists, costs, tensor(gradients_shape, gradients).ok(), (workspace, workspace_bytes))
}

/// The three lists are in device memory.
#[rustfmt::skip]
pub unsafe fn cudnnCTCLoss_v8(
    handle: cudnnHandle_t, algorithm: cudnnCTCLossAlgo_t, loss: cudnnCTCLossDescriptor_t,
    x_shape: cudnnTensorDescriptor_t, x: *const c_void, labels: *const i32, label_lengths: *const i32, lengths: *const i32,
    costs: *mut c_void, gradients_shape: cudnnTensorDescriptor_t, gradients: *mut c_void,
    workspace_bytes: usize, workspace: *mut c_void,
) -> Result {
    known(algorithm)?;
    let (x, gradients) = (tensor(x_shape, x)?, tensor(gradients_shape, gradients).ok());
    let lists = [labels, label_lengths, lengths];
    loss.value()?.run(&mut *session(handle)?, x, lists, costs, gradients, (workspace, workspace_bytes))
}
