/// \file
/// Random sequences of edits on random programs, checked by running them again.

#include "EditedModule.h"
#include "RandomProgram.h"
#include "llvm/IR/IRBuilder.h"

using namespace flowkeep;
using namespace llvm;

namespace {

/// Each method tries one edit at a block, and returns whether it applied.
struct Mutator {
  template <typename RangeT> auto &pick(RangeT &&Range) {
    return *std::next(Range.begin(), Random() % range_size(Range));
  }
  std::optional<Edge> anyEdge(BasicBlock &BB) {
    return succ_empty(&BB)
               ? std::nullopt
               : std::optional(Edge{&BB, unsigned(Random() % succ_size(&BB))});
  }
  static BranchInst *branchOf(BasicBlock &BB, bool Conditional) {
    auto *Branch = dyn_cast<BranchInst>(BB.getTerminator());
    return Branch && Branch->isConditional() == Conditional ? Branch : nullptr;
  }

  bool splitBlock(BasicBlock &BB) {
    Editor.splitBlock(pick(make_range(BB.getFirstInsertionPt(), BB.end())));
    return true;
  }
  bool merge(BasicBlock &BB) { return Editor.mergeIntoPredecessor(BB); }
  bool removeForwarders(BasicBlock &BB) {
    return Editor.removeForwarders(BB, [](BasicBlock &) { return true; });
  }
  bool splitEdge(BasicBlock &BB) {
    std::optional<Edge> E = anyEdge(BB);
    if (!E || !CFGEditor::canSplitEdge(*E))
      return false;
    Editor.splitEdge(*E);
    return true;
  }
  bool redirect(BasicBlock &BB) {
    std::optional<Edge> E = anyEdge(BB);
    if (!E || E->target()->size() != 1)
      return false;
    BasicBlock *Beyond = E->target()->getUniqueSuccessor();
    if (!Beyond || !isa<BranchInst>(E->target()->front()) ||
        is_contained(successors(&BB), Beyond))
      return false;
    Editor.redirectEdge(*E, *Beyond, Random() % 4 ? Beyond : nullptr);
    return true;
  }
  bool addEdge(BasicBlock &BB) {
    BranchInst *Jump = branchOf(BB, false);
    if (!Jump)
      return false;
    IRBuilder<> Builder(Jump);
    Editor.addEdge(*Jump,
                   *Builder.CreateICmpULT(Test.F.getArg(0),
                                          Builder.getInt32(Random() % 100)));
    return true;
  }
  bool fold(BasicBlock &BB) {
    if (succ_size(&BB) < 2 || !BB.getUniqueSuccessor())
      return false;
    Editor.foldBranch({&BB, 1});
    return true;
  }
  bool invert(BasicBlock &BB) {
    BranchInst *Branch = branchOf(BB, true);
    if (Branch)
      Editor.invertBranch(*Branch);
    return Branch;
  }
  bool editCases(BasicBlock &BB) {
    auto *Switch = dyn_cast<SwitchInst>(BB.getTerminator());
    if (!Switch)
      return false;
    ConstantInt *Value = IRBuilder<>(Switch).getInt32(Random() % 8);
    if (Switch->findCaseValue(Value) == Switch->case_default())
      Editor.addCase(*Switch, *Value);
    else
      Editor.removeCases(*Switch, [&](unsigned Index) {
        return Switch->getSuccessor(Index) == Switch->getDefaultDest();
      });
    return true;
  }
  bool commonDestination(BasicBlock &BB) {
    BranchInst *Branch = branchOf(BB, true);
    return Branch && Editor.foldToCommonDestination(*Branch, nullptr, 20);
  }
  bool toSelect(BasicBlock &BB) {
    BranchInst *Branch = branchOf(BB, true);
    BasicBlock *Join = Branch ? CFGEditor::joinOf(*Branch) : nullptr;
    if (!Join || any_of(successors(&BB), [&](BasicBlock *Arm) {
          return Arm != Join && any_of(*Arm, isRealCall);
        }))
      return false;
    Editor.branchToSelect(*Branch);
    return true;
  }
  bool toBranch(BasicBlock &BB) {
    if (countedSelects(BB).empty())
      return false;
    Editor.selectToBranch(*countedSelects(BB).begin());
    return true;
  }
  bool mergeArms(BasicBlock &BB) {
    BranchInst *Branch = branchOf(BB, true);
    if (!Branch || !CFGEditor::canMergeArms(*Branch))
      return false;
    Editor.mergeArms(*Branch);
    return true;
  }
  bool mergeExits(BasicBlock &) {
    SmallVector<BasicBlock *> Exits;
    for (BasicBlock &BB : Test.F)
      if (isa<ReturnInst>(BB.getTerminator()))
        Exits.push_back(&BB);
    if (Exits.size() > 1)
      Editor.mergeExits(Exits);
    return Exits.size() > 1;
  }
  bool clone(BasicBlock &BB) {
    std::optional<Edge> E = anyEdge(BB);
    if (!E)
      return false;
    SmallVector<BasicBlock *> Region{E->target()};
    for (unsigned Left = Random() % 5; Left; --Left)
      if (std::optional<Edge> More = anyEdge(*pick(Region));
          More && !is_contained(Region, More->target()))
        Region.push_back(More->target());
    if (!CFGEditor::canClone(Region, *E))
      return false;
    Editor.cloneRegion(Region, *E);
    return true;
  }
  bool thread(BasicBlock &BB) {
    BranchInst *Branch = branchOf(BB, true);
    auto *Phi = Branch ? dyn_cast<PHINode>(Branch->getCondition()) : nullptr;
    if (!Phi || Phi->getParent() != &BB || is_contained(successors(&BB), &BB))
      return false;
    for (Edge E : edgesInto(BB))
      if (auto *Known =
              dyn_cast<ConstantInt>(Phi->getIncomingValueForBlock(E.From))) {
        Editor.threadEdges(E, Known->isZero());
        return true;
      }
    return false;
  }
  bool inlineCall(BasicBlock &BB) {
    Function *Callee = Test.M->getFunction("g");
    for (Instruction &I : BB)
      if (auto *Call = dyn_cast<CallBase>(&I);
          Call && Call->getCalledFunction() == Callee)
        return Editor.inlineCall(*Call, Test.Run.Counts.at(Callee));
    return false;
  }

