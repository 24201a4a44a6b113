#include "flowkeep/ProfileUpdate/FunctionProfile.h"
#include "Profile/Leaks.h"
#include "Profile/Sites.h"
#include "llvm/IR/ValueMap.h"
#include "llvm/Support/Allocator.h"

using namespace llvm;

namespace flowkeep {

BasicBlock *Edge::target() const {
  return From->getTerminator()->getSuccessor(Index);
}

struct FunctionProfile::Tables {
  struct SelectConfig : ValueMapConfig<const Value *> {
    enum : uint8_t { FollowRAUW = false };
  };

  /// Its elements never move.
  SpecificBumpPtrAllocator<BlockCounts> Storage;
  DenseMap<const BasicBlock *, BlockCounts *> Blocks;
  /// Any utility may delete a select, so these entries remove themselves.
  ValueMap<const Value *, SelectCounts, SelectConfig> Selects{0};
};

FunctionProfile::FunctionProfile(Function &F)
    : F(&F), Data(std::make_unique<Tables>()) {}
FunctionProfile::FunctionProfile(FunctionProfile &&) noexcept = default;
FunctionProfile &
FunctionProfile::operator=(FunctionProfile &&) noexcept = default;
FunctionProfile::~FunctionProfile() = default;

static BlockCounts unknownCounts(const BasicBlock &BB) {
  BlockCounts Counts;
  Counts.Edges.resize(succ_size(&BB));
  if (isExit(BB))
    Counts.Exits = Count::unknown();
  return Counts;
}

bool FunctionProfile::hasCounts() const { return !Data->Blocks.empty(); }

Count FunctionProfile::entryCount() const {
  return F->empty() ? Count::unknown() : count(F->getEntryBlock());
}

Count FunctionProfile::count(const BasicBlock &BB) const {
  auto Found = Data->Blocks.find(&BB);
  return Found == Data->Blocks.end() ? Count::unknown()
                                     : Found->second->Executions;
}

Count FunctionProfile::count(Edge E) const {
  auto Found = Data->Blocks.find(E.From);
  if (Found == Data->Blocks.end() || E.Index >= Found->second->Edges.size())
    return Count::unknown();
  return Found->second->Edges[E.Index];
}

Count FunctionProfile::count(const Instruction &I) const {
  const BasicBlock &BB = *I.getParent();
  return cutBlock(counts(BB), {BB.begin(), I.getIterator()},
                  {I.getIterator(), BB.end()})
      .second.Executions;
}

BlockCounts FunctionProfile::counts(const BasicBlock &BB) const {
  auto Found = Data->Blocks.find(&BB);
  return Found == Data->Blocks.end() ? unknownCounts(BB) : *Found->second;
}

SelectCounts FunctionProfile::counts(const SelectInst &Select) const {
  return Data->Selects.lookup(&Select);
}

BlockCounts &FunctionProfile::at(const BasicBlock &BB) {
  if (Data->Blocks.empty())
    Data->Blocks.reserve(F->size());
  auto [Entry, IsNew] = Data->Blocks.try_emplace(&BB);
  if (IsNew)
    Entry->second =
        new (Data->Storage.Allocate()) BlockCounts(unknownCounts(BB));
  return *Entry->second;
}

SelectCounts &FunctionProfile::at(const SelectInst &Select) {
  return Data->Selects[&Select];
}

std::optional<BlockCounts> FunctionProfile::erase(const BasicBlock *BB) {
  BlockCounts *Counts = Data->Blocks.lookup(BB);
  Data->Blocks.erase(BB);
  return Counts ? std::optional(std::move(*Counts)) : std::nullopt;
}

} // namespace flowkeep
