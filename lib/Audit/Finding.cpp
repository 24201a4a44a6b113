/// \file
/// Puts a finding into words.

#include "Audit/PassBlame.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Constants.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace flowkeep {

StringRef kindName(Finding::KindT Kind) {
  constexpr std::array<StringRef, 3> Names{"wrong", "missing", "guess"};
  return Names[Kind];
}

std::string Finding::place() const {
  const Choice *C = choice();
  std::string Text;
  raw_string_ostream OS(Text);
  if (C && C->Line)
    OS << C->File << ':' << C->Line << ": ";
  OS << "function '" << After->Name << "', ";
  if (!C)
    OS << "entry count";
  else if (C->isSelect())
    OS << "select '%" << C->SelectName << "'";
  else
    OS << "block '" << After->Blocks[C->Block].Name << "'";
  return Text;
}

static std::string percent(double Chance) {
  // A small error must not be rounded out of sight.
  bool IsExtreme =
      Chance > 1e-9 && Chance < 1 - 1e-9 && std::abs(Chance - 0.5) > 0.499;
  return formatv(IsExtreme ? "{0:f4}" : "{0:f1}", 100 * Chance);
}

std::string Finding::instruction() const {
  const Choice &C = *choice();
  if (C.isSelect())
    return formatv("%{0} = select i1 {1}, ...", C.SelectName, C.Condition);
  auto Label = [&](unsigned Index) {
    return After->Blocks[After->Blocks[C.Block].Successors[Index]].Name;
  };
  if (C.Cases.empty())
    return formatv("br i1 {0}, label %{1}, label %{2}", C.Condition, Label(0),
                   Label(1));
  return formatv("switch i{0} {1}, label %{2} [...]",
                 C.Cases.front()->getBitWidth(), C.Condition, Label(0));
}

const Choice *Finding::original() const {
  if (Before)
    for (const Choice &Old : Before->Choices)
      if (Old.Id == choice()->Parent)
        return &Old;
  return nullptr;
}

std::optional<unsigned> Finding::wrongSuccessor() const {
  const Choice &C = *choice();
  std::optional<unsigned> Worst;
  double Largest = 0;
  if (C.hasWeights())
    for (auto [Index, Range] : enumerate(allowedProbabilities(*After, C)))
      if (double Error = distance(C.Probabilities[Index], Range);
          Error > Largest + 1e-12 || (Error && Error > Largest - 1e-12 &&
                                      C.Probabilities[Index] > Range.High))
        std::tie(Worst, Largest) = std::pair(Index, Error);
  return Worst;
}

std::string Finding::nameOfSuccessor(unsigned Successor) const {
  const Choice &C = *choice();
  std::string Name = Successor ? "false" : "true";
  if (!C.Cases.empty())
    Name = Successor
               ? "case " + toString(C.Cases[Successor - 1]->getValue(), 10,
                                    /*Signed=*/true)
               : "default";
  return C.isSelect()
             ? Name
             : Name + ", to %" +
                   After->Blocks[After->Blocks[C.Block].Successors[Successor]]
                       .Name;
}

SmallVector<std::string, 3> Finding::details() const {
  const Choice *C = choice(), *Old = C ? original() : nullptr;
  if (!C)
    return {};
  auto WeightsOf = [](const Choice &Own) -> std::string {
    constexpr size_t MaxListed = 12;
    if (!Own.hasWeights())
      return "none";
    return formatv("{0}{1}",
                   iterator_range(ArrayRef(Own.Weights).take_front(MaxListed)),
                   Own.Weights.size() > MaxListed ? ", ..." : "");
  };
  SmallVector<std::string, 3> Lines{
      instruction(),
      Old ? "weights before: " + WeightsOf(*Old) + "; after: " + WeightsOf(*C)
          : "a new instruction, with weights: " + WeightsOf(*C)};
  if (std::optional<unsigned> Successor = wrongSuccessor())
    Lines.push_back("the edge that is furthest off: " +
                    nameOfSuccessor(*Successor));
  return Lines;
}

std::string Finding::describe() const {
  constexpr size_t MaxSuccessors = 6;
  const Choice *C = choice();
  if (!C)
    return formatv("{0}, true {1}",
                   After->EntryCount
                       ? "claims " + utostr(*After->EntryCount) + " calls"
                       : "has none",
                   After->Blocks.front().Runs);

  // Of a large switch, the successors that are furthest off.
  SmallVector<ProbabilityRange, 2> Allowed = allowedProbabilities(*After, *C);
  auto BySuccessor = to_vector(seq(Allowed.size()));
  bool IsCut = BySuccessor.size() > MaxSuccessors;
  if (IsCut) {
    stable_sort(BySuccessor, [&](size_t A, size_t B) {
      return distance(C->Probabilities[A], Allowed[A]) >
             distance(C->Probabilities[B], Allowed[B]);
    });
    BySuccessor.resize(MaxSuccessors);
    sort(BySuccessor);
  }
  SmallVector<std::string> Claims, Truths;
  bool IsDecided = true;
  for (size_t Successor : BySuccessor) {
    auto [Low, High] = Allowed[Successor];
    Claims.push_back(percent(C->Probabilities[Successor]));
    Truths.push_back(Low < High ? percent(Low) + ".." + percent(High)
                                : percent(Low));
    IsDecided &= Low >= High;
  }
  std::string Text =
      C->hasWeights() ? "claims " + join(Claims, " : ") : "has no weights";
  if (any_of(Allowed,
             [](ProbabilityRange R) { return R.Low > 0 || R.High < 1; }))
    Text += (IsDecided ? ", true " : ", allowed ") + join(Truths, " : ");
  if (IsCut)
    Text += formatv(" for successors {0}", iterator_range(BySuccessor));
  return Text +
         formatv(" ({0} runs)", C->Runs.isExact() ? C->Runs : C->Runs.demoted())
             .str();
}

} // namespace flowkeep
