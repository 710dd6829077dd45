// The campaign file as text, before it has a meaning.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace gaintune {

struct Document {
  std::string source;  ///< As written, comments and all.
  std::string json;    ///< What counts: with the command line's changes made.
  std::filesystem::path folder;
};

// These throw InputError.
Document read_document(const std::filesystem::path& file);
/// Each change is "a.b=value". A value that is not JSON is taken as text.
Document with_changes(Document document, const std::vector<std::string>& changes);

/// A place where two documents differ. An absent value reads "nothing".
struct Difference {
  std::vector<std::string> keys;
  std::string before, after;

  std::string path() const;
};

std::vector<Difference> differences(const Document& before, const Document& after);

}  // namespace gaintune
