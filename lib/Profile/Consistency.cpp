#include "Profile/Consistency.h"
#include "Profile/Arithmetic.h"
#include "Profile/Sites.h"
#include "Profile/Weights.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/InterleavedRange.h"

using namespace llvm;

namespace flowkeep {

static bool sameAmount(Count A, Count B) {
  return A.isKnown() && B.isKnown() && A.value() == B.value();
}

/// The blocks that flow can get to. An estimated zero is no proof that it
/// cannot.
static BitVector fedBlocks(const FunctionProfile &P,
                           SmallVector<BasicBlock *, 32> Work) {
  BitVector Fed(P.function().getMaxBlockNumber());
  while (!Work.empty()) {
    BasicBlock *BB = Work.pop_back_val();
    if (Fed[BB->getNumber()])
      continue;
    Fed.set(BB->getNumber());
    for (auto [Index, Succ] : enumerate(successors(BB)))
      if (!P.count(Edge{BB, unsigned(Index)}).isExactZero())
        Work.push_back(Succ);
  }
  return Fed;
}

std::vector<Flaw> findImbalances(const FunctionProfile &P) {
  Function &F = P.function();
  std::vector<Flaw> Flaws;
  std::vector<Count> Inflow(F.getMaxBlockNumber(), Count::zero());
  Inflow[F.getEntryBlock().getNumber()] = P.entryCount();
  SmallVector<BasicBlock *, 32> Sources;
  for (BasicBlock &BB : F) {
    BlockCounts C = P.counts(BB);
    for (auto [Succ, Taken] : zip(successors(&BB), C.Edges))
      Inflow[Succ->getNumber()] = add(Inflow[Succ->getNumber()], Taken);
    if (!C.Gained.isExactZero() ||
        (BB.isEntryBlock() && !C.Executions.isExactZero()))
      Sources.push_back(&BB);
    if (sameAmount(add(C.Executions, C.Gained), add(C.outflow(), C.Leaked)))
      continue;
    std::string Message = formatv("its count is {0} but its outflow is {1}",
                                  C.Executions, C.outflow());
    if (!C.isSealed())
      Message += formatv(" (leaked {0}, gained {1})", C.Leaked, C.Gained);
    Flaws.push_back({BB.getTerminator(), Message});
  }

  BitVector Fed = fedBlocks(P, std::move(Sources));
  for (BasicBlock &BB : F) {
    Count In = Inflow[BB.getNumber()], Own = P.count(BB);
    if (!sameAmount(In, Own))
      Flaws.push_back(
          {BB.getTerminator(),
           formatv("its inflow is {0} but its count is {1}", In, Own)});
    else if (Own.value() && !Fed[BB.getNumber()])
      Flaws.push_back(
          {BB.getTerminator(),
           formatv("its count is {0} but no flow from the entry gets to it",
                   Own)});
  }
  return Flaws;
}

static void checkWeights(const Instruction &I, ArrayRef<Count> BySuccessor,
                         std::vector<Flaw> &Flaws) {
  if (weightsAgree(I, BySuccessor))
    return;
  std::string Message;
  raw_string_ostream OS(Message);
  OS << "the counts of its " << I.getOpcodeName() << " are "
     << interleaved(BySuccessor, ":") << " but ";
  if (SmallVector<uint32_t, 2> Weights = readWeights(I); Weights.empty())
    OS << "it has no !prof weights";
  else
    OS << "!prof says " << interleaved(Weights, ":");
  Flaws.push_back({&I, Message});
}

std::vector<Flaw> findWeightMismatches(const FunctionProfile &P) {
  Function &F = P.function();
  std::vector<Flaw> Flaws;
  if (!entryCountAgrees(F, P.entryCount())) {
    std::optional<Function::ProfileCount> Entry = F.getEntryCount();
    Flaws.push_back(
        {F.getEntryBlock().getTerminator(),
         formatv("its count is {0} but the function's entry count is {1}",
                 P.entryCount(),
                 Entry ? utostr(Entry->getCount()) : "missing")});
  }
  for (BasicBlock &BB : F)
    if (succ_size(&BB) > 1)
      checkWeights(*BB.getTerminator(), P.counts(BB).Edges, Flaws);
  return Flaws;
}

bool selectBalances(const FunctionProfile &P, const SelectInst &Select) {
  SelectCounts Arms = P.counts(Select);
  Count Total = add(Arms.True, Arms.False),
        Block = P.count(*Select.getParent());
  if (!Total.isKnown())
    return false;
  if (sameAmount(Total, Block))
    return true;
  // Between two calls that leak, the block's counts do not say how often it
  // ran.
  Count Own = P.count(Select);
  return sameAmount(Total, Own) || (Block.isExact() && !Own.isExact());
}

std::vector<Flaw> findSelectFlaws(const FunctionProfile &P) {
  std::vector<Flaw> Flaws;
  for (BasicBlock &BB : P.function())
    for (SelectInst &Select : countedSelects(BB)) {
      auto [True, False] = P.counts(Select);
      if (selectBalances(P, Select))
        checkWeights(Select, {True, False}, Flaws);
      else
        Flaws.push_back(
            {&Select,
             formatv("a select runs {0} times but its counts are {1}:{2}",
                     P.count(Select), True, False)});
    }
  return Flaws;
}

} // namespace flowkeep
