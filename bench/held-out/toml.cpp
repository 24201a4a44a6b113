/// \file
/// toml++: parse settings, query them, and print them as TOML, JSON and YAML.
/// Damaged input throws.

#include "Text.h"
#include <sstream>
#include <toml++/toml.h>

static std::string randomWord() {
  return pick({"host", "port", "retry-limit", "path", "log_level", "name"});
}

static std::string randomNumber() {
  switch (randomBelow(8)) {
  case 0:
    return join({pick({"0x", "0o"}), number(1, 7), pick({"0", "17", "4_44"})});
  case 1:
    return join({number(1979, 2030), "-0", number(1, 9), "-", number(10, 28),
                 pick({"", "T07:32:00Z", " 23:59:01.25-07:00"})});
  case 2:
  case 3:
    // toml++ 3.3 has undefined behaviour when it prints a small fraction.
    return join({number(1, 999), ".", number(0, 99), pick({"", "", "e+3"})});
  default:
    return join({pick({"", "", "-"}), number(1, 9999), pick({"", "", "_000"})});
  }
}

static std::string randomString() {
  switch (randomBelow(6)) {
  case 0:
    return join({"'C:\\", randomWord(), "'"});
  case 1:
    return join(
        {"\"\"\"\n", randomWord(), " \\\n  ", randomWord(), "\n\"\"\""});
  default:
    return join({"\"", randomWord(),
                 pick({" ", "/", "\\t", "\\u00e9", "\xc3\xbc"}), randomWord(),
                 "\""});
  }
}

/// \p Numbers in ten of the leaves are numbers or dates.
static std::string randomValue(unsigned Depth, unsigned Numbers) {
  if (Depth && randomBelow(4) == 0) {
    bool IsTable = randomBelow(3) == 0;
    std::string Text = IsTable ? "{" : "[";
    for (unsigned Left = randomBelow(6); Left; --Left)
      Text += join({IsTable ? join({"k", std::to_string(Left), " = "}) : "",
                    randomValue(Depth - 1, Numbers), Left > 1 ? ", " : ""});
    return Text + (IsTable ? "}" : "]");
  }
  if (randomBelow(10) < Numbers)
    return randomNumber();
  return randomBelow(4) ? randomString() : pick({"true", "false"});
}

static std::string randomDocument(bool Training) {
  std::string Text = "# Settings\n";
  for (unsigned Table = 1 + randomBelow(6); Table; --Table) {
    Text +=
        randomBelow(3)
            ? join({"\n[", randomWord(), ".t", std::to_string(Table), "]\n"})
            : "\n[[server]]\n";
    for (unsigned Key = randomBelow(9); Key; --Key)
      Text += join({randomWord(), std::to_string(Key),
                    pick({"", "", "", ".min", ".\"a b\""}), " = ",
                    randomValue(Training ? 2 : 3, Training ? 4 : 7),
                    pick({"\n", "\n", "\r\n", " # why\n"})});
  }
  if (randomBelow(8) == 0)
    Text.insert(Text.find('\n', randomBelow(Text.size())),
                pick({"]", "=", "\"", "\nx = 1\nx = 2"}));
  return Text;
}

// NOLINTNEXTLINE(bugprone-exception-escape): bad input is caught.
int main(int Argc, char **Argv) {
  bool Training = startWorkload(Argc, Argv);
  for (int Round = 0; Round != (Training ? 200 : 150); ++Round) {
    try {
      toml::table Settings = toml::parse(randomDocument(Training));
      std::ostringstream Out;
      Out << Settings;
      if (Round % 3 == 0)
        Out << (toml::parse(Out.str()) == Settings);
      if (Round % 4 == 0)
        Out << toml::json_formatter(Settings) << toml::yaml_formatter(Settings);
      Out << Settings.at_path("server[0].port1").value_or(80);
      digest(Out.str());
    } catch (const toml::parse_error &Problem) {
      digest(Problem.description());
    }
  }
  return finishWorkload();
}
