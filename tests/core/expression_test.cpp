#include "core/expression/program.hpp"
#include "support/checks.hpp"

namespace gaintune::testing {
namespace {

double value_of(const std::string& text, double x = 3) {
  Memory memory;
  Scope scope;
  scope.names["x"] = memory.add(x);
  Program program;
  const Slot result = program.compile(parse_expression(text, "cost"), scope, memory);
  program.run(memory);
  return memory[result];
}

}  // namespace

TEST_CASE("operators bind as in mathematics") {
  const std::map<std::string, double> expected{{"1 + 2*x", 7},
                                               {"-x^2", -9},
                                               {"2^x^2", 512},
                                               {"2^-1", 0.5},
                                               {"8/2/2", 2},
                                               {"1 - 2 - x", -4},
                                               {"x*-2", -6},
                                               {"1 + 1 < x", 1},
                                               {"x >= 3 && x != 3", 0},
                                               {"0 && 0 || 1", 1},
                                               {"min(5, 4, x, 6)", 3},
                                               {"clamp(x, -1, 1)", 1},
                                               {"if(x > 0, 1, sqrt(-x))", 1},
                                               {"mod(-1, x)", 2},
                                               {"log(exp(2))", 2},
                                               {"cos(pi)", -1},
                                               {".5e1", 5},
                                               {"sign(-x)", -1}};
  for (const auto& row : expected) {
    CAPTURE(row.first);
    CHECK(value_of(row.first) == row.second);
  }
}

TEST_CASE("NaN spreads through everything") {
  for (const char* text :
       {"min(60, max(-60, x))", "min(x, 1)", "max(1, 2, x)", "clamp(x, -1, 1)", "clamp(0, x, 1)",
        "x > 0", "x != 0", "if(x, 1, 2)", "x^0", "1^x", "0*x", "0 && x", "1 || x", "sign(x)"}) {
    CAPTURE(std::string(text));
    CHECK(std::isnan(value_of(text, NAN)));
  }
}

TEST_CASE("a bad expression is refused with its place and cause") {
  const std::map<std::string, std::string> expected{
      {"0,5*x", "decimals take a point"},
      {"x=0.2", "to compare, write =="},
      {"x**2", "write ^"},
      {"2x", "expected an operator at character 2"},
      {"(x", "expected \")\" at the end"},
      {"", "cost: in \"\": expected a number"},
      {"0 < x < 1", "do not chain"},
      {"X + 1", "unknown name \"X\""},
      {"sqr(x)", "did you mean \"sqrt\"?"},
      {"clamp(x, 1)", "takes 3 arguments, not 2"},
      {"1e999", "a finite number"},
      {std::string(5000, '(') + "x", "nested more than 100"},
      {std::string(20000, '1'), "10000 characters"}};
  for (const auto& row : expected) check_complains(row.second, [&] { value_of(row.first); });
  check_complains("expected an assignment", [] { parse_assignment("u == 1", "law"); });
}

}  // namespace gaintune::testing
