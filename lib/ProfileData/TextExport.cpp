#include "ProfileData/TextExport.h"
#include "ProfileData/Codec.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Base64.h"

using namespace llvm;

namespace flowkeep {

using Kind = TextProfile::Kind;

static std::string encodeCode(const PortableFunction &F) {
  Encoder Out;
  Out.text(F.Module.SourcePath);
  Out.number(F.Module.Fingerprint);
  Out.number(F.Unit.has_value());
  Out.text(F.How.Level);
  Out.number(F.How.SpecialisesFunctions);
  F.CFG.encode(Out);
  Out.number(F.Layout.has_value());
  if (F.Layout)
    F.Layout->encode(Out);
  return encodeBase64(Out.finish());
}

static Error decodeCode(const TextProfile::Word &Code, PortableFunction &F) {
  std::vector<char> Bytes;
  bool IsBase64 = !errorToBool(decodeBase64(Code.Text, Bytes));
  Decoder In({Bytes.data(), Bytes.size()});
  F.Module = {In.text(), In.number()};
  if (In.number(1))
    F.Unit = F.Module;
  F.How = {In.text(), bool(In.number(1))};
  F.CFG = Shape::decode(In);
  if (In.number(1))
    F.Layout = StockLayout::decode(In);
  // No function has as many selects as that.
  In.require(IsBase64 && F.CFG.NumSelects < 1 << 24);
  return errorToBool(In.finish(true).takeError())
             ? Code.error("this is not a function's code as `flowkeep convert` "
                          "writes it")
             : Error::success();
}

static std::string quoted(StringRef Name) {
  if (!Name.empty() && all_of(Name, [](char C) {
        return isAlnum(C) || C == '_' || C == '.' || C == '$';
      }))
    return Name.str();
  std::string Text;
  raw_string_ostream OS(Text);
  printEscapedString(Name, OS);
  return '"' + Text + '"';
}

static void writeFunction(raw_ostream &OS, const PortableFunction &F) {
  auto Number = [IsExact = F.isExact()](uint64_t N) {
    return (IsExact ? " " : " ~") + utostr(N);
  };
  OS << "\nfunction " << quoted(F.Name) << "\n  code " << encodeCode(F)
     << "\n  entry" << Number(F.Blocks.front().Executions.valueOr(0)) << '\n';
  for (auto [Index, B, Leak] : enumerate(F.Blocks, F.leaks())) {
    std::string Name = quoted(F.CFG.nameOf(Index));
    ArrayRef<unsigned> Targets = F.CFG.Blocks[Index].Successors;
    for (auto [Successor, Taken, Target] : enumerate(B.Edges, Targets)) {
      if (!Taken.valueOr(0))
        continue;
      if (Targets.size() > 2 || count(Targets, Target) > 1)
        OS << "  successor " << Name << ' ' << Successor;
      else
        OS << "  edge " << Name << " -> " << quoted(F.CFG.nameOf(Target));
      OS << Number(Taken.value()) << '\n';
    }
    if (Leak)
      OS << (Leak > 0 ? "  leak " : "  gain ") << Name
         << Number(uint64_t(Leak > 0 ? Leak : -Leak)) << '\n';
  }
  for (auto [Index, Arms] : enumerate(F.Selects))
    if (Arms.True.valueOr(0) || Arms.False.valueOr(0))
      OS << "  select \"#" << Index << '"' << Number(Arms.True.valueOr(0))
         << Number(Arms.False.valueOr(0)) << '\n';
}

std::string writeTextProfile(const PortableProfile &Profile) {
  std::string Text;
  raw_string_ostream OS(Text);
  OS << "version " << TextProfile::Version << '\n';
  for (const PortableFunction &F : Profile.Functions)
    writeFunction(OS, F);
  return Text;
}

namespace {

/// What a function with its code leaves out is zero.
class CountReader {
public:
  explicit CountReader(PortableFunction &F) : F(F), Leaks(F.CFG.Blocks.size()) {
    for (auto [Index, B] : enumerate(F.CFG.Blocks)) {
      Blocks[F.CFG.nameOf(Index)] = Index;
      F.Blocks.push_back({Count::zero(), {}});
      F.Blocks.back().Edges.assign(B.Successors.size(), Count::zero());
    }
    F.Selects.assign(F.CFG.NumSelects, {Count::zero(), Count::zero()});
  }

