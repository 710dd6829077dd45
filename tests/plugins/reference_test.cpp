// Against the values that reference.py got from scikit-learn and BoTorch.
#include <fstream>

#include "plugins/acquisitions/hypotheses.hpp"
#include "support/models.hpp"

namespace gaintune::testing {
namespace {

struct Reference {
  static Vector numbers(const Json& list) {
    const std::vector<double> all = list;
    return view(all.data(), all.size());
  }

  static void check_equal(const Vector& found, const Json& list, double tolerance) {
    REQUIRE(found.size() == std::ssize(list));
    for (Index i = 0; i < found.size(); ++i) CHECK(found(i) == near(list[i], tolerance));
  }

  Points points(const char* key) const { return numbers(json[key]).reshaped(Eigen::AutoSize, 3); }

  GaussianProcess process(const std::string& kernel) const {
    Json scales = json["lengthscales"];
    scales.push_back(json["amplitude"]);
    if (kernel == "rq") scales.push_back(json["alpha"]);
    scales.push_back(json["noise"]);
    return {Kernel(bundled(GT_KERNEL, kernel, 3)),
            numbers(scales).array().log(),
            {points("points"), numbers(json["values"])}};
  }

  Json json = Json::parse(std::ifstream(TESTS_FOLDER "/plugins/reference.json"));
  Points probes = points("probes");
};

}  // namespace

TEST_CASE_FIXTURE(Reference, "the posterior and the marginal likelihood are scikit-learn's") {
  for (const std::string kernel : {"se", "matern32", "matern52", "rq"}) {
    CAPTURE(kernel);
    const GaussianProcess ours = process(kernel);
    const Json& theirs = json[kernel];
    CHECK(ours.log_likelihood() == near(theirs["log_likelihood"], 1e-9));
    const Prediction found = ours.predict(probes, Gradients::no);
    check_equal(found.mean.value, theirs["mean"], 1e-9);
    check_equal(found.variance.value, theirs["variance"], 1e-9);
    check_equal(ours.covariance(probes, probes).col(0), theirs["covariance_with_first"], 1e-8);
  }
}

TEST_CASE_FIXTURE(Reference, "log expected improvement and GIBBON are BoTorch's") {
  FixedModel fixed(process("matern52"));
  fixed.model.incumbent = json["incumbent"];
  check_equal(scores_of("ei", "{}", fixed.model, probes), json["log_ei"], 1e-6);
  const Optima optima{{}, numbers(json["minima"]), {}};
  const InformationGain gibbon(fixed.posterior, suppose_value(fixed.posterior, optima, {}));
  check_equal(gibbon(probes, Gradients::no).value, json["gibbon"], 1e-6);
}

}  // namespace gaintune::testing
