#include <fmt/core.h>

#include <doctest/doctest.h>

#include <cmath>
#include <limits>

#include "drivers/wire/dbc.hpp"
#include "drivers/wire/slcan.hpp"
#include "gaintune/value.hpp"

namespace gaintune::wire_testing {
namespace {

using Bytes = std::vector<uint8_t>;
using Given = std::vector<std::pair<std::string, double>>;

template <class Error, class Action>
void check_refuses(const std::string& part, const Action& action) {
  std::string said;
  try {
    action();
  } catch (const Error& error) {
    said = error.what();
  }
  INFO("wanted \"", part, "\" in \"", said, "\"");
  CHECK(said.find(part) != std::string::npos);
}

std::string line_of(const std::string& signal, const std::string& scale = "(1,0) [0|0]") {
  return " SG_ " + signal + " " + scale + " \"\" Host\n";
}

DbcMessage message_of(const std::string& rest) {
  return parse_dbc("BO_ 1 Drive: 8 Node\n" + rest).messages.at(0);
}

DbcValues values_of(const DbcMessage& message, const Given& given) {
  DbcValues values;
  for (const auto& [name, value] : given) values.emplace_back(&signal_named(message, name), value);
  return values;
}

Bytes packed(const DbcMessage& message, const Given& given) {
  return encode_message(message, values_of(message, given));
}

std::optional<double> unpacked(const DbcMessage& message, const char* name, const Bytes& data) {
  return decode_signal(message, signal_named(message, name), data);
}

void check_unpackable(const std::string& part, const DbcMessage& message, const Given& given) {
  check_refuses<std::runtime_error>(part, [&] { packed(message, given); });
}

DbcMessage paged_message(const std::string& rest = "") {
  return message_of(line_of("kp m1 : 0|16@1+") + line_of("kd m2 : 0|16@1+") +
                    line_of("ki m1 : 16|8@1+") + line_of("count : 24|8@1+") +
                    line_of("which M : 32|4@1+") + rest);
}

const std::string gains_message = "BO_ 27 Axis0_Set_Vel_Gains: 8 Host\n" +
                                  line_of("Vel_Integrator_Gain : 32|32@1+") +
                                  line_of("Vel_Gain : 0|32@1+");
const std::string gains_types =
    "SIG_VALTYPE_ 27 Vel_Gain : 1;\nSIG_VALTYPE_ 27 Vel_Integrator_Gain : 1;\n";

void check_gains_file(const std::string& text) {
  CAPTURE(text);
  const Dbc dbc = parse_dbc(text);
  REQUIRE(dbc.messages.size() == 1);
  const DbcMessage& message = message_named(dbc, "Axis0_Set_Vel_Gains");
  const Bytes data = packed(message, {{"Vel_Gain", 0.16}, {"Vel_Integrator_Gain", 0.32}});
  CHECK(slcan_text({message.id, message.extended, false, data}) == "t01B80AD7233E0AD7A33E\r");
  CHECK(unpacked(message, "Vel_Gain", data) == double{0.16F});
}

}  // namespace

TEST_CASE("slcan carries each type of frame both ways") {
  const std::vector<std::pair<std::string, Frame>> cases{
      {"t01A40000A041", {0x1A, false, false, {0, 0, 0xA0, 0x41}}},
      {"t7FF0", {0x7FF}},
      {"T1FFFFFFF1AB", {0x1FFFFFFF, true, false, {0xAB}}},
      {"r0148", {0x14, false, true, Bytes(8)}},
      {"R000000142", {0x14, true, true, Bytes(2)}}};
  for (const auto& [text, frame] : cases) {
    CHECK(slcan_text(frame) == text + "\r");
    CHECK(parse_slcan(text) == frame);
    CHECK(parse_slcan(text + "EA5F") == frame);
    CHECK(parse_slcan(text[0] + lower_case(text.substr(1))) == frame);
  }
}

TEST_CASE("slcan lines that are not frames give nothing") {
  for (const std::string line :
       {"",        "z",     "Z",     "\a",         "C",      "O",        "S5",
        "V1013",   "t",     "t01A",  "t01A1",      "t01A1F", "t01A1FFF", "t01A1FF12345",
        "t01A1GG", "t-1A0", "t8000", "T200000000", "r01A9",  "r01A1FF",  "t01A0 ",
        "ready"}) {
    CAPTURE(line);
    CHECK(!parse_slcan(line));
  }
}

TEST_CASE("slcan refuses frames and rates that it cannot send for certain") {
  CHECK_THROWS_AS(slcan_text({0x800}), std::invalid_argument);
  CHECK_THROWS_AS(slcan_text({0x20000000, true}), std::invalid_argument);
  CHECK_THROWS_AS(slcan_text({1, false, false, Bytes(9)}), std::invalid_argument);
  std::string codes;
  for (const int64_t kilobits : {10, 20, 50, 100, 125, 250, 500, 750, 800, 1000, 0, 33}) {
    codes += slcan_rate_code(kilobits * 1000).value_or('-');
  }
  CHECK(codes == "0123456--8--");
}

TEST_CASE("ODrive's velocity gains are packed as floats") {
  check_gains_file(gains_message + gains_types);
}

TEST_CASE("a big-endian signal starts at its highest bit") {
  const DbcMessage message = message_of(line_of("a : 2|12@0+") + line_of("b : 22|3@0-"));
  const Bytes data{0x05, 0x5E, 0x60, 0, 0, 0, 0, 0};
  CHECK(packed(message, {{"a", 0xABC}, {"b", -2}}) == data);
  CHECK(unpacked(message, "a", data) == 0xABC);
  CHECK(unpacked(message, "b", data) == -2);
  CHECK(unpacked(message, "a", {0x05, 0x5E, 0x60}) == 0xABC);
  CHECK(!unpacked(message, "a", {0x05, 0x5E}));
}

TEST_CASE("values are rounded to the nearest step, and never clamped or wrapped") {
  const DbcMessage message =
      message_of(line_of("u : 0|8@1+", "(0.5,-10) [0|0]") + line_of("s : 8|8@1-") +
                 line_of("r : 16|8@1+", "(0.1,0) [0|0.3]") + line_of("z : 24|8@1+", "(0,0) [0|0]") +
                 line_of("f : 32|32@1-") + "SIG_VALTYPE_ 1 f : 1;");
  CHECK(packed(message, {{"u", -9.2}, {"s", -128.4}, {"r", 3 * 0.1}}) ==
        Bytes{2, 0x80, 3, 0, 0, 0, 0, 0});
  check_unpackable("Drive.u cannot be 118: its 8 bits hold -10 to 117.5", message, {{"u", 118}});
  check_unpackable("u cannot be -10.3", message, {{"u", -10.3}});
  check_unpackable("s cannot be 127.5: its 8 bits hold -128 to 127", message, {{"s", 127.5}});
  check_unpackable("s cannot be -129", message, {{"s", -129}});
  check_unpackable("r cannot be 0.31: the DBC file allows 0 to 0.3", message, {{"r", 0.31}});
  check_unpackable("r cannot be -0.01", message, {{"r", -0.01}});
  check_unpackable("factor of 0", message, {{"z", 0}});
  check_unpackable("f cannot be 1e+39", message, {{"f", 1e39}});
  check_unpackable("f cannot be nan: it must be finite", message, {{"f", std::nan("")}});
  check_unpackable("s cannot be inf", message, {{"s", std::numeric_limits<double>::infinity()}});
  check_unpackable("s is given twice", message, {{"s", 1}, {"s", 2}});
}

TEST_CASE("64-bit integers are refused just past their ends") {
  const DbcMessage plain = message_of(line_of("x : 0|64@1+"));
  CHECK(packed(plain, {{"x", 0x1p64 - 2048}}) == Bytes{0, 0xF8, 255, 255, 255, 255, 255, 255});
  check_unpackable("64 bits", plain, {{"x", 0x1p64}});
  const DbcMessage with_sign = message_of(line_of("x : 7|64@0-"));
  CHECK(packed(with_sign, {{"x", -0x1p63}}) == Bytes{0x80, 0, 0, 0, 0, 0, 0, 0});
  check_unpackable("64 bits", with_sign, {{"x", 0x1p63}});
}

TEST_CASE("the multiplexer follows the signals given") {
  const DbcMessage message = paged_message("SG_MUL_VAL_ 1 kp which 1-1;");
  const Bytes data{7, 0, 0, 9, 1, 0, 0, 0};
  CHECK(packed(message, {{"kp", 7}, {"count", 9}}) == data);
  CHECK(packed(message, {{"kp", 7}, {"count", 9}, {"which", 1}}) == data);
  CHECK(unpacked(message, "kp", data) == 7);
  CHECK(!unpacked(message, "kd", data));
  CHECK(!unpacked(message, "kp", {7, 0, 0, 9}));
  check_unpackable("kp (page 1) and kd (page 2)", message, {{"kp", 1}, {"kd", 1}});
  check_unpackable("which (page 2) and kp (page 1)", message, {{"which", 2}, {"kp", 1}});

  const auto companions = [&](const Given& given) {
    Names names;
    for (const auto* one : page_of(message, values_of(message, given))) names.push_back(one->name);
    return listed(names);
  };
  CHECK(companions({{"kp", 0}}) == "kp, ki, count, which");
  CHECK(companions({{"which", 2}}) == "kd, count, which");
  CHECK(companions({{"count", 0}}) == "count, which");
}

TEST_CASE("extended multiplexing is refused") {
  for (const char* ranges : {"which 1-3", "which 1-1, 4-4", "which 2-2", "count 1-1"}) {
    const DbcMessage message = paged_message(std::string("SG_MUL_VAL_ 1 kp ") + ranges + ";");
    check_unpackable("line 7: kp needs extended multiplexing", message, {{"kp", 1}});
    check_refuses<std::runtime_error>("extended", [&] { unpacked(message, "kp", Bytes(8)); });
  }
  check_unpackable("extended multiplexing", paged_message(line_of("sub m1M : 40|2@1+")), {});
  check_unpackable("extended multiplexing", paged_message(line_of("second M : 40|2@1+")), {});
}

TEST_CASE("value names give physical values") {
  const DbcSignal mode =
      message_of(line_of("mode : 0|8@1-", "(2,1) [0|0]") +
                 R"(VAL_ 1 mode 3 "run; \"fast\"" -2 "back" 255 "none" 4 "spare" 5 "spare" ;)")
          .signals.at(0);
  CHECK(value_named(mode, "run; \"fast\"") == 7);
  CHECK(value_named(mode, "back") == -3);
  CHECK(value_named(mode, "none") == -1);
  CHECK(!value_named(mode, "idle"));
  check_refuses<InputError>("both 9 and 11", [&] { value_named(mode, "spare"); });
}

TEST_CASE("an id is extended if it is marked or needs more than 11 bits") {
  const Dbc dbc = parse_dbc("BO_ 5 A: 0 N\nBO_ 2147483653 B: 0 N\nBO_ 2048 C: 0 N\n");
  std::string texts;
  for (const DbcMessage& message : dbc.messages) {
    texts += message.fault + slcan_text({message.id, message.extended});
  }
  CHECK(texts == "t0050\rT000000050\rT000008000\r");
}

TEST_CASE("long names are found, as are their short forms") {
  const Dbc dbc = parse_dbc("BO_ 1 Dri: 8 N\n" + line_of("ga : 0|32@1+") +
                            "BA_DEF_DEF_ \"SystemSignalLongSymbol\" \"\";\n"
                            "BA_ \"SystemMessageLongSymbol\" BO_ 1 \"Drive\";\n"
                            "BA_ \"SystemSignalLongSymbol\" SG_ 1 ga \"gain\";\n"
                            "SIG_VALTYPE_ 1 ga : 1;\n");
  const DbcMessage& message = message_named(dbc, "Drive");
  CHECK(find_message(dbc, "Dri") == &message);
  CHECK(signal_named(message, "ga").name == "gain");
  CHECK(signal_named(message, "gain").kind == DbcSignal::Kind::float32);
  check_refuses<InputError>("did you mean \"Drive\"", [&] { message_named(dbc, "drive"); });
  check_refuses<InputError>("did you mean \"gain\"", [&] { signal_named(message, "gian"); });
}

TEST_CASE("an unusable message leaves the others usable") {
  const std::string head = "BO_ 2 Bad: 4 N\n";
  const std::string x = line_of("x : 0|8@1+");
  const std::vector<std::pair<std::string, std::string>> cases{
      {"line 2: it has 64 bytes", "BO_ 2 Bad: 64 N\n" + line_of("x : 500|8@1+")},
      {"belong to no message", "BO_ 3221225472 VECTOR__INDEPENDENT_SIG_MSG: 0 N\n" + x},
      {"more than 29 bits", "BO_ 4294967295 Bad: 8 N\n"},
      {"line 3 has the same id", head + "BO_ 2 Twin: 8 N\n"},
      {"line 3 has the same name", head + "BO_ 3 Bad: 8 N\n"},
      {"two of its signals are named x", head + x + line_of("x : 8|8@1+")},
      {"x needs a frame of 5 bytes", head + line_of("x : 25|8@1+")},
      {"x needs a frame of 5 bytes", head + line_of("x : 24|2@0+")},
      {"x has no bits", head + line_of("x : 0|0@1+")},
      {"byte order @4", head + line_of("x : 0|8@4-")},
      {"x and y overlap", head + x + line_of("y : 0|2@0+")},
      {"x and y overlap", head + line_of("s M : 8|1@1+") + x + line_of("y m0 : 7|1@1+")},
      {"no signal is marked M", head + line_of("x m0 : 0|8@1+")},
      {"x is marked \"m\"", head + line_of("x m : 0|8@1+")},
      {"cannot select", head + line_of("s M : 8|1@1+") + line_of("x m2 : 0|8@1+")},
      {"multiplexer s is a float", head + line_of("s M : 0|32@1+") + "SIG_VALTYPE_ 2 s : 1;"},
      {"a float of 32", head + x + "SIG_VALTYPE_ 2 x : 1;"},
      {"value type 3", head + x + "SIG_VALTYPE_ 2 x : 3;"},
      {"line 4: SIG_VALTYPE_ names y", head + x + "SIG_VALTYPE_ 2 y : 1;"}};
  for (const auto& [cause, text] : cases) {
    const Dbc dbc = parse_dbc("BO_ 1 Good: 2 N\n" + text);
    CHECK(packed(message_named(dbc, "Good"), {}) == Bytes(2));
    check_refuses<InputError>(cause, [&] { message_named(dbc, dbc.messages.at(1).name); });
    check_unpackable(cause, dbc.messages.at(1), {});
  }
}

TEST_CASE("DBC files are read as tools save them") {
  for (const char* head :
       {"\xEF\xBB\xBFVERSION \"\"\n", "// by hand\n", "NS_ : CM_ BA_\nBS_:\nBU_:\n\tHost\n\tNode\n",
        "NS_ :\n\tCM_\n\tBA_\n\tVAL_\n\tSIG_VALTYPE_\n\tSG_MUL_VAL_\n\nBS_:\n\nBU_: Host Node\n",
        "VAL_TABLE_ state 1 \"on;\" 0 \"BO_ \" ;\nVAL_TABLE_ empty ;\n"}) {
    const std::string whole = fmt::format("{}{}{}", head, gains_message, gains_types);
    for (const std::string ending : {"\n", "\r\n", "\r"}) {
      std::string text;
      for (const char c : whole) {
        text += c == '\n' ? ending : std::string(1, c);
      }
      check_gains_file(text);
    }
  }
  check_gains_file(gains_types + gains_message);
  check_gains_file(
      "BO_\t27  Axis0_Set_Vel_Gains :8\tHost\n"
      "SG_ Vel_Gain:0|32@1-(1E+000,-0)[-1.79769313486232E+308|1.79769313486232E+308]\"\"A,\n B\n"
      "\tSG_\tVel_Integrator_Gain : 32 | 32 @ 1 + ( +1. , .0 ) [ 0 | 3.4e38 ] \"\" // \"i\"\n"
      "SIG_VALTYPE_ 27 Vel_Gain 1; SIG_VALTYPE_ 27 Vel_Integrator_Gain: 1");
}

TEST_CASE("comments and attributes neither add nor hide anything") {
  for (const char* middle :
       {"CM_ BO_ 27 \"one;\nBO_ 9 Ghost: 8 N\n SG_ g : 0|8@1+ (1,0) [0|0] \\\"\\\" N\n\";",
        "CM_ \"say \\\"go\\\";\nBO_ 9 Ghost: 8 N\n\";", "CM_ \"the \"bare\" kind\nand \"more\"\";",
        "CM_ \"split at \";\" marks\";", "CM_ \"a 5\" disc\";", "CM_ \"a 5\\\" disc\";",
        "CM_ \"in C:\\rigs\\\";", "CM_ \"no semicolon\"", "CM_ \"\xB0 \x93hot\x94\" ;", "CM_ \"\";",
        "BA_ \"Path\" \"C:\\\";", "BA_ \"Note\" BO_ 27 \"two\nlines\";",
        "BA_DEF_ BO_ \"Send\" ENUM \"a;\",\"b\";\nBA_ \"Send\" BO_ 27 1;",
        "EV_ e: 0 [0|1] \"\" 0 1 DUMMY_NODE_VECTOR0 N;\nVAL_ e 0 \"off\";",
        "VAL_ 27 Vel_Gain 0 \"off\"", "VAL_ 99 gone 0 \"off\";", "BO_TX_BU_ 27 : A,B;"}) {
    check_gains_file(fmt::format("{}{}\n{}CM_ \"last\";\n", gains_message, middle, gains_types));
  }
}

TEST_CASE("units keep their bytes") {
  for (const std::string unit : {"\xB0/s", "\xC2\xB5m", "5\"", "1:10", "a\\"}) {
    const std::string line = " SG_ x : 0|8@1+ (1,0) [0|0] \"" + unit + "\" Host\n";
    CHECK(message_of(line).signals.at(0).unit == unit);
  }
}

TEST_CASE("bad DBC syntax is refused with its line") {
  const std::string head = "CM_ \"two\r\nlines\";\r\nBO_ 1 A: 8 N\n";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"line 1: expected a DBC keyword, such as BO_ or SG_, not \"\\xff\\xfeB\"", "\xFF\xFE\x42"},
      {"line 1: the file ends without any message", ""},
      {"line 1: a signal (SG_) comes before", line_of("x : 0|8@1+")},
      {"line 4: expected a DBC keyword", head + "SIG_VALTYP_ 1 x : 1;"},
      {"line 4: expected a message id", head + "BO_ 0x1B B: 8 N"},
      {"line 4: expected a message id", head + "BO_ 4294967296 B: 8 N"},
      {"line 4: expected \"|\", but the file ends", head + " SG_ x : 0"},
      {"line 4: expected \"+\" or \"-\"", head + line_of("x : 0|8@1")},
      {"decimals take a point", head + line_of("x : 0|8@1+", "(0,5,0) [0|0]")},
      {"the factor must be finite", head + line_of("x : 0|8@1+", "(1e999,0) [0|0]")},
      {"expected the minimum", head + line_of("x : 0|8@1+", "(1,0) [nan|0]")},
      {"line 4: a string has no closing quote", head + "CM_ \"open\n" + gains_types},
      {"line 4: a string is not closed", head + "BA_DEF_ \"open;\n" + gains_types + "CM_ \"\";"},
      {"line 4: expected \";\"", head + "VAL_ 1 x 0 \"a\" b;"},
      {"16 MiB at most", std::string(largest_dbc + 1, ' ')}};
  for (const auto& row : cases) {
    check_refuses<InputError>(row.first, [&] { parse_dbc(row.second); });
  }
}

}  // namespace gaintune::wire_testing
