#include "core/model/bowl.hpp"

#include "core/numerics/cholesky.hpp"
#include "core/numerics/product.hpp"

#include "gaintune/random.hpp"

namespace gaintune {
namespace {

/// Errors follow Student's t with so many degrees of freedom, since no real cost is quite convex.
constexpr double freedom = 3;
constexpr int function_count = 12;
/// Of a term, across the whole range of a parameter: about what a gain over three decades gives.
constexpr double usual_slope = 9;

Matrix design_of(const Points& points, const Vector& centre) {
  Matrix design(points.rows(), points.cols() + 1);
  design << points.rowwise() - centre.transpose(), Vector::Ones(points.rows());
  return design;
}

struct Evaluation {
  Vector values;
  Matrix shares;  ///< Of each term in the sum.
};

Evaluation evaluate(const Matrix& design, const Matrix& function) {
  Matrix shares = design.lazyProduct(function);
  const Vector top = shares.rowwise().maxCoeff();
  shares.colwise() -= top;
  shares = shares.array().max(-40).exp();
  const Vector sums = shares.rowwise().sum();
  shares.array().colwise() /= sums.array();
  return {top.array() + sums.array().log(), shares};
}

/// One function: a draw from the prior, moved by Levenberg and Marquardt's method as little as
/// lets it explain the trials.
class BowlFit {
 public:
  BowlFit(const BowlData& data, const Matrix& design, Random& random)
      : design_(design), completed_(data.points.rows()) {
    draw_prior(data, random);
    draw_readings(data, random);
  }

  Matrix function() const {
    State state = state_at(Vector::Zero(prior_.size()));
    double damping = 3;
    for (int round = 0; round < 15; ++round) {
      const double before = state.loss;
      improve(state, damping);
      if (before - state.loss < 0.05) break;
    }
    return function_at(state.moves);
  }

 private:
  struct State {
    Vector moves;  ///< From the draw, in the prior's deviations.
    Matrix shares;
    Vector misses;  ///< In the readings' deviations.
    double loss;
  };

  /// The first term is a constant. Each other is steep in a few coordinates, and the steeper it is,
  /// the further off it begins to count.
  void draw_prior(const BowlData& data, Random& random) {
    const Index size = data.centre.size();
    const Index terms = 3 + size * 6 / 5;
    prior_.setZero(size + 1, terms);
    deviations_.setZero(size + 1, terms);
    prior_(size, 0) = data.floor - 0.5 + 0.5 * random.normal();
    deviations_(size, 0) = 1;
    for (Index k = 1; k < terms; ++k) {
      const double steepness = std::exp(0.8 * random.normal());
      for (Index j = 0; j < size; ++j) {
        const bool strong = random.uniform() * static_cast<double>(size) < 2.5 || j == k % size;
        deviations_(j, k) = steepness * usual_slope * (strong ? 1 : 0.3);
      }
      deviations_(size, k) = 0.9 * steepness;
      for (Index j = 0; j <= size; ++j) prior_(j, k) = deviations_(j, k) * random.normal();
      prior_(size, k) += data.floor - std::log(static_cast<double>(terms)) - 0.5 * steepness;
    }
  }

  void draw_readings(const BowlData& data, Random& random) {
    // A failure is taken to cost e times the best at least.
    readings_.setConstant(design_.rows(), data.floor + 1);
    spreads_.setConstant(design_.rows(), 0.4);
    readings_.head(completed_) = data.logarithms;
    const Eigen::ArrayXd misfit = 0.12 * (data.logarithms.array() - data.floor).max(0);
    spreads_.head(completed_) = (misfit.square() + data.noise * data.noise + 0.04 * 0.04).sqrt();
    for (Index i = 0; i < readings_.size(); ++i) readings_(i) += spreads_(i) * random.normal();
  }

  Matrix function_at(const Vector& moves) const {
    return prior_ + deviations_.cwiseProduct(moves.reshaped(prior_.rows(), prior_.cols()));
  }

  State state_at(Vector moves) const {
    auto [values, shares] = evaluate(design_, function_at(moves));
    Vector misses = (readings_ - values).cwiseQuotient(spreads_);
    misses.tail(misses.size() - completed_) = misses.tail(misses.size() - completed_).cwiseMax(0);
    const double loss =
        freedom * (1 + misses.array().square() / freedom).log().sum() + moves.squaredNorm();
    return {std::move(moves), std::move(shares), std::move(misses), loss};
  }

  void improve(State& state, double& damping) const {
    const Vector weights = (state.misses.array() == 0)
                               .select(0, (1 + state.misses.array().square() / freedom).rsqrt());
    const Matrix weighted = weights.cwiseQuotient(spreads_).asDiagonal() * design_;
    Matrix slopes(design_.rows(), prior_.size());
    for (Index k = 0; k < prior_.cols(); ++k) {
      slopes.middleCols(k * prior_.rows(), prior_.rows()) =
          state.shares.col(k).asDiagonal() * weighted * deviations_.col(k).asDiagonal();
    }
    const Vector downhill = slopes.transpose() * state.misses.cwiseProduct(weights) - state.moves;
    // By Woodbury's identity, the system to solve can be that of the trials if they are fewer.
    const bool wide = slopes.cols() > slopes.rows();
    Matrix gram = wide ? lower_square(slopes) : lower_square(slopes.transpose());
    const Vector diagonal = gram.diagonal();
    for (int attempt = 0; attempt < 5; ++attempt, damping = 5 * damping + 1) {
      gram.diagonal() = diagonal.array() + (1 + damping);
      const Matrix whitener = inverse_cholesky(gram);
      Vector step = wide ? Vector(slopes * downhill) : downhill;
      step = whitener.transpose() * Vector(whitener * step);
      if (wide) step = (downhill - slopes.transpose() * step) / (1 + damping);
      State next = state_at(state.moves + step);
      if (!(next.loss < state.loss)) continue;
      state = std::move(next);
      damping /= 3;
      return;
    }
  }

  const Matrix& design_;
  Index completed_;
  Matrix prior_, deviations_;
  Vector readings_, spreads_;
};

}  // namespace

Bowl::Bowl(const BowlData& data, uint64_t seed) : centre_(data.centre) {
  Points points(data.points.rows() + data.failures.rows(), centre_.size());
  points << data.points, data.failures;
  const Matrix design = design_of(points, centre_);
  Random random(seed);
  for (int i = 0; i < function_count; ++i)
    functions_.push_back(BowlFit(data, design, random).function());
}

std::vector<Field> Bowl::draws(const Points& points, Gradients gradients) const {
  const Matrix design = design_of(points, centre_);
  std::vector<Field> fields;
  for (const Matrix& function : functions_) {
    auto [values, shares] = evaluate(design, function);
    fields.push_back({std::move(values), {}});
    if (gradients == Gradients::yes)
      fields.back().gradient = shares.lazyProduct(function.topRows(centre_.size()).transpose());
  }
  return fields;
}

}  // namespace gaintune
