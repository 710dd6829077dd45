#include "core/lqr/design.hpp"

#include <fmt/core.h>

#include "core/expression/program.hpp"
#include "core/loader/instance.hpp"
#include "core/lqr/riccati.hpp"

namespace gaintune {
namespace {

template <class Entry, class Convert>
Matrix matrix_of(const Table<Entry>& table, Convert convert) {
  Matrix matrix(std::ssize(table), std::ssize(table[0]));
  for (Index i = 0; i < matrix.rows(); ++i) {
    for (Index j = 0; j < matrix.cols(); ++j) matrix(i, j) = convert(table[i][j]);
  }
  return matrix;
}

System linearised(const Campaign& campaign, const Catalogue& catalogue) {
  const Lqr& lqr = *campaign.controller.lqr;
  const PluginChoice choice = design_plant(*lqr.plant);
  const Instance plant(load(catalogue, choice), choice, campaign.document.folder);
  if (plant.functions<gt_plant>().linearise == nullptr) {
    lqr.plant->fail(R"(this plant cannot be linearised; give "A" and "B")");
  }
  const Names states = plant.names(&gt_plant::states);
  const Names inputs = plant.names(&gt_plant::inputs);
  if (states.size() != lqr.q.size() || inputs.size() != lqr.r.size()) {
    lqr.plant->fail(fmt::format(
        "\"gains\" needs a row for each of this plant's inputs ({}), and in it a name for each of "
        "its states ({})",
        listed(inputs), listed(states)));
  }
  System system{Matrix(states.size(), states.size()), Matrix(states.size(), inputs.size()), true};
  plant.call(&gt_plant::linearise, system.a.data(), system.b.data());
  if (!system.a.allFinite() || !system.b.allFinite()) {
    lqr.plant->fail("this plant has no finite derivative at its operating point");
  }
  if (lqr.continuous) return system;
  if (!campaign.dt) lqr.plant->fail(R"(a discrete design needs "dt" in "episode")");
  return discretise(system, *campaign.dt);
}

}  // namespace

NominalModel nominal_model(const Campaign& campaign, const Catalogue& catalogue) {
  const auto& lqr = campaign.controller.lqr;
  if (!lqr) return {};
  const System system = lqr->plant ? linearised(campaign, catalogue)
                                   : System{matrix_of(lqr->a, std::identity()),
                                            matrix_of(lqr->b, std::identity()), lqr->continuous};
  try {
    require_stabilisable(system);
  } catch (const NumericalError& error) {
    throw InputError(fmt::format("controller.lqr: {}", error.what()));
  }
  const auto flat = [](const Matrix& m) { return std::vector(m.data(), m.data() + m.size()); };
  return {flat(system.a), flat(system.b)};
}

Values design_gains(const Campaign& campaign, const NominalModel& model, const Values& parameters) {
  const auto& lqr = campaign.controller.lqr;
  if (!lqr) return {};
  Memory memory;
  Scope scope;
  for (const Named& parameter : parameters)
    scope.names[parameter.name] = memory.add(parameter.value);
  if (campaign.dt) scope.names["dt"] = memory.add(*campaign.dt);
  const auto evaluate = [&](const Expression& weight) {
    Program program;
    const Slot result = program.compile(weight, scope, memory);
    program.run(memory);
    return memory[result];
  };
  const size_t states = lqr->q.size();
  const System system{view(model.a.data(), states, states),
                      view(model.b.data(), states, lqr->r.size()), lqr->continuous};
  Matrix gain;
  try {
    gain = solve_lqr(system, matrix_of(lqr->q, evaluate), matrix_of(lqr->r, evaluate)).gain;
  } catch (const NumericalError& error) {
    Names at;
    for (const Named& parameter : parameters)
      at.push_back(fmt::format("{} = {:.6g}", parameter.name, parameter.value));
    throw NoGains(fmt::format("controller.lqr: at {}: {}", listed(at), error.what()));
  }
  Values gains;
  for (Index i = 0; i < gain.rows(); ++i) {
    for (Index j = 0; j < gain.cols(); ++j) gains.push_back({lqr->gains[i][j], gain(i, j)});
  }
  return gains;
}

}  // namespace gaintune
