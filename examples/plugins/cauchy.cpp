// A kernel: k(a, b) = 1/(1 + |a - b|^2/l^2). Its one hyperparameter is log l.
#include "gaintune/kernel.hpp"

class Cauchy {
 public:
  static gaintune::sdk::About about() { return {"0.1", "the Cauchy kernel, with one lengthscale"}; }

  Cauchy(gaintune::Value /*settings*/, const gt_context& context) : size_(context.dimensions) {}

  const std::vector<gt_prior>& priors() const { return priors_; }

  void covariance(const double* theta, const double* a, size_t a_count, const double* b,
                  size_t b_count, double* out) const {
    const double steepness = std::exp(-2 * theta[0]);
    for (size_t j = 0; j < b_count; ++j) {
      for (size_t i = 0; i < a_count; ++i) {
        double squared = 0;
        for (size_t d = 0; d < size_; ++d)
          squared += std::pow(a[d * a_count + i] - b[d * b_count + j], 2);
        out[j * a_count + i] = 1 / (1 + steepness * squared);
      }
    }
  }

  void variance(const double* /*theta*/, const double* /*a*/, size_t count, double* out,
                double* gradient) const {
    std::fill_n(out, count, 1);
    if (gradient != nullptr) std::fill_n(gradient, count * size_, 0);
  }

  // dk/d(log l) = 2 k (1 - k)
  void theta_gradient(const double* theta, const double* a, size_t count, const double* weights,
                      double* out) const {
    std::vector<double> k(count * count);
    covariance(theta, a, count, a, count, k.data());
    out[0] = 0;
    for (size_t i = 0; i < k.size(); ++i) out[0] += weights[i] * 2 * k[i] * (1 - k[i]);
  }

  // dk/db = 2 k^2 (a - b)/l^2
  void point_gradient(const double* theta, const double* a, size_t a_count, const double* b,
                      size_t b_count, const double* weights, double* out) const {
    std::vector<double> k(a_count * b_count);
    covariance(theta, a, a_count, b, b_count, k.data());
    std::fill_n(out, b_count * size_, 0);
    for (size_t j = 0; j < b_count; ++j) {
      for (size_t i = 0; i < a_count; ++i) {
        const size_t pair = j * a_count + i;
        const double pull = weights[pair] * 2 * k[pair] * k[pair] * std::exp(-2 * theta[0]);
        for (size_t d = 0; d < size_; ++d)
          out[d * b_count + j] += pull * (a[d * a_count + i] - b[d * b_count + j]);
      }
    }
  }

 private:
  size_t size_;
  std::vector<gt_prior> priors_{{std::log(0.4), 1, std::log(0.02), std::log(20)}};
};

GAINTUNE_KERNEL(Cauchy)