  Error read(const TextProfile::Statement &S) {
    IsExact &= all_of(S.Counts, std::mem_fn(&Count::isExact));
    if (S.What == Kind::Entry) {
      F.Blocks.front().Executions = S.Counts[0];
      return Error::success();
    }
    if (S.What == Kind::Block)
      return S.Keyword.error("after a 'code' line, give a block's edges, from "
                             "which its count follows");
    StringRef Name = S.Names[0].Text;
    if (unsigned Index = 0; S.What == Kind::Select) {
      if (!Name.consume_front("#") || !to_integer(Name, Index, 10) ||
          Index >= F.Selects.size())
        return S.Names[0].error("function '" + F.Name + "' has no such select");
      F.Selects[Index] = {S.Counts[0], S.Counts[1]};
      return Error::success();
    }
    auto Block = Blocks.find(Name);
    if (Block == Blocks.end())
      return S.Names[0].error("function '" + F.Name + "' has no block '" +
                              Name + "'");
    if (S.What == Kind::Edge || S.What == Kind::Successor)
      return readEdge(S, Block->second);
    Leaks[Block->second] +=
        Wide(S.Counts[0].value()) * (S.What == Kind::Leak ? 1 : -1);
    return Error::success();
  }

  /// What is left in a block that returns is its exit.
  Error finish(const TextProfile::Word &Name) {
    for (auto [Index, B, Left] : enumerate(F.Blocks, F.leaks())) {
      Wide Exits = Left - Leaks[Index];
      if (Exits < 0 || Exits > MaxCount ||
          (Exits && !F.CFG.Blocks[Index].Exits))
        return Name.error("what enters block '" + F.CFG.nameOf(Index) +
                          "' of '" + F.Name + "' is not what leaves it");
      B.Exits = Count::exact(uint64_t(Exits));
    }
    if (Count &Entry = F.Blocks.front().Executions; !IsExact)
      Entry = Entry.demoted();
    return Error::success();
  }

private:
  Error readEdge(const TextProfile::Statement &S, unsigned Block) {
    ArrayRef<unsigned> Targets = F.CFG.Blocks[Block].Successors;
    size_t Index = Targets.size();
    if (S.What == Kind::Successor)
      to_integer(S.Names[1].Text, Index, 10);
    else if (auto Target = Blocks.find(S.Names[1].Text); Target != Blocks.end())
      Index = find(Targets, Target->second) - Targets.begin();
    if (Index >= Targets.size())
      return S.Names[1].error("block '" + S.Names[0].Text +
                              "' has no such successor");
    F.Blocks[Block].Edges[Index] = S.Counts[0];
    return Error::success();
  }

  PortableFunction &F;
  StringMap<unsigned> Blocks;
  std::vector<Wide> Leaks;
  bool IsExact = true;
};

} // namespace

Expected<PortableProfile> readTextProfile(const TextProfile &Text) {
  PortableProfile Profile;
  for (const TextProfile::Function &Given : Text.Functions) {
    if (Given.Code.Text.empty())
      return Given.Name.error("function '" + Given.Name.Text +
                              "' has no 'code' line, though others have");
    PortableFunction &F = Profile.Functions.emplace_back();
    F.Name = Given.Name.Text;
    if (Error E = decodeCode(Given.Code, F))
      return E;
    CountReader Counts(F);
    for (const TextProfile::Statement &S : Given.Statements)
      if (Error E = Counts.read(S))
        return E;
    if (Error E = Counts.finish(Given.Name))
      return E;
  }
  return Profile;
}

} // namespace flowkeep
