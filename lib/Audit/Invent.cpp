#include "Audit/Invent.h"
#include "Audit/Tuning.h"
#include "Audit/Walk/Mixture.h"
#include "Load/Summary.h"
#include "Profile/Import.h"
#include "Profile/Metadata.h"
#include "Profile/Sites.h"
#include "Profile/Weights.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace flowkeep {

bool isEntryPoint(const Function &F) {
  return !F.isDeclaration() &&
         (!F.hasLocalLinkage() || F.hasAddressTaken() || F.use_empty());
}

static Count &countAt(FunctionProfile &P, Walk::Site Where) {
  auto [At, Which] = Where;
  if (const auto *Select = dyn_cast<SelectInst>(At))
    return Which ? P.at(*Select).False : P.at(*Select).True;
  if (const auto *Terminator = dyn_cast<Instruction>(At))
    return P.at(*Terminator->getParent()).Edges[Which];
  BlockCounts &Own = P.at(*cast<BasicBlock>(At));
  if (Which == Walk::Entered)
    return Own.Executions;
  return Which == Walk::Returned ? Own.Exits : Own.Leaked;
}

void storeWalks(Module &M, ArrayRef<Walk> Walks, ArrayRef<uint64_t> Times) {
  MapVector<const Function *, FunctionProfile> Profiles;
  for (Function &F : M) {
    clearProfile(F);
    if (F.isDeclaration())
      continue;
    FunctionProfile &P = Profiles.try_emplace(&F, F).first->second;
    for (BasicBlock &BB : F) {
      P.at(BB).forEach([](Count &C) { C = Count::zero(); });
      for (SelectInst &Select : countedSelects(BB))
        P.at(Select) = {Count::zero(), Count::zero()};
    }
  }
  for (auto [Own, Factor] : zip_equal(Walks, Times))
    for (auto [Where, Passed] : Own.Counts) {
      Count &Sum = countAt(Profiles.find(functionOf(Where))->second, Where);
      Sum = Count::exact(Sum.value() + (Passed * Factor));
    }
  SummaryBuilder Summary;
  for (const FunctionProfile &P : Profiles.values()) {
    storeProfile(P);
    Summary.addFunction(map_range(
        P.function(), [&](const BasicBlock &BB) { return P.counts(BB); }));
  }
  Summary.writeTo(M);
}

bool hasOnlyRatios(Module &M) {
  bool HasRatios = false;
  for (Function &F : M) {
    if (F.isDeclaration() || !F.getEntryCount())
      continue;
    FunctionProfile P = recoverProfile(F, {}).Profile;
    for (Instruction &I : instructions(F)) {
      if (!isa<BranchInst, SwitchInst, SelectInst>(I) ||
          !sum_of(readWeights(I), 0.0))
        continue;
      const auto *Select = dyn_cast<SelectInst>(&I);
      if (Select ? P.counts(*Select).True.isExact()
                 : P.counts(*I.getParent()).Edges.front().isExact())
        return false;
      HasRatios = true;
    }
  }
  return HasRatios;
}

std::vector<Skipped> inventProfile(Module &M, uint64_t Seed) {
  Walker Walks(M, Seed);
  std::vector<Walk> Runs;
  DenseMap<const Function *, std::string> Reasons;
  for (Function &F : make_filter_range(M, isEntryPoint)) {
    // A whole program may take long, and then one run of it is enough.
    int64_t Limit = F.getName() == "main" ? InventTuning::StepsOfProgram
                                          : InventTuning::StepsPerWalk;
    for (int64_t Number = 0, Spent = 0;
         Number != InventTuning::MaxWalks && Spent < InventTuning::MaxSteps;
         ++Number) {
      Inputs Given;
      Walk Own = Walks.walk(F, Given, Limit);
      Spent += Own.Steps;
      if (Own.Failure.empty())
        Runs.push_back(std::move(Own));
      else
        Reasons.try_emplace(&F, ("every made-up run " + Own.Failure).str());
    }
  }

  Mixture Mixed = mixToMatchWeights(Runs);
  for (const Function *F : Mixed.Unmatched)
    Reasons[F] = "no made-up runs have the probabilities of its weights";
  storeWalks(M, Runs, Mixed.Times);
  std::vector<Skipped> Left;
  for (const Function &F : M)
    if (std::optional<Function::ProfileCount> Calls = F.getEntryCount();
        Calls && !Calls->getCount())
      Left.push_back({F.getName().str(), Reasons.contains(&F)
                                             ? Reasons[&F]
                                             : "no made-up run reaches it"});
  return Left;
}

} // namespace flowkeep
