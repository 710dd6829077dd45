// Hyperparameters at the peak of their posterior.
#pragma once

#include "core/model/gaussian_process.hpp"

namespace gaintune {

/// On the logarithm of the noise's standard deviation.
gt_prior usual_noise_prior();

/// Minus the logarithm of likelihood times prior, up to a constant, at each row. Infinite where
/// the model breaks down.
Field hyperparameter_loss(const Kernel& kernel, const Observations& data, const Points& rows,
                          const gt_prior& noise = usual_noise_prior());

/// Descends from the priors' means, and from `previous` if it has the right size. Throws
/// NumericalError if the model breaks down at every start.
Hyperparameters fit_hyperparameters(const Kernel& kernel, const Observations& data,
                                    const Hyperparameters& previous,
                                    const gt_prior& noise = usual_noise_prior());

}  // namespace gaintune
