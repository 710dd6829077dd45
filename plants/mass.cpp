#include "gaintune/plant.hpp"

namespace {

using namespace gaintune::sdk;

class Mass : public Plant {
 public:
  static About about() {
    return {"1.0",
            "a mass pushed by the force u, with position y and velocity v",
            {{"mass", GT_NUMBER, "1", "in kg"},
             {"damping", GT_NUMBER, "0", "in N s/m"},
             {"stiffness", GT_NUMBER, "0", "of a spring toward 0, in N/m"},
             {"noise", GT_NUMBER, "0", "standard deviation of the noise on y"},
             {"velocity_noise", GT_NUMBER, "0", "standard deviation of the noise on v"},
             {"disturbance", GT_NUMBER, "0", "standard deviation of a force drawn each sample"}}};
  }

  explicit Mass(gaintune::Value settings)
      : Plant(settings, {.states = {"y", "v"}, .inputs = {"u"}, .sensors = {"y", "v"}}),
        mass_(settings["mass"].positive()),
        damping_(settings["damping"].number()),
        stiffness_(settings["stiffness"].number()),
        noise_(settings["noise"].non_negative()),
        velocity_noise_(settings["velocity_noise"].non_negative()),
        disturbance_(settings["disturbance"].non_negative()) {}

 private:
  void derivative(double /*t*/, In x, In u, Out dx) override {
    dx[0] = x[1];
    dx[1] = (u[0] + push_ - damping_ * x[1] - stiffness_ * x[0]) / mass_;
  }

  void measure(double /*t*/, In x, Out sensors) override {
    sensors[0] = x[0] + noise_ * noise();
    sensors[1] = x[1] + velocity_noise_ * noise();
    push_ = disturbance_ * noise();
  }

  double mass_, damping_, stiffness_, noise_, velocity_noise_, disturbance_;
  double push_ = 0;
};

}  // namespace

GAINTUNE_PLANT(Mass)
