#include "gaintune/plant.hpp"

using namespace gaintune::sdk;

class Oven : public Plant {
 public:
  static About about() {
    return {"0.1",
            "a heater that warms an oven; y is in degrees above the room",
            {{"tau", GT_NUMBER, "120", "the oven's time constant, in seconds"}}};
  }

  explicit Oven(gaintune::Value settings)
      : Plant(settings, {.states = {"heater", "air"}, .inputs = {"u"}, .sensors = {"y"}}),
        tau_(settings["tau"].positive()) {}

 private:
  void derivative(double /*t*/, In x, In u, Out dx) override {
    dx[0] = (u[0] - x[0]) / 20;
    dx[1] = (x[0] - x[1]) / tau_;
  }

  void measure(double /*t*/, In x, Out sensors) override { sensors[0] = x[1] + 0.05 * noise(); }

  double tau_;
};

GAINTUNE_PLANT(Oven)
