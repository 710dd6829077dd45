// The linear-quadratic regulator. With x+ = A x + B u, or dx/dt = A x + B u, the control u = F x
// minimises the sum, or integral, of x'Qx + u'Ru, where
//
//   discrete:    X = A'XA - A'XB (R + B'XB)^-1 B'XA + Q,   F = -(R + B'XB)^-1 B'XA
//   continuous:  0 = A'X + XA - XB R^-1 B'X + Q,           F = -R^-1 B'X
//
// Structure-preserving doubling (Chu, Fan and Lin 2005) on slightly raised weights gives a
// stabilising F, and Newton's method (Kleinman 1968, Hewer 1971) then solves the true equation.
// So A may be singular, and so may R in discrete time.
#pragma once

#include "core/numerics/matrix.hpp"

namespace gaintune {

struct System {
  Matrix a, b;
  bool continuous = false;
};

struct Regulator {
  Matrix cost_to_go;  ///< X
  Matrix gain;        ///< F
};

/// Throws NumericalError, naming the eigenvalue, if an unstable mode is out of the inputs' reach.
void require_stabilisable(const System& system);

/// Throws NumericalError if a weight is not symmetric and positive semidefinite, or if there is no
/// solution that makes the loop stable.
Regulator solve_lqr(const System& system, const Matrix& q, const Matrix& r);

/// A continuous system as seen through a zero-order hold.
System discretise(const System& system, double dt);

}  // namespace gaintune
