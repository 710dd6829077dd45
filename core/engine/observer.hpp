#pragma once

#include <string>

#include "core/trial/trial.hpp"

namespace gaintune {

/// Told what happens, after it is stored.
class Observer {
 public:
  virtual ~Observer() = default;
  virtual void began(const Trial& trial) = 0;
  virtual void ended(const Trial& trial) = 0;
  virtual void note(const std::string& text) = 0;
  /// The campaign has begun to wait for a person.
  virtual void waits(const std::string& reason) = 0;
  /// Asked again and again while it waits: whether that person has said to go on.
  virtual bool goes_ahead() = 0;
};

}  // namespace gaintune
