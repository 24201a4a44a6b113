#include "Profile/Sources.h"
#include "Profile/Sites.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MD5.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace flowkeep {

const SourceFile &SourceDescriber::describe(const DIFile &File) {
  auto [Known, IsNew] = Files.try_emplace(&File);
  SourceFile &Own = Known->second;
  if (!IsNew)
    return Own;
  SmallString<128> Path = File.getFilename();
  sys::path::make_absolute(File.getDirectory(), Path);
  sys::path::remove_dots(Path);
  Own.Path = Path.str();
  // Only DWARF 5 has the hash.
  if (auto Sum = File.getChecksum(); Sum && Sum->Kind == DIFile::CSK_MD5)
    Own.Hash = support::endian::read64le(fromHex(Sum->Value).data());
  else if (sys::fs::is_regular_file(Path))
    if (ErrorOr<MD5::MD5Result> Read = sys::fs::md5_contents(Path))
      Own.Hash = Read->low();
  return Own;
}

static bool isInside(const DILocation *Source, const DILocation *Call) {
  while (Source && Source != Call)
    Source = Source->getInlinedAt();
  return Source;
}

/// For each inlined call, the block in which its body is entered.
static MapVector<const DILocation *, BasicBlock *>
findBodies(Function &F, DominatorTree &Dominators) {
  MapVector<const DILocation *, BasicBlock *> Bodies;
  for (Instruction &I : instructions(F))
    for (const DILocation *Call = I.getDebugLoc();
         Call && Call->getInlinedAt() &&
         Dominators.isReachableFromEntry(I.getParent());) {
      Call = Call->getInlinedAt();
      BasicBlock *&Start =
          Bodies.try_emplace(Call, I.getParent()).first->second;
      Start = Dominators.findNearestCommonDominator(Start, I.getParent());
    }
  // A body may begin with a loop of its own.
  LoopInfo Loops(Dominators);
  for (auto &[Call, Start] : Bodies)
    while (Loops.isLoopHeader(Start) &&
           isInside(Loops.getLoopFor(Start)->getStartLoc(), Call))
      Start = Dominators[Start]->getIDom()->getBlock();
  return Bodies;
}

/// A line starts in each of its blocks that no other of them dominates.
static void markStarts(Function &F, DominatorTree &Dominators,
                       FunctionSource &Source) {
  DenseMap<BasicBlock *, BlockSource *> Blocks;
  for (auto [BB, B] : zip(F, Source.Blocks))
    Blocks[&BB] = &B;
  DenseMap<std::tuple<unsigned, unsigned, unsigned>, DomTreeNode *> Latest;
  for (DomTreeNode *Node : depth_first(Dominators.getRootNode()))
    for (BlockSource::Span &S : Blocks.at(Node->getBlock())->Spans) {
      DomTreeNode *&Start = Latest[{S.Place.File, S.Place.Line, S.Copy}];
      S.StartsLine = S.Place.Line && S.Instructions &&
                     !(Start && Dominators.dominates(Start, Node));
      Start = S.StartsLine ? Node : Start;
    }
}

/// Clang gives the code that receives an exception the line of a closing brace,
/// and the jump over a handler the line of its `catch`. Those lines did not
/// run.
static DenseSet<const Instruction *> findMisplaced(Function &F) {
  DenseSet<const Instruction *> Misplaced;
  if (!F.hasPersonalityFn() || !F.getSubprogram())
    return Misplaced;
  df_iterator_default_set<BasicBlock *> Reached;
  for (BasicBlock &BB : F)
    if (BB.isEHPad())
      Reached.insert(&BB);
  DenseSet<BasicBlock *> Usual;
  for (BasicBlock *BB : depth_first_ext(&F, Reached))
    Usual.insert(BB);
  auto LineOf = [](const Instruction &I) {
    const DILocation *Source = I.getDebugLoc();
    return std::pair(Source ? Source->getLine() : 0,
                     Source ? Source->getInlinedAt() : nullptr);
  };
  DenseSet<std::pair<unsigned, const DILocation *>> InHandlers;
  for (BasicBlock &BB : F) {
    if (Usual.contains(&BB))
      continue;
    const LandingPadInst *Pad = BB.getLandingPadInst();
    for (Instruction &I : BB)
      if (!isa<CallBase>(I) && (isa<ResumeInst>(BB.getTerminator()) ||
                                (Pad && I.getDebugLoc() == Pad->getDebugLoc())))
        Misplaced.insert(&I);
      else
        InHandlers.insert(LineOf(I));
    // The choice of a handler is no branch of the source.
    if (any_of(BB, [](Instruction &I) {
          return match(&I, m_Intrinsic<Intrinsic::eh_typeid_for>());
        }))
      Misplaced.insert(BB.getTerminator());
  }
  for (BasicBlock *BB : Usual)
    if (succ_size(BB) == 1 && InHandlers.contains(LineOf(*BB->getTerminator())))
      Misplaced.insert(BB->getTerminator());
  return Misplaced;
}

