#include "core/json/json.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <set>
#include <vector>

#include "gaintune/value.hpp"

namespace gaintune {
namespace {

constexpr size_t deepest_json = 32;
constexpr size_t most_keys = 2000;
constexpr size_t longest_key = 256;

/// A first pass that finds what the library would let through, and words its complaints.
class Inspector : public nlohmann::json_sax<Json> {
 public:
  explicit Inspector(std::string_view text) : text_(text) {}

  bool null() override { return element(); }
  bool boolean(bool /*value*/) override { return element(); }
  bool number_integer(number_integer_t /*value*/) override { return element(); }
  bool number_unsigned(number_unsigned_t /*value*/) override { return element(); }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override {
    return element();
  }
  bool binary(binary_t& /*value*/) override { return element(); }
  bool start_object(size_t /*size*/) override { return enter(); }
  bool start_array(size_t /*size*/) override { return enter(); }
  bool end_object() override { return leave(); }
  bool end_array() override { return leave(); }

  bool string(string_t& value) override {
    element();
    if (value.find('\0') != std::string::npos) fail("text may not hold \\u0000");
    return true;
  }

  bool key(string_t& name) override {
    Level& level = levels_.back();
    level.key = name.substr(0, longest_key);
    if (!level.keys.insert(name).second) fail("this key is given twice");
    if (level.keys.size() > most_keys) fail(fmt::format("more than {} keys", most_keys));
    if (name.size() > longest_key || name.find('\0') != std::string::npos) {
      fail(fmt::format("a key may have {} characters at most, and no \\u0000", longest_key));
    }
    return true;
  }

  bool parse_error(size_t position, const std::string& /*token*/,
                   const Json::exception& error) override {
    const std::string_view read = text_.substr(0, position == 0 ? 0 : position - 1);
    const size_t line_start = read.rfind('\n') + 1;
    std::string_view why = error.what();
    const size_t dash = why.find(" - ");
    why.remove_prefix(dash == std::string::npos ? why.find("] ") + 2 : dash + 3);
    const size_t before = read.find_last_not_of(" \t\r\n");
    const char last = read.size() < text_.size() ? text_[read.size()] : ' ';
    if (before != std::string::npos && read[before] == ',' && (last == '}' || last == ']')) {
      why = "no comma may follow the last item";
    } else if (why.starts_with("unexpected number literal; expected string")) {
      why = "a number where a key should be (decimals take a point, not a comma)";
    } else if (text_.substr(0, 4).find('\0') != std::string::npos) {
      why = "this is not UTF-8 text; save the file as UTF-8";
    }
    throw InputError(fmt::format("line {}, column {}: {:.200}", std::ranges::count(read, '\n') + 1,
                                 read.size() - line_start + 1, why));
  }

 private:
  struct Level {
    std::set<std::string> keys;
    std::string key;
    size_t elements = 0;
  };

  bool element() {
    if (!levels_.empty()) ++levels_.back().elements;
    return true;
  }

  bool enter() {
    element();
    if (levels_.size() == deepest_json) fail(fmt::format("nested over {} deep", deepest_json));
    levels_.emplace_back();
    return true;
  }

  bool leave() {
    levels_.pop_back();
    return true;
  }

  [[noreturn]] void fail(const std::string& why) const {
    std::string path;
    for (const Level& level : levels_) {
      path += level.keys.empty() ? fmt::format("[{}]", level.elements - 1)
                                 : (path.empty() ? "" : ".") + level.key;
    }
    throw InputError(path + ": " + why);
  }

  std::string_view text_;
  std::vector<Level> levels_;
};

}  // namespace

Json parse_json(std::string_view text) {
  Inspector inspector(text);
  Json::sax_parse(text, &inspector, Json::input_format_t::json, true, true);
  return Json::parse(text, nullptr, true, true);
}

std::string dump_json(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace gaintune
