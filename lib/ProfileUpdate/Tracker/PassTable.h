/// \file
/// What the tracker knows of each pass besides its result.

#ifndef FLOWKEEP_LIB_PROFILEUPDATE_TRACKER_PASSTABLE_H
#define FLOWKEEP_LIB_PROFILEUPDATE_TRACKER_PASSTABLE_H

#include "flowkeep/ProfileUpdate/PassModel.h"

namespace flowkeep {

struct PassInfo {
  /// Looks \p ClassName up among LLVM's passes and the registered models.
  static PassInfo of(llvm::StringRef ClassName, bool IsStock,
                     bool IsFunctionPass);

  /// Whether it has any of \p Some.
  bool has(PassTrait Some) const { return Traits & Some; }

  llvm::StringRef Name;
  PassTrait Traits = NoTraits;
  /// The model that an outside pass brings, or null.
  std::shared_ptr<const PassModel> Model;
};

} // namespace flowkeep

#endif
