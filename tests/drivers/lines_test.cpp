#include "drivers/wire/lines.hpp"

#include "drivers/device/clock.hpp"
#include "support/checks.hpp"

namespace gaintune::testing {
namespace {

std::optional<std::vector<double>> matched(const char* pattern, const char* line) {
  std::vector<double> numbers;
  return Pattern(pattern).match(line, numbers) ? std::optional(numbers) : std::nullopt;
}

}  // namespace

TEST_CASE("lines end at CR or LF, across reads, and an overlong one is dropped whole") {
  LineSplitter splitter;
  Names lines;
  for (const std::string& piece :
       Names{"a\r\nb", "c\r", std::string(3000, '1'), std::string(3000, '1'), "1,2\nd\n", "e"}) {
    splitter.add(piece);
    while (const auto line = splitter.next()) lines.emplace_back(*line);
  }
  CHECK(lines == Names{"a", "bc", "d"});
}

TEST_CASE("fields are read as the Serial Plotter reads them") {
  std::vector<LineField> fields;
  REQUIRE(split_fields("pos:1.5\tvel: -2e-3, u=+3;ovf -inf nan", fields));
  REQUIRE(fields.size() == 6);
  CHECK(fields[1].label == "vel");
  CHECK(fields[1].value == -2e-3);
  CHECK(fields[2].value == 3);
  CHECK(fields[3].value == HUGE_VAL);
  CHECK(fields[4].value == -HUGE_VAL);
  CHECK(std::isnan(fields[5].value));
  for (const char* line : {"1.2.3,4", "12abc", "info 1", "y:", ":1", "--1"})
    CHECK_FALSE(split_fields(line, fields));
}

TEST_CASE("a pattern matches whole lines") {
  using Numbers = std::vector<double>;
  CHECK(matched("P={kp} D={kd}", " P=1.5 \t D=-2 ") == Numbers{1.5, -2});
  CHECK(matched("{p},{},{d}", "+0050.0,+0020.0, +000.5") == Numbers{50, 0.5});
  CHECK(matched("*: {x} *", "a: b: 3 volts") == Numbers{3});
  CHECK(matched("{{{x}}}", "{4}") == Numbers{4});
  CHECK_FALSE(matched("{x}", "1,2"));
  CHECK_FALSE(matched("OK", "NOT OK"));
  CHECK_FALSE(matched("1", "11"));
  check_complains("no partner", [] { matched("P {kp", ""); });
}

TEST_CASE("numbers are sent short, and with no exponent") {
  CHECK(plain_number(1.234567891e-7, 6) == "0.000000123457");
  CHECK(plain_number(-2500, 6) == "-2500");
  CHECK(plain_number(1e7, 3) == "10000000");
  CHECK(plain_number(0.1 + 0.2, 6) == "0.3");
  CHECK(plain_number(9.9999999, 6) == "10");
}

TEST_CASE("a clock's wrap is told from a reboot") {
  DeviceClock clock(1e-6, 4294967296);
  CHECK(clock.advance(4294966296, 0.5, false) == 0);
  CHECK(*clock.advance(1000, 0.5, false) == near(0.002, 1e-12));
  CHECK_FALSE(clock.advance(10, 0.5, false));

  DeviceClock zeroed(1, 0);
  zeroed.advance(500, 0.5, true);
  CHECK(zeroed.advance(0, 0.5, true) == 0);
  CHECK(zeroed.advance(0.25, 0.5, true) == 0.25);
  CHECK_FALSE(zeroed.advance(0, 0.5, true));
}

}  // namespace gaintune::testing
