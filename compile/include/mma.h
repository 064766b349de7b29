// `nvcuda::wmma`. Fragments are laid out over the warp as on sm_80, because programs that work on
// `x[i]` come to rely on it. Products are computed with shuffles and ordinary arithmetic.
#pragma once

#include "cuda_bf16.h"

#if defined(__HIPIFY_GPU_COMPILER__)
#include "hipify/wmma_layout.h"

namespace nvcuda {
namespace wmma {

template <class Use, int Rows, int Columns, int Depth, class Element, class Layout = void> class fragment {
public:
  typedef __hipify::fragment_layout<Use, Rows, Columns, Depth, Element> __layout;
  typedef typename __layout::element element_type;
  typedef typename __layout::storage storage_element_type;
  enum { num_elements = __layout::elements, num_storage_elements = __layout::stored };

  __align__(8) storage_element_type x[num_storage_elements];
};

#define __HIPIFY_SHAPE int Rows, int Columns, int Depth
#define __HIPIFY_FRAGMENT(Use, ...) fragment<Use, Rows, Columns, Depth, __VA_ARGS__>

template <class Fragment> __HIPIFY_DEVICE void fill_fragment(Fragment& fragment, const typename Fragment::storage_element_type& value) {
  for (auto& element : fragment.x) element = Fragment::__layout::repeat(value);
}

template <class Use, __HIPIFY_SHAPE, class Element, class Layout>
__HIPIFY_DEVICE void load_matrix_sync(__HIPIFY_FRAGMENT(Use, Element, Layout)& fragment,
                                      const typename __hipify::element_format<Element>::in_memory* matrix, unsigned stride) {
  static_assert(!__is_same(Use, accumulator), "loading an accumulator takes mem_row_major or mem_col_major");
  typedef __hipify::fragment_layout<Use, Rows, Columns, Depth, Element> Places;
  __syncwarp();
#pragma unroll
  for (int i = 0; i < Places::stored; i++)
    fragment.x[i] = static_cast<const typename Places::storage*>(matrix)[Places::offset(i, stride, __is_same(Layout, row_major))];
  __syncwarp();
}

template <__HIPIFY_SHAPE, class Element>
__HIPIFY_DEVICE void load_matrix_sync(__HIPIFY_FRAGMENT(accumulator, Element)& fragment, const __hipify::exactly<Element>* matrix,
                                      unsigned stride, layout_t layout) {
  typedef __hipify::fragment_layout<accumulator, Rows, Columns, Depth, Element> Places;
  __syncwarp();
#pragma unroll
  for (int i = 0; i < Places::stored; i++) fragment.x[i] = matrix[Places::offset(i, stride, layout == mem_row_major)];
  __syncwarp();
}

template <__HIPIFY_SHAPE, class Element>
__HIPIFY_DEVICE void store_matrix_sync(__hipify::exactly<Element>* matrix, const __HIPIFY_FRAGMENT(accumulator, Element)& fragment,
                                       unsigned stride, layout_t layout) {
  typedef __hipify::fragment_layout<accumulator, Rows, Columns, Depth, Element> Places;
  __syncwarp();
#pragma unroll
  for (int i = 0; i < Places::stored; i++) matrix[Places::offset(i, stride, layout == mem_row_major)] = fragment.x[i];
  __syncwarp();
}

template <__HIPIFY_SHAPE, class Result, class Element, class LayoutA, class LayoutB, class Addend>
__HIPIFY_DEVICE void mma_sync(__HIPIFY_FRAGMENT(accumulator, Result)& d, const __HIPIFY_FRAGMENT(matrix_a, Element, LayoutA)& a,
                              const __HIPIFY_FRAGMENT(matrix_b, Element, LayoutB)& b, const __HIPIFY_FRAGMENT(accumulator, Addend)& c,
                              bool saturate = false) {
  __hipify::multiply_fragments(d, a, b, c, saturate, [](auto left, auto right, auto sum) { return __hipify::element_format<Element>::dot(left, right, sum); });
}

template <class Sums, class BitsA, class BitsB>
__HIPIFY_DEVICE void bmma_sync(Sums& d, const BitsA& a, const BitsB& b, const Sums& c,
                               experimental::bmmaBitOp operation = experimental::bmmaBitOpXOR,
                               experimental::bmmaAccumulateOp = experimental::bmmaAccumulateOpPOPC) {
  __hipify::multiply_fragments(d, a, b, c, false, [=](unsigned left, unsigned right, int sum) {
    return sum + __popc(operation == experimental::bmmaBitOpXOR ? left ^ right : left & right);
  });
}

// Rounds to nearest, with ties away from zero.
__HIPIFY_DEVICE float __float_to_tf32(float x) {
  return __builtin_isfinite(x) ? __uint_as_float((__float_as_uint(x) + 0x1000) & 0xffffe000) : x;
}

#undef __HIPIFY_FRAGMENT
#undef __HIPIFY_SHAPE

} // namespace wmma
} // namespace nvcuda
#endif
