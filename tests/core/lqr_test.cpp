#include "core/lqr/design.hpp"
#include "core/lqr/riccati.hpp"
#include "support/campaigns.hpp"
#include "support/checks.hpp"

namespace gaintune::testing {
namespace {

void check_solution(const System& system, const Matrix& q, double r, const Matrix& exact) {
  require_stabilisable(system);
  const Matrix x = solve_lqr(system, q, Matrix::Constant(1, 1, r)).cost_to_go;
  // Each entry against its own row and column, since X may span twelve decades.
  const Vector scale = exact.diagonal().cwiseSqrt().cwiseInverse();
  CHECK((scale.asDiagonal() * (x - exact) * scale.asDiagonal()).cwiseAbs().maxCoeff() < 1e-9);
}

Matrix diagonal(const std::vector<double>& entries) {
  return Vector(view(entries.data(), entries.size())).asDiagonal();
}

System short_pole() {
  return {
      Matrix{{0, 1, 0, 0}, {35.906182115605, -0.586391982143386, 0, 0}, {0, 0, 0, 1}, {0, 0, 0, 0}},
      Matrix{{0}, {-3.660161275800713}, {0}, {1}}, true};
}

}  // namespace

TEST_CASE("the exact cases of DAREX") {
  const Matrix last{{0}, {1}};
  SUBCASE("1.1, with a singular R") {
    check_solution({Matrix{{2, -1}, {1, 0}}, Matrix{{1}, {0}}}, diagonal({0, 1}), 0,
                   diagonal({1, 1}));
  }
  SUBCASE("1.3, with a singular A") {
    check_solution({Matrix{{0, 1}, {0, 0}}, last}, Matrix{{1, 2}, {2, 4}}, 1,
                   Matrix{{1, 2}, {2, 2 + std::sqrt(5)}});
  }
  SUBCASE("2.1, uncontrollable and nearly on the edge") {
    const Matrix q{{9, 6}, {6, 4}};
    check_solution({Matrix{{4, 3}, {-4.5, -3.5}}, Matrix{{1}, {-1}}}, q, 1e6,
                   q * (1 + std::sqrt(1 + 4e6)) / 2);
  }
  SUBCASE("2.3, badly scaled") {
    check_solution({Matrix{{0, 1e6}, {0, 0}}, last}, diagonal({1, 1}), 1, diagonal({1, 1 + 1e12}));
  }
  SUBCASE("4.1, with 100 states") {
    constexpr Index n = 100;
    Matrix shift = Matrix::Zero(n, n);
    shift.diagonal(1).setOnes();
    check_solution({shift, Vector::Unit(n, n - 1)}, Matrix::Identity(n, n), 1,
                   Vector::LinSpaced(n, 1, n).asDiagonal());
  }
}

TEST_CASE("the exact cases of CAREX") {
  check_solution({Matrix{{0, 1}, {0, 0}}, Matrix{{0}, {1}}, true}, diagonal({1, 2}), 1,
                 Matrix{{2, 1}, {1, 2}});
  const Matrix q{{9, 6}, {6, 4}};
  check_solution({Matrix{{4, 3}, {-4.5, -3.5}}, Matrix{{1}, {-1}}, true}, q, 1,
                 (1 + std::sqrt(2)) * q);
}

TEST_CASE("the gains that the paper's robot shipped with, from forward Euler at 1 ms") {
  const System pole = short_pole();
  const System euler{Matrix::Identity(4, 4) + 1e-3 * pole.a, 1e-3 * pole.b};
  const Matrix published{{34.549530192303, 7.033675293242, 1.977970564922, 3.727747890897}};
  const Matrix gain = solve_lqr(euler, diagonal({1, 5, 1, 1}), diagonal({0.25})).gain;
  CHECK((gain - published).cwiseAbs().maxCoeff() < 1e-9);
}

TEST_CASE("the pole plant linearises to the published model") {
  const auto design = [](const std::string& more) {
    return campaign_with(unit_parameters(1) + R"(, "episode": {"dt": 0.001}, "controller": {"lqr": {
      "plant": {"plant": "pole"}, "Q": [1, 5, 1, 1], "R": [0.25], "gains": [["a", "b", "c", "d"]])" +
                         more + "}}");
  };
  const NominalModel model = nominal_model(design(R"(, "continuous": true)"), Catalogue());
  CHECK((view(model.a.data(), 4, 4) - short_pole().a).norm() < 1e-9);
  CHECK((view(model.b.data(), 4, 1) - short_pole().b).norm() < 1e-9);
  const Campaign held = design("");
  CHECK(design_gains(held, nominal_model(held, Catalogue()), {})[0].value == near(34.5126, 2e-6));
}

TEST_CASE("solutions satisfy their equation, with weights over many decades") {
  Random random(3);
  for (int round = 0; round < 200; ++round) {
    const bool continuous = round % 2 == 0;
    const Matrix a = normal_vector(25, random).reshaped(5, 5) / 2;
    const Matrix b = normal_vector(10, random).reshaped(5, 2);
    const Matrix q = (4 * normal_vector(5, random)).array().exp().matrix().asDiagonal();
    const Matrix r = (3 * normal_vector(2, random)).array().exp().matrix().asDiagonal();
    const Regulator found = solve_lqr({a, b, continuous}, q, r);
    const Matrix& x = found.cost_to_go;
    const Matrix loop = a + b.lazyProduct(found.gain);
    const Matrix moved = loop.transpose().lazyProduct(x);
    const Matrix change =
        continuous ? Matrix(moved + moved.transpose()) : Matrix(moved.lazyProduct(loop) - x);
    const Matrix effort = found.gain.transpose().lazyProduct(Matrix(r.lazyProduct(found.gain)));
    CHECK((change + q + effort).norm() < 1e-9 * x.norm() * (1 + loop.norm()));
    CHECK(x.diagonal().minCoeff() > 0);
  }
}

TEST_CASE("what has no solution is refused, with the cause") {
  const Matrix first{{1}, {0}};
  const Matrix one = diagonal({1});
  check_complains("mode at 1.5", [&] { require_stabilisable({diagonal({0.5, 1.5}), first}); });
  check_complains("mode at 0", [&] { require_stabilisable({diagonal({1, 0}), first, true}); });
  check_complains("not stabilisable", [] {
    require_stabilisable({diagonal({1.1, 1.1}), Matrix{{0.3}, {0.7}}});
  });
  const System mass = discretise({Matrix{{0, 1}, {0, 0}}, Matrix{{0}, {1}}, true}, 0.01);
  check_complains("Q is not positive", [&] { solve_lqr(mass, diagonal({1, -1e-20}), one); });
  check_complains("Q is not symmetric", [&] { solve_lqr(mass, Matrix{{1, 1}, {0, 1}}, one); });
  check_complains("R is not finite", [&] { solve_lqr(mass, diagonal({1, 1}), one * NAN); });
  check_complains("no stabilising solution", [&] { solve_lqr(mass, diagonal({0, 1}), one); });
  check_complains("R is not positive", [&] {
    solve_lqr(short_pole(), diagonal({1, 1, 1, 1}), 0 * one);
  });
}

}  // namespace gaintune::testing
