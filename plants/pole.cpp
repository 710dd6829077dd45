// The pole that a robot balances on its hand in Marco et al. 2016, "Automatic LQR Tuning Based on
// Gaussian Process Global Optimization":
//
//   m r^2 angle'' = m g r sin(angle) - m r u cos(angle) - friction angle',   position'' = u
//
// The masses, lengths, friction, noise and filter are those of the first author's robot code.
#include <numbers>

#include "gaintune/plant.hpp"

namespace {

using namespace gaintune::sdk;

/// A second-order Butterworth low-pass, by the bilinear transform.
class LowPass {
 public:
  LowPass() = default;

  /// At rest at `level`.
  LowPass(double cycles_per_sample, double level) {
    const double k = std::tan(std::numbers::pi * cycles_per_sample);
    const double norm = 1 + std::numbers::sqrt2 * k + k * k;
    b_ = k * k / norm;
    a1_ = 2 * (k * k - 1) / norm;
    a2_ = (1 - std::numbers::sqrt2 * k + k * k) / norm;
    first_ = level * (1 - b_);
    second_ = level * (b_ - a2_);
  }

  double operator()(double input) {
    const double output = b_ * input + first_;
    first_ = 2 * b_ * input - a1_ * output + second_;
    second_ = b_ * input - a2_ * output;
    return output;
  }

 private:
  double b_ = 0, a1_ = 0, a2_ = 0, first_ = 0, second_ = 0;
};

class Pole : public Plant {
 public:
  static About about() {
    return {"1.0",
            "a pole balanced on a hand whose acceleration is u",
            {{"pole", GT_TEXT, "\"short\"",
              R"("short" (0.27 m to its centre of mass) or "long" (0.64 m))"},
             {"angle", GT_NUMBER, "0.01", "at the start, in rad"},
             {"noise", GT_NUMBER, "5.1985e-5", "standard deviation of the angle sensor, in rad"},
             {"offset", GT_NUMBER, "0", "constant error of the angle sensor, in rad"},
             {"filter", GT_NUMBER, "10",
              "corner of the angle's Butterworth filter, in Hz, or 0 for none; the rate is the "
              "filtered angle's difference"},
             {"disturbance", GT_NUMBER, "0",
              "standard deviation of an angular acceleration drawn each sample, in rad/s^2"}}};
  }

  Pole(gaintune::Value settings, const gt_context& context)
      : Plant(settings, {.states = {"angle", "rate", "position", "velocity"},
                         .inputs = {"u"},
                         .sensors = {"angle", "rate", "position", "velocity"}}),
        first_angle_(settings["angle"].number()),
        noise_(settings["noise"].non_negative()),
        offset_(settings["offset"].number()),
        corner_(settings["filter"].non_negative()),
        disturbance_(settings["disturbance"].non_negative()) {
    if (corner_ * context.dt >= 0.5) settings["filter"].refuse("below half the sampling rate");
    const bool is_short = settings["pole"].one_of({"short", "long"}) == "short";
    const double mass = is_short ? 0.2651 : 0.2903;
    radius_ = is_short ? 0.273212004785564 : 0.636666256657899;
    drag_ = 0.011603721783265 / (mass * radius_ * radius_);
  }

 private:
  void begin(Out x) override {
    x[0] = first_angle_;
    last_angle_ = first_angle_ + offset_;
    filter_ = LowPass(corner_ * dt(), last_angle_);
  }

  void derivative(double /*t*/, In x, In u, Out dx) override {
    dx[0] = x[1];
    dx[1] = (9.81 * std::sin(x[0]) - u[0] * std::cos(x[0])) / radius_ - drag_ * x[1] + push_;
    dx[2] = x[3];
    dx[3] = u[0];
  }

  void measure(double /*t*/, In x, Out sensors) override {
    const double seen = x[0] + offset_ + noise_ * noise();
    const double angle = corner_ > 0 ? filter_(seen) : seen;
    sensors[0] = angle;
    sensors[1] = (angle - std::exchange(last_angle_, angle)) / dt();
    sensors[2] = x[2];
    sensors[3] = x[3];
    push_ = disturbance_ * noise();
  }

  double first_angle_, noise_, offset_, corner_, disturbance_;
  double radius_, drag_;
  LowPass filter_;
  double last_angle_ = 0, push_ = 0;
};

}  // namespace

GAINTUNE_PLANT(Pole)
