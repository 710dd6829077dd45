#include "core/lqr/riccati.hpp"

#include <fmt/core.h>

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <Eigen/LU>
#include <optional>
#include <unsupported/Eigen/MatrixFunctions>

namespace gaintune {
namespace {

Matrix identity_like(const Matrix& square) {
  return Matrix::Identity(square.rows(), square.rows());
}

Matrix solved(const Matrix& left, const Matrix& right) { return left.partialPivLu().solve(right); }

/// Solves X = H + A'X (I + G X)^-1 A; with G = 0, Stein's equation. Each step squares the closed
/// loop, so there is no answer unless that is stable, by about 1e-11.
std::optional<Matrix> doubling(Matrix a, Matrix g, Matrix h) {
  for (int step = 0; step < 42 && h.allFinite(); ++step) {
    if (a.norm() < 1e-12) return (h + h.transpose()) / 2;
    const Matrix w = identity_like(a) + g * h;
    const Matrix forward = solved(w, a);
    const Matrix transposed = a.transpose();
    g += Matrix(a * solved(w, g)) * transposed;
    h += Matrix(transposed * h) * forward;
    a *= forward;
  }
  return std::nullopt;
}

/// The same for 0 = A'X + XA - XGX + H, through a Cayley transform.
std::optional<Matrix> continuous_doubling(const Matrix& a, const Matrix& g, const Matrix& h) {
  const Matrix identity = identity_like(a);
  // The shift has to clear A's eigenvalues, whose size ||A^4||^(1/4) bounds more closely than
  // ||A||.
  const Matrix square = a * a;
  const Matrix fourth = square * square;
  const double size = std::max(std::pow(fourth.norm(), 0.25), 1e-3 * a.norm());
  const double shift = size > 0 ? 1.5 * size : std::sqrt(g.norm() * h.norm());
  const Matrix shifted = a - shift * identity;
  const Matrix inverse_t = solved(shifted, identity).transpose();
  const Matrix pulled = g * inverse_t;
  const Matrix w = 2 * shift * solved(shifted + pulled * h, identity);
  const Matrix w_t = w.transpose();
  return doubling(identity + w, w * pulled, Matrix(w_t * h) * Matrix(inverse_t.transpose()));
}

std::optional<Matrix> solve_equation(const System& system, const Matrix& a, const Matrix& g,
                                     const Matrix& h) {
  return system.continuous ? continuous_doubling(a, g, h) : doubling(a, g, h);
}

Matrix gain_for(const System& system, const Matrix& r, const Matrix& x) {
  const Matrix bx = Matrix(system.b.transpose()) * x;
  return -(system.continuous ? solved(r, bx) : solved(r + bx * system.b, bx * system.a));
}

void require_semidefinite(const Matrix& weight, const char* name) {
  if (!weight.allFinite()) throw NumericalError(fmt::format("{} is not finite", name));
  if ((weight - weight.transpose()).norm() > 1e-10 * weight.norm()) {
    throw NumericalError(fmt::format("{} is not symmetric", name));
  }
  const Matrix raised = weight + (1e-13 * weight.norm() + 1e-300) * identity_like(weight);
  if (weight.diagonal().minCoeff() < 0 || raised.llt().info() != Eigen::Success) {
    throw NumericalError(fmt::format("{} is not positive semidefinite", name));
  }
}

/// An orthonormal basis of the states that the inputs can reach.
Matrix reachable_basis(const System& system) {
  // A finely sampled A is nearly I, which adds nothing to the span and would drown the rest.
  const Matrix motion = system.continuous ? system.a : Matrix(system.a - identity_like(system.a));
  Matrix basis(system.a.rows(), 0);
  const auto add = [&](Vector direction, double scale) {
    for (int pass = 0; pass < 2; ++pass) direction -= basis * Vector(basis.transpose() * direction);
    if (direction.norm() <= 1e-12 * scale || basis.cols() == basis.rows()) return;
    basis.conservativeResize(Eigen::NoChange, basis.cols() + 1);
    basis.col(basis.cols() - 1) = direction.normalized();
  };
  for (Index j = 0; j < system.b.cols(); ++j) add(system.b.col(j), system.b.col(j).norm());
  for (Index j = 0; j < basis.cols(); ++j) add(motion * basis.col(j), motion.norm());
  return basis;
}

}  // namespace

void require_stabilisable(const System& system) {
  const Matrix basis = reachable_basis(system);
  if (basis.cols() == basis.rows()) return;
  // What A does beyond the inputs' reach; the reachable part is swapped for a stable one.
  const Matrix reached = basis * Matrix(basis.transpose());
  const Matrix beyond = identity_like(system.a) - reached;
  Matrix rest = Matrix(beyond * system.a) * beyond;
  if (system.continuous) rest -= reached;
  const Eigen::VectorXcd modes = Eigen::EigenSolver<Matrix>(rest, false).eigenvalues();
  for (const std::complex<double> mode : modes) {
    if ((system.continuous ? mode.real() : std::abs(mode) - 1) < -1e-11) continue;
    throw NumericalError(
        fmt::format("the model is not stabilisable: no input reaches its mode at {:.6g}{}, which "
                    "does not decay",
                    mode.real(), mode.imag() == 0 ? "" : fmt::format("{:+.6g}i", mode.imag())));
  }
}

Regulator solve_lqr(const System& system, const Matrix& q, const Matrix& r) {
  require_semidefinite(q, "Q");
  require_semidefinite(r, "R");
  const bool definite = r.llt().info() == Eigen::Success;
  if (system.continuous && !definite) throw NumericalError("R is not positive definite");

  const auto raised = [](const Matrix& weight) -> Matrix {
    return weight + (weight.isZero(0) ? 1 : 1e-8 * weight.norm()) * identity_like(weight);
  };
  const Matrix safe_r = definite ? r : Matrix(r + identity_like(r));
  const Matrix g = system.b * solved(safe_r, system.b.transpose());
  auto x = solve_equation(system, system.a, g, raised(q));

  Matrix gain = x ? gain_for(system, safe_r, *x) : Matrix();
  double last_change = std::numeric_limits<double>::infinity();
  for (int step = 0; x && step < 200; ++step) {
    const Matrix stage_cost = q + Matrix(gain.transpose()) * Matrix(r * gain);
    x = solve_equation(system, system.a + system.b * gain, 0 * g, stage_cost);
    if (!x) break;
    const Matrix next = gain_for(system, r, *x);
    const double change = (next - gain).norm();
    gain = next;
    // Convergence is quadratic up to where rounding takes over. Where a mode is left on the edge
    // of stability each step only halves the change, until the doubling gives up.
    if (change <= 1e-15 * gain.norm() ||
        (change > 0.9 * last_change && change < 1e-7 * gain.norm())) {
      return {*x, gain};
    }
    last_change = change;
  }
  throw NumericalError(
      "no stabilising solution: Q must weigh each mode on the edge of stability, such as an "
      "integrator, and R + B'XB must be invertible");
}

System discretise(const System& system, double dt) {
  const Index n = system.a.rows();
  const Index m = system.b.cols();
  Matrix block = Matrix::Zero(n + m, n + m);
  block.topRows(n) << system.a * dt, system.b * dt;
  const Matrix held = block.exp();
  return {held.topLeftCorner(n, n), held.topRightCorner(n, m), false};
}

}  // namespace gaintune
