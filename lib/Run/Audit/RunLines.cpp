#include "Run/Audit/RunLines.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/StringSaver.h"

using namespace llvm;

namespace flowkeep {

using Words = std::vector<std::string>;

/// Splits a line of shell into commands, whose redirections are words of their
/// own.
static std::vector<Words> commandsOf(StringRef Line) {
  std::vector<std::string> Texts(1);
  char Quote = 0;
  for (char C : join(split(Line, "2>&1"), "")) {
    if (C == Quote || (!Quote && (C == '\'' || C == '"')))
      Quote = Quote ? 0 : C;
    if (!Quote && StringRef("|&;").contains(C))
      Texts.emplace_back();
    else if (!Quote && (C == '<' || C == '>'))
      Texts.back() += {' ', C, ' '};
    else
      Texts.back() += C;
  }
  BumpPtrAllocator Memory;
  StringSaver Saver(Memory);
  std::vector<Words> Commands;
  for (const std::string &Text : Texts) {
    SmallVector<const char *> Split;
    cl::TokenizeGNUCommandLine(Text, Saver, Split);
    if (!Split.empty())
      Commands.emplace_back(Split.begin(), Split.end());
  }
  return Commands;
}

static bool isOpt(StringRef Word) {
  return sys::path::filename(Word).ltrim('%').rtrim("-0123456789") == "opt";
}

/// These only say what opt prints, writes or checks.
static bool isOfOutput(StringRef Name) {
  return is_contained({"S", "f", "o", "aa-pipeline", "disable-output",
                       "disable-verify", "stats", "time-passes"},
                      Name) ||
         any_of(std::array{"debug", "pass-remarks", "preserve-bc",
                           "preserve-ll", "print", "verify"},
                [&](StringRef Start) { return Name.starts_with(Start); });
}

/// Replaces the substitutions that every suite has. A longer name, such as
/// `%plugin`, is the suite's own, and stays.
static std::string substitute(StringRef Word, StringRef Test) {
  StringRef Folder = sys::path::parent_path(Test);
  std::string Text = Word.split('%').first.str();
  for (StringRef Part : drop_begin(split(Word, '%'))) {
    StringRef Name =
        Part.take_while([](char C) { return isAlnum(C) || C == '_'; });
    if (Name == "s")
      Text += Test;
    else if (Name == "S" || Name == "p")
      Text += Folder.empty() ? "." : Folder;
    else
      Text += ("%" + Name).str();
    Text += Part.drop_front(Name.size());
  }
  return Text;
}

static void readOption(StringRef Word, ArrayRef<std::string> &Rest,
                       OptRun &Run) {
  auto [Name, Value] = Word.ltrim('-').split('=');
  cl::Option *Known = cl::getRegisteredOptions().lookup(Name);
  bool IsTarget =
      is_contained({"data-layout", "march", "mattr", "mcpu", "mtriple"}, Name);
  bool IsPipeline = Name == "passes" || Name == "p";
  if (!Word.contains('=') && !Rest.empty() &&
      (IsTarget || IsPipeline ||
       is_contained({"o", "aa-pipeline", "debug-only", "load"}, Name) ||
       (Known && Known->getValueExpectedFlag() == cl::ValueRequired)))
    Value = Rest.consume_front();
  std::string Whole = ("-" + Name + (Value.empty() ? "" : "=")).str() +
                      substitute(Value, Run.Test);
  // A plugin that only lit can find is for the user to name.
  bool IsLitsPlugin = Name == "load" || (Name == "load-pass-plugin" &&
                                         StringRef(Whole).contains('%'));
  if (IsPipeline)
    Run.Passes = Value;
  else if (Name.size() == 2 && Name[0] == 'O')
    Run.Passes = ("default<" + Name + ">").str();
  else if (IsTarget)
    Run.Target.push_back(Whole);
  else if (isOfOutput(Name) || IsLitsPlugin)
    return;
  else if (StringRef(Whole).contains('%'))
    Run.Problem = "only lit can work out " + Whole;
  else
    Run.Flags.push_back(Whole);
}

static void readCommand(ArrayRef<std::string> Rest, OptRun &Run) {
  bool ReadsTest = false;
  while (!Rest.empty()) {
    StringRef Word = Rest.consume_front();
    if (Word == ">" && !Rest.empty() && Rest.front() != ">")
      Rest = Rest.drop_front();
    else if (Word.size() > 1 && Word.starts_with("-"))
      readOption(Word, Rest, Run);
    else
      ReadsTest |= Word == "%s";
  }
  if (Run.Passes.empty())
    Run.Problem = "it names no passes";
  else if (!ReadsTest)
    Run.Problem = "its input is not the test's own file";
}

std::vector<OptRun> readRunLines(StringRef Path, StringRef Text) {
  std::vector<OptRun> Runs;
  std::string Joined;
  unsigned First = 0;
  for (auto [Index, Line] : enumerate(to_vector(split(Text, '\n')))) {
    if (!Line.contains("RUN:"))
      continue;
    if (Joined.empty())
      First = Index + 1;
    StringRef Part = Line.split("RUN:").second.trim();
    bool GoesOn = Part.consume_back("\\");
    Joined += (Part + " ").str();
    if (GoesOn)
      continue;
    for (const Words &Command : commandsOf(std::exchange(Joined, ""))) {
      auto Program = find_if(Command, isOpt);
      if (Program == Command.end() ||
          !is_contained(
              {StringRef(*Program), StringRef("env"), StringRef("not")},
              Command.front()))
        continue;
      OptRun Run{Path.str(), First};
      readCommand(ArrayRef(Command).drop_front(Program - Command.begin() + 1),
                  Run);
      if (Command.front() == "not")
        Run.Problem = "it expects opt to fail";
      if (none_of(Runs, [&](const OptRun &Old) {
            return std::tie(Old.Passes, Old.Flags, Old.Target, Old.Problem) ==
                   std::tie(Run.Passes, Run.Flags, Run.Target, Run.Problem);
          }))
        Runs.push_back(std::move(Run));
    }
  }
  if (Runs.empty())
    Runs.push_back({Path.str(), 0, "", {}, {}, "no RUN line uses opt"});
  return Runs;
}

} // namespace flowkeep
