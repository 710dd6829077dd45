#include "telemetry.hpp"

#include <algorithm>

namespace gaintune {

Telemetry::Telemetry(Value settings, const Bindings& bindings)
    : bindings_(bindings), prefix_(settings["prefix"].text()) {
  if (const auto fields = settings.find("fields")) field_count_ = fields->integer(1, 2000);
}

void Telemetry::place_signals() {
  size_t skipped = 0;
  size_t highest = 0;
  for (size_t i = 0; i < bindings_.signals.size(); ++i) {
    const SignalSpec& signal = bindings_.signals[i];
    const auto& source = signal.source;
    if (signal.polled) {
      ++skipped;
    } else if (!source) {
      places_.emplace_back(signal.place - skipped, i);
      labels_.emplace_back(signal.name, i);
    } else if (const auto field = source->find("field")) {
      if (source->find("label")) source->fail(R"(give either "field" or "label")");
      highest = std::max<size_t>(
          highest, field->integer(1, field_count_ > 0 ? static_cast<int64_t>(field_count_) : 2000));
      places_.emplace_back(static_cast<size_t>(field->number()) - 1, i);
    } else {
      labels_.emplace_back(source->find("label") ? (*source)["label"].text() : signal.name, i);
    }
  }
  field_count_ = std::max(
      field_count_, bindings_.listed_fields > 0 ? bindings_.listed_fields - skipped : highest);
}

void Telemetry::read(std::string_view line, Readings& readings) {
  if (!line.starts_with(prefix_)) return;
  const bool clean = split_fields(line.substr(prefix_.size()), fields_);
  if (clean && fields_.size() == field_count_) {
    for (const auto& [place, signal] : places_) {
      if (fields_[place].label.empty())
        readings.push_back({Reading::Kind::signal, signal, fields_[place].value});
    }
  }
  // In the list form the labels are only a guess at the device's format, which a debug print
  // such as "enabled at t=100" must not satisfy.
  positional_ |= !readings.empty();
  if (bindings_.listed_fields > 0 && (positional_ || !clean)) return;
  for (const LineField& field : fields_) {
    if (field.label.empty()) continue;
    for (const auto& [label, signal] : labels_) {
      if (label == field.label) readings.push_back({Reading::Kind::signal, signal, field.value});
    }
  }
}

}  // namespace gaintune
