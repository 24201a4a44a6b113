/// \file
/// The calling contexts and trip counts in a .fkprof.

#ifndef FLOWKEEP_LIB_PROFILEDATA_CONTEXTRECORDS_H
#define FLOWKEEP_LIB_PROFILEDATA_CONTEXTRECORDS_H

#include "ProfileData/Records.h"
#include "ProfileData/Shape.h"
#include <map>

namespace flowkeep {

/// Stands for one form of one function, in every module and record.
uint64_t functionId(const FunctionName &Name, uint64_t ShapeDigest);
inline uint64_t callId(uint64_t Function, unsigned Call) {
  return Function + Call;
}

/// An exit of a loop has a bin for each small number of back edges that were
/// taken before it, and for larger numbers one for each residue.
constexpr unsigned SmallTrips = 16, TripBins = 2 * SmallTrips;

/// Edges are numbered through the blocks, in successor order.
struct LoopPlan {
  unsigned Header = 0;
  llvm::SmallVector<unsigned, 1> Entries;
  /// Those that have bins, in the order in which a trip comes to them.
  llvm::SmallVector<unsigned, 2> Exits;
};

/// The descriptor of a function that counts in nodes. A node has the slots of
/// its calls, then the counters of its counter edges, then the bins of its
/// loops.
struct ContextPlan {
  std::string encode() const;
  static llvm::Expected<ContextPlan> decode(llvm::StringRef Bytes);
  /// What the contexts that it has, and that it is in, know it by.
  static uint64_t keyOf(llvm::StringRef Encoded);

  uint64_t numSlots() const;
  uint64_t numBins() const;
  uint64_t numCounters() const { return Counters.Counted.count() + numBins(); }

  struct Call {
    unsigned Block;
    unsigned NumSlots;
  };
  FunctionName Function;
  CounterPlan Counters;
  std::vector<Call> Calls;
  std::vector<LoopPlan> Loops;
};

/// A sum of counts, as an integer again.
inline uint64_t wholeCount(double Sum) {
  return Sum < 0x1p64 ? uint64_t(Sum) : UINT64_MAX;
}

/// How often a loop was left through one exit, by the back edges before it.
struct LoopExit {
  unsigned Header;
  unsigned Block;
  std::array<double, TripBins> Bins;
};

/// A function's counts, kept apart by the calls that led to it.
struct FunctionContexts {
  /// A count for each edge, then for each block, then for each bin.
  using Tally = std::vector<double>;
  /// By callId(), innermost first. It may end in `Elsewhere`.
  using Chain = llvm::SmallVector<uint64_t, FlowKeepContextDepth>;
  /// Stands for all callers that were not read.
  static constexpr uint64_t Elsewhere = 0;

  size_t blockAt(unsigned Block) const { return FirstEdge.back() + Block; }
  size_t firstBin() const { return blockAt(FirstEdge.size() - 1); }
  llvm::ArrayRef<double> blocksIn(llvm::ArrayRef<double> Counts) const {
    return Counts.slice(blockAt(0), FirstEdge.size() - 1);
  }
  unsigned sourceOf(unsigned Edge) const {
    return llvm::upper_bound(FirstEdge, Edge) - FirstEdge.begin() - 1;
  }
  /// Summed over all contexts.
  std::vector<LoopExit> loopExits() const;
  /// Prepares all but the contexts.
  void setShape(const Shape &CFG);

  /// By block, and then the number of edges.
  std::vector<unsigned> FirstEdge;
  ContextPlan Plan;
  std::map<Chain, Tally> Contexts;
};

/// Reads a function's counts when they are first asked for.
class ContextRecords {
public:
  static llvm::Expected<ContextRecords> read(const RecordFile &File);

  /// The ids of the functions that it has.
  std::vector<uint64_t> functions() const;
  /// Null if it has none.
  const FunctionContexts *find(uint64_t Function);
  /// The plan and the call that \p Id stands for. The function must be found.
  std::pair<const ContextPlan *, unsigned> callOf(uint64_t Id) const;

private:
  struct Form {
    uint64_t Function;
    ContextPlan Plan;
    /// By call.
    std::vector<uint64_t> FirstSlot;
    /// The calls and the counters of each node.
    std::vector<std::pair<llvm::StringRef, std::vector<FlowKeepEntry>>> Nodes;
  };
  FunctionContexts::Chain chainOf(llvm::StringRef Calls) const;

  bool IsWhole = true;
  /// By key. Modules can count one function in different ways.
  std::map<uint64_t, Form> Forms;
  std::multimap<uint64_t, uint64_t> KeysByFunction;
  std::map<uint64_t, FunctionContexts> Expanded;
};

} // namespace flowkeep

#endif
