/// \file
/// Draws excerpts of CFGs with Graphviz.

#ifndef FLOWKEEP_LIB_REPORT_DOT_H
#define FLOWKEEP_LIB_REPORT_DOT_H

#include "Report/Fields.h"
#include "Run/Process.h"

namespace flowkeep {

struct TitledExcerpt {
  std::string Title;
  Fields Excerpt;
};

/// Several excerpts stand side by side.
std::string toDot(llvm::ArrayRef<TitledExcerpt> Excerpts);

/// An `<svg>` element, with no prolog.
llvm::Expected<std::string> toSVG(llvm::StringRef Dot, Scratch &Files);

/// With commas between the thousands.
std::string grouped(double Number);

} // namespace flowkeep

#endif
