/// \file
/// Totals of a trace, in memory that does not grow with its length.

#ifndef FLOWKEEP_LIB_REPORT_TRACESUMMARY_H
#define FLOWKEEP_LIB_REPORT_TRACESUMMARY_H

#include "flowkeep/ProfileData/TraceReader.h"
#include "llvm/ADT/DenseMap.h"
#include <array>
#include <string>
#include <vector>

namespace llvm::json {
class OStream;
} // namespace llvm::json

namespace flowkeep {

/// The cache lines and pages that were touched. Past a million pages it keeps a
/// sample of them, chosen by hash, and so gives an estimate.
class Footprint {
public:
  static constexpr uint64_t LineBytes = 64, PageBytes = 4096;

  void add(uint64_t Address, uint64_t Size);
  bool isExact() const { return !SampleBits; }
  uint64_t pages() const { return uint64_t(Lines.size()) << SampleBits; }
  uint64_t lines() const;

private:
  bool isSampled(uint64_t Page) const;

  /// By page, a bit for each line.
  llvm::DenseMap<uint64_t, uint64_t> Lines;
  unsigned SampleBits = 0;
};

struct Traffic {
  void add(const FlowKeepAccess &Access) {
    ++Accesses;
    Bytes += Access.Size;
  }
  uint64_t Accesses = 0;
  uint64_t Bytes = 0;
};

struct SiteSummary : Traffic {
  /// With its file and line.
  std::string place() const;
  /// The commonest step between its addresses, and how often that was taken at
  /// the least.
  std::pair<int64_t, uint64_t> usualStride() const;

  uint32_t Number = 0;
  std::string Function, Instruction, File;
  uint32_t Position = 0, Line = 0;
  unsigned Kind = 0;
  bool IsWrite = false;

  uint32_t LastThread = 0;
  uint64_t LastAddress = 0;
  int64_t LastStride = 0;
  /// The last takes whatever is new, and rises by its count.
  std::array<std::pair<int64_t, uint64_t>, 4> Strides = {};
};

struct TraceSummary {
  /// How an access follows the last of its site, if that was on its thread.
  enum StrideKind : uint8_t { Same, Next, Constant, Irregular, NumStrideKinds };
  static constexpr llvm::StringRef StrideNames[] = {"same", "next", "constant",
                                                    "irregular"};

  void add(const FlowKeepAccess &Access);

  uint64_t accesses() const { return Reads.Accesses + Writes.Accesses; }
  /// Of spills and reloads, among all accesses.
  double spillShare() const;
  /// Most accesses first. Those that are unrecorded are a list of their own.
  std::vector<const SiteSummary *> ranked(bool Unrecorded) const;

  void print(llvm::raw_ostream &OS, size_t MaxSites) const;
  void print(llvm::json::OStream &JSON, size_t MaxSites) const;

  Traffic Reads, Writes;
  std::array<Traffic, 256> Kinds;
  std::array<uint64_t, NumStrideKinds> Strides = {};
  uint32_t Threads = 0;
  Footprint Touched;
  std::vector<SiteSummary> Sites;
};

/// Why the trace at \p Path is not the whole run, if it is not.
std::vector<std::string> traceWarnings(llvm::StringRef Path,
                                       TraceEnding Ending);

} // namespace flowkeep

#endif
