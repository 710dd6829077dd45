#pragma once

#include "core/engine/store.hpp"
#include "core/episode/plan.hpp"
#include "core/lqr/design.hpp"
#include "core/search/search.hpp"

namespace gaintune {

/// A campaign that has passed every check that needs no rig and no database.
class Setup {
 public:
  /// Throws InputError. Plugins are first tried in a Job, where a crash is only an error.
  explicit Setup(Document document);
  Setup(const Setup&) = delete;
  Setup& operator=(const Setup&) = delete;

  const Campaign& campaign() const { return campaign_; }
  const Search& search() const { return search_; }
  const RigShape& shape() const { return findings_.shape; }
  const Plan& plan() const { return plan_; }
  Names recorded() const { return plan_.recorded_names(); }
  /// The rig's, the kernel and the acquisition.
  const std::vector<PluginUse>& plugins() const { return findings_.plugins; }
  /// The rig's settings that may change between runs.
  const Names& connection_settings() const { return findings_.connection_settings; }

  Proposal propose(const History& history, int64_t trial, const Traces& traces) const;
  /// Throws InputError unless a first trial can be made: the start is within the ranges, and the
  /// LQR has a solution.
  void check_first_trial() const;
  /// Throws InputError unless trials go by `ask` and `tell`.
  void require_external() const;
  /// Throws NoGains.
  Values gains_for(const Values& parameters) const;
  /// With no trial number yet. Throws NoGains.
  Proposal proposal_of(const Values& parameters, Origin origin) const;

 private:
  struct Findings {
    RigShape shape;
    Names connection_settings;
    NominalModel model;
    std::vector<PluginUse> plugins;

    void serialize(auto& archive) { archive(shape, connection_settings, model, plugins); }
  };

  Findings examine() const;

  Campaign campaign_;
  Catalogue catalogue_;
  Findings findings_;
  Plan plan_;
  Search search_;
};

}  // namespace gaintune
