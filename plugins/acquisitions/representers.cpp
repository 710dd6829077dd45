#include "plugins/acquisitions/representers.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

#include "core/numerics/sobol.hpp"
#include "gaintune/random.hpp"

namespace gaintune {
namespace {

constexpr int wide_moves = 3;
constexpr int fitted_moves = 17;
constexpr Index scouts = 512;

/// Chains that start in proportion to the density need no long burn-in. A few start at the best
/// trials, whose peaks may be too narrow for a scout to hit.
Points chain_starts(const LogDensity& density, const Posterior& posterior, Index count,
                    uint64_t seed) {
  const Box box = posterior.box();
  const Points spread = sobol_points(box, seed, 0, scouts);
  const Vector log_weights = density(spread);
  Vector total = (log_weights.array() - log_weights.maxCoeff()).exp();
  std::partial_sum(total.begin(), total.end(), total.begin());

  const Points tried = posterior.tried();
  const Index guesses = std::min(tried.rows(), count / 10);
  Points starts(count, spread.cols());
  starts.topRows(guesses) = clamped(tried.topRows(guesses), box);
  for (Index i = guesses; i < count; ++i) {
    const double share =
        (static_cast<double>(i - guesses) + 0.5) / static_cast<double>(count - guesses);
    const auto found = std::lower_bound(total.begin(), total.end() - 1, share * total(scouts - 1));
    starts.row(i) = spread.row(found - total.begin());
  }
  return starts;
}

/// Most tries of a move from the whole box only shrink it. So the first moves show how far a chain
/// gets, and the others begin with a window of that size.
Representers run_chains(const LogDensity& density, const Box& box, const Points& starts,
                        uint64_t seed) {
  const Points moved = slice_sample(density, box, starts, wide_moves, derive_seed(seed, 0)).points;
  const Vector per_width = (box.upper - box.lower).cwiseMax(1e-12).cwiseInverse();
  const Vector travels =
      ((moved - starts) * per_width.asDiagonal()).cwiseAbs().rowwise().maxCoeff();
  return slice_sample(density, box, moved, fitted_moves, derive_seed(seed, 1),
                      1.5 * median_of(travels));
}

}  // namespace

Representers slice_sample(const LogDensity& density, const Box& box, Points starts, int moves,
                          uint64_t seed, double window) {
  struct Chain {
    Index row;
    int moves_left;
    double level = 0;
    Box slice = {};
  };
  Random random(seed);
  Representers at{std::move(starts), {}};
  at.log_density = density(at.points);
  const auto begin_move = [&](Chain& chain) {
    chain.level = at.log_density(chain.row) + std::log(random.uniform());
    chain.slice = box;
    for (Index j = 0; window < 1 && j < at.points.cols(); ++j) {
      const double width = window * (box.upper(j) - box.lower(j));
      const double from = at.points(chain.row, j) - width * random.uniform();
      chain.slice.lower(j) = std::max(box.lower(j), from);
      chain.slice.upper(j) = std::min(box.upper(j), from + width);
    }
  };
  std::vector<Chain> chains;
  for (Index i = 0; i < at.points.rows(); ++i) begin_move(chains.emplace_back(Chain{i, moves}));

  // The slice halves at each miss, so only a density that is NaN could use up these rounds.
  for (int round = 0; round < 60 * moves && !chains.empty(); ++round) {
    Points tries(std::ssize(chains), at.points.cols());
    for (Index i = 0; i < tries.rows(); ++i) {
      const Box& slice = chains[i].slice;
      for (Index j = 0; j < tries.cols(); ++j) {
        tries(i, j) = slice.lower(j) + random.uniform() * (slice.upper(j) - slice.lower(j));
      }
    }
    const Vector found = density(tries);
    for (Index i = 0; i < tries.rows(); ++i) {
      Chain& chain = chains[i];
      if (found(i) > chain.level) {
        at.points.row(chain.row) = tries.row(i);
        at.log_density(chain.row) = found(i);
        --chain.moves_left;
        begin_move(chain);
        continue;
      }
      for (Index j = 0; j < tries.cols(); ++j) {
        (tries(i, j) < at.points(chain.row, j) ? chain.slice.lower : chain.slice.upper)(j) =
            tries(i, j);
      }
    }
    std::erase_if(chains, [](const Chain& chain) { return chain.moves_left == 0; });
  }
  return at;
}

Representers draw_representers(const Posterior& posterior, Index count, uint64_t seed) {
  const LogDensity density = [&](const Points& points) -> Vector {
    return posterior.log_promise(posterior.snapped(points));
  };
  const Points starts = chain_starts(density, posterior, count, derive_seed(seed, 0));
  const Representers drawn = run_chains(density, posterior.box(), starts, derive_seed(seed, 1));

  // Twins, which discrete parameters breed, would make their covariance singular. One that was
  // drawn k times stands for k times the volume.
  const Points points = posterior.snapped(drawn.points);
  std::vector<Index> kept;
  Vector copies = Vector::Ones(count);
  for (Index i = 0; i < count; ++i) {
    const auto twin = std::ranges::find_if(
        kept, [&](Index k) { return (points.row(k) - points.row(i)).squaredNorm() < 1e-12; });
    if (twin == kept.end()) {
      kept.push_back(i);
    } else {
      ++copies(*twin);
    }
  }
  const Vector log_density = drawn.log_density.array() - copies.array().log();
  return {points(kept, Eigen::all), log_density(kept)};
}

}  // namespace gaintune
