// dbc_codec FILE.dbc answers each line of its input with one line:
//
//   list                             NAME:ID:EXTENDED:BYTES of each message, and :fault if unusable
//   encode MESSAGE SIGNAL=VALUE ...  the data, in hex
//   decode MESSAGE HEX               SIGNAL=VALUE of each signal that is present
//
// A refusal is answered with "error: cause".
#include <fmt/core.h>

#include <fstream>
#include <iostream>
#include <sstream>
#include <stdexcept>

#include "drivers/wire/dbc.hpp"

namespace gaintune {
namespace {

std::string list(const Dbc& dbc) {
  std::string text;
  for (const DbcMessage& message : dbc.messages) {
    text += fmt::format("{}:{}:{:d}:{}{} ", message.name, message.id, message.extended,
                        message.length, message.fault.empty() ? "" : ":fault");
  }
  return text;
}

std::string encode(const DbcMessage& message, std::istream& words) {
  DbcValues values;
  for (std::string word; words >> word;) {
    const size_t sign = word.find('=');
    values.emplace_back(&signal_named(message, word.substr(0, sign)),
                        std::stod(word.substr(sign + 1)));
  }
  std::string hex;
  for (const uint8_t byte : encode_message(message, values)) hex += fmt::format("{:02x}", byte);
  return hex;
}

std::string decode(const DbcMessage& message, std::istream& words) {
  std::string hex;
  words >> hex;
  std::vector<uint8_t> data;
  for (size_t i = 0; i < hex.size(); i += 2) {
    data.push_back(static_cast<uint8_t>(std::stoi(hex.substr(i, 2), nullptr, 16)));
  }
  std::string text;
  for (const DbcSignal& signal : message.signals) {
    if (const auto value = decode_signal(message, signal, data)) {
      text += fmt::format("{}={} ", signal.name, *value);
    }
  }
  return text;
}

std::string answer(const Dbc& dbc, const std::string& line) try {
  std::istringstream words(line);
  std::string verb;
  std::string name;
  words >> verb >> name;
  if (verb == "list") return list(dbc);
  if (verb == "encode") return encode(message_named(dbc, name), words);
  if (verb == "decode") return decode(message_named(dbc, name), words);
  return "error: expected list, encode or decode";
} catch (const std::exception& error) {
  return fmt::format("error: {}", error.what());
}

}  // namespace
}  // namespace gaintune

int main(int argc, char** argv) try {
  if (argc != 2) throw std::runtime_error("usage: dbc_codec FILE.dbc");
  std::ifstream file(argv[1], std::ios::binary);
  if (!file) throw std::runtime_error(fmt::format("cannot open {}", argv[1]));
  std::ostringstream text;
  text << file.rdbuf();
  const gaintune::Dbc dbc = gaintune::parse_dbc(text.str());
  for (std::string line; std::getline(std::cin, line);) {
    std::cout << gaintune::answer(dbc, line) << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
