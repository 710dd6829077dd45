// A driver for a device that shows itself as a folder of files, as under /sys: one for each
// parameter, `enable`, and `y`.
#include <chrono>
#include <filesystem>
#include <fstream>
#include <thread>

#include "gaintune/driver.hpp"

using namespace gaintune::sdk;
using Clock = std::chrono::steady_clock;

class Files {
 public:
  static About about() {
    return {"0.1",
            "a device that is a folder of files",
            {{"folder", GT_TEXT, required, "where the files are", /*connection=*/true}}};
  }

  Files(gaintune::Value settings, const gt_context& context)
      : folder_(std::filesystem::path(context.folder) / settings["folder"].text()),
        duration_(context.duration) {
    if (duration_ == 0) settings.fail("this driver needs episode.duration");
  }

  const NameList& signals() const { return signals_; }
  int traits() const { return GT_PHYSICAL; }

  void connect(const gt_sink* sink) { sink_ = sink; }

  void set(const gt_episode* episode) const {
    for (size_t i = 0; i < episode->parameter_count; ++i)
      put(episode->parameters[i].name, episode->parameters[i].value);
  }

  void start(const gt_episode* /*episode*/) {
    put("enable", 1);
    began_ = Clock::now();
  }

  void poll(double seconds) const {
    std::this_thread::sleep_for(std::chrono::duration<double>(std::min(seconds, 0.01)));
    const double t = std::chrono::duration<double>(Clock::now() - began_).count();
    const double y = get("y");
    if (sink_->samples(sink_->host, &t, &y, 1) != 0) return;  // a limit is crossed
    if (t >= duration_) sink_->end(sink_->host, GT_COMPLETED, "");
  }

  void stop(gt_stop* how) const {
    put("enable", 0);
    if (get("enable") != 0) throw std::runtime_error("the device is still enabled");
    *how = GT_STOP_CONFIRMED;
  }

 private:
  void put(const std::string& name, double value) const {
    if (!(std::ofstream(folder_ / name) << value << std::endl))
      throw std::runtime_error("cannot write " + (folder_ / name).string());
  }

  double get(const std::string& name) const {
    double value = 0;
    if (!(std::ifstream(folder_ / name) >> value))
      throw std::runtime_error("cannot read a number from " + (folder_ / name).string());
    return value;
  }

  std::filesystem::path folder_;
  double duration_;
  NameList signals_{{"y"}};
  const gt_sink* sink_ = nullptr;
  Clock::time_point began_;
};

GAINTUNE_DRIVER(Files)
