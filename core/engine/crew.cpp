#include "core/engine/crew.hpp"

namespace gaintune {

Crew::Crew(EventLoop& loop, const Setup& setup, const std::filesystem::path& database,
           const std::optional<Proposal>& resting, int size)
    : loop_(loop) {
  for (int place = 0; place < size; ++place) {
    supervisors_.emplace_back(loop, setup, database, resting, place, [this] { pulse(); });
  }
}

void Crew::pulse() {
  for (Supervisor& supervisor : supervisors_) supervisor.pulse();
}

void Crew::tend() {
  // Every halt goes out before any worker is waited for.
  pulse();
  for (Supervisor& supervisor : supervisors_) supervisor.tend();
}

void Crew::wait(double seconds, int descriptor) {
  std::vector<int> descriptors{descriptor};
  for (const Supervisor& supervisor : supervisors_) descriptors.push_back(supervisor.descriptor());
  loop_.wait(std::min(seconds, 0.02), descriptors);
  tend();
}

void Crew::sleep(double seconds) {
  const double deadline = now() + seconds;
  while (!loop_.interrupted() && now() < deadline) wait(deadline - now());
}

void Crew::retire() {
  for (Supervisor& supervisor : supervisors_) supervisor.dismiss();
  for (Supervisor& supervisor : supervisors_) supervisor.retire();
}

}  // namespace gaintune
