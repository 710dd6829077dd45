// Runs episodes of a campaign's plant on request, with no search and no database.
//
//     bench_simulator FILE
//
// One JSON value a line. A request names the parameters, a seed, and a run of trials:
//
//     {"parameters": {"kp": 2}, "seed": 1, "trial": 7, "count": 1}
//
// The answer has an entry for each, with the noise that `gaintune run --seed 1` gives that trial:
//
//     [{"cost": 0.31, "metrics": {"over": 0.05}}]
//
// An unstable episode is null, and ends the list.
#include <iostream>
#include <nlohmann/json.hpp>

#include "core/lqr/design.hpp"
#include "core/worker/rig.hpp"

namespace gaintune {
namespace {

class Simulator {
 public:
  explicit Simulator(const std::filesystem::path& file)
      : campaign_(read_campaign(read_document(file))),
        catalogue_(campaign_.plugin_path),
        plant_(make_plant()),
        shape_(shape_of(plant_)),
        plan_(make_plan(campaign_, shape_)),
        model_(nominal_model(campaign_, catalogue_)) {}

  Json answer(Value request) {
    request.allow({"parameters", "seed", "trial", "count"});
    campaign_.seed = request["seed"].integer(0, largest);
    const int64_t first = request["trial"].integer(1, largest);
    const int64_t count = request["count"].integer(1, largest);
    Order order;
    order.proposal.parameters = campaign_.choose(request["parameters"]);
    order.proposal.gains = design_gains(campaign_, model_, order.proposal.parameters);

    Json results = Json::array();
    for (int64_t i = 0; i < count; ++i) {
      order.proposal.trial = first + i;
      results.push_back(result_of(run(order)));
      if (results.back().is_null()) break;
    }
    return results;
  }

 private:
  static constexpr int64_t largest = (int64_t{1} << 53) - 1;

  Instance make_plant() const {
    if (!campaign_.simulated()) throw InputError("rig: must be a plant");
    return make_rig_plugin(load(catalogue_, campaign_.rig), campaign_);
  }

  Outcome run(const Order& order) const {
    const double dt = *campaign_.dt;
    const int64_t samples = std::llround(*campaign_.duration / dt);
    std::vector<double> sensors(shape_.signals.size());
    std::vector<double> inputs(shape_.inputs.size());
    Episode episode(campaign_, plan_, order.proposal);
    plant_.call(&gt_plant::reset, dt, noise_seed(campaign_, order));
    for (int64_t k = 0; k < samples; ++k) {
      const double t = static_cast<double>(k) * dt;
      plant_.call(&gt_plant::sense, t, sensors.data());
      episode.step(t, sensors);
      if (episode.verdict()) break;
      episode.inputs(inputs);
      plant_.call(&gt_plant::advance, t, inputs.data());
    }
    return episode.finish({Status::completed});
  }

  static Json result_of(const Outcome& outcome) {
    if (outcome.status == Status::unstable) return nullptr;
    if (!outcome.cost) throw std::runtime_error(outcome.reason);
    Json metrics = Json::object();
    for (const Named& metric : outcome.metrics) metrics[metric.name] = metric.value;
    return {{"cost", *outcome.cost}, {"metrics", metrics}};
  }

  Campaign campaign_;
  Catalogue catalogue_;
  Instance plant_;
  RigShape shape_;
  Plan plan_;
  NominalModel model_;
};

}  // namespace
}  // namespace gaintune

int main(int argc, char** argv) {
  using namespace gaintune;
  if (argc != 2) {
    std::cerr << "usage: bench_simulator FILE\n";
    return 2;
  }
  try {
    Simulator simulator(argv[1]);
    for (std::string line; std::getline(std::cin, line);) {
      const Tree request(parse_json(line));
      std::cout << dump_json(simulator.answer(request.root())) << std::endl;
    }
  } catch (const std::exception& failure) {
    std::cerr << argv[1] << ": " << failure.what() << '\n';
    return 1;
  }
}
