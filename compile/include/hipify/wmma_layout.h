// Where the elements of a `wmma` fragment live, and how fragments are multiplied.
//
// A matrix is cut into tiles of eight lines. The four lanes 4g..4g+3 hold line g of each tile, one
// register each. A line of A is a row and a line of B a column, so both run along the depth.
#pragma once

#include "../cuda_bf16.h"

namespace nvcuda {
namespace wmma {
struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t { mem_row_major, mem_col_major };
namespace precision { struct tf32; }
namespace experimental {
namespace precision { struct u4; struct s4; struct b1; }
enum bmmaBitOp { bmmaBitOpXOR = 1, bmmaBitOpAND = 2 };
enum bmmaAccumulateOp { bmmaAccumulateOpPOPC = 1 };
} // namespace experimental
} // namespace wmma
} // namespace nvcuda

namespace __hipify {

// `Packed` elements make one `Storage`. `dot` adds the products of two registers' elements to `sum`.
template <class Storage, int Packed = 1, class InMemory = Storage> struct stored_as {
  typedef Storage storage;
  typedef InMemory in_memory;
  typedef typename word<(sizeof(Storage) > 4 ? 8 : 4)>::type reg;
  static constexpr int packed = Packed, per_register = sizeof(reg) / sizeof(Storage);
  static __HIPIFY_DEVICE Storage repeat(Storage value) {
    if constexpr (Packed == 1) return value;
    else return (value & ((1u << 32 / Packed) - 1)) * (~0u / ((1u << 32 / Packed) - 1));
  }
};

template <class Element> struct element_format : stored_as<Element> {};
template <> struct element_format<__half> : stored_as<__half> {
  static __HIPIFY_DEVICE float dot(unsigned a, unsigned b, float sum) {
    const __half2 x = bit_cast<__half2>(a), y = bit_cast<__half2>(b);
    return fmaf(__high2float(x), __high2float(y), fmaf(__low2float(x), __low2float(y), sum));
  }
};
template <> struct element_format<__nv_bfloat16> : stored_as<__nv_bfloat16> {
  static __HIPIFY_DEVICE float dot(unsigned a, unsigned b, float sum) {
    const __nv_bfloat162 x = bit_cast<__nv_bfloat162>(a), y = bit_cast<__nv_bfloat162>(b);
    return fmaf(__high2float(x), __high2float(y), fmaf(__low2float(x), __low2float(y), sum));
  }
};
template <> struct element_format<nvcuda::wmma::precision::tf32> : stored_as<float> {
  static __HIPIFY_DEVICE float dot(unsigned a, unsigned b, float sum) {
    return fmaf(__uint_as_float(a & 0xffffe000), __uint_as_float(b & 0xffffe000), sum);
  }
};
template <> struct element_format<double> : stored_as<double> {
  static __HIPIFY_DEVICE double dot(reg a, reg b, double sum) { return fma(bit_cast<double>(a), bit_cast<double>(b), sum); }
};

template <class Int, int Bits> struct integer_dot {
  static __HIPIFY_DEVICE int dot(unsigned a, unsigned b, int sum) {
#pragma unroll
    for (int above = 0; above < 32; above += Bits) sum += int(Int(a << above) >> (32 - Bits)) * int(Int(b << above) >> (32 - Bits));
    return sum;
  }
};
template <> struct element_format<signed char> : stored_as<signed char>, integer_dot<int, 8> {};
template <> struct element_format<unsigned char> : stored_as<unsigned char>, integer_dot<unsigned, 8> {};
template <> struct element_format<nvcuda::wmma::experimental::precision::s4> : stored_as<int, 8, void>, integer_dot<int, 4> {};
template <> struct element_format<nvcuda::wmma::experimental::precision::u4> : stored_as<unsigned, 8, void>, integer_dot<unsigned, 4> {};
template <> struct element_format<nvcuda::wmma::experimental::precision::b1> : stored_as<unsigned, 32, void> {};

// The hardware multiplies 16 lines by 8, and gets the shape 8 by 32 by swapping its operands.
template <int Rows, int Columns> constexpr bool is_swapped = Rows < Columns;

// A or B.
template <class Use, int Rows, int Columns, int Depth, class Element> struct fragment_layout : element_format<Element> {
  typedef element_format<Element> Format;
  typedef Element element;
  static constexpr bool is_a = __is_same(Use, nvcuda::wmma::matrix_a);
  static constexpr int line_tiles = (is_a ? Rows : Columns) / 8, depth_tiles = Depth / (4 * Format::per_register * Format::packed);
  static constexpr int registers = line_tiles * depth_tiles;
  // Fragments of half always have 16 elements, and repeat themselves to fill them.
  static constexpr int stored = __is_same(Element, __half) ? 16 : registers * Format::per_register;
  static constexpr int elements = stored * Format::packed;
  // The operand with 16 lines takes its tiles two lines of tiles at a time.
  static constexpr int together = is_a != is_swapped<Rows, Columns> && line_tiles > 1 ? 2 : 1;
  static_assert(registers > 0 && registers <= 8, "wmma has no fragment of this shape and type");

  static constexpr int register_of(int line_tile, int depth_tile) {
    return (line_tile / together * depth_tiles + depth_tile) * together + line_tile % together;
  }

  static __HIPIFY_DEVICE size_t offset(int index, unsigned stride, bool row_major) {
    const int held = index / Format::per_register % registers;
    const unsigned line = 8 * (held / (together * depth_tiles) * together + held % together) + warp_lane() / 4;
    const unsigned depth = (4 * (held / together % depth_tiles) + warp_lane() % 4) * Format::per_register + index % Format::per_register;
    return is_a == row_major ? size_t(line) * (stride / Format::packed) + depth : size_t(depth) * stride + line;
  }
};

// An accumulator: in each tile of 8 by 8, a lane has two neighbours on its line.
template <int Rows, int Columns, int Depth, class Element>
struct fragment_layout<nvcuda::wmma::accumulator, Rows, Columns, Depth, Element> : stored_as<Element> {
  typedef Element element;
  static constexpr bool swapped = is_swapped<Rows, Columns>;
  static constexpr int stored = Rows * Columns / 32, elements = stored;
  static constexpr int line_tiles = (swapped ? Columns : Rows) / 8, across_tiles = (swapped ? Rows : Columns) / 8;

