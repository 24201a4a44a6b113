/// \file
/// Loads a .fkprof.

#include "Profile/Measured.h"
#include "Evidence/Evidence.h"
#include "Load/Renaming.h"
#include "Load/Sources.h"
#include "Load/Summary.h"
#include "Profile/Leaks.h"
#include "Profile/Metadata.h"
#include "Profile/Network.h"
#include "Profile/Signatures.h"
#include "Profile/Sites.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ProfDataUtils.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Transforms/Utils/MisExpect.h"

using namespace llvm;

namespace flowkeep {

/// A call that began before a fork or a reset, or that a kill cut off, may not
/// have been counted, and LLVM takes a function without calls for one that
/// never ran. So one call is led to where the flow appears.
static void restoreCall(FunctionProfile &P) {
  Function &F = P.function();
  if (P.entryCount().value())
    return;
  // A gain and a leak in one block cancel, and a kill leaves no trace of
  // either.
  auto Rank = [&](BasicBlock &BB) {
    if (P.at(BB).Gained.value())
      return 3;
    return P.at(BB).Executions.value() ? 1 + any_of(BB, mayLeak) : 0;
  };
  int Best = *max_element(map_to_vector(F, Rank));
  bool Gains = Best == 3;
  auto OneMore = [](Count &C) { C = Count::estimated(C.value() + 1); };
  for (auto At = df_begin(&F); At != df_end(&F); ++At) {
    BlockCounts &Last = P.at(**At);
    if (!Best || Rank(**At) != Best)
      continue;
    if (Gains)
      Last.Gained = Count::estimated(Last.Gained.value() - 1);
    else
      OneMore(Last.Leaked);
    for (unsigned Step : seq(At.getPathLength())) {
      BlockCounts &Counts = P.at(*At.getPath(Step));
      OneMore(Counts.Executions);
      if (&Counts != &Last)
        OneMore(Counts.Edges[GetSuccessorNumber(At.getPath(Step),
                                                At.getPath(Step + 1))]);
    }
    return;
  }
}

/// Has LLVM compare each `__builtin_expect` with the counts, for `-Wmisexpect`.
static void checkExpectations(FunctionProfile &P) {
  auto Check = [](Instruction &I, ArrayRef<Count> Counts) {
    if (!hasBranchWeightOrigin(I))
      return;
    auto Values = map_to_vector(Counts, std::mem_fn(&Count::value));
    if (*max_element(Values))
      misexpect::checkBackendInstrumentation(I, fitWeights(Values));
  };
  for (BasicBlock &BB : P.function()) {
    if (succ_size(&BB) > 1)
      Check(*BB.getTerminator(), P.at(BB).Edges);
    for (SelectInst &Select : countedSelects(BB))
      Check(Select, {P.at(Select).True, P.at(Select).False});
  }
}

/// Modules can see an inline function in different forms. The one that the
/// linker dropped never ran, but may be inlined now.
static const MeasuredFunction *formThatRan(const MeasuredProfile &Profile,
                                           const Function &F,
                                           const MeasuredFunction &Own) {
  if (Own.Unit || F.hasExternalLinkage() || Own.heat() > 0)
    return nullptr;
  for (const MeasuredFunction *Other : Profile.named(Own.Name))
    if (!Other->Unit && Other->heat() > 0)
      return Other;
  return nullptr;
}

/// A sum of profiles may have contexts for only some of its runs.
static bool covers(const FunctionContexts *Nodes, const MeasuredFunction &F) {
  constexpr double Enough = 0.9;
  if (!Nodes)
    return false;
  double Heat = 0;
  for (ArrayRef<double> Counts : make_second_range(Nodes->Contexts))
    Heat += sum_of(
        Counts.take_front(Nodes->firstBin()).drop_front(Nodes->blockAt(0)));
  return Heat >= Enough * F.heat();
}

Expected<Warnings> loadMeasured(Module &M, const ProfileIndex &Index,
                                const SolverOptions &Options,
                                StringRef RemappingFile) {
  MeasuredProfile Profile;
  if (Error E = readRenamedPart(M, Index, RemappingFile).moveInto(Profile))
    return E;
  Expected<CounterHistogram> Counters = Index.histogram();
  if (!Counters)
    return Counters.takeError();
  ValueLoader Values(M);
  if (Error E = Values.read(Index, Profile))
    return E;
  Expected<ContextRecords> Contexts = ContextRecords::read(Profile.file());
  if (!Contexts)
    return Contexts.takeError();
  bool HasEvidence = Evidence::isIn(Index),
       HasNodes = Index.has(FlowKeepRootRecord);

  Warnings Notes;
  auto Borrow = [&](Function &F, const MeasuredFunction &Measured) {
    FunctionProfile P(F);
    std::optional<BlockMatch> Match = carryOver(Measured, P, Options);
    if (Match) {
      clearProfile(F);
      storeProfile(P);
      Values.annotate(F, Measured, &*Match);
    }
    return Match;
  };
  auto Same = [&](FunctionProfile &P, const MeasuredFunction &Measured) {
    if (const MeasuredFunction *Other =
            formThatRan(Profile, P.function(), Measured);
        Other && Borrow(P.function(), *Other))
      return;
    if (Measured.HasOtherBuild)
      Notes.push_back(formatv("function '{0}' has changed between the runs of "
                              "the profile, so its counts are estimated; "
                              "delete the profile, and train one build",
                              Measured.Name));
    checkExpectations(P);
    clearProfile(P.function());
    restoreCall(P);
    append_range(Notes, balanceMeasured(P, Options));
    balanceSelects(P);
    storeProfile(P);
    if (uint64_t Id =
            HasEvidence ? functionId(Measured, Measured.CFG.digest()) : 0;
        Id && (!HasNodes || covers(Contexts->find(Id), Measured)))
      assignOrigins(P, Id);
    Values.annotate(P.function(), Measured, nullptr);
  };
  auto Changed = [&](Function &F, const MeasuredFunction &Measured) {
    std::optional<BlockMatch> Match = Borrow(F, Measured);
    if (!Match)
      return false;
    if (Measured.heat() > 0)
      Notes.push_back(
          formatv("function '{0}' has changed: {1} of its {2} blocks match the "
                  "profile, and its counts are estimated",
                  F.getName(), Match->size() - count(*Match, std::nullopt),
                  Match->size()));
    return true;
  };
  Expected<Warnings> Found = matchProfile(M, Profile, Same, Changed);
  if (!Found)
    return Found;
  append_range(*Found, Notes);
  if (std::unique_ptr<ProfileSummary> Summary = summaryOf(*Counters))
    M.setProfileSummary(Summary->getMD(M.getContext()),
                        ProfileSummary::PSK_Instr);
  return Found;
}

} // namespace flowkeep
