/// \file
/// How the verbs that read a .fkprof name and choose what is in it.

#ifndef FLOWKEEP_LIB_REPORT_LISTING_H
#define FLOWKEEP_LIB_REPORT_LISTING_H

#include "ProfileData/JoinedProfile.h"
#include "llvm/Support/JSON.h"

namespace flowkeep {

/// Demangled, and with its source file if it is local.
std::string displayName(const FunctionName &Function);
/// By its IR name, its demangled name, or that without parameters or template
/// arguments. Empty fits all.
bool isNamed(const FunctionName &Function, llvm::StringRef Wanted);
/// Adds `function`, `demangled` and, for a local function, `unit`.
void addName(llvm::json::OStream &JSON, const FunctionName &Function);

/// Adds `count` and `quality`.
void addCount(llvm::json::OStream &JSON, Count C);

/// Says what to do with a .profdata, and warns of runs of several builds.
llvm::Expected<std::unique_ptr<JoinedProfile>>
readForReport(const ProfileFile &File, bool WithEvidence);

/// One JSON object, and a line break.
void printObject(llvm::raw_ostream &OS,
                 llvm::function_ref<void(llvm::json::OStream &)> Attributes);

/// Its name, and its line if that is known.
std::string describeBlock(const Shape &CFG, unsigned Block);
std::string describePath(const Shape &CFG, const NumberedPath &Path);
std::string describeValue(const ValueRecords &All, ValueKind Kind,
                          uint64_t Key);
/// The sites, most used first.
std::vector<const MeasuredValues *> rankedSites(const ValueRecords &All);

/// `N` items, or as many as make up `N%`, or `all`.
class Top {
public:
  static llvm::Expected<Top> parse(llvm::StringRef Text);

  /// Whether there is room for another item after \p Shown, with \p Share in
  /// all.
  bool wantsMore(uint64_t Shown, double Share) const {
    return Shown < MaxItems && Share < MaxShare - 1e-12;
  }

private:
  uint64_t MaxItems = UINT64_MAX;
  double MaxShare = 2;
};

} // namespace flowkeep

#endif
