#pragma once

#include <filesystem>
#include <memory>

#include "core/campaign/campaign.hpp"
#include "core/loader/catalogue.hpp"
#include "gaintune/glue.hpp"

namespace gaintune {

/// Finds the library that a campaign names. Throws InputError.
Library load(const Catalogue& catalogue, const PluginChoice& choice);

/// A plugin, made with a campaign's settings.
class Instance {
 public:
  /// Checks the settings against those declared and fills in the defaults. Throws InputError.
  Instance(Library library, const PluginChoice& choice, const std::filesystem::path& folder,
           size_t dimensions = 0);
  Instance(Library library, const PluginChoice& choice, gt_context context);

  const Library& library() const { return library_; }
  void* self() const { return self_.get(); }

  template <class Functions>
  const Functions& functions() const {
    return *static_cast<const Functions*>(library_.plugin().functions);
  }

  /// Calls one of the plugin's functions that can fail, and throws its error.
  template <class Functions, class Function, class... Arguments>
  void call(Function Functions::*function, Arguments... arguments) const {
    sdk::call(functions<Functions>().*function, self(), arguments...);
  }

  template <class Functions>
  Names names(gt_names (*Functions::*function)(void*)) const {
    const gt_names given = (functions<Functions>().*function)(self());
    return {given.names, given.names + given.count};
  }

 private:
  Library library_;
  std::unique_ptr<void, void (*)(void*)> self_;
};

}  // namespace gaintune
