/// \file
/// The value profile in a .fkprof.

#ifndef FLOWKEEP_LIB_PROFILEDATA_VALUERECORDS_H
#define FLOWKEEP_LIB_PROFILEDATA_VALUERECORDS_H

#include "ProfileData/Records.h"
#include "ProfileData/Shape.h"
#include "llvm/ADT/StringMap.h"
#include <map>

namespace flowkeep {

enum class ValueKind : uint8_t { CallTarget, MemorySize, SwitchOperand };

llvm::StringRef valueKindName(ValueKind Kind);

/// The descriptor of one instruction's values.
struct ValueSite {
  std::string encode() const;
  static llvm::Expected<ValueSite> decode(llvm::StringRef Bytes);

  FunctionName Function;
  /// Of the function's shape.
  uint64_t Digest = 0;
  ValueKind Kind = ValueKind::CallTarget;
  unsigned Block = 0;
  /// Among the sites of its kind in the block.
  unsigned Ordinal = 0;
  unsigned Line = 0;
};

/// Stands for a function in the values of an indirect call.
uint64_t targetKey(const FunctionName &Target);
/// The descriptor that gives the names for keys.
std::string encodeTargets(llvm::ArrayRef<FunctionName> Targets);

struct MeasuredValues {
  ValueSite Site;
  uint64_t Total = 0;
  /// By falling count. What they leave of the total was not told apart.
  std::vector<FlowKeepEntry> Top;
  /// All values were told apart, and no update was lost.
  bool IsExact = false;
};

struct ValueRecords {
  /// Keeps at most \p MaxValues for each site.
  static llvm::Expected<ValueRecords> read(const RecordFile &File,
                                           uint64_t MaxValues);

  std::vector<MeasuredValues> Sites;
  std::map<uint64_t, FunctionName> Targets;
};

} // namespace flowkeep

#endif
