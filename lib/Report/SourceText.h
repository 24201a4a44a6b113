/// \file
/// Finds the text that a profile's lines refer to.

#ifndef FLOWKEEP_LIB_REPORT_SOURCETEXT_H
#define FLOWKEEP_LIB_REPORT_SOURCETEXT_H

#include "ProfileData/SourceRecords.h"

namespace flowkeep {

struct SourceText {
  enum StateT : uint8_t { Found, Missing, Changed };

  /// Looks where the file was compiled, and then for each tail of its path in
  /// \p Folders and in the current folder.
  static SourceText find(const SourceFile &File, const SourceRecords &Sources,
                         llvm::ArrayRef<std::string> Folders);
  llvm::StringRef stateName() const;
  /// Why there are no lines.
  std::string problem(const SourceFile &File) const;

  StateT State = Missing;
  /// As valid UTF-8, without their ends. A changed file has none.
  std::vector<std::string> Lines;
};

} // namespace flowkeep

#endif
