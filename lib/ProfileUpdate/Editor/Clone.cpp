/// \file
/// Edits that copy blocks, and give the copy part of their flow.

#include "Profile/Arithmetic.h"
#include "Profile/Leaks.h"
#include "ProfileUpdate/Editor/Edit.h"
#include "llvm/Analysis/DomTreeUpdater.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/SSAUpdater.h"

using namespace llvm;

namespace flowkeep {

static bool canDuplicate(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  return !I.getType()->isTokenTy() && !isa<IndirectBrInst, CallBrInst>(I) &&
         !returnsTwice(I) &&
         !(Call && (Call->cannotDuplicate() || Call->isConvergent()));
}

bool CFGEditor::canClone(ArrayRef<BasicBlock *> Blocks,
                         ArrayRef<Edge> Entering) {
  SmallPtrSet<BasicBlock *, 8> Region(from_range, Blocks);
  return all_of(Blocks,
                [](BasicBlock *BB) {
                  return !BB->isEntryBlock() && all_of(*BB, canDuplicate);
                }) &&
         all_of(Entering, [&](Edge E) {
           return !Region.contains(E.From) && Region.contains(E.target()) &&
                  !isa<IndirectBrInst, CallBrInst>(E.From->getTerminator());
         });
}

/// Makes each phi of \p BB list just the edges that now enter it.
static void prunePhis(BasicBlock &BB) {
  if (BB.phis().empty())
    return;
  SmallDenseMap<BasicBlock *, int, 8> Edges;
  for (BasicBlock *Pred : predecessors(&BB))
    ++Edges[Pred];
  for (PHINode &Phi : BB.phis()) {
    SmallDenseMap<BasicBlock *, int, 8> Left = Edges;
    Phi.removeIncomingValueIf(
        [&](unsigned Index) {
          return Left[Phi.getIncomingBlock(Index)]-- <= 0;
        },
        /*DeletePHIIfEmpty=*/false);
  }
}

/// Lets every use of \p Old or \p New see whichever of them ran last.
static void joinDefinitions(Instruction &Old, Instruction &New) {
  SmallVector<Use *> Uses;
  for (Instruction *Def : {&Old, &New})
    for (Use &U : Def->uses()) {
      auto *User = cast<Instruction>(U.getUser());
      auto *Phi = dyn_cast<PHINode>(User);
      if ((Phi ? Phi->getIncomingBlock(U) : User->getParent()) !=
          Def->getParent())
        Uses.push_back(&U);
    }
  if (Uses.empty() && !Old.isUsedByMetadata())
    return;
  SSAUpdater SSA;
  SSA.Initialize(Old.getType(), Old.getName());
  SSA.AddAvailableValue(Old.getParent(), &Old);
  SSA.AddAvailableValue(New.getParent(), &New);
  for (Use *U : Uses)
    SSA.RewriteUse(*U);
  SSA.UpdateDebugValues(&Old);
}

static SmallVector<BasicBlock *> copyBlocks(ArrayRef<BasicBlock *> Blocks,
                                            ArrayRef<Edge> Entering,
                                            DomTreeUpdater *DTU) {
  Function &F = *Blocks.front()->getParent();
  ValueToValueMapTy CopyOf;
  SmallVector<BasicBlock *> Copies;
  SmallVector<std::pair<Instruction *, Instruction *>> Definitions;
  for (BasicBlock *BB : Blocks) {
    BasicBlock *Copy =
        Copies.emplace_back(CloneBasicBlock(BB, CopyOf, ".copy", &F));
    Copy->moveAfter(BB);
    CopyOf[BB] = Copy;
    for (auto [Old, New] : zip(*BB, *Copy))
      Definitions.emplace_back(&Old, &New);
  }
  remapInstructionsInBlocks(Copies, CopyOf);
  SmallVector<MDNode *> Scopes;
  identifyNoAliasScopesToClone(Blocks, Scopes);
  cloneAndAdaptNoAliasScopes(Scopes, Copies, F.getContext(), "copy");

  SmallVector<DominatorTree::UpdateType> Updates;
  for (auto [BB, Copy] : zip(Blocks, Copies))
    for (auto [Old, New] : zip(successors(BB), successors(Copy))) {
      Updates.emplace_back(DominatorTree::Insert, Copy, New);
      if (Old == New)
        for (PHINode &Phi : New->phis())
          Phi.addIncoming(Phi.getIncomingValueForBlock(BB), Copy);
    }
  for (Edge E : Entering) {
    auto *Copy = cast<BasicBlock>(CopyOf[E.target()]);
    Updates.append({{DominatorTree::Insert, E.From, Copy},
                    {DominatorTree::Delete, E.From, E.target()}});
    E.From->getTerminator()->setSuccessor(E.Index, Copy);
  }
  if (DTU)
    DTU->applyUpdatesPermissive(Updates);

  for (BasicBlock *BB : concat<BasicBlock *const>(Blocks, Copies))
    prunePhis(*BB);
  for (auto [Old, New] : Definitions)
    joinDefinitions(*Old, *New);
  return Copies;
}

/// A block that has lost all its predecessors must lose its phis too.
static void eraseEmptyPhis(ArrayRef<BasicBlock *> Blocks) {
  for (BasicBlock *BB : Blocks)
    for (PHINode &Phi : make_early_inc_range(BB->phis()))
      if (Phi.getNumIncomingValues() == 0) {
        Phi.replaceAllUsesWith(PoisonValue::get(Phi.getType()));
        Phi.eraseFromParent();
      }
}

/// Moves from \p Old to \p New what is owed to \p Part of the \p Whole.
static void divide(Count &Old, Count &New, Count Part, Count Whole) {
  New = Old.share(Part, Whole);
  Old = Part.isExact() && Part == Whole ? Count::zero() : subtract(Old, New);
}

void CFGEditor::divideFlow(ArrayRef<BasicBlock *> Blocks,
                           ArrayRef<BasicBlock *> Copies, Count Part,
                           Count Whole) {
  for (auto [BB, Copy] : zip(Blocks, Copies)) {
    P.erase(Copy);
    forEachPair(P.at(*BB), P.at(*Copy),
                [&](Count &Old, Count &New) { divide(Old, New, Part, Whole); });
    for (auto [Select, Twin] :
         zip(countedSelects(*BB), countedSelects(*Copy))) {
      SelectCounts Old = P.counts(Select), New;
      divide(Old.True, New.True, Part, Whole);
      divide(Old.False, New.False, Part, Whole);
      P.at(Select) = Old;
      P.at(Twin) = New;
    }
  }
}

static Count flowOn(const FunctionProfile &P, ArrayRef<Edge> Edges) {
  Count Total = Count::zero();
  for (Edge E : Edges)
    Total = add(Total, P.count(E));
  return Total;
}

SmallVector<BasicBlock *> CFGEditor::cloneRegion(ArrayRef<BasicBlock *> Blocks,
                                                 ArrayRef<Edge> Entering) {
  assert(canClone(Blocks, Entering));
  Edit Scope(*this, "cloneRegion");
  SmallPtrSet<BasicBlock *, 8> Region(from_range, Blocks);
  Count Whole = Count::zero();
  for (BasicBlock *BB : Blocks)
    for (Edge E : edgesInto(*BB))
      if (!Region.contains(E.From))
        Whole = add(Whole, P.count(E));

  SmallVector<BasicBlock *> Copies = copyBlocks(Blocks, Entering, DTU);
  eraseEmptyPhis(Blocks);
  eraseEmptyPhis(Copies);
  divideFlow(Blocks, Copies, flowOn(P, Entering), Whole);
  return Copies;
}

BasicBlock &CFGEditor::threadEdges(ArrayRef<Edge> Entering, unsigned Leaving) {
  Edit Scope(*this, "threadEdges");
  BasicBlock &BB = *Entering.front().target();
  assert(canClone(&BB, Entering) && !is_contained(successors(&BB), &BB));
  BlockCounts Before = P.at(BB);
  Count Moved = flowOn(P, Entering);

  BasicBlock &Copy = *copyBlocks(&BB, Entering, DTU).front();
  eraseEmptyPhis(&BB);
  divideFlow(&BB, &Copy, Moved, Before.Executions);
  BlockCounts &Old = P.at(BB), &New = P.at(Copy);
  Count Passing = subtract(add(Moved, New.Gained), New.Leaked);
  New.Executions = Moved;
  New.Edges.assign(Before.Edges.size(), Count::zero());
  New.Edges[Leaving] = Passing;
  Old.Executions = subtract(Before.Executions, Moved);
  Old.Edges = Before.Edges;
  Old.Edges[Leaving] = subtract(Old.Edges[Leaving], Passing);
  foldBranch({&Copy, Leaving});
  return Copy;
}

} // namespace flowkeep
