#pragma once

#include <map>
#include <string>

namespace gaintune {

/// The one set of names that parameters, gains, signals, references and metrics share. They may
/// become SQL columns, which ignore case, so `Kp` clashes with `kp`.
class Namespace {
 public:
  Namespace();

  /// `what` reads like "a parameter". Throws InputError, naming `path`, on a clash.
  void claim(const std::string& name, const std::string& what, const std::string& path);

 private:
  struct Owner {
    std::string name, what;
  };
  std::map<std::string, Owner> owners_;
};

}  // namespace gaintune
