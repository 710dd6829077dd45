// A kernel as a C++ class. Its members are those of gt_kernel, without `self` and `error`, and
// `const std::vector<gt_prior>& priors()`. `restructure` is optional.
#pragma once

#include "gaintune/glue.hpp"

namespace gaintune::sdk {

template <class Kernel>
const gt_plugin* export_kernel() {
  using In = const double*;
  static gt_kernel functions{
      sizeof(gt_kernel),
      [](void* self, size_t* count) {
        const std::vector<gt_prior>& priors = static_cast<Kernel*>(self)->priors();
        *count = priors.size();
        return priors.data();
      },
      forward<Kernel, &Kernel::covariance, In, In, size_t, In, size_t, double*>,
      forward<Kernel, &Kernel::variance, In, In, size_t, double*, double*>,
      forward<Kernel, &Kernel::theta_gradient, In, In, size_t, In, double*>,
      forward<Kernel, &Kernel::point_gradient, In, In, size_t, In, size_t, In, double*>,
      nullptr};
  if constexpr (requires { &Kernel::restructure; }) {
    functions.restructure = forward<Kernel, &Kernel::restructure, double*, In, size_t, In, In>;
  }
  return describe<Kernel>(GT_KERNEL, &functions);
}

}  // namespace gaintune::sdk

#define GAINTUNE_KERNEL(Class) \
  const gt_plugin* gaintune_plugin() { return gaintune::sdk::export_kernel<Class>(); }
