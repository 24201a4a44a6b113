#include "RandomProgram.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace flowkeep {
namespace {

class Generator {
public:
  Generator(std::mt19937 &Random, raw_ostream &OS) : Random(Random), OS(OS) {}

  void function(StringRef Name, unsigned Size) {
    MayCall = Name == "f";
    NumBlocks = Size;
    OS << "define i32 @" << Name << "(i32 %x) personality ptr @personality {\n"
       << "%state = alloca i32\n%fuel = alloca i32\n%flag = alloca i1\n"
       << "store i32 %x, ptr %state\nstore i32 0, ptr %fuel\nstore i1 false, "
          "ptr %flag\n"
       << "br label %b0\n";
    for (Block = 0; Block != NumBlocks; ++Block) {
      OS << formatv("b{0}:\n%v{0} = load i32, ptr %state\n", Block);
      for (unsigned Left = below(3); Left; --Left)
        statement();
      terminator();
    }
    OS << formatv("b{0}:\n%last = load i32, ptr %state\nret i32 %last\n}\n",
                  NumBlocks);
  }

private:
  unsigned below(unsigned Limit) { return Random() % Limit; }
  std::string ahead() {
    return formatv("label %b{0}", std::min(NumBlocks, Block + 1 + below(3)));
  }

  template <typename... ArgsT>
  std::string value(const char *Format, ArgsT... Args) {
    std::string Name = formatv("%t{0}", NumValues++);
    OS << Name << " = " << formatv(Format, Args...) << '\n';
    return Name;
  }
  std::string mixed() {
    return value("lshr i32 {0}, 3",
                 value("mul i32 %v{0}, {1}", Block, (2 * below(500)) + 1));
  }
  std::string condition() {
    return value("icmp ult i32 {0}, {1}", value("and i32 {0}, 15", mixed()),
                 below(17));
  }
  std::string riskyCall() {
    return formatv(MayCall && below(3) ? "i32 @g(i32 {0})"
                                       : "void @throw_on(i32 {0})",
                   mixed());
  }
  void assign(const std::string &Value) {
    OS << "store i32 " << Value << ", ptr %state\n";
  }

  void statement() {
    switch (below(9)) {
    case 0:
      OS << formatv("call void @exit_on(i32 {0})\n", mixed());
      break;
    case 1:
      OS << formatv("call {0}\n", riskyCall());
      break;
    case 2:
      OS << formatv("call void @note(i32 %v{0})\n", Block);
      break;
    case 3: {
      std::string Condition = condition();
      assign(value("select i1 {0}, i32 {1}, i32 %x", Condition, mixed()));
      break;
    }
    case 4:
    case 5:
      OS << formatv("store i1 {0}, ptr %flag\n",
                    below(2) ? condition() : "true");
      break;
    default:
      assign(value("add i32 {0}, %x", mixed()));
    }
  }

  void branch(const std::string &Condition, const std::string &True) {
    OS << formatv("br i1 {0}, {1}, {2}\n", Condition, True, ahead());
  }

  void terminator() {
    switch (below(12)) {
    case 0: {
      std::string Spent = value("add i32 {0}, 1", value("load i32, ptr %fuel"));
      OS << "store i32 " << Spent << ", ptr %fuel\n";
      std::string Condition =
          value("icmp ult i32 {0}, {1}", Spent, value("and i32 %x, 7"));
      branch(Condition, formatv("label %b{0}", below(Block + 1)));
      break;
    }
    case 1:
      OS << formatv("switch i32 {0}, ", value("and i32 {0}, 7", mixed()))
         << ahead() << " [";
      for (unsigned Case = below(4); Case; --Case)
        OS << " i32 " << Case << ", " << ahead();
      OS << " ]\n";
      break;
    case 2:
      OS << formatv("invoke {0} to ", riskyCall()) << ahead()
         << formatv(" unwind label %pad{0}\npad{0}:\n%e{0} = landingpad i32 "
                    "cleanup\n",
                    Block);
      OS << (below(2) ? "br " + ahead()
                      : formatv("resume i32 %e{0}", Block).str())
         << '\n';
      break;
    case 3:
      branch(condition(), formatv("label %out{0}", Block));
      OS << formatv("out{0}:\nret i32 %v{0}\n", Block);
      break;
    case 4:
    case 5:
      branch(value("load i1, ptr %flag"), ahead());
      break;
    case 6:
    case 7:
    case 8:
      branch(condition(), formatv("label %b{0}", Block + 1));
      break;
    default:
      OS << "br " << ahead() << '\n';
    }
  }

  std::mt19937 &Random;
  raw_ostream &OS;
  bool MayCall = false;
  unsigned NumBlocks = 0, Block = 0, NumValues = 0;
};

} // namespace

std::string randomProgram(std::mt19937 &Random) {
  std::string Text = "declare void @note(i32) nounwind willreturn\n"
                     "declare void @exit_on(i32) nounwind\n"
                     "declare void @throw_on(i32)\n"
                     "declare i32 @personality(...)\n";
  raw_string_ostream OS(Text);
  Generator(Random, OS).function("g", 1 + (Random() % 5));
  Generator(Random, OS).function("f", 3 + (Random() % 12));
  return Text;
}

} // namespace flowkeep
