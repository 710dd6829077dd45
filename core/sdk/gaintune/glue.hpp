// What joins a C++ class to the C interface, for every kind of plugin.
#pragma once

#include <cstdio>
#include <exception>
#include <functional>
#include <type_traits>
#include <utility>
#include <vector>

#include "gaintune/plugin.h"
#include "gaintune/value.hpp"

namespace gaintune::sdk {

struct Setting {
  const char* name;
  int types;             ///< A gt_type, or the sum of several.
  const char* fallback;  ///< The default as JSON, `optional` or `required`.
  const char* help;
  bool connection = false;  ///< It may change between the runs of a campaign.
};

inline constexpr const char* required = nullptr;
inline constexpr const char* optional = "null";

/// A plugin class returns this from `static About about()`.
struct About {
  const char* version;
  const char* summary;
  std::vector<Setting> settings = {};
};

/// Turns an exception into an error text, on the way out through the C interface.
template <class Action>
gt_result guard(gt_error* error, Action&& action) noexcept {
  try {
    std::forward<Action>(action)();
    return GT_OK;
  } catch (const std::exception& failure) {
    std::snprintf(error->text, sizeof error->text, "%s", failure.what());
  } catch (...) {
    std::snprintf(error->text, sizeof error->text, "an exception of unknown type");
  }
  return GT_FAILED;
}

/// The reverse: calls a function of the C interface, and throws its error text.
template <class Function, class... Arguments>
void call(Function function, Arguments... arguments) {
  gt_error error;
  error.text[0] = '\0';
  if (function(arguments..., &error) == GT_OK) return;
  error.text[sizeof error.text - 1] = '\0';
  throw std::runtime_error(error.text);
}

/// Makes a C function, whose last argument is the error, of a member function that may throw.
template <class Class, auto Member, class... Arguments>
gt_result forward(void* self, Arguments... arguments, gt_error* error) {
  return guard(error, [&] { std::invoke(Member, static_cast<Class*>(self), arguments...); });
}

/// Names kept in the form that the C interface hands out.
class NameList {
 public:
  explicit NameList(Names names) : names_(std::move(names)) {
    for (const auto& name : names_) pointers_.push_back(name.c_str());
  }
  NameList(const NameList&) = delete;
  NameList& operator=(const NameList&) = delete;

  const Names& names() const { return names_; }
  size_t size() const { return names_.size(); }
  gt_names view() const { return {pointers_.data(), pointers_.size()}; }

 private:
  Names names_;
  std::vector<const char*> pointers_;
};

/// `Class` is constructed from (Value settings) or (Value settings, const gt_context&).
template <class Class>
const gt_plugin* describe(gt_kind kind, const void* functions) {
  static const About about = Class::about();
  static const auto settings = [] {
    std::vector<gt_setting> result;
    result.reserve(about.settings.size());
    for (const Setting& s : about.settings) {
      result.push_back({s.name, s.types, s.fallback, s.help, s.connection ? 1 : 0});
    }
    return result;
  }();
  const auto create = [](const gt_value* given, const gt_context* context, gt_error* error) {
    void* self = nullptr;
    guard(error, [&] {
      if constexpr (std::is_constructible_v<Class, Value, const gt_context&>) {
        self = new Class(Value(*given), *context);
      } else {
        self = new Class(Value(*given));
      }
    });
    return self;
  };
  static const gt_plugin plugin{GT_INTERFACE_VERSION,
                                sizeof(gt_plugin),
                                kind,
                                about.version,
                                about.summary,
                                settings.data(),
                                settings.size(),
                                create,
                                [](void* self) { delete static_cast<Class*>(self); },
                                functions};
  return &plugin;
}

}  // namespace gaintune::sdk
