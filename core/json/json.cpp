#include "core/json/json.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <set>
#include <span>
#include <vector>

#include "gaintune/value.hpp"

namespace gaintune {
namespace {

constexpr size_t deepest_json = 32;
constexpr size_t most_keys = 2000;
constexpr size_t longest_key = 256;

/// Builds the document, refuses what the library would let through, and words its complaints. The
/// library's own builder copies an object's members as it grows and looks each key up, which takes
/// seconds on a message made to that end.
class Builder : public nlohmann::json_sax<Json> {
 public:
  explicit Builder(std::string_view text) : text_(text), levels_(1) {}

  Json take() { return std::move(levels_[0].values.at(0)); }

  bool null() override { return add(nullptr); }
  bool boolean(bool value) override { return add(value); }
  bool number_integer(number_integer_t value) override { return add(value); }
  bool number_unsigned(number_unsigned_t value) override { return add(value); }
  bool number_float(number_float_t value, const string_t& /*text*/) override { return add(value); }
  bool binary(binary_t& /*value*/) override { return false; }
  bool start_object(size_t /*size*/) override { return enter(); }
  bool start_array(size_t /*size*/) override { return enter(); }
  bool end_array() override { return add(leave().values); }

  bool end_object() override {
    Level level = leave();
    Json object = Json::object();
    Json::object_t::Container& members = object.get_ref<Json::object_t&>();
    members.reserve(level.keys.size());
    for (size_t i = 0; i < level.keys.size(); ++i)
      members.emplace_back(std::move(level.keys[i]), std::move(level.values[i]));
    return add(std::move(object));
  }

  bool string(string_t& value) override {
    if (value.find('\0') != std::string::npos) fail("text may not hold \\u0000");
    return add(std::move(value));
  }

  bool key(string_t& name) override {
    Level& level = levels_.back();
    level.keys.push_back(name.substr(0, longest_key));
    if (!level.known.insert(name).second) fail("this key is given twice");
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
    } else if (const auto rest = text_.substr(read.size());
               rest.starts_with("NaN") || rest.starts_with("Infinity")) {
      why = "JSON has no NaN or Infinity; write null";
    } else if (text_.substr(0, 4).find('\0') != std::string::npos) {
      why = "this is not UTF-8 text; save the file as UTF-8";
    }
    throw InputError(fmt::format("line {}, column {}: {:.200}", std::ranges::count(read, '\n') + 1,
                                 read.size() - line_start + 1, why));
  }

 private:
  struct Level {
    Json::array_t values;
    Names keys;
    std::set<std::string> known;
  };

  bool add(Json value) {
    levels_.back().values.push_back(std::move(value));
    return true;
  }

  bool enter() {
    if (levels_.size() > deepest_json) fail(fmt::format("nested over {} deep", deepest_json));
    levels_.emplace_back();
    return true;
  }

  Level leave() {
    Level level = std::move(levels_.back());
    levels_.pop_back();
    return level;
  }

  [[noreturn]] void fail(const std::string& why) const {
    std::string path;
    for (const Level& level : std::span(levels_).subspan(1)) {
      path += level.keys.empty() ? fmt::format("[{}]", level.values.size())
                                 : (path.empty() ? "" : ".") + level.keys.back();
    }
    throw InputError(path + ": " + why);
  }

  std::string_view text_;
  std::vector<Level> levels_;  ///< The first holds the whole document.
};

}  // namespace

Json parse_json(std::string_view text, Comments comments) {
  Builder builder(text);
  Json::sax_parse(text, &builder, Json::input_format_t::json, true, comments == Comments::allowed);
  return builder.take();
}

std::string dump_json(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace gaintune
