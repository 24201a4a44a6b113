/// \file
/// What the random edits cannot show: that counts stay exact where they can,
/// and the parts of the editor that they do not reach.

#include "EditedModule.h"
#include "Evidence/Origin.h"
#include "flowkeep/ProfileUpdate/ProfileAnalysis.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace flowkeep;
using namespace llvm;

constexpr const char *Program = R"(
declare void @note(i32) nounwind willreturn
declare void @exit_on(i32) nounwind
define i32 @g(i32 %x) {
entry:
  %odd = trunc i32 %x to i1
  br i1 %odd, label %loud, label %out
loud:
  call void @note(i32 %x)
  br label %out
out:
  ret i32 %x
}
define i32 @f(i32 %x) {
entry:
  %small = icmp ult i32 %x, 30
  br i1 %small, label %left, label %right
left:
  br label %gate
right:
  %y = call i32 @g(i32 %x)
  %big = icmp uge i32 %y, 90
  br label %gate
gate:
  %open = phi i1 [ true, %left ], [ %big, %right ]
  br i1 %open, label %risky, label %loop
risky:
  call void @note(i32 %x)
  call void @exit_on(i32 %x)
  br label %loop
loop:
  %i = phi i32 [ 0, %gate ], [ 0, %risky ], [ %next, %loop ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 3
  br i1 %more, label %loop, label %out
out:
  ret i32 %x
})";

TEST(Editor, ThreadingSubtractsExactly) {
  EditedModule T(Program);
  T.Editor.threadEdges(Edge{&T.block("left"), 0}, 0);
  EXPECT_EQ(T.check(), 0U);
  EXPECT_EQ(T.P.count(Edge{&T.block("gate"), 0}), Count::exact(10));
}

TEST(Editor, ASplitPutsTheLeakWhereTheCallIs) {
  EditedModule T(Program);
  BasicBlock &Call =
      T.Editor.splitBlock(*T.block("risky").front().getNextNode());
  BasicBlock &After = T.Editor.splitBlock(*Call.getTerminator());
  EXPECT_EQ(T.check(), 0U);
  EXPECT_EQ(T.P.counts(Call).Leaked, Count::exact(5));
  EXPECT_EQ(T.P.count(After), Count::exact(35));
}

TEST(Editor, ACloneIsEstimatedWithinBounds) {
  EditedModule T(Program);
  BasicBlock *Copy =
      T.Editor.cloneRegion(&T.block("gate"), Edge{&T.block("left"), 0}).front();
  EXPECT_EQ(T.check(), 4U);
  EXPECT_EQ(T.P.count(Edge{Copy, 0}), Count::estimated(12));
  Bounds Range = ProfileBounds(T.P).of(Edge{&T.block("gate"), 0});
  EXPECT_EQ(Range.Min, 10U);
  EXPECT_EQ(Range.Max, 40U);
}

TEST(Editor, InliningTheOnlyCallIsExactAndExtendsOrigins) {
  EditedModule T(Program);
  Function &G = *T.M->getFunction("g");
  auto &Call = cast<CallBase>(T.block("right").front());
  assignOrigins(T.Run.Counts.at(&T.F), 1 << 24);
  assignOrigins(T.Run.Counts.at(&G), 2 << 24);
  InlineContext Expected = InlineContext::of(G).inlinedBy(
      InlineContext::of(T.F), originsOf(Call)[0].Index);

  ASSERT_TRUE(T.Editor.inlineCall(Call, T.Run.Counts.at(&G)));
  EXPECT_EQ(T.check(), 0U);
  EXPECT_EQ(T.Run.Counts.at(&G).entryCount(), Count::zero());
  EXPECT_EQ(count_if(T.F,
                     [&](BasicBlock &BB) {
                       Origins BySuccessor = originsOf(*BB.getTerminator());
                       return !BySuccessor.empty() &&
                              BySuccessor[0].In == Expected;
                     }),
            1);
}

TEST(Editor, NotificationsFollowEditsMadeElsewhere) {
  EditedModule T(Program);
  BasicBlock *Loop = &T.block("loop"), *Left = &T.block("left"),
             *Risky = &T.block("risky");
  SplitCriticalEdge(Loop->getTerminator(), 0,
                    CriticalEdgeSplittingOptions(&T.DT));
  T.Editor.edgeWasSplit({Loop, 0});
  BasicBlock *Tail = SplitBlock(Risky, Risky->getTerminator(), &T.DTU);
  T.Editor.blockWasSplit(*Risky, *Tail);
  EXPECT_EQ(T.check(), 0U);

  MergeBlockIntoPredecessor(Tail, &T.DTU);
  T.Editor.blockWasMerged(*Risky, Tail);
  T.Editor.blocksWereChanged({Left, SplitBlock(Left, Left->begin(), &T.DTU)});
  EXPECT_EQ(T.check(), 0U);
}

TEST(Editor, ABrokenContractIsNamedAfterTheEdit) {
  EditedModule T(Program);
  std::vector<std::string> Reports;
  EditorOptions Checking;
  Checking.AfterEdit = [&](Function &, StringRef Edit,
                           ArrayRef<std::string> Conflicts) {
    Reports.push_back((Edit + (Conflicts.empty() ? "" : " conflicts")).str());
  };
  CFGEditor Editor(T.P, nullptr, Checking);
  Editor.splitEdge({&T.block("entry"), 0});
  Editor.removeEdge({&T.block("gate"), 1});
  EXPECT_EQ(Reports,
            (std::vector<std::string>{"splitEdge", "removeEdge conflicts"}));
  EXPECT_EQ(verifyProfile(T.F), std::vector<std::string>());
}
