/// \file
/// Every AArch64 opcode is recorded, reported, or touches no memory. The truth
/// is what its assembly syntax says, which the classifier does not look at.

#include "Trace/Machine/AArch64/Opcodes.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/CodeGen/TargetOpcodes.h"
#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/MCInstPrinter.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/MCTargetOptions.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/TargetSelect.h"
#include <gtest/gtest.h>

using namespace flowkeep;
using namespace llvm;

namespace {

class AArch64Opcodes : public testing::Test {
protected:
  void SetUp() override {
    InitializeAllTargetInfos();
    InitializeAllTargetMCs();
    Triple Name("aarch64-linux-gnu");
    std::string Problem;
    const Target *Found = TargetRegistry::lookupTarget(Name, Problem);
    ASSERT_TRUE(Found) << Problem;
    Opcodes.reset(Found->createMCInstrInfo());
    Registers.reset(Found->createMCRegInfo(Name));
    Syntax.reset(Found->createMCAsmInfo(*Registers, Name, {}));
    Processor.reset(Found->createMCSubtargetInfo(Name, "", "+all"));
    Printer.reset(
        Found->createMCInstPrinter(Name, 0, *Syntax, *Opcodes, *Registers));
    Printer->applyTargetSpecificCLOption("no-aliases");
  }

  AArch64Form formOf(unsigned Opcode) const {
    return classifyAArch64(Opcode, *Opcodes, *Registers);
  }

  /// With 1 for each immediate.
  std::string print(unsigned Opcode) const {
    MCInst Sample;
    Sample.setOpcode(Opcode);
    for (const MCOperandInfo &Operand : Opcodes->get(Opcode).operands())
      Sample.addOperand(
          Operand.RegClass < 0
              ? MCOperand::createImm(1)
              : MCOperand::createReg(
                    Registers->getRegClass(Operand.RegClass).getRegister(0)));
    std::string Text;
    raw_string_ostream OS(Text);
    Printer->printInst(&Sample, 0, "", *Processor, OS);
    return StringRef(Text).trim().str();
  }

  std::unique_ptr<MCInstrInfo> Opcodes;
  std::unique_ptr<MCRegisterInfo> Registers;
  std::unique_ptr<MCAsmInfo> Syntax;
  std::unique_ptr<MCSubtargetInfo> Processor;
  std::unique_ptr<MCInstPrinter> Printer;
};

} // namespace

/// The first group of \p Pattern.
static StringRef groupOf(StringRef Pattern, StringRef Text) {
  SmallVector<StringRef> Groups;
  return Regex(Pattern).match(Text, &Groups) ? Groups[1] : "";
}

static unsigned widthOf(char Letter) {
  return 1U << StringRef("bhsdq").find(Letter == 'w'   ? 's'
                                       : Letter == 'x' ? 'd'
                                                       : Letter);
}

static unsigned sizeBySyntax(StringRef Text) {
  auto [Mnemonic, Operands] = Text.split('\t');
  if (StringRef List = groupOf("\\{(.*)\\}", Operands); !List.empty()) {
    unsigned Lanes = 1;
    if (!Mnemonic.ends_with("r"))
      groupOf("\\.([0-9]+)", List).getAsInteger(10, Lanes);
    return List.count('v') * Lanes * widthOf(List.trim().back());
  }
  bool HasStatus = Regex("^stl?t?x[rp]").match(Mnemonic);
  StringRef Data = HasStatus ? Operands.split(", ").second : Operands;
  bool IsNarrow = Regex("(b|h|sw)$").match(Mnemonic);
  bool IsPair = Regex("^((ld|st)(t?n?|[al]?x|iap|il|a|ap|l)p(sw)?$|"
                      "(cas|swp|ldclr|ldset)p)")
                    .match(Mnemonic);
  return widthOf(IsNarrow ? Mnemonic.back() : Data.front()) * (IsPair ? 2 : 1);
}

TEST_F(AArch64Opcodes, RecordedFormsAgreeWithTheSyntax) {
  unsigned NumRecorded = 0;
  for (unsigned Opcode : seq(Opcodes->getNumOpcodes())) {
    AArch64Form Form = formOf(Opcode);
    if (!Form.Size || Form.Mode == AArch64Form::JumpTable)
      continue;
    ++NumRecorded;
    std::string Text = print(Opcode);
    SCOPED_TRACE(Opcodes->getName(Opcode).str() + ": " + Text);
    EXPECT_EQ(Form.Size, sizeBySyntax(Text));
    bool Updates =
        Regex("^(cas|swp|(ld|st)[tb]?[fsu]?(add|clr|eor|set|max|min))")
            .match(Text);
    EXPECT_EQ(Form.Reads, Updates || Text[0] == 'l');
    EXPECT_EQ(Form.Writes, Updates || Text[0] == 's');
    std::string Scale = std::to_string(Form.Scale);
    std::string Expected[] = {"",
                              "",
                              "[x0]",
                              "[x0, #" + Scale + "]",
                              "[x0], #" + Scale,
                              "[x0, #-" + std::to_string(Form.Size) + "]!",
                              "tx? #" + std::to_string(Log2_32(Form.Scale)) +
                                  "]",
                              "0, #4"};
    std::string Plain = Regex("(sxtw|sxtx) ").sub("tx? ", Text);
    Plain = Regex("x0, #0]").sub("x0]", Plain);
    EXPECT_TRUE(StringRef(Plain).contains(Expected[Form.Mode]));
  }
  EXPECT_GT(NumRecorded, 900U);
}

TEST_F(AArch64Opcodes, NoAccessIsDroppedInSilence) {
  unsigned NumReported = 0, NumHarmless = 0;
  for (unsigned Opcode : seq(Opcodes->getNumOpcodes())) {
    const MCInstrDesc &Description = Opcodes->get(Opcode);
    AArch64Form Form = formOf(Opcode);
    NumReported += Form.Mode == AArch64Form::Unknown;
    if (Form.Mode != AArch64Form::NoAccess)
      continue;
    bool MayAccess = Description.mayLoad() || Description.mayStore();
    NumHarmless += MayAccess;
    StringRef Name = Opcodes->getName(Opcode);
    // A pseudo-instruction has no syntax. Those of SME stand for a real one.
    if (Description.isPseudo()) {
      EXPECT_TRUE(
          !MayAccess || is_contained({"SPACE", "MSR_FPMR"}, Name) ||
          (Name.contains("_PSEUDO") && !Regex("^(LD|ST[^M])").match(Name)))
          << Name.str();
      continue;
    }
    std::string Text = print(Opcode);
    EXPECT_FALSE(Regex("\\[(x[0-9]|z[0-9]|sp)").match(Text) &&
                 !Regex("^(r?prf|adr)").match(Text))
        << Name.str() << ": " << Text;
  }
  EXPECT_GT(NumReported, 500U);
  EXPECT_GT(NumHarmless, 0U);
}
