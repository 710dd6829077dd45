// Results from elsewhere: a table, or another campaign's database. Reading checks them all and
// changes nothing; storing takes all or none.
#pragma once

#include <map>

#include "core/engine/ledger.hpp"
#include "core/engine/setup.hpp"

namespace gaintune {

struct ImportSource {
  std::filesystem::path file;
  std::map<std::string, std::string> headings = {};  ///< Of a table's columns, by our names.
  char decimal_mark = 0;
};

struct Haul {
  struct Entry {
    Proposal proposal;
    Outcome outcome;
    int64_t attempt = 0;  ///< In the source, if its signals are to come along.

    void serialize(auto& archive) { archive(proposal, outcome, attempt); }
  };

  std::vector<Entry> entries;
  int64_t skipped = 0;  ///< They had no result.
  Names notes;

  void serialize(auto& archive) { archive(entries, skipped, notes); }
};

/// Throws InputError, which lists the rows at fault.
Haul read_import(const Setup& setup, const Store& store, const ImportSource& source);

/// Adds those that the campaign lacks, and gives their count. See Ledger::import for `meanwhile`.
int64_t store_import(Ledger& ledger, const ImportSource& source, const Haul& haul,
                     const std::function<void()>& meanwhile);

}  // namespace gaintune
