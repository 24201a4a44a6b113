/// \file
/// Draws sketches of CFGs with Graphviz.

#ifndef FLOWKEEP_LIB_REPORT_DOT_H
#define FLOWKEEP_LIB_REPORT_DOT_H

#include "Report/Fields.h"
#include "Run/Process.h"

namespace flowkeep {

struct TitledSketch {
  std::string Title;
  Fields Sketch;
};

/// Several sketches stand side by side.
std::string toDot(llvm::ArrayRef<TitledSketch> Sketches);

/// An `<svg>` element, with no prolog.
llvm::Expected<std::string> toSVG(llvm::StringRef Dot, Scratch &Files);

/// With commas between the thousands.
std::string grouped(double Number);

} // namespace flowkeep

#endif
