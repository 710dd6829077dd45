#include "core/engine/edits.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace gaintune {
namespace {

enum class Reach { nothing, proposals, results };

Reach reach_of(const Difference& difference, const Setup& setup) {
  const Names& keys = difference.keys;
  const auto is = [&](size_t depth, const Names& words) {
    return keys.size() > depth && std::ranges::count(words, keys[depth]) > 0;
  };
  if (is(0, {"budget", "plugin_path", "safety"})) return Reach::nothing;
  if (is(0, {"rig"}) && (is(1, setup.connection_settings()) || is(1, {"watchdog"})))
    return Reach::nothing;
  if (is(0, {"search"})) return is(1, {"timeout"}) ? Reach::nothing : Reach::proposals;
  if (is(0, {"parameters"})) {
    const bool new_or_gone = difference.before == "nothing" || difference.after == "nothing";
    if (is(2, {"start", "scale", "step", "type"}) || (is(2, {"min", "max"}) && !new_or_gone)) {
      return Reach::proposals;
    }
  }
  return Reach::results;
}

/// With the seed spelt out on both sides, since to write down its default changes nothing.
std::vector<Difference> edits_since(const Document& before, const Setup& setup) {
  const auto seeded = [](const Campaign& campaign) {
    return with_changes(campaign.document, {fmt::format("seed={}", campaign.seed)});
  };
  return differences(seeded(read_campaign(before)), seeded(setup.campaign()));
}

}  // namespace

std::vector<Difference> check_resume(const Setup& setup, Store& store, const History& history) {
  if (count_done(history) == 0) setup.check_first_trial();
  const auto last = store.last_run();
  if (!last) return {};
  auto edits = edits_since(store.revision(last->revision), setup);
  std::string refused;
  for (const Difference& edit : edits) {
    if (reach_of(edit, setup) != Reach::results) continue;
    refused +=
        fmt::format("  {}: was {:.200}, is now {:.200}\n", edit.path(), edit.before, edit.after);
  }
  const auto results = std::ranges::count_if(history, &Trial::done);
  if (refused.empty() || results == 0) return edits;
  throw InputError(fmt::format(
      "the campaign has changed in a way that makes its {} stored result(s) incomparable with new "
      "ones:\n{}"
      "To go on, undo that, or run the database itself, which holds the campaign as it was.\n"
      "To start afresh, give --db with a new file name, or move the database away.",
      results, refused));
}

bool proposals_stand(const Setup& setup, const Document& before) {
  return std::ranges::all_of(edits_since(before, setup), [&](const Difference& edit) {
    return reach_of(edit, setup) == Reach::nothing;
  });
}

}  // namespace gaintune
