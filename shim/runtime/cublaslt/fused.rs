//! The products that hipBLASLt does in one call, with cuBLASLt's meaning.

use std::{collections::BTreeMap, sync::atomic::Ordering::Relaxed};

use super::{
    algorithms::CACHE_CAPACITY,
    elementwise,
    epilogue::{Activation, Bias},
    lane::Lane,
    matrix::Matrix,
    problem::{Operands, Problem, column_major},
};
use crate::{gpu::per_device::outside_capture, prelude::*};

/// The size, order and type of each matrix, then the epilogue and the workspace.
type Key = ([[i64; 7]; 4], i32, usize);

/// What hipBLASLt chose for each problem, or that it has no kernel.
pub struct Plans {
    known: BTreeMap<Key, Option<Plan>>,
    /// None if hipBLASLt is not installed.
    handle: Option<Owned<c_void>>,
}

impl Plans {
    pub unsafe fn new() -> Self {
        let handle = fetch(|handle| hipblasLtCreate(handle)).ok();
        Self { known: BTreeMap::new(), handle: handle.map(|handle| Owned(handle, hipblasLtDestroy)) }
    }
}

pub struct Plan {
    handle: hipblasLtHandle_t,
    operation: Owned<hipblasLtMatmulDescOpaque_t>,
    layouts: [Owned<hipblasLtMatrixLayoutOpaque_t>; 4],
    choice: hipblasLtMatmulHeuristicResult_t,
}

/// One of hipBLASLt's objects, and the function that destroys it.
struct Owned<T>(*mut T, unsafe fn(*mut T) -> Result);

impl<T> Drop for Owned<T> {
    fn drop(&mut self) {
        // Nobody is left to tell of a failure.
        let _ = unsafe { self.1(self.0) };
    }
}

/// None if hipBLASLt would change the meaning, has no kernel for this problem or GPU, or is not installed.
pub unsafe fn plan<'a>(lane: &'a mut Lane, problem: &Problem, workspace_bytes: usize) -> Option<&'a Plan> {
    if !keeps_its_meaning(problem) {
        return None;
    }
    let matrices = column_major(problem.matrices);
    let shape = |it: Matrix| {
        [it.rows, it.columns, it.batches, it.stored().2, it.batch_step, it.kind.0.into(), it.is_row_major.into()]
    };
    let key = (matrices.map(shape), problem.operation.epilogue.0, workspace_bytes);
    let (known, handle) = (&mut lane.plans.known, lane.plans.handle.as_ref()?.0);
    if known.len() >= CACHE_CAPACITY.load(Relaxed) && !known.contains_key(&key) {
        known.clear();
    }
    let search = || Plan::search(handle, problem, matrices, workspace_bytes);
    known.entry(key).or_insert_with(|| outside_capture(search).ok()).as_ref()
}

fn keeps_its_meaning(problem: &Problem) -> bool {
    let ([a, _, c, d], epilogue) = (problem.matrices, problem.epilogue);
    let has_one_bias = problem.bias.kind == d.kind && (problem.bias.batch_step == 0 || d.batches == 1);
    [problem.sum_type, problem.operation.scale_type] == [CUDA_R_32F; 2]
        && problem.operation.pointer_mode == CUBLASLT_POINTER_MODE_HOST
        && !problem.has_extras()
        && !epilogue.has_aux
        && (epilogue.bias == Bias::Unused || (epilogue.bias == Bias::Added && has_one_bias))
        && (c.is_row_major == d.is_row_major && c.is_spaced())
        && (a.count() > 0 && d.count() > 0)
}

/// hipBLASLt's ReLU turns NaN into 0, which would hide it. Ours follows the product.
fn without_relu(epilogue: cublasLtEpilogue_t) -> cublasLtEpilogue_t {
    match epilogue {
        CUBLASLT_EPILOGUE_RELU => CUBLASLT_EPILOGUE_DEFAULT,
        CUBLASLT_EPILOGUE_RELU_BIAS => CUBLASLT_EPILOGUE_BIAS,
        other => other,
    }
}