  std::mt19937 &Random;
  EditedModule &Test;
  CFGEditor &Editor;
};

} // namespace

TEST(RandomEdits, ExactCountsMatchARerun) {
  constexpr std::array Edits{&Mutator::splitBlock,
                             &Mutator::merge,
                             &Mutator::removeForwarders,
                             &Mutator::splitEdge,
                             &Mutator::redirect,
                             &Mutator::addEdge,
                             &Mutator::fold,
                             &Mutator::invert,
                             &Mutator::editCases,
                             &Mutator::commonDestination,
                             &Mutator::toSelect,
                             &Mutator::toBranch,
                             &Mutator::mergeArms,
                             &Mutator::mergeExits,
                             &Mutator::clone,
                             &Mutator::thread,
                             &Mutator::inlineCall};
  std::array<unsigned, Edits.size()> Applied{};
  // With --gtest_repeat and --gtest_shuffle, each repeat tries other programs.
  unsigned First = GTEST_FLAG_GET(shuffle)
                       ? 1000 * testing::UnitTest::GetInstance()->random_seed()
                       : 0;
  for (unsigned Seed = First; Seed != First + 1000; ++Seed) {
    std::mt19937 Random(Seed);
    EditedModule Test(randomProgram(Random), /*Lazy=*/Seed % 2);
    Mutator Mutate{Random, Test, Test.Editor};
    for (unsigned Step = 0; Step != 60; ++Step) {
      Test.Editor.deleteUnreachableBlocks();
      Test.DTU.flush();
      unsigned Which = Random() % Edits.size();
      if (!(Mutate.*Edits[Which])(Mutate.pick(Test.F)))
        continue;
      ++Applied[Which];
      // Some sequences are solved after every edit, and some only at the end.
      if (Seed % 3 == 0)
        Test.check();
      ASSERT_FALSE(HasFailure())
          << "seed " << Seed << ", step " << Step << ", edit " << Which;
    }
    Test.check();
    ASSERT_FALSE(HasFailure()) << "seed " << Seed;
  }
  for (auto [Which, Times] : enumerate(Applied))
    EXPECT_GT(Times, 0U) << "edit " << Which << " was never tried";
}
