/// \file
/// `flowkeep annotate`: a source file with its counts.

#ifndef FLOWKEEP_LIB_REPORT_ANNOTATION_H
#define FLOWKEEP_LIB_REPORT_ANNOTATION_H

#include "Report/LineCounts.h"
#include "Report/SourceText.h"
#include "llvm/Support/JSON.h"

namespace flowkeep {

/// \p Total is the number of instructions that shares are of. With
/// \p IsExcerpt, it leaves out what lies far from any counted line.
void printAnnotated(llvm::raw_ostream &OS, const FileCounts &Counts,
                    const SourceText &Text, double Total, bool IsExcerpt);
void printAnnotated(llvm::json::OStream &JSON, const FileCounts &Counts,
                    const SourceText &Text);

} // namespace flowkeep

#endif
