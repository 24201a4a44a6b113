/// \file
/// How each module of a .fkprof was built, and where LLVM would have counted in
/// it. With that, the profile can be written as a .profdata.

#ifndef FLOWKEEP_LIB_PROFILEDATA_BUILDRECORDS_H
#define FLOWKEEP_LIB_PROFILEDATA_BUILDRECORDS_H

#include "ProfileData/ProfileIndex.h"

namespace flowkeep {

/// The passes that a module went through before it was counted.
struct Preparation {
  /// Such as `-O2`. It is empty if the module was counted as it came.
  std::string Level;
  bool SpecialisesFunctions = false;
};

/// What LLVM's own instrumentation does to a function.
struct StockLayout {
  /// A block, or one of its edges.
  struct Term {
    unsigned Block;
    std::optional<unsigned> Successor;
  };
  /// As in a ValueSite.
  struct Site {
    unsigned Block;
    unsigned Ordinal;
  };

  void encode(Encoder &Out) const;
  static StockLayout decode(Decoder &In);

  /// LLVM puts the source's path before the name of such a function.
  bool IsLocal = false;
  uint64_t Hash = 0;
  /// Each is a sum. One more follows for each select.
  std::vector<llvm::SmallVector<Term, 1>> Counters;
  /// Of call targets, and of sizes.
  std::array<std::vector<Site>, 2> Sites;
};

struct ModuleBuild {
  std::string encode() const;
  static llvm::Expected<ModuleBuild> decode(const Record &R);
  /// Of the module that is most like \p Unit, if any is like it at all.
  static llvm::Expected<std::optional<Preparation>>
  findPreparation(const ProfileIndex &Index, const UnitName &Unit);

  UnitName Unit;
  Preparation How;
  /// The XXH3 hash of the descriptor of the module's edge record.
  uint64_t Edges = 0;
  /// In that record's order.
  std::vector<StockLayout> Functions;
};

} // namespace flowkeep

#endif
