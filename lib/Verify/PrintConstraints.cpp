#include "Verify/PrintConstraints.h"
#include "Profile/Sites.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace flowkeep {

using ArcInfo = FlowConstraints::ArcInfo;
using Statement = FlowConstraints::Statement;

ConstraintNames::ConstraintNames(const Function &F)
    : Blocks(F.getMaxBlockNumber()) {
  SiteNames Names(*F.getParent());
  for (const BasicBlock &BB : F)
    Blocks[BB.getNumber()] = (BB.hasName() ? "" : "%") + Names.of(BB);
}

std::string ConstraintNames::ofArc(const FlowConstraints &S, ArcId Arc) const {
  const ArcInfo &Info = S.arcs()[Arc];
  const std::string &From = Blocks[Info.From];
  switch (Info.Kind) {
  case ArcInfo::Block:
    return From;
  case ArcInfo::Edge:
    return From + " -> " + Blocks[Info.To];
  case ArcInfo::Exit:
    return "exit(" + From + ")";
  case ArcInfo::Leak:
    return "leak(" + From + ")";
  case ArcInfo::Gain:
    return "gain(" + From + ")";
  }
  llvm_unreachable("not a kind of arc");
}

StringRef ConstraintNames::kindOf(const Statement &Claim) {
  constexpr std::array<StringRef, 5> Kinds{"fact", "estimate", "floor",
                                           "ceiling", "target"};
  return Claim.IsRetracted ? "retracted" : Kinds[Claim.Kind];
}

std::string ConstraintNames::describe(const FlowConstraints &S,
                                      const Statement &Claim) const {
  std::string Text;
  raw_string_ostream OS(Text);
  for (auto [Index, T] : enumerate(Claim.Sum)) {
    if (Index || T.Factor < 0)
      OS << (T.Factor < 0 ? " - " : " + ");
    if (std::abs(T.Factor) != 1)
      OS << std::abs(T.Factor) << " * ";
    bool NeedsBrackets =
        Claim.Sum.size() > 1 && S.arcs()[T.Variable].Kind == ArcInfo::Edge;
    OS << (NeedsBrackets ? "(" : "") << ofArc(S, T.Variable)
       << (NeedsBrackets ? ")" : "");
  }
  if (Claim.Kind == Statement::Target)
    OS << formatv(" = ~{0:f0}, weight {1:f1}", Claim.Wanted, Claim.Weight);
  else if (Claim.Kind == Statement::Floor)
    OS << " >= " << Claim.Value;
  else
    OS << (Claim.Kind == Statement::Ceiling ? " <= " : " = ") << Claim.Value;
  return Text;
}

std::string ConstraintNames::describe(const FlowConstraints &S,
                                      const FlowConstraints::Prior &Own) const {
  std::string Text = Blocks[Own.From];
  for (auto [Index, Probability] : enumerate(Own.Probabilities))
    Text += formatv("{0}{1} {2:p1}", Index ? ", " : " -> ",
                    Blocks[S.arcs()[S.edge(Own.From, Index)].To], Probability);
  return Text;
}

void printConstraints(raw_ostream &OS, const Function &F, StringRef Pass,
                      const FlowConstraints &S) {
  ConstraintNames Names(F);
  auto Print = [&](StringRef Kind, StringRef Text, unsigned SourceIndex) {
    OS << formatv("  {0,-10}{1}  [{2}]\n", Kind, Text,
                  S.source(SourceIndex).Model);
  };
  OS << "constraints on " << F.getName() << " after " << Pass << ":\n";
  for (const Statement &Claim : S.statements())
    Print(ConstraintNames::kindOf(Claim), Names.describe(S, Claim),
          Claim.SourceIndex);
  for (const FlowConstraints::Prior &Own : S.priors())
    Print("prior", Names.describe(S, Own), Own.SourceIndex);
  for (auto [Arc, Info] : enumerate(S.arcs()))
    if (Info.Kind != ArcInfo::Edge || S.numSuccessors(Info.From) > 1)
      OS << formatv("  {0,-10}{1} = {2}\n", "solution", Names.ofArc(S, Arc),
                    S.known(Arc));
}

} // namespace flowkeep