impl Plan {
    unsafe fn search(handle: hipblasLtHandle_t, problem: &Problem, matrices: [Matrix; 4], room: usize) -> Result<Self> {
        let operation = fetch(|operation| hipblasLtMatmulDescCreate(operation, HIPBLAS_COMPUTE_32F, HIP_R_32F))?;
        let operation = Owned(operation, hipblasLtMatmulDescDestroy);
        set(operation.0, HIPBLASLT_MATMUL_DESC_TRANSA, matrices[0].stored().0)?;
        set(operation.0, HIPBLASLT_MATMUL_DESC_TRANSB, matrices[1].stored().0)?;
        set(operation.0, HIPBLASLT_MATMUL_DESC_EPILOGUE, without_relu(problem.operation.epilogue).to_rocm()?)?;
        if problem.epilogue.bias == Bias::Added {
            set(operation.0, HIPBLASLT_MATMUL_DESC_BIAS_DATA_TYPE, problem.bias.kind.to_rocm()?)?;
        }
        let [a, b, c, d] = matrices.map(|matrix| layout(matrix));
        let layouts = [a?, b?, c?, d?];
        let [a, b, c, d] = layouts.each_ref().map(|layout| layout.0);

        let preference = Owned(fetch(|it| hipblasLtMatmulPreferenceCreate(it))?, hipblasLtMatmulPreferenceDestroy);
        let (limit, room) = (HIPBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, (&raw const room).cast());
        hipblasLtMatmulPreferenceSetAttribute(preference.0, limit, room, size_of::<usize>())?;
        let (mut choice, mut found) = (zeroed(), 0);
        hipblasLtMatmulAlgoGetHeuristic(handle, operation.0, a, b, c, d, preference.0, 1, &mut choice, &mut found)?;
        (found > 0).then_some(Self { handle, operation, layouts, choice }).ok_or(Error::NotSupported)
    }

    pub fn workspace_bytes(&self) -> usize {
        self.choice.workspaceSize
    }

    pub unsafe fn run(
        &self,
        problem: &Problem,
        operands: &Operands,
        workspace: *mut c_void,
        stream: CUstream,
    ) -> Result {
        if problem.epilogue.bias == Bias::Added {
            set(self.operation.0, HIPBLASLT_MATMUL_DESC_BIAS_POINTER, problem.bias.data)?;
        }
        let ([a, b, c, d], [alpha, beta]) = (column_major(operands.matrices).map(|it| it.data), operands.scalars);
        let [a_layout, b_layout, c_layout, d_layout] = self.layouts.each_ref().map(|layout| layout.0);
        let c_layout = if operands.beta.is_zero() { d_layout } else { c_layout };
        hipblasLtMatmul(
            self.handle,
            self.operation.0,
            alpha,
            a,
            a_layout,
            b,
            b_layout,
            beta,
            c,
            c_layout,
            d,
            d_layout,
            &self.choice.algo,
            workspace,
            self.workspace_bytes(),
            stream,
        )?;
        if problem.epilogue.activation == Activation::Relu {
            elementwise::relu(operands.matrices[3], stream)
        } else {
            Ok(())
        }
    }
}

unsafe fn set<T>(operation: hipblasLtMatmulDesc_t, attribute: hipblasLtMatmulDescAttributes_t, value: T) -> Result {
    hipblasLtMatmulDescSetAttribute(operation, attribute, (&raw const value).cast(), size_of::<T>())
}

/// hipBLASLt accepts a row-major order and then does not heed it, so it is given the matrix as it is stored.
unsafe fn layout(matrix: Matrix) -> Result<Owned<hipblasLtMatrixLayoutOpaque_t>> {
    let (_, Matrix { rows, columns, batches, batch_step, kind, .. }, ld) = matrix.stored();
    let layout = fetch(|layout| hipblasLtMatrixLayoutCreate(layout, kind.to_rocm()?, rows as u64, columns as u64, ld))?;
    let (layout, batches) = (Owned(layout, hipblasLtMatrixLayoutDestroy), batches as i32);
    let set = |attribute, value, size| hipblasLtMatrixLayoutSetAttribute(layout.0, attribute, value, size);
    set(HIPBLASLT_MATRIX_LAYOUT_BATCH_COUNT, (&raw const batches).cast(), size_of::<i32>())?;
    set(HIPBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, (&raw const batch_step).cast(), size_of::<i64>())?;
    Ok(layout)
}
