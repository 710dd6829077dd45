#include "drivers/device/bindings.hpp"

#include <fmt/core.h>

#include <span>

namespace gaintune {
namespace {

SignalSpec read_signal(Value member, const Names& keys) {
  SignalSpec spec{member.key(), member};
  if (!member.is(GT_OBJECT)) return spec;
  member.allow(keys);
  if (const auto scale = member.find("scale"))
    spec.scale = spec.name == "t" ? scale->positive() : scale->number();
  if (const auto offset = member.find("offset")) spec.offset = offset->number();
  if (const auto wrap = member.find("wrap")) {
    if (spec.name != "t") wrap->fail(R"(only the clock, "t", can wrap)");
    spec.wrap = wrap->positive();
  }
  return spec;
}

}  // namespace

Bindings::Bindings(Value given, Names own_keys, const gt_context& context)
    : gain_names_(context.gains.names, context.gains.names + context.gains.count),
      words_(context.gains.count) {
  if (given.is(GT_LIST)) {
    for (const auto& name : given.texts()) {
      if (name != "_") signals.push_back({name, std::nullopt, listed_fields});
      ++listed_fields;
    }
  } else {
    own_keys.insert(own_keys.end(), {"scale", "offset", "wrap"});
    for (const Value member : given.members()) signals.push_back(read_signal(member, own_keys));
  }
  const auto clocks = std::ranges::count(signals, "t", &SignalSpec::name);
  if (clocks > 1 || clocks == std::ssize(signals))
    given.fail(R"(give a signal at least, and "t" once at most)");

  if (context.dt > 0) nothing_.names["dt"] = memory_.add(context.dt);
  with_gains_ = nothing_;
  for (const auto& name : gain_names_) {
    gains_.push_back(with_gains_.names[name] = memory_.add());
    nothing_.barred[name] = "cannot be used here, since this step may come before any trial";
  }
  with_variables_ = with_gains_;
  for (const char* name : std::span(context.variables.names, context.variables.count)) {
    variables_.push_back(with_variables_.names[name] = memory_.add());
    nothing_.barred[name] = with_gains_.barred[name] =
        R"(changes with time, so it belongs in "setpoint")";
  }
}

std::function<double()> Bindings::compile(const Expression& expression, Phase phase) {
  const bool running = phase == Phase::running;
  const Scope& scope = running                                        ? with_variables_
                       : phase == Phase::set || phase == Phase::start ? with_gains_
                                                                      : nothing_;
  Program program;
  const Slot result = program.compile(expression, scope, memory_);
  return [this, program, result, running, text = expression.text] {
    for (size_t i = 0; running && i < variables_.size(); ++i) memory_[variables_[i]] = live_[i];
    program.run(memory_);
    if (!std::isfinite(memory_[result])) {
      throw std::runtime_error(fmt::format("\"{}\" is not finite, and was not sent", text));
    }
    return memory_[result];
  };
}

Reading Bindings::readable(const std::string& name, Phase phase, Value place) {
  if (phase != Phase::poll && phase != Phase::set && phase != Phase::read) {
    place.fail(fmt::format(
        R"("{}" cannot be read here: gains are read in "set" and "read", signals in "poll")",
        name));
  }
  Names known = gain_names_;
  if (phase == Phase::poll) {
    known.clear();
    for (const SignalSpec& signal : signals) known.push_back(signal.name);
  }
  const auto index = static_cast<size_t>(std::ranges::find(known, name) - known.begin());
  if (index == known.size()) {
    place.fail(fmt::format("no {} is named \"{}\"{}",
                           phase == Phase::poll ? "signal" : "parameter or gain", name,
                           suggestion(name, known)));
  }
  if (phase != Phase::poll) return {Reading::Kind::gain, index};
  signals[index].polled = true;
  return {Reading::Kind::signal, index};
}

std::optional<size_t> Bindings::gain_named(const std::string& text) const {
  const size_t index = std::ranges::find(gain_names_, text) - gain_names_.begin();
  return index < gain_names_.size() ? std::optional(index) : std::nullopt;
}

void Bindings::note_sent(size_t index, double value) {
  if (std::abs(value - gain(index)) > 1e-5 * std::abs(value))
    rounded.push_back({Reading::Kind::gain, index, value});
}

bool Bindings::variables_known() const {
  return std::all_of(live_, live_ + variables_.size(), [](double x) { return std::isfinite(x); });
}

void Bindings::load(const gt_episode& episode) {
  live_ = episode.variables;
  for (size_t i = 0; i < episode.parameter_count + episode.gain_count; ++i) {
    const gt_named& given = i < episode.parameter_count
                                ? episode.parameters[i]
                                : episode.gains[i - episode.parameter_count];
    const size_t index = std::ranges::find(gain_names_, given.name) - gain_names_.begin();
    memory_[gains_.at(index)] = given.value;
    words_[index] = given.label != nullptr ? given.label : "";
  }
}

}  // namespace gaintune
