//! The backend descriptors that there is code for, and the attributes that it reads.

use super::node::Name;
use crate::cudnn::prelude::*;

type Type = cudnnBackendAttributeType_t;

/// What the names of a descriptor's attributes begin with after `CUDNN_ATTR_`, and how they end, by type. An attribute
/// that is not listed would change the result in a way that is not implemented.
type Attributes = (&'static str, &'static [(Type, &'static str)]);

const NODES: Type = CUDNN_TYPE_BACKEND_DESCRIPTOR;
const REAL: Type = CUDNN_TYPE_DOUBLE;

#[rustfmt::skip]
const DESCRIPTORS: &[(cudnnBackendDescriptorType_t, Attributes)] = &[
    (CUDNN_BACKEND_TENSOR_DESCRIPTOR, ("TENSOR_", &[
        (CUDNN_TYPE_DATA_TYPE, "DATA_TYPE"),
        (CUDNN_TYPE_INT64, "BYTE_ALIGNMENT DIMENSIONS STRIDES UNIQUE_ID VECTOR_COUNT VECTORIZED_DIMENSION"),
        (CUDNN_TYPE_BOOLEAN, "IS_VIRTUAL IS_BY_VALUE"),
        (CUDNN_TYPE_TENSOR_REORDERING_MODE, "REORDERING_MODE"),
    ])),
    (CUDNN_BACKEND_CONVOLUTION_DESCRIPTOR, ("CONVOLUTION_", &[
        (CUDNN_TYPE_DATA_TYPE, "COMP_TYPE"),
        (CUDNN_TYPE_CONVOLUTION_MODE, "CONV_MODE"),
        (CUDNN_TYPE_INT64, "DILATIONS FILTER_STRIDES POST_PADDINGS PRE_PADDINGS SPATIAL_DIMS"),
    ])),
    (CUDNN_BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR, ("OPERATION_CONVOLUTION_FORWARD_", &[
        (REAL, "ALPHA BETA"),
        (NODES, "CONV_DESC X W Y"),
    ])),
    (CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_DATA_DESCRIPTOR, ("OPERATION_CONVOLUTION_BWD_DATA_", &[
        (REAL, "ALPHA BETA"),
        (NODES, "CONV_DESC DX W DY"),
    ])),
    (CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_FILTER_DESCRIPTOR, ("OPERATION_CONVOLUTION_BWD_FILTER_", &[
        (REAL, "ALPHA BETA"),
        (NODES, "CONV_DESC X DW DY"),
    ])),
    (CUDNN_BACKEND_POINTWISE_DESCRIPTOR, ("POINTWISE_", &[
        (CUDNN_TYPE_POINTWISE_MODE, "MODE"),
        (CUDNN_TYPE_DATA_TYPE, "MATH_PREC"),
        (CUDNN_TYPE_NAN_PROPOGATION, "NAN_PROPAGATION"),
        (REAL, "RELU_LOWER_CLIP RELU_UPPER_CLIP RELU_LOWER_CLIP_SLOPE ELU_ALPHA SOFTPLUS_BETA SWISH_BETA"),
        (CUDNN_TYPE_INT64, "AXIS"),
    ])),
    (CUDNN_BACKEND_OPERATION_POINTWISE_DESCRIPTOR, ("OPERATION_POINTWISE_", &[
        (REAL, "ALPHA1 ALPHA2"),
        (NODES, "PW_DESCRIPTOR XDESC BDESC TDESC YDESC DXDESC DYDESC"),
    ])),
    (CUDNN_BACKEND_MATMUL_DESCRIPTOR, ("MATMUL_", &[(CUDNN_TYPE_DATA_TYPE, "COMP_TYPE"), (REAL, "PADDING_VALUE")])),
    (CUDNN_BACKEND_OPERATION_MATMUL_DESCRIPTOR, ("OPERATION_MATMUL_", &[(NODES, "DESC ADESC BDESC CDESC")])),
    (CUDNN_BACKEND_REDUCTION_DESCRIPTOR, ("REDUCTION_", &[
        (CUDNN_TYPE_REDUCTION_OPERATOR_TYPE, "OPERATOR"),
        (CUDNN_TYPE_DATA_TYPE, "COMP_TYPE"),
        (CUDNN_TYPE_BOOLEAN, "IS_DETERMINISTIC"),
    ])),
    (CUDNN_BACKEND_OPERATION_REDUCTION_DESCRIPTOR, ("OPERATION_REDUCTION_", &[(NODES, "DESC XDESC YDESC")])),
    (CUDNN_BACKEND_RESAMPLE_DESCRIPTOR, ("RESAMPLE_", &[
        (CUDNN_TYPE_RESAMPLE_MODE, "MODE"),
        (CUDNN_TYPE_DATA_TYPE, "COMP_TYPE"),
        (CUDNN_TYPE_NAN_PROPOGATION, "NAN_PROPAGATION"),
        (CUDNN_TYPE_PADDING_MODE, "PADDING_MODE"),
        (CUDNN_TYPE_INT64, "SPATIAL_DIMS"),
        (CUDNN_TYPE_FRACTION, "WINDOW_DIMS STRIDES PRE_PADDINGS POST_PADDINGS"),
    ])),
    (CUDNN_BACKEND_OPERATION_RESAMPLE_FWD_DESCRIPTOR, ("OPERATION_RESAMPLE_FWD_", &[
        (REAL, "ALPHA BETA"),
        (NODES, "DESC XDESC YDESC"),
    ])),
    (CUDNN_BACKEND_OPERATION_RESAMPLE_BWD_DESCRIPTOR, ("OPERATION_RESAMPLE_BWD_", &[
        (REAL, "ALPHA BETA"),
        (NODES, "DESC XDESC YDESC DXDESC DYDESC"),
    ])),
    (CUDNN_BACKEND_OPERATION_NORM_FORWARD_DESCRIPTOR, ("OPERATION_NORM_FWD_", &[
        (CUDNN_TYPE_NORM_MODE, "MODE"),
        (CUDNN_TYPE_NORM_FWD_PHASE, "PHASE"),
        (NODES, "XDESC YDESC MEAN_DESC INV_VARIANCE_DESC SCALE_DESC BIAS_DESC EPSILON_DESC EXP_AVG_FACTOR_DESC"),
        (NODES, "INPUT_RUNNING_MEAN_DESC INPUT_RUNNING_VAR_DESC OUTPUT_RUNNING_MEAN_DESC OUTPUT_RUNNING_VAR_DESC"),
    ])),
    (CUDNN_BACKEND_OPERATION_NORM_BACKWARD_DESCRIPTOR, ("OPERATION_NORM_BWD_", &[
        (CUDNN_TYPE_NORM_MODE, "MODE"),
        (NODES, "XDESC DXDESC DYDESC MEAN_DESC INV_VARIANCE_DESC SCALE_DESC EPSILON_DESC DSCALE_DESC DBIAS_DESC"),
    ])),
    (CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR, ("OPERATIONGRAPH_", &[
        (CUDNN_TYPE_HANDLE, "HANDLE"),
        (NODES, "OPS"),
        (CUDNN_TYPE_INT64, "ENGINE_GLOBAL_COUNT"),
        (CUDNN_TYPE_BOOLEAN, "IS_DYNAMIC_SHAPE_ENABLED IS_SAME_TOPOLOGY"),
    ])),
    (CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR, ("ENGINEHEUR_", &[
        (CUDNN_TYPE_HEUR_MODE, "MODE"),
        (NODES, "OPERATION_GRAPH RESULTS"),
        (CUDNN_TYPE_INT32, "SM_COUNT_TARGET"),
    ])),
    (CUDNN_BACKEND_ENGINE_DESCRIPTOR, ("ENGINE_", &[
        (NODES, "OPERATION_GRAPH KNOB_INFO LAYOUT_INFO"),
        (CUDNN_TYPE_INT64, "GLOBAL_INDEX"),
        (CUDNN_TYPE_NUMERICAL_NOTE, "NUMERICAL_NOTE"),
        (CUDNN_TYPE_BEHAVIOR_NOTE, "BEHAVIOR_NOTE"),
        (CUDNN_TYPE_INT32, "SM_COUNT_TARGET"),
    ])),
    (CUDNN_BACKEND_ENGINECFG_DESCRIPTOR, ("ENGINECFG_", &[
        (NODES, "ENGINE INTERMEDIATE_INFO KNOB_CHOICES"),
        (CUDNN_TYPE_INT64, "WORKSPACE_SIZE"),
        (CUDNN_TYPE_INT32, "SHARED_MEMORY_USED"),
    ])),
    (CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR, ("EXECUTION_PLAN_", &[
        (CUDNN_TYPE_HANDLE, "HANDLE"),
        (NODES, "ENGINE_CONFIG"),
        (CUDNN_TYPE_INT64, "WORKSPACE_SIZE COMPUTED_INTERMEDIATE_UIDS RUN_ONLY_INTERMEDIATE_UIDS"),
    ])),
    (CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR, ("VARIANT_PACK_", &[
        (CUDNN_TYPE_INT64, "UNIQUE_IDS"),
        (CUDNN_TYPE_VOID_PTR, "DATA_POINTERS WORKSPACE"),
    ])),
    // Knobs tune NVIDIA's kernels, and change no result.
    (CUDNN_BACKEND_KNOB_CHOICE_DESCRIPTOR, ("KNOB_CHOICE_", &[
        (CUDNN_TYPE_KNOB_TYPE, "KNOB_TYPE"),
        (CUDNN_TYPE_INT64, "KNOB_VALUE"),
    ])),
    // The engine has none of these, but callers create them before they ask.
    (CUDNN_BACKEND_KNOB_INFO_DESCRIPTOR, ("KNOB_INFO_", &[])),
    (CUDNN_BACKEND_LAYOUT_INFO_DESCRIPTOR, ("LAYOUT_INFO_", &[])),
    (CUDNN_BACKEND_INTERMEDIATE_INFO_DESCRIPTOR, ("INTERMEDIATE_INFO_", &[])),
];

pub fn of(kind: cudnnBackendDescriptorType_t) -> Result<Attributes> {
    let found = DESCRIPTORS.iter().find(|row| row.0 == kind).map(|row| row.1);
    found.ok_or_else(|| Error::unsupported(format!("backend descriptors of the type {}", kind.describe())))
}

/// Fails unless a descriptor of this kind has the attribute, with this type.
pub fn check(kind: cudnnBackendDescriptorType_t, name: Name, ty: Type) -> Result {
    let ((prefix, types), text) = (of(kind)?, name.describe());
    let Some(ending) = text.strip_prefix("CUDNN_ATTR_").and_then(|text| text.strip_prefix(prefix)) else {
        return Err(Error::InvalidValue.because(format!("{} has no attribute {text}", kind.describe())));
    };
    let Some(&(wanted, _)) = types.iter().find(|(_, endings)| endings.split(' ').any(|known| known == ending)) else {
        return Err(Error::unsupported(format!("the attribute {text}")));
    };
    if wanted == ty || [(REAL, CUDNN_TYPE_FLOAT), (CUDNN_TYPE_FRACTION, CUDNN_TYPE_INT64)].contains(&(wanted, ty)) {
        return Ok(());
    }
    let fault = format!("{text} takes {}, not {}", wanted.describe(), ty.describe());
    Err(Error::from(CUDNN_STATUS_BAD_PARAM_ATTRIBUTE_TYPE).because(fault))
}

/// The bytes of one element.
pub fn size(ty: Type) -> usize {
    match ty {
        CUDNN_TYPE_BOOLEAN | CUDNN_TYPE_CHAR => 1,
        CUDNN_TYPE_INT64 | CUDNN_TYPE_DOUBLE | CUDNN_TYPE_VOID_PTR | CUDNN_TYPE_HANDLE | NODES => 8,
        CUDNN_TYPE_FRACTION => size_of::<cudnnFraction_t>(),
        _ => size_of::<i32>(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_listed_attribute_is_one_of_cudnns() {
        for (_, (prefix, types)) in DESCRIPTORS {
            for ending in types.iter().flat_map(|(_, endings)| endings.split(' ')) {
                let name = format!("CUDNN_ATTR_{prefix}{ending}");
                assert!(Name::MEMBERS.iter().any(|member| member.1.to_str() == Ok(&name)), "{name}");
            }
        }
    }
}
