/// \file
/// The contents of a .fkprof: every count of every function that was measured.

#ifndef FLOWKEEP_LIB_PROFILEDATA_MEASUREDPROFILE_H
#define FLOWKEEP_LIB_PROFILEDATA_MEASUREDPROFILE_H

#include "ProfileData/Shape.h"
#include "flowkeep/Flow/BlockCounts.h"
#include "llvm/ADT/StringMap.h"

namespace flowkeep {

struct MeasuredFunction {
  std::string Name;
  /// Set for a local function. Copies of any other function are added up.
  std::optional<UnitName> Unit;
  Shape CFG;
  std::vector<BlockCounts> Blocks;
  std::vector<SelectCounts> Selects;
};

class MeasuredProfile {
public:
  enum class Miss : uint8_t {
    None,
    Absent,    ///< No function of this name was measured.
    Changed,   ///< It was measured with another CFG.
    Ambiguous, ///< Several local functions fit equally well.
  };
  struct Match {
    const MeasuredFunction *Function;
    Miss Why;
  };

  static llvm::Expected<MeasuredProfile> parse(llvm::StringRef Bytes);

  llvm::ArrayRef<MeasuredFunction> functions() const { return Functions; }

  llvm::SmallVector<const MeasuredFunction *, 1>
  named(llvm::StringRef Name) const;

  /// \p Unit is the module of a local function, and null for any other.
  Match find(llvm::StringRef Name, const UnitName *Unit,
             const Shape &CFG) const;

private:
  llvm::Error addRecord(llvm::StringRef DescriptorBytes,
                        llvm::StringRef Counters, bool Raced);
  llvm::Error add(MeasuredFunction New);

  std::vector<MeasuredFunction> Functions;
  llvm::StringMap<llvm::SmallVector<unsigned, 1>> ByName;
};

} // namespace flowkeep

#endif
