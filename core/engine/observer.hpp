#pragma once

#include <string>

#include "core/trial/trial.hpp"

namespace gaintune {

/// Told what happens, after it is stored. This one does nothing about it.
class Observer {
 public:
  virtual ~Observer() = default;
  virtual void began(const Trial& /*trial*/) {}
  /// Samples of a running trial, from number `first` on. These are not yet stored.
  virtual void sampled(const Trial& /*trial*/, int64_t /*first*/, const Chunk& /*chunk*/) {}
  virtual void ended(const Trial& /*trial*/) {}
  /// It was excluded, or counts again.
  virtual void amended(const Trial& /*trial*/) {}
  virtual void imported(int64_t /*first*/, int64_t /*last*/) {}
  virtual void note(const std::string& /*text*/) {}
  /// The campaign has begun to wait for a person.
  virtual void waits(const std::string& /*reason*/) {}
  /// Asked again and again while it waits: whether that person has said to go on.
  virtual bool goes_ahead() { return false; }
  /// The campaign's state may have changed.
  virtual void look_round() {}
};

}  // namespace gaintune
