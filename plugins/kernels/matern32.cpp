#include "stationary.hpp"

GAINTUNE_KERNEL(gaintune::Stationary<gaintune::Matern32>)
