#include "cli/common/arguments.hpp"

#include <fmt/core.h>

#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <boost/program_options/value_semantic.hpp>
#include <charconv>

#include "cli/common/text.hpp"

namespace gaintune {

namespace po = boost::program_options;

std::string Option::usage() const {
  return fmt::format("{}--{}{}{}", letter != 0 ? fmt::format("-{}, ", letter) : "", name,
                     value != nullptr ? " " : "", value != nullptr ? value : "");
}

std::string CommandLine::synopsis() const {
  std::string text = name;
  for (const auto& operand : operands) text += " " + operand;
  return text;
}

std::string CommandLine::help() const {
  Rows rows;
  for (const Option& option : options) rows.push_back({option.usage(), option.help});
  return fmt::format("usage: gaintune {}{}\n\n{}\n{}{}", synopsis(),
                     rows.empty() ? "" : " [OPTION...]", summary, rows.empty() ? "" : "\n",
                     aligned(rows, "  "));
}

Arguments::Arguments(const CommandLine& line, const Names& words) : command(line.name) {
  const auto misuse = [&](const std::string& why) {
    return InputError(
        fmt::format("{}\nusage: gaintune {} (--help says more)", why, line.synopsis()));
  };
  po::options_description known;
  Names spellings;
  for (const Option& option : line.options) {
    if (option.value != nullptr && option.value[0] == '[') {
      known.add_options()(option.name, po::value<std::string>()->implicit_value(""), option.help);
    } else {
      const std::string names =
          option.letter != 0 ? fmt::format("{},{}", option.name, option.letter) : option.name;
      known.add_options()(names.c_str(), new po::untyped_value(option.value == nullptr),
                          option.help);
    }
    spellings.push_back(std::string("--") + option.name);
  }
  try {
    const int style = po::command_line_style::unix_style & ~po::command_line_style::allow_guessing;
    const auto parsed = po::command_line_parser(words).options(known).style(style).run();
    for (const auto& given : parsed.options) {
      Names& values = given.string_key.empty() ? operands : options[given.string_key];
      values.insert(values.end(), given.value.begin(), given.value.end());
    }
  } catch (const po::unknown_option& error) {
    throw misuse(error.what() + suggestion(error.get_option_name(), spellings));
  } catch (const po::error& error) {
    throw misuse(error.what());
  }
  for (const Option& option : line.options) {
    if (!option.repeats && has(option.name) && options[option.name].size() > 1) {
      throw misuse(fmt::format("--{} is given twice", option.name));
    }
  }
  const bool open_ended = !line.operands.empty() && line.operands.back().ends_with("...]");
  if (operands.size() > line.operands.size() && !open_ended) {
    throw misuse(fmt::format("\"{}\" is one word too many", operands[line.operands.size()]));
  }
  if (operands.size() < line.operands.size() && !line.operands[operands.size()].starts_with('[')) {
    throw misuse(line.operands[operands.size()] + " is missing");
  }
}

std::optional<std::string> Arguments::value(const std::string& option) const {
  if (!has(option) || options.at(option).empty()) return std::nullopt;
  return options.at(option).back();
}

int64_t whole_number(const std::string& text, const std::string& what) {
  int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) {
    throw InputError(fmt::format("{} must be a whole number, not \"{}\"", what, text));
  }
  return number;
}

}  // namespace gaintune
