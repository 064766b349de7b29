// MIOpen, with cuDNN's meaning: any alpha and beta, any strides, both modes of convolution, and no search before a
// call.
#pragma once

#include "dnn/version.h"
#include "runtime.h"

// The graph API is behind this.
#if !defined(MIOPEN_BETA_API)
#define MIOPEN_BETA_API 1
#endif
#include <miopen/miopen.h>

#include "dnn/activation.h"
#include "dnn/arithmetic.h"
#include "dnn/batch_norm.h"
#include "dnn/convolution.h"
#include "dnn/convolution_descriptor.h"
#include "dnn/dropout.h"
#include "dnn/graph.h"
#include "dnn/local_response.h"
#include "dnn/loss.h"
#include "dnn/pooling.h"
#include "dnn/reduction.h"
#include "dnn/softmax.h"
#include "dnn/tensor.h"

inline size_t hipifyDnnGetVersion() { return CUDNN_VERSION; }
inline size_t hipifyDnnGetCudartVersion() { return CUDART_VERSION; }

#define miopenActivationBackward hipifyActivationBackward
#define miopenActivationForward hipifyActivationForward
#define miopenBackendCreateDescriptor hipifyBackendCreateDescriptor
#define miopenBackendSetAttribute hipifyBackendSetAttribute
#define miopenBatchNormalizationBackward hipifyBatchNormalizationBackward
#define miopenBatchNormalizationForwardInference hipifyBatchNormalizationForwardInference
#define miopenBatchNormalizationForwardTraining hipifyBatchNormalizationForwardTraining
#define miopenCTCLoss hipifyCTCLoss
#define miopenConvolutionBackwardBias hipifyConvolutionBackwardBias
#define miopenConvolutionBackwardData hipifyConvolutionBackwardData
#define miopenConvolutionBackwardDataGetWorkSpaceSize hipifyConvolutionBackwardDataGetWorkSpaceSize
#define miopenConvolutionBackwardWeights hipifyConvolutionBackwardWeights
#define miopenConvolutionBackwardWeightsGetWorkSpaceSize hipifyConvolutionBackwardWeightsGetWorkSpaceSize
#define miopenConvolutionBiasActivationForward hipifyConvolutionBiasActivationForward
#define miopenConvolutionForward hipifyConvolutionForward
#define miopenConvolutionForwardGetWorkSpaceSize hipifyConvolutionForwardGetWorkSpaceSize
#define miopenCreateLRNDescriptor hipifyCreateLRNDescriptor
#define miopenDeriveBNTensorDescriptor hipifyDeriveBNTensorDescriptor
#define miopenDestroyActivationDescriptor hipifyDestroyActivationDescriptor
#define miopenDestroyConvolutionDescriptor hipifyDestroyConvolutionDescriptor
#define miopenDestroyDropoutDescriptor hipifyDestroyDropoutDescriptor
#define miopenDestroyPoolingDescriptor hipifyDestroyPoolingDescriptor
#define miopenDestroyReduceTensorDescriptor hipifyDestroyReduceTensorDescriptor
#define miopenGetConvolutionForwardOutputDim hipifyGetConvolutionForwardOutputDim
#define miopenGetPoolingForwardOutputDim hipifyGetPoolingForwardOutputDim
#define miopenGetPoolingNdForwardOutputDim hipifyGetPoolingNdForwardOutputDim
#define miopenGetReduceTensorDescriptor hipifyGetReduceTensorDescriptor
#define miopenReduceTensor hipifyReduceTensor
#define miopenScaleTensor hipifyScaleTensor
#define miopenSet4dTensorDescriptorEx hipifySet4dTensorDescriptorEx
#define miopenSetDropoutDescriptor hipifySetDropoutDescriptor
#define miopenSetLRNDescriptor hipifySetLRNDescriptor
#define miopenSetReduceTensorDescriptor hipifySetReduceTensorDescriptor
#define miopenSetTensor hipifySetTensor
#define miopenSoftmaxBackward_V2 hipifySoftmaxBackward
#define miopenSoftmaxForward_V2 hipifySoftmaxForward
#define miopenTransformTensor hipifyTransformTensor

#if defined(HIPIFY_CUDA_NAMES)
#include <hipify/names/cudnn.h>
#endif
