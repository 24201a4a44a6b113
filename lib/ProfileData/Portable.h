/// \file
/// The edge counts and values of a profile, apart from how they were counted.
/// Conversions between formats go through this.

#ifndef FLOWKEEP_LIB_PROFILEDATA_PORTABLE_H
#define FLOWKEEP_LIB_PROFILEDATA_PORTABLE_H

#include "ProfileData/BuildRecords.h"
#include "ProfileData/SourceRecords.h"
#include "ProfileData/ValueRecords.h"

namespace flowkeep {

struct PortableFunction : MeasuredFunction {
  bool isExact() const;
  /// By block, the flow that enters and does not leave. It is negative where
  /// flow begins.
  std::vector<Wide> leaks() const;

  /// The first that has the function.
  UnitName Module;
  Preparation How;
  /// A profile of version 1 has none.
  std::optional<StockLayout> Layout;
  /// Only a profile that was laid over its code has this.
  std::optional<FunctionSource> Source = std::nullopt;
};

struct PortableProfile {
  static llvm::Expected<PortableProfile> read(const RecordFile &File);
  /// Returns a .fkprof.
  llvm::Expected<std::string> write() const;

  /// Whether it says where LLVM would count in every function.
  bool hasLayouts() const {
    return llvm::all_of(Functions, [](const PortableFunction &F) {
      return F.Layout.has_value();
    });
  }

  std::vector<PortableFunction> Functions;
  ValueRecords Values;
};

} // namespace flowkeep

#endif
