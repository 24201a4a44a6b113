#include "Audit/Recorder.h"
#include "Profile/Sites.h"
#include "ProfileUpdate/Tracker/ProfileTracker.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace flowkeep {

constexpr StringRef KindName = "flowkeep.choice";

Recorder::Recorder(std::function<StringRef(StringRef)> NameOf,
                   std::vector<std::shared_ptr<StepListener>> Listeners)
    : NameOf(std::move(NameOf)), Listeners(std::move(Listeners)) {}

/// Weights are uniqued and never freed, so their address stands for them.
static uint64_t hashWeights(Function &F) {
  hash_code Hash = hash_value(F.getMetadata(LLVMContext::MD_prof));
  forEachChoice(F, [&](Instruction &I) {
    Hash = hash_combine(Hash, I.getMetadata(LLVMContext::MD_prof));
  });
  return Hash;
}

void Recorder::tag(Function &F, const FunctionState &State) {
  unsigned Kind = F.getContext().getMDKindID(KindName);
  auto Next = State.Choices.begin();
  forEachChoice(F, [&](Instruction &I) {
    MDNode *Tag = Next == State.Choices.end() ? nullptr : Tags[Next++->Id];
    if (I.getMetadata(Kind) != Tag)
      I.setMetadata(Kind, Tag);
  });
}

void Recorder::restoreTags(Module &M) {
  if (!std::exchange(Tagged, &M))
    for (auto [F, Own] : Entries)
      tag(*F, *Own.State);
}

void Recorder::emit(Step S, Module &M, ArrayRef<Function *> Functions) {
  S.Number = NumSteps++;
  S.CallsInFlux = S.Kind == Step::Part && !Inliner.empty();
  for (const std::shared_ptr<StepListener> &Listener : Listeners)
    Listener->onStep(S, M, Functions);
}

void Recorder::identify(Function &F, FunctionState &State,
                        const FunctionState *Previous) {
  LLVMContext &Ctx = F.getContext();
  unsigned Kind = Ctx.getMDKindID(KindName);
  DenseSet<uint32_t> Unclaimed;
  if (Previous)
    for (const Choice &C : Previous->Choices)
      Unclaimed.insert(C.Id);
  Choice *Next = State.Choices.data();
  forEachChoice(F, [&](Instruction &I) {
    Choice &C = *Next++;
    C.Pass = Loops.passFor(I);
    if (MDNode *Tag = I.getMetadata(Kind); Tag && Tag->getNumOperands())
      if (auto *Id = mdconst::dyn_extract<ConstantInt>(Tag->getOperand(0)))
        C.Id = C.Parent = Id->getLimitedValue(Tags.size() - 1);
    if (Unclaimed.erase(C.Id))
      return;
    C.Id = Tags.size();
    Tags.push_back(MDNode::get(Ctx, ConstantAsMetadata::get(ConstantInt::get(
                                        Type::getInt32Ty(Ctx), C.Id))));
  });
}

bool Recorder::refresh(Function &F, ProfileTracker &Tracker) {
  const FunctionProfile *Counts = Tracker.countsOf(F);
  std::optional<FunctionProfile> None;
  if (isEmptied(F) || (!Counts && !AlsoWanted.contains(F.getName()))) {
    Entries.erase(&F);
    return false;
  }
  const FunctionProfile &P = Counts ? *Counts : None.emplace(F);
  Entry &Own = Entries[&F];
  uint64_t Fingerprint = fingerprintOf(P);
  bool IsNew = !Own.State || Own.Fingerprint != Fingerprint ||
               Own.State->Name != F.getName();
  if (IsNew) {
    auto State = std::make_shared<FunctionState>(FunctionState::of(P));
    identify(F, *State, Own.State.get());
    Own = {std::move(State), Fingerprint};
  }
  Own.Weights = hashWeights(F);
  tag(F, *Own.State);
  return IsNew;
}

