/// \file
/// The edge profile in a .fkprof: every count of every function that was
/// measured.

#ifndef FLOWKEEP_LIB_PROFILEDATA_MEASUREDPROFILE_H
#define FLOWKEEP_LIB_PROFILEDATA_MEASUREDPROFILE_H

#include "ProfileData/Records.h"
#include "ProfileData/Shape.h"
#include "flowkeep/Flow/BlockCounts.h"
#include "llvm/ADT/StringMap.h"

namespace flowkeep {

/// Copies of a function that is not local are added up.
struct MeasuredFunction : FunctionName {
  /// How often all its blocks ran.
  double heat() const;

  Shape CFG;
  std::vector<BlockCounts> Blocks;
  std::vector<SelectCounts> Selects;
  /// The profile has runs of another build of it too. Its counts are estimates,
  /// since they lack some calls or mix two kinds.
  bool HasOtherBuild = false;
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
    /// If it has changed, this is its hottest other form.
    const MeasuredFunction *Function;
    Miss Why;
  };

  /// Checks all the records. It reads the late counts if \p Late is set, or if
  /// there are no others.
  static llvm::Expected<MeasuredProfile> read(RecordFile File,
                                              bool Late = false);

  const RecordFile &file() const { return File; }
  llvm::ArrayRef<MeasuredFunction> functions() const { return Functions; }
  llvm::SmallVector<const MeasuredFunction *, 1>
  named(llvm::StringRef Name) const;
  /// The counts of a function in one of the file's own records.
  const MeasuredFunction *exactly(const CounterPlan &Plan,
                                  const UnitName &Unit) const;
  Match find(FunctionName Wanted, const Shape &CFG) const;

  /// For find(): by its present name, the old one of a renamed function.
  llvm::StringMap<std::string> OldNames;

private:
  llvm::Error addEdges(const Record &R);
  llvm::Error addEdges(const RecordFile::Excerpt &Part);
  llvm::Error addEdges(const Record &R, const UnitName &Unit, CounterPlan Plan,
                       uint64_t FirstCounter);
  llvm::Error addPaths(const Record &R);
  /// Returns its position.
  llvm::Expected<unsigned> add(MeasuredFunction New);
  void demoteOtherBuilds();

  /// A function that ran, as one module had it.
  struct Sighting {
    unsigned Function;
    uint64_t Fingerprint;
    CodeHash Code;
  };

  RecordFile File;
  std::vector<MeasuredFunction> Functions;
  llvm::StringMap<llvm::SmallVector<unsigned, 1>> ByName;
  /// By source path and name.
  llvm::StringMap<llvm::SmallVector<Sighting, 1>> Sightings;
};

/// Reads the start of a module's record.
llvm::Expected<UnitName> readUnitName(const Record &Module);

} // namespace flowkeep

#endif
