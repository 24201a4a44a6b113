/// \file
/// {fmt}: format strings made at run time. Those that do not fit their
/// argument throw.

#define FMT_HEADER_ONLY
#include "Workload.h"
#include <fmt/format.h>
#include <fmt/printf.h>
#include <fmt/ranges.h>
#include <vector>

static std::string randomSpec(const std::string &Types, bool WithPrecision) {
  std::string Spec = "value {:";
  if (randomBelow(3) == 0)
    Spec += std::string("*") + "<^>"[randomBelow(3)];
  if (randomBelow(40) == 0)
    Spec += "+#"[randomBelow(2)];
  if (randomBelow(2))
    Spec += std::to_string(1 + randomBelow(24));
  if (WithPrecision && randomBelow(2))
    Spec += "." + std::to_string(randomBelow(25));
  if (randomBelow(4))
    Spec += randomBelow(60) ? Types[randomBelow(Types.size())] : 'q';
  return Spec + "}\n";
}

static std::string formatSomething(unsigned Kind) {
  double Real =
      (double(randomBelow(2000000)) - 500000) / (1 + randomBelow(9000));
  auto Whole = int64_t(Real * randomBelow(100000));
  switch (Kind) {
  case 0:
    return fmt::sprintf("%5d|%-8s|%.3f|%x", Whole, "label", Real,
                        randomBelow(70000));
  case 1:
    return fmt::format("{}", std::vector<int64_t>(randomBelow(6), Whole));
  case 2:
  case 3:
    return fmt::format(fmt::runtime(randomSpec("s?", true)),
                       randomBelow(2) ? "gr\xc3\xbcn\t" : "plain text");
  case 4:
  case 5:
  case 6:
    return fmt::format(fmt::runtime(randomSpec("dxXob", false)), Whole);
  default:
    return fmt::format(fmt::runtime(randomSpec("fegE", true)), Real);
  }
}

int main(int Argc, char **Argv) {
  bool Training = startWorkload(Argc, Argv);
  for (int Round = 0; Round != 20000; ++Round) {
    std::string Text;
    try {
      Text = formatSomething(randomBelow(Training ? 9 : 14));
    } catch (const fmt::format_error &Problem) {
      Text = Problem.what();
    }
    digest(Text.data(), Text.size());
  }
  return finishWorkload();
}
