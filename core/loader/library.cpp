#include "core/loader/library.hpp"

#include <fmt/core.h>

#include <boost/dll/shared_library.hpp>
#include <span>

#include "gaintune/value.hpp"

namespace gaintune {
namespace {

template <class Functions, class... Members>
bool has(const gt_plugin& plugin, Members... members) {
  const auto* functions = static_cast<const Functions*>(plugin.functions);
  return functions->size >= sizeof(Functions) && ((functions->*members != nullptr) && ...);
}

bool complete(const gt_plugin& plugin) {
  if (plugin.size < sizeof(gt_plugin) || plugin.version == nullptr || plugin.summary == nullptr ||
      plugin.create == nullptr || plugin.destroy == nullptr || plugin.functions == nullptr) {
    return false;
  }
  for (const gt_setting& setting : std::span(plugin.settings, plugin.setting_count)) {
    if (setting.name == nullptr || setting.help == nullptr) return false;
  }
  using A = gt_acquisition;
  using D = gt_driver;
  using K = gt_kernel;
  using P = gt_plant;
  switch (plugin.kind) {
    case GT_KERNEL:
      return has<K>(plugin, &K::priors, &K::covariance, &K::variance, &K::theta_gradient,
                    &K::point_gradient);
    case GT_ACQUISITION: return has<A>(plugin, &A::prepare, &A::score) || has<A>(plugin, &A::draw);
    case GT_PLANT:
      return has<P>(plugin, &P::inputs, &P::sensors, &P::states, &P::reset, &P::sense, &P::advance);
    case GT_DRIVER:
      return has<D>(plugin, &D::signals) &&
             (!has<D>(plugin, &D::start) ||
              has<D>(plugin, &D::traits, &D::connect, &D::poll, &D::stop));
  }
  return false;
}

}  // namespace

std::string kind_name(gt_kind kind) {
  return Names{"kernel", "acquisition", "plant", "driver"}.at(kind);
}

std::string Library::plugin_name(const std::filesystem::path& file) {
  const std::string stem = file.stem();
  return stem.starts_with("lib") ? stem.substr(3) : stem;
}

Library::Library(std::filesystem::path file) : file_(std::move(file)) {
  const auto refuse = [&](const std::string& why) {
    return InputError(fmt::format("the plugin {} {}", file_.string(), why));
  };
  std::shared_ptr<boost::dll::shared_library> library;
  try {
    // Bound now: a symbol found missing later would kill the worker in mid-episode.
    library = std::make_shared<boost::dll::shared_library>(file_, boost::dll::load_mode::rtld_now);
  } catch (const std::system_error& error) {
    std::string why = error.what();
    const size_t from = why.find(file_.string() + ": ");
    if (from != std::string::npos) {
      why = why.substr(from + file_.string().size() + 2);
      why = why.substr(0, why.rfind("):"));
    }
    throw refuse("cannot be loaded: " + why);
  }
  if (!library->has("gaintune_plugin")) throw refuse("does not export gaintune_plugin()");
  plugin_ = library->get<const gt_plugin*()>("gaintune_plugin")();
  handle_ = library;
  if (plugin_ != nullptr && plugin_->interface_version != GT_INTERFACE_VERSION) {
    throw refuse(fmt::format(
        "is built for version {} of the plugin interface, and this program has version {}; "
        "rebuild it against this program's SDK",
        plugin_->interface_version, GT_INTERFACE_VERSION));
  }
  if (plugin_ == nullptr || !complete(*plugin_)) {
    throw refuse("leaves out something that gaintune/plugin.h requires");
  }
}

}  // namespace gaintune
