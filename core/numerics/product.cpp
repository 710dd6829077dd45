#include "core/numerics/product.hpp"

#include <sched.h>

#include <algorithm>
#include <thread>
#include <vector>

#include "core/numerics/lanes.hpp"

namespace gaintune {
namespace {

// A tile of the result fills half of the vector registers.
constexpr Index panel_rows = 2 * lane_count;
constexpr Index tile_columns = lane_count == 8 ? 8 : 4;
/// Columns of the right factor that stay in the cache while all panels pass.
constexpr Index block_columns = 64;

/// Multiplications, below which a thread takes longer to start than it saves.
constexpr Index least_shared = 20'000'000;
/// Threads take turns at so many rows.
constexpr Index share_rows = 32;

Index free_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? std::min(CPU_COUNT(&cores), 4) : 1;
}

struct Tile {
  const double* left;
  const double* right;
  Index depth, row_step, column_step;
  double* out;
  Index out_step, rows;
  double scale;
  bool add;
};

template <Index Columns>
void work_out(const Tile& tile) {
  Lanes top[Columns];
  Lanes bottom[Columns];
#pragma GCC unroll 8
  for (Index j = 0; j < Columns; ++j) top[j] = bottom[j] = Lanes{};
  const double* left = tile.left;
  const double* right = tile.right;
  for (Index k = 0; k < tile.depth; ++k, left += panel_rows, right += tile.row_step) {
    const Lanes first = load_lanes(left);
    const Lanes second = load_lanes(left + lane_count);
#pragma GCC unroll 8
    for (Index j = 0; j < Columns; ++j) {
      top[j] += first * right[j * tile.column_step];
      bottom[j] += second * right[j * tile.column_step];
    }
  }
  const auto put = [scale = tile.scale, add = tile.add](Lanes sum, double* to, Index rows) {
    if (rows > 0) store_lanes(scale * sum + (add ? load_lanes(to, rows) : Lanes{}), to, rows);
  };
#pragma GCC unroll 8
  for (Index j = 0; j < Columns; ++j) {
    put(top[j], tile.out + j * tile.out_step, tile.rows);
    put(bottom[j], tile.out + j * tile.out_step + lane_count, tile.rows - lane_count);
  }
}

/// Gives the number of columns done, which is at most `available`.
template <Index Columns = tile_columns>
Index work_out_widest(const Tile& tile, Index available) {
  if constexpr (Columns > 1) {
    if (available < Columns) return work_out_widest<Columns / 2>(tile, available);
  }
  work_out<Columns>(tile);
  return Columns;
}

}  // namespace

Packed::Span Packed::span_at(Index row) const {
  return {shape_ == Shape::upper ? std::min(row, columns_) : 0,
          shape_ == Shape::lower ? std::min(row + panel_rows, columns_) : columns_};
}

Packed::Packed(const Operand& left) : rows_(left.rows), columns_(left.columns), shape_(left.shape) {
  Index size = 0;
  for (Index row = 0; row < rows_; row += panel_rows) {
    size += panel_rows * (span_at(row).last - span_at(row).first);
  }
  panels_.resize(size);
  double* to = panels_.data();
  const Index step = left.row_step;
  for (Index row = 0; row < rows_; row += panel_rows) {
    const Index rows = std::min(panel_rows, rows_ - row);
    const Span span = span_at(row);
    const double* from = left.data + row * step + span.first * left.column_step;
    for (Index k = span.first; k < span.last; ++k, from += left.column_step, to += panel_rows) {
      if (step == 1) {
        store_lanes(load_lanes(from, rows), to);
        store_lanes(load_lanes(from + lane_count, rows - lane_count), to + lane_count);
        continue;
      }
#pragma GCC unroll 16
      for (Index i = 0; i < panel_rows; ++i) to[i] = i < rows ? from[i * step] : 0;
    }
  }
}

void Packed::multiply(const Operand& right, double scale, Mode mode, Eigen::Ref<Matrix> out,
                      Shape wanted) const {
  const Index threads = rows_ * columns_ * right.columns < least_shared ? 1 : free_cores();
  const auto do_share = [&](Index share) {
    for (Index block = 0; block < right.columns; block += block_columns) {
      const double* panel = panels_.data();
      for (Index row = 0; row < rows_; row += panel_rows) {
        const Span span = span_at(row);
        Index end = std::min(block + block_columns, right.columns);
        if (wanted == Shape::lower) end = std::min(end, row + panel_rows);
        if (threads > 1 && row / share_rows % threads != share) end = 0;
        for (Index column = block; column < end;) {
          const Index first = std::max(span.first, right.shape == Shape::lower ? column : 0);
          const Index last =
              right.shape == Shape::upper ? std::min(span.last, column + tile_columns) : span.last;
          column +=
              work_out_widest({panel + panel_rows * (first - span.first),
                               right.data + first * right.row_step + column * right.column_step,
                               last - first, right.row_step, right.column_step, &out(row, column),
                               out.outerStride(), rows_ - row, scale, mode == Mode::add},
                              end - column);
        }
        panel += panel_rows * (span.last - span.first);
      }
    }
  };
  // They end with the call, so that the process can still fork.
  std::vector<std::jthread> helpers;
  for (Index share = 1; share < threads; ++share) helpers.emplace_back(do_share, share);
  do_share(0);
}

Matrix Packed::operator*(const Operand& right) const {
  Matrix out(rows_, right.columns);
  multiply(right, 1, Mode::set, out);
  return out;
}

Matrix lower_square(const Operand& factor) {
  Operand transposed = factor;
  std::swap(transposed.rows, transposed.columns);
  std::swap(transposed.row_step, transposed.column_step);
  Matrix square(factor.rows, factor.rows);
  Packed(factor).multiply(transposed, 1, Packed::Mode::set, square, Shape::lower);
  return square;
}

Matrix lower_gram(const Matrix& lower, double scale) {
  Matrix gram(lower.cols(), lower.cols());
  Packed({lower.transpose(), Shape::upper})
      .multiply({lower, Shape::lower}, scale, Packed::Mode::set, gram, Shape::lower);
  return gram;
}

}  // namespace gaintune
