#include "flowkeep/Flow/Count.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;

namespace flowkeep {

__extension__ using Product = unsigned __int128;

StringRef qualityName(Quality Q) {
  switch (Q) {
  case Quality::Unknown:
    return "unknown";
  case Quality::Estimated:
    return "estimated";
  case Quality::Exact:
    return "exact";
  }
  llvm_unreachable("not a quality");
}

std::optional<Count> Count::plus(Count Other) const {
  if (!isKnown() || !Other.isKnown())
    return unknown();
  if (Other.Value > UINT64_MAX - Value)
    return std::nullopt;
  return Count(Value + Other.Value, Floor + Other.Floor, std::min(Q, Other.Q));
}

std::optional<Count> Count::minus(Count Other) const {
  if (!isKnown() || !Other.isKnown())
    return unknown();
  if (Other.Value > Value)
    return std::nullopt;
  uint64_t Left =
      Other.isExact() && Floor > Other.Value ? Floor - Other.Value : 0;
  return Count(Value - Other.Value, Left, std::min(Q, Other.Q));
}

Count Count::share(Count Part, Count Whole) const {
  if (isExactZero() || Part.isExactZero())
    return zero();
  if (!isKnown() || !Part.isKnown() || !Whole.isKnown())
    return unknown();
  if (Part.Value >= Whole.Value)
    return Part.isExact() && Part == Whole ? *this : demoted();
  Product Scaled = (Product(Value) * Part.Value) + (Whole.Value / 2);
  return estimated(uint64_t(Scaled / Whole.Value));
}

std::optional<Count> Count::parse(StringRef Text) {
  if (Text == "?")
    return unknown();
  bool IsEstimate = Text.consume_front("~");
  uint64_t Value = 0, Floor = 0;
  if (Text.consumeInteger(10, Value) ||
      (IsEstimate && Text.consume_front(">=") &&
       Text.consumeInteger(10, Floor)) ||
      !Text.empty())
    return std::nullopt;
  return IsEstimate ? estimated(Value, Floor) : exact(Value);
}

raw_ostream &operator<<(raw_ostream &OS, Count C) {
  if (!C.isKnown())
    return OS << '?';
  if (C.isExact())
    return OS << C.value();
  OS << '~' << C.value();
  return C.floor() ? OS << ">=" << C.floor() : OS;
}

std::optional<Count> sum(ArrayRef<Count> Counts) {
  std::optional<Count> Total = Count::zero();
  for (Count C : Counts)
    if (Total)
      Total = Total->plus(C);
  return Total;
}

SmallVector<Count, 2> apportion(Count Part, ArrayRef<Count> BySuccessor) {
  SmallVector<Count, 2> Shares(BySuccessor.size(), Count::zero());
  if (Part.isExactZero())
    return Shares;
  Count Whole = sum(BySuccessor).value_or(Count::unknown());
  if (Part.isExact() && Part == Whole)
    return SmallVector<Count, 2>(BySuccessor);

  auto IsOpen = [](Count C) { return !C.isExactZero(); };
  size_t NumOpen = count_if(BySuccessor, IsOpen);
  // Rounding the running total makes the shares add up.
  Product Seen = 0;
  uint64_t Given = 0;
  for (auto [Successor, Share] : zip(BySuccessor, Shares)) {
    if (!IsOpen(Successor))
      continue;
    if (NumOpen == 1) {
      Share = Part;
    } else if (!Part.isKnown() || !Whole.isKnown()) {
      Share = Count::unknown();
    } else {
      Seen += Whole.value() ? Successor.value() : 1;
      uint64_t Total = Whole.value() ? Whole.value() : NumOpen;
      auto Due = uint64_t(((Seen * Part.value()) + (Total / 2)) / Total);
      Share = Count::estimated(Due - Given);
      Given = Due;
    }
  }
  return Shares;
}

} // namespace flowkeep