void Recorder::recordWhole(Step S, Module &M, ProfileTracker &Tracker) {
  SmallVector<Function *> Functions;
  for (Function &F : M) {
    if (F.isDeclaration())
      continue;
    refresh(F, Tracker);
    if (SharedState State = Entries.lookup(&F).State) {
      S.States.push_back(std::move(State));
      Functions.push_back(&F);
    }
  }
  Tagged = &M;
  emit(std::move(S), M, Functions);
}

void Recorder::beforeModule(Module &M, ProfileTracker &Tracker) {
  if (!std::exchange(HasInput, true)) {
    Tracker.adopt(M);
    recordWhole({Step::Input, "", NumRuns, NumStages++, {}}, M, Tracker);
  }
  restoreTags(M);
  FirstRun = NumRuns + 1;
  HasChanged = false;
  Inliner = "";
  Stages.clear();
  Repeats.clear();
  for (const std::shared_ptr<StepListener> &Listener : Listeners)
    Listener->beforeModule(M);
}

unsigned Recorder::stageOf(StringRef Pass) {
  auto [Found, IsNew] = Stages.try_emplace({Pass, Repeats[Pass]++}, NumStages);
  NumStages += IsNew;
  return Found->second;
}

void Recorder::beforePass(const PassRun &Run) {
  ++NumRuns;
  restoreTags(Run.M);
  if (!Run.Functions.empty() &&
      std::exchange(Current, Run.Functions.front()) != Run.Functions.front())
    Repeats.clear();
  if (PassInfo::of(Run.ClassName, /*IsStock=*/true, /*IsFunctionPass=*/true)
          .has(RunsLoopPasses) &&
      Entries.count(Run.Functions.front()))
    Loops.start(*Run.Functions.front());
  for (const std::shared_ptr<StepListener> &Listener : Listeners)
    Listener->beforeRun(NumRuns, Run);
}

void Recorder::afterInnerPass(StringRef ClassName) {
  Loops.note(NameOf(ClassName));
}

void Recorder::afterPass(const PassRun &Run, bool Changed) {
  StringRef Pass = NameOf(Run.ClassName);
  unsigned Stage = stageOf(Pass);
  // A pass that only edits weights may report that it has changed nothing.
  Changed =
      Changed || any_of(Run.Functions, [&](Function *F) {
        auto Own = Entries.find(F);
        return Own != Entries.end() && Own->second.Weights != hashWeights(*F);
      });
  if (Changed) {
    HasChanged = true;
    LastPass = Pass = Loops.mainPass().value_or(Pass);
    for (const auto &[Caller, Callee] : Run.Tracker.inlined()) {
      if (std::exchange(Inliner, Pass).empty())
        InlinerStage = Stage;
      for (const std::shared_ptr<StepListener> &Listener : Listeners)
        Listener->onInlining(*Caller, Callee);
    }
  }
  if (Changed && Run.IsModulePass) {
    recordWhole({Step::Whole, Pass, NumRuns, Stage, {}}, Run.M, Run.Tracker);
  } else if (Changed) {
    for (Function *F : Run.Functions)
      if (refresh(*F, Run.Tracker))
        emit({Step::Part, Pass, NumRuns, Stage, {Entries[F].State}}, Run.M, F);
  }
  Loops = LoopBlame();
}

void Recorder::afterNestedPipeline(Module &M, ProfileTracker &Tracker) {
  if (!HasChanged)
    return;
  StringRef Pass = Inliner;
  if (Pass.empty())
    Pass = Stages.size() == 1 ? LastPass : "(moved calls)";
  recordWhole({Step::Whole,
               Pass,
               FirstRun,
               Inliner.empty() ? NumStages++ : InlinerStage,
               {}},
              M, Tracker);
}

void Recorder::removeTags() {
  Module *M = std::exchange(Tagged, nullptr);
  if (!M)
    return;
  unsigned Kind = M->getContext().getMDKindID(KindName);
  for (Function &F : *M)
    for (Instruction &I : instructions(F))
      if (I.hasMetadataOtherThanDebugLoc())
        I.setMetadata(Kind, nullptr);
}

void Recorder::beforeLoading() {
  Entries.clear();
  HasInput = false;
}

} // namespace flowkeep
