#include "core/model/fit.hpp"

#include <algorithm>
#include <limits>
#include <vector>

#include "core/numerics/minimise.hpp"

namespace gaintune {
namespace {

/// Up to this many observations, each start gets a whole descent.
constexpr Index few = 64;
constexpr int structure_rounds = 3;
const Patience afresh{.evaluations = 60, .tolerance = 1e-3, .first_step = 0.7, .memory = 20};
/// From near the peak. A twentieth of a nat is far less than the hyperparameters' own uncertainty.
const Patience onward{.evaluations = 60, .tolerance = 0.05, .first_step = 0.2, .memory = 20};

Observations thinned(const Observations& data, Index most) {
  const auto kept = evenly(std::min(data.values.size(), most), data.values.size());
  return {data.points(kept, Eigen::all), data.values(kept),
          data.extra_noise.size() > 0 ? Vector(data.extra_noise(kept)) : Vector()};
}

class Fit {
 public:
  Fit(const Kernel& kernel, const gt_prior& noise) : kernel_(kernel) {
    std::vector<gt_prior> priors(kernel.priors().begin(), kernel.priors().end());
    priors.push_back(noise);
    for (Vector* column : {&mean_, &deviation_, &box_.lower, &box_.upper}) {
      column->resize(std::ssize(priors));
    }
    for (Index i = 0; i < mean_.size(); ++i) {
      mean_(i) = priors[i].mean;
      deviation_(i) = priors[i].deviation;
      box_.lower(i) = priors[i].lower;
      box_.upper(i) = priors[i].upper;
    }
  }

  Field loss(const Observations& data, const Points& rows, Gradients gradients) const {
    Field found{Vector(rows.rows()), Matrix::Zero(rows.rows(), rows.cols())};
    for (Index i = 0; i < rows.rows(); ++i) {
      const Hyperparameters at = rows.row(i);
      const Vector z = (at - mean_).cwiseQuotient(deviation_);
      try {
        const GaussianProcess process(kernel_, at, data);
        found.value(i) = z.squaredNorm() / 2 - process.log_likelihood();
        if (gradients == Gradients::no) continue;
        found.gradient.row(i) = z.cwiseQuotient(deviation_) - process.log_likelihood_gradient();
      } catch (const NumericalError&) {
        found.value(i) = std::numeric_limits<double>::infinity();
      }
    }
    return found;
  }

  Hyperparameters run(const Observations& all, const Hyperparameters& previous) const {
    if (box_.lower == box_.upper) return box_.lower;
    // A fit costs the cube of the observations' number, and gains little from more than this.
    const Observations data = thinned(all, std::clamp<Index>(32 * mean_.size(), 256, 512));
    const Index count = data.values.size();
    Points starts(previous.size() == mean_.size() ? 2 : 1, mean_.size());
    starts.row(0) = inside(mean_);
    if (starts.rows() == 2) starts.row(1) = inside(previous);
    Patience patience = afresh;
    if (count > few) {
      // A third of the observations shows the way for a twenty-seventh of the work, and shows the
      // valley's shape too, which more observations mostly steepen.
      const Observations some = thinned(data, std::max(few, count / 3));
      LocalMinima rough = descend(some, starts.topRows(1), patience);
      starts.row(0) = rough.points.row(0);
      patience = onward;
      patience.known = std::move(rough.learned[0]);
      const double steeper = static_cast<double>(count) / static_cast<double>(some.values.size());
      for (Secant& secant : patience.known) secant.change *= steeper;
      if (starts.rows() == 2)
        starts = lowest({starts, loss(data, starts, Gradients::no).value}).transpose();
    }
    Hyperparameters best = lowest(descend(data, starts, patience));

    for (int round = 0; round < structure_rounds && kernel_.has_structure(); ++round) {
      const Index size = best.size() - 1;
      const Vector theta = kernel_.restructured(best.head(size), data.points, data.values,
                                                data.noise(std::exp(2 * best(size))));
      if (theta == best.head(size)) break;
      best.head(size) = theta;
      best = lowest(descend(data, best.transpose(), onward));
    }
    return best;
  }

 private:
  Vector inside(const Vector& x) const { return x.cwiseMax(box_.lower).cwiseMin(box_.upper); }

  Hyperparameters lowest(const LocalMinima& minima) const {
    Index best = 0;
    if (std::isinf(minima.values.minCoeff(&best))) {
      throw NumericalError("the kernel gives no valid covariance for these trials");
    }
    return inside(minima.points.row(best));
  }

  /// A prior much narrower than the others would make a ravine, so steps are in its deviations.
  LocalMinima descend(const Observations& data, const Points& starts,
                      const Patience& patience) const {
    const Vector unit = (2 * deviation_).cwiseMin(1);
    const auto in_units = [&](const Points& rows) -> Points {
      return rows * unit.cwiseInverse().asDiagonal();
    };
    const auto bound = [&](const Vector& x) {
      return in_units(x.transpose().replicate(starts.rows(), 1));
    };
    LocalMinima minima = minimise(
        [&](const Points& rows) {
          Field found = loss(data, rows * unit.asDiagonal(), Gradients::yes);
          found.gradient *= unit.asDiagonal();
          return found;
        },
        in_units(starts), bound(box_.lower), bound(box_.upper), patience);
    minima.points *= unit.asDiagonal();
    return minima;
  }

  const Kernel& kernel_;
  Vector mean_, deviation_;
  Box box_;
};

}  // namespace

gt_prior usual_noise_prior() { return {std::log(0.1), 1.5, std::log(1e-3), std::log(2.0)}; }

Field hyperparameter_loss(const Kernel& kernel, const Observations& data, const Points& rows,
                          const gt_prior& noise) {
  return Fit(kernel, noise).loss(data, rows, Gradients::yes);
}

Hyperparameters fit_hyperparameters(const Kernel& kernel, const Observations& data,
                                    const Hyperparameters& previous, const gt_prior& noise) {
  return Fit(kernel, noise).run(data, previous);
}

}  // namespace gaintune
