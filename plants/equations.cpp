// A plant that is written in the campaign file.
#include "core/expression/program.hpp"
#include "gaintune/plant.hpp"

namespace {

using namespace gaintune;
using namespace gaintune::sdk;

Names keys_of(Value object) {
  Names keys;
  for (const Value member : object.members()) keys.push_back(member.key());
  if (keys.empty()) object.fail("give one at least");
  return keys;
}

Plant::Shape shape_of(Value settings) {
  const Names states = keys_of(settings["states"]);
  const auto sensors = settings.find("sensors");
  return {states, settings["inputs"].texts(), sensors ? keys_of(*sensors) : states};
}

class Equations : public Plant {
 public:
  static About about() {
    return {
        "1.0",
        "differential equations written in the campaign file",
        {{"states", GT_OBJECT, required,
          R"(for each, its derivative, or {"derivative": ..., "start": ...})"},
         {"inputs", GT_LIST, R"(["u"])", "the names of the inputs"},
         {"sensors", GT_OBJECT, optional,
          "for each, an expression, which may use noise(); by default, the states"},
         {"constants", GT_OBJECT, "{}", "worked out once for each episode; may use noise()"},
         {"disturbances", GT_OBJECT, "{}", "worked out and held for each sample; may use noise()"},
         {"terms", GT_OBJECT, "{}", "parts of the derivatives or sensors, worked out in order"},
         {"operating_point", GT_OBJECT, "{}",
          "the states and inputs, where not 0, at which an LQR design linearises"}}};
  }

  explicit Equations(Value settings) : Plant(settings, shape_of(settings)) {
    t_ = declare("t", settings);
    define(settings["constants"], beginning_);
    for (const Value state : settings["states"].members()) {
      const auto start = state.is(GT_OBJECT) ? state.find("start") : std::nullopt;
      starts_.push_back(start ? compile(*start, beginning_) : memory_.add(0));
    }
    for (const auto& name : states().names()) x_.push_back(declare(name, settings["states"]));
    define(settings["disturbances"], sampling_);
    for (const auto& name : inputs().names()) u_.push_back(declare(name, settings["inputs"]));
    define(settings["terms"], terms_);
    for (const Value state : settings["states"].members()) {
      if (state.is(GT_OBJECT)) state.allow({"derivative", "start"});
      dx_.push_back(compile(state.is(GT_OBJECT) ? state["derivative"] : state, slopes_));
    }
    readings_ = x_;
    if (const auto sensors = settings.find("sensors")) {
      readings_.clear();
      for (const Value sensor : sensors->members()) readings_.push_back(compile(sensor, sensing_));
    }
    read_operating_point(settings["operating_point"]);
  }

 private:
  /// Code, and the slots that take fresh noise before each run of it.
  struct Stage {
    bool noisy;
    Program program = {};
    std::vector<Slot> noises = {};
  };

  Slot declare(const std::string& name, Value place) {
    check_name(name, place.path());
    const auto [entry, fresh] = scope_.names.emplace(name, memory_.add());
    if (!fresh) place.fail("the name \"" + name + "\" is already taken in this plant");
    return entry->second;
  }

  Slot compile(Value expression, Stage& stage) {
    scope_.functions["noise"] = [&](const Node& call, const Expression& source) {
      check_arguments(call, source, 0, 0);
      if (!stage.noisy) {
        source.fail(R"(noise() must hold still within a sample; name it in "disturbances")");
      }
      return stage.noises.emplace_back(memory_.add());
    };
    return stage.program.compile(read_expression(expression), scope_, memory_);
  }

  void define(Value object, Stage& stage) {
    for (const Value member : object.members()) {
      const Slot value = compile(member, stage);
      stage.program.copy(value, declare(member.key(), object));
    }
  }

  void read_operating_point(Value point) {
    Names names = states().names();
    names.insert(names.end(), inputs().names().begin(), inputs().names().end());
    point.allow(names);
    for (const auto& name : names) {
      const auto given = point.find(name);
      operating_point_.push_back(given ? given->number() : 0);
    }
  }

  void load(const std::vector<Slot>& slots, In values) {
    for (size_t i = 0; i < slots.size(); ++i) memory_[slots[i]] = values[i];
  }

  void run(const Stage& stage, const std::vector<Slot>& results = {}, Out out = {}) {
    for (const Slot slot : stage.noises) memory_[slot] = noise();
    stage.program.run(memory_);
    for (size_t i = 0; i < results.size(); ++i) out[i] = memory_[results[i]];
  }

  void begin(Out x) override {
    memory_[t_] = 0;
    for (const Slot input : u_) memory_[input] = 0;
    run(beginning_, starts_, x);
  }

  /// With every noise() at 0, as it is before the first episode.
  void operating_point(Out x, Out u) override {
    std::copy_n(operating_point_.begin(), x.size(), x.begin());
    std::copy_n(operating_point_.end() - std::ssize(u), u.size(), u.begin());
    load(x_, x);
    beginning_.program.run(memory_);
    sampling_.program.run(memory_);
  }

  void derivative(double t, In x, In u, Out dx) override {
    memory_[t_] = t;
    load(x_, x);
    load(u_, u);
    run(terms_);
    run(slopes_, dx_, dx);
  }

  /// A sensor that names an input sees it as it was at the end of the last step.
  void measure(double t, In x, Out sensors) override {
    memory_[t_] = t;
    load(x_, x);
    run(sampling_);
    run(terms_);
    run(sensing_, readings_, sensors);
  }

  Memory memory_;
  Scope scope_;
  Stage beginning_{true}, sampling_{true}, terms_{false}, slopes_{false}, sensing_{true};
  Slot t_ = 0;
  std::vector<Slot> x_, u_, starts_, dx_, readings_;
  std::vector<double> operating_point_;
};

}  // namespace

GAINTUNE_PLANT(Equations)