FunctionSource SourceDescriber::describe(Function &F) {
  FunctionSource Result;
  DenseMap<const DIFile *, unsigned> Numbers;
  auto PlaceOf = [&](const auto *Source, unsigned Column = 0) -> SourcePlace {
    if (!F.getSubprogram() || !Source || !Source->getLine() ||
        !Source->getFile())
      return {};
    auto [Number, IsNew] =
        Numbers.try_emplace(Source->getFile(), Numbers.size());
    if (IsNew)
      Result.Files.push_back(describe(*Source->getFile()));
    return {Number->second, Source->getLine(), Column};
  };
  DenseMap<const DILocation *, unsigned> Copies{{nullptr, 0}};
  auto Add = [&](BlockSource &B, const DILocation *Source,
                 BlockSource::PhaseT Phase, unsigned Instructions) {
    BlockSource::Span New{PlaceOf(Source), 0, Instructions, Phase};
    if (New.Place.Line)
      New.Copy = Copies.try_emplace(Source->getInlinedAt(), Copies.size())
                     .first->second;
    // A statement's instructions are near each other.
    constexpr unsigned Window = 8;
    for (BlockSource::Span &S : MutableArrayRef(B.Spans).take_back(Window))
      if (std::tie(S.Place.File, S.Place.Line, S.Copy, S.Phase) ==
          std::tie(New.Place.File, New.Place.Line, New.Copy, New.Phase)) {
        S.Instructions += Instructions;
        return;
      }
    B.Spans.push_back(New);
  };

  Result.Start = PlaceOf(F.getSubprogram());
  Result.IsOptimised = F.getSubprogram() && F.getSubprogram()->isOptimized();
  DenseSet<const Instruction *> Misplaced = findMisplaced(F);
  auto SourceOf = [&](const Instruction &I) -> const DILocation * {
    return Misplaced.contains(&I) ? nullptr : I.getDebugLoc().get();
  };
  DenseMap<BasicBlock *, SmallVector<const DILocation *, 1>> Inlined;
  DominatorTree Dominators;
  if (F.getSubprogram()) {
    Dominators.recalculate(F);
    for (auto [Call, Start] : findBodies(F, Dominators))
      Inlined[Start].push_back(Call);
  }
  for (BasicBlock &BB : F) {
    BlockSource &B = Result.Blocks.emplace_back();
    for (const DILocation *Call : Inlined.lookup(&BB))
      Add(B, Call, BlockSource::UpToFirstCall, 0);
    auto CallsLeft = count_if(BB, isRealCall);
    BlockSource::PhaseT Phase = BlockSource::UpToFirstCall;
    for (Instruction &I : BB) {
      Add(B, SourceOf(I), Phase, 1);
      if (isRealCall(I))
        Phase = --CallsLeft ? BlockSource::BetweenCalls
                            : BlockSource::AfterLastCall;
    }
    auto AddChoice = [&](const Instruction &I) {
      const DILocation *Source = SourceOf(I);
      B.Choices.push_back(PlaceOf(Source, Source ? Source->getColumn() : 0));
    };
    B.MayThrow = isa<InvokeInst>(BB.getTerminator());
    if (succ_size(&BB) > 1)
      AddChoice(*BB.getTerminator());
    for_each(countedSelects(BB), AddChoice);
  }
  if (F.getSubprogram())
    markStarts(F, Dominators, Result);
  for (BlockSource &B : Result.Blocks)
    if (Result.Files.empty())
      B.Choices.clear();
  return Result;
}

} // namespace flowkeep
