#include "Trace/Machine/AArch64/Opcodes.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/CodeGen/TargetOpcodes.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace flowkeep {

using Form = AArch64Form;

/// The letters of a name give the width in memory. `S` before another letter
/// means that the value is sign-extended.
static unsigned bytesOf(StringRef Letters, unsigned Default = 0) {
  if (Letters.size() > 1)
    Letters.consume_front("S");
  return StringSwitch<unsigned>(Letters.take_front())
      .CaseLower("b", 1)
      .CaseLower("h", 2)
      .CasesLower({"s", "w"}, 4)
      .CasesLower({"d", "x"}, 8)
      .CaseLower("q", 16)
      .Default(Default);
}

static unsigned numberOf(StringRef Text) {
  unsigned Number = StringSwitch<unsigned>(Text)
                        .Case("One", 1)
                        .Case("Two", 2)
                        .Case("Three", 3)
                        .Case("Four", 4)
                        .Default(0);
  Text.getAsInteger(10, Number);
  return Number;
}

namespace {

/// Matches a whole name, and keeps the groups of the last match.
struct Name {
  bool is(const Twine &Pattern) {
    return Regex(("^(" + Pattern + ")$").str()).match(Text, &Groups);
  }
  StringRef operator[](unsigned Group) const { return Groups[Group + 1]; }

  StringRef Text;
  SmallVector<StringRef> Groups = {};
};

} // namespace

constexpr StringRef Widths = "(BB|HH|S[BH][WX]|SW|[BHSDQWX])";

/// Loads and stores of one register, of a pair, and of NEON's structures.
static Form plainForm(Name N) {
  if (N.is("(LD|ST)R" + Widths + "(ui|ro[WX]|l)"))
    return {StringSwitch<Form::ModeT>(N[3])
                .Case("ui", Form::Immediate)
                .Case("l", Form::Literal)
                .Default(Form::Indexed),
            bytesOf(N[2]), bytesOf(N[2])};
  if (N.is("(LD|ST)[UT]?R" + Widths + "(i|pre|post)"))
    return {N[3] == "post" ? Form::PostIndex : Form::Immediate, bytesOf(N[2])};
  if (N.is("(LD|ST)T?N?P(SW|[SDQWX])?(i|pre|post)"))
    return {N[3] == "post" ? Form::PostIndex : Form::Immediate,
            2 * bytesOf(N[2], 8), bytesOf(N[2], 8)};
  if (N.is("(LD|ST)[1-4](One|Two|Three|Four)v([0-9]+)([bhsd])(_POST)?"))
    return {Form::Base, numberOf(N[2]) * numberOf(N[3]) * bytesOf(N[4])};
  if (N.is("LD([1-4])Rv[0-9]+([bhsd])(_POST)?"))
    return {Form::Base, numberOf(N[1]) * bytesOf(N[2])};
  if (N.is("(LD|ST)([1-4])i([0-9]+)(_POST)?"))
    return {Form::Base, numberOf(N[2]) * numberOf(N[3]) / 8};
  if (N.is("JumpTableDest([0-9]+)"))
    return {Form::JumpTable, numberOf(N[1]) / 8, numberOf(N[1]) / 8};
  return {};
}

/// Loads that acquire, and stores that release.
static Form orderedForm(Name N) {
  if (N.is("(LDAPUR|STLUR)(S[BH][WX]|SW|[BHWXbhsdq])?i"))
    return {Form::Immediate, bytesOf(N[2], 4)};
  if (N.is("(LDAR|LDLAR|LDAPR|STLR|STLLR|LDIAPP|STILP)([BHWX])(pre|post)?"))
    return {N[3] == "pre" ? Form::Decrement : Form::Base,
            bytesOf(N[2]) * (N[1].ends_with("P") ? 2 : 1)};
  if (N.is("LDAP1|STL1"))
    return {Form::Base, 8};
  if (N.is("(LDAP?|STL)Pi"))
    return {Form::Base, 16};
  return {};
}

static Form exclusiveForm(Name N) {
  if (N.is("(LDA?|STL?)T?X([RP])([BHWX])r?"))
    return {Form::Base, bytesOf(N[3]) * (N[2] == "P" ? 2 : 1)};
  return {};
}

/// Those that read, modify and write.
static Form updateForm(Name N) {
  if (N.is("(CASP?|SWP|LDT?(ADD|CLR|EOR|SET|[SU]MAX|[SU]MIN))T?A?L?T?([BHWX])"))
    return {Form::Base, bytesOf(N[3]) * (N[1] == "CASP" ? 2 : 1)};
  if (N.is("(SWP|LDCLR|LDSET)PA?L?"))
    return {Form::Base, 16};
  if (N.is("(LD|ST)B?F(ADD|MAX|MIN)(NM)?A?L?([HSD])?"))
    return {Form::Base, bytesOf(N[4], 2)};
  return {};
}

/// LLVM also says that an instruction loads or stores in order to keep it in
/// its place, and does not say so of some that do.
static bool hasUnknownAccesses(Name N, const MCInstrDesc &Description,
                               bool HasPointer) {
  if (N.is("(LOADgot|LOADauth|TLSDESC_|BR_JumpTable|KCFI_CHECK|HOM_|GCS|"
           "RestoreZA|CommitZA|STCPH|HWASAN|(G?LD|S?ST)[1NFR]).*"))
    return true;
  return (Description.mayLoad() || Description.mayStore()) &&
         (HasPointer || !isTargetSpecificOpcode(Description.getOpcode())) &&
         !N.is("PRF.*|SPACE|MSR_FPMR");
}

AArch64Form classifyAArch64(unsigned Opcode, const MCInstrInfo &Opcodes,
                            const MCRegisterInfo &Registers) {
  const MCInstrDesc &Description = Opcodes.get(Opcode);
  Name N{Opcodes.getName(Opcode)};
  auto ClassOf = [&](const MCOperandInfo &Operand) -> StringRef {
    return Operand.RegClass < 0 ? ""
                                : Registers.getRegClassName(
                                      &Registers.getRegClass(Operand.RegClass));
  };
  ArrayRef<MCOperandInfo> Operands = Description.operands();
  for (auto *Family : {plainForm, orderedForm, exclusiveForm, updateForm}) {
    Form Found = Family(N);
    if (!Found.Size)
      continue;
    Found.Reads = Family == updateForm || !N.Text.starts_with("ST");
    Found.Writes = Family == updateForm || !Found.Reads;
    Found.IsAtomic = Family != plainForm;
    Found.IsExclusive = Family == exclusiveForm;
    Found.Operand = Description.getNumDefs();
    while (Found.Mode != Form::Literal && Found.Mode != Form::JumpTable &&
           ClassOf(Operands[Found.Operand]) != "GPR64sp")
      ++Found.Operand;
    return Found;
  }
  bool HasPointer = any_of(Operands, [&](const MCOperandInfo &Operand) {
    return ClassOf(Operand).starts_with("GPR64");
  });
  return {hasUnknownAccesses(N, Description, HasPointer) ? Form::Unknown
                                                         : Form::NoAccess};
}

} // namespace flowkeep
