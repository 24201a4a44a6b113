/// \file
/// Inserts the code that counts. Each kind of probe has a file of its own.

#ifndef FLOWKEEP_LIB_INSTRUMENT_PROBES_H
#define FLOWKEEP_LIB_INSTRUMENT_PROBES_H

#include "Instrument/Unit.h"
#include "ProfileData/ContextRecords.h"
#include "ProfileData/PathRecords.h"
#include "flowkeep/ProfileUpdate/FunctionProfile.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PassManager.h"

namespace llvm {
class LoopInfo;
class TargetLibraryInfo;
} // namespace llvm

namespace flowkeep {

/// It adds to `Word` after `Base`, or to the next word if `Choice` is one.
struct Increment {
  llvm::AtomicRMWInst *Add;
  llvm::Value *Base;
  llvm::Value *Word;
  llvm::Value *Choice;
};

/// Emits at its insertion point.
class Prober : public llvm::IRBuilder<> {
public:
  Prober(UnitBuilder &Unit, bool IsAtomic);

  /// Adds one to a word of the unit's data, or to one after \p Base.
  void increment(llvm::Value *Word) { increment(&Unit.data(), Word); }
  void increment(llvm::Value *Base, llvm::Value *Word,
                 llvm::Value *Choice = nullptr);
  /// This one is not listed in `Increments`.
  llvm::AtomicRMWInst *add(llvm::Value *Base, llvm::Value *Word,
                           llvm::Value *Amount);
  /// Marks an access as touching nothing of the program's, so that sanitizers
  /// pass over it. Accesses to two kinds of \p Data do not alias each other.
  template <typename AccessT>
  AccessT *own(AccessT *Access, llvm::StringRef Data = "counter") const {
    Access->setMetadata(llvm::LLVMContext::MD_tbaa, aliasTag(Data));
    Access->setNoSanitizeMetadata();
    return Access;
  }
  /// Has the runtime's function \p Name count \p Key in the table that is \p
  /// Word words after \p Base.
  llvm::CallInst *countInTable(llvm::StringRef Name, llvm::Value *Base,
                               uint64_t Word, llvm::Value *Key);

  /// Moves to code that runs just when \p E is taken, and splits the edge if it
  /// must. Returns false if it cannot.
  bool moveOnto(Edge E);
  /// Moves to the last place where code can go before \p BB returns.
  void moveToExit(llvm::BasicBlock &BB);
  /// A new phi in \p BB, with a number for each predecessor.
  llvm::Value *
  byPredecessor(llvm::BasicBlock &BB,
                llvm::function_ref<uint64_t(llvm::BasicBlock *)> NumberFor);

  UnitBuilder &Unit;
  const bool IsAtomic;
  /// Those of the function that is being probed.
  std::vector<Increment> Increments;

private:
  llvm::MDNode *aliasTag(llvm::StringRef Data) const;

  llvm::MDNode *TypeRoot;
};

/// Calls a function of the runtime, which is not built with sanitizers and
/// does not throw.
llvm::CallInst *callRuntime(llvm::IRBuilderBase &Builder, llvm::StringRef Name,
                            llvm::Type *Result,
                            llvm::ArrayRef<llvm::Value *> Arguments);

/// A probe is a side effect. If a function still claimed to have none, calls to
/// it could be merged or hoisted, and its counts would be false.
void admitSideEffects(llvm::Function &F);

/// What may run before thread-local storage is set up: the resolvers of ifuncs,
/// the functions that a static libc sets it up with, and what these call.
llvm::DenseSet<const llvm::Function *>
findEarlyFunctions(const llvm::Module &M);

/// Returns the blocks in which a coroutine counts as suspended, and their
/// successors. Its frame may be gone there, and so may any value of a probe
/// that was live across the suspension.
llvm::SmallPtrSet<const llvm::BasicBlock *, 8>
findSuspendedBlocks(const llvm::Function &F);

/// An alloca is static only while it is in the entry block. After this, that
/// can be split below them.
void gatherAllocas(llvm::Function &F);

/// A row of counters. Word 0 after `Base` takes increments that are not wanted.
struct Counters {
  llvm::Value *Base;
  uint64_t First;
};

/// \p Blocks are those that the function had when the plan was made.
void insertEdgeProbes(Prober &Probe, llvm::ArrayRef<llvm::BasicBlock *> Blocks,
                      const CounterPlan &Plan, Counters CounterEdges,
                      uint64_t FirstSelect);

std::vector<LoopPlan> planLoops(llvm::Function &F, llvm::LoopInfo &Loops);
/// No edge may have been split yet.
void insertTripProbes(Prober &Probe, llvm::ArrayRef<llvm::BasicBlock *> Blocks,
                      llvm::ArrayRef<LoopPlan> Loops, Counters Bins);

struct ContextUsers {
  explicit ContextUsers(llvm::Module &M);

  /// They neither have contexts nor pass them on.
  llvm::DenseSet<const llvm::Function *> Early;
  /// They have contexts, or may in another module.
  llvm::DenseSet<const llvm::Function *> Inlinable;
};

/// Without \p Users, no call gets a slot.
std::vector<ContextPlan::Call> planCalls(llvm::Function &F,
                                         const llvm::TargetLibraryInfo &Library,
                                         const ContextUsers *Users);
/// No call may have been added yet.
void insertCallProbes(Prober &Probe, llvm::ArrayRef<llvm::BasicBlock *> Blocks,
                      const ContextPlan &Plan, llvm::Value *Node);
/// Returns the node to count in, which has \p Words after its header. It splits
/// blocks, so it comes last.
llvm::Value *insertNodeLookup(Prober &Probe, llvm::Function &F,
                              llvm::Value *Root, uint64_t Key, uint64_t Words,
                              bool HasContexts);

/// \p Heat is a guess at how often an edge is taken.
void insertPathProbes(
    Prober &Probe, llvm::ArrayRef<llvm::BasicBlock *> Blocks,
    const PathPlan &Plan,
    llvm::function_ref<uint64_t(unsigned Block, unsigned Successor)> Heat);

/// A call that counts in a table, and an array for its keys below `Size`.
struct SmallValues {
  llvm::CallInst *Call;
  uint64_t First;
  uint64_t Size;
};
std::vector<SmallValues>
insertValueProbes(Prober &Probe, llvm::ArrayRef<llvm::BasicBlock *> Blocks,
                  const FunctionName &Name, const Shape &CFG);
/// Has each site use its array. It splits blocks, so it follows other probes.
void bypassTables(Prober &Probe, llvm::ArrayRef<SmallValues> Sites);

/// Tells the runtime of each call in \p F that ends the process with no
/// destructor, makes one with no fork handler, or jumps. It comes last.
void insertProcessProbes(Prober &Probe, llvm::Function &F);

/// Lets the runtime name the functions that \p M may have called indirectly.
void addCallTargets(UnitBuilder &Unit, llvm::Module &M, const UnitName &Name);

} // namespace flowkeep

#endif
