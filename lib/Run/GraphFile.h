/// \file
/// The JSON that `flowkeep solve` and `flowkeep layout` read.
/// docs/algorithms.md describes it.

#ifndef FLOWKEEP_LIB_RUN_GRAPHFILE_H
#define FLOWKEEP_LIB_RUN_GRAPHFILE_H

#include "flowkeep/Flow/GraphSolver.h"

namespace flowkeep {

struct GraphFile {
  /// An error names the file, and the place in it.
  static llvm::Expected<GraphFile> read(llvm::StringRef Path);

  std::string nameOfEdge(unsigned Edge) const {
    return Names[Graph.Edges[Edge].From] + " -> " + Names[Graph.Edges[Edge].To];
  }

  CountedGraph Graph;
  /// By node.
  std::vector<std::string> Names;
  std::vector<uint64_t> Sizes;
};

} // namespace flowkeep

#endif
