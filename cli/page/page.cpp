#include "cli/page/page.hpp"

#include <nlohmann/json.hpp>

namespace gaintune {

/// The files of web/ and the chart library, which the build joins. The data go between the two.
extern const char page_head[];
extern const char page_tail[];

std::string page_with(const Location& location, Json data) {
  data["name"] = location.file.stem().string();
  data["version"] = GAINTUNE_VERSION;
  const std::string text = dump_json(data);
  std::string page = page_head;
  // With no "<", nothing in the data can end the element that holds them.
  for (const char c : text) c == '<' ? page += "\\u003c" : page += c;
  return page += page_tail;
}

}  // namespace gaintune
