// The graph API. MIOpen has a part of it, and says neither what it lacks nor where it means something else.
#pragma once

#include "convolution_descriptor.h"

#include <hipify/miopen_value_names.h>

inline miopenStatus_t hipifyBackendCreateDescriptor(miopenBackendDescriptorType_t type,
                                                    miopenBackendDescriptor_t* descriptor) {
  if (!descriptor) return miopenStatusBadParm;
  // Its padding modes for resampling have nothing but their names in common with cuDNN's.
  if (type == MIOPEN_BACKEND_RESAMPLE_DESCRIPTOR || miopenBackendCreateDescriptor(type, descriptor))
    return __HIPIFY_NOT_IN_MIOPEN("MIOpen has no descriptor for %s", hipify::name_of(type));
  return miopenStatusSuccess;
}

inline miopenStatus_t hipifyBackendSetAttribute(miopenBackendDescriptor_t descriptor, miopenBackendAttributeName_t name,
                                                miopenBackendAttributeType_t type, int64_t count, const void* values) {
  // A promise about addresses, which MIOpen does not want.
  if (name == MIOPEN_ATTR_TENSOR_BYTE_ALIGNMENT) return miopenStatusSuccess;
  if (values && count > 0) {
    if (type == MIOPEN_TYPE_CONVOLUTION_MODE && *(const miopenConvolutionMode_t*)values != miopenConvolution)
      return __HIPIFY_NOT_IN_MIOPEN("MIOpen's graphs only cross-correlate");
    if (type == MIOPEN_TYPE_DATA_TYPE && *(const miopenDataType_t*)values > miopenInt64)
      return __HIPIFY_NOT_IN_MIOPEN("MIOpen lacks the data type given for %s", hipify::name_of(name));
  }
  const miopenStatus_t status = miopenBackendSetAttribute(descriptor, name, type, count, const_cast<void*>(values));
  return status ? __HIPIFY_REFUSE(status, "MIOpen does not take this %s as %s", hipify::name_of(type),
                                  hipify::name_of(name))
                : status;
}