  static constexpr int line_tile(int index) { return index / 2 % line_tiles; }
  static constexpr int across_tile(int index) { return index / 2 / line_tiles; }

  static __HIPIFY_DEVICE size_t offset(int index, unsigned stride, bool row_major) {
    const unsigned line = 8 * line_tile(index) + warp_lane() / 4, across = 8 * across_tile(index) + 2 * (warp_lane() % 4) + index % 2;
    return swapped != row_major ? size_t(line) * stride + across : size_t(across) * stride + line;
  }
};

template <class Fragment> __HIPIFY_DEVICE auto register_at(const Fragment& fragment, int line_tile, int depth_tile) {
  typedef typename Fragment::__layout Layout;
  typename Layout::reg value;
  __builtin_memcpy(&value, fragment.x + Layout::register_of(line_tile, depth_tile) * Layout::per_register, sizeof value);
  return value;
}

// Adds to `sums` the products of the lines of `along`, which the accumulator's lines follow, with those of `across`.
template <class Layout, class Sum, class Along, class Across, class Dot>
__HIPIFY_DEVICE void accumulate_products(Sum* sums, const Along& along, const Across& across, Dot dot) {
#pragma unroll
  for (int step = 0; step < 4 * Along::__layout::depth_tiles; step++) {
    typename Along::__layout::reg lines[Layout::line_tiles], others[Layout::across_tiles][2];
#pragma unroll
    for (int tile = 0; tile < Layout::line_tiles; tile++)
      lines[tile] = from_lane(register_at(along, tile, step / 4), (warp_lane() & ~3u) + step % 4);
#pragma unroll
    for (int i = 0; i < 2 * Layout::across_tiles; i++)
      others[i / 2][i % 2] = from_lane(register_at(across, i / 2, step / 4), 4 * (2 * (warp_lane() % 4) + i % 2) + step % 4);
#pragma unroll
    for (int i = 0; i < Layout::stored; i++) sums[i] = dot(lines[Layout::line_tile(i)], others[Layout::across_tile(i)][i % 2], sums[i]);
  }
}

// Integer products are summed from zero, which cannot overflow, so that adding them can saturate.
template <class Result, class Left, class Right, class Addend, class Dot>
__HIPIFY_DEVICE void multiply_fragments(Result& d, const Left& a, const Right& b, const Addend& c, bool saturate, Dot dot) {
  typedef typename Result::__layout Layout;
  typedef typename Layout::element Element;
  constexpr bool is_integer = __is_same(Element, int), is_half = __is_same(Element, __half);
  const auto widen = [](auto value) {
    if constexpr (__is_same(decltype(value), __half)) return __half2float(value);
    else return value;
  };
  decltype(widen(Element())) sums[Layout::stored];
#pragma unroll
  for (int i = 0; i < Layout::stored; i++) sums[i] = is_integer ? 0 : widen(c.x[i]);
  if constexpr (Layout::swapped) accumulate_products<Layout>(sums, b, a, dot);
  else accumulate_products<Layout>(sums, a, b, dot);
#pragma unroll
  for (int i = 0; i < Layout::stored; i++) {
    if constexpr (is_integer) d.x[i] = saturate ? __builtin_elementwise_add_sat(sums[i], c.x[i]) : int(unsigned(sums[i]) + c.x[i]);
    else if constexpr (is_half) d.x[i] = __float2half(sums[i]);
    else d.x[i] = sums[i];
  }
}

} // namespace __hipify
