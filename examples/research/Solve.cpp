/// Fills in the counts of a loop that holds a branch.

#include "flowkeep/Flow/GraphSolver.h"
#include "llvm/Support/raw_ostream.h"

using namespace flowkeep;

int main() {
  enum : uint8_t { Head, Left, Right, Latch, Done, NumNodes };
  CountedGraph G;
  G.Calls = Count::exact(10);
  G.Nodes.resize(NumNodes);
  G.Edges = {{Head, Left},   {Head, Right}, {Left, Latch},
             {Right, Latch}, {Latch, Done}, {Latch, Head, Count::exact(90)}};

  llvm::ExitOnError Check("solve: ");
  GraphSolution Solution = Check(solveGraph(G));
  const GraphSolution::Value &Guess = Solution.Nodes[Left];
  llvm::outs() << "head: " << Solution.Nodes[Head].Runs << '\n'
               << "left: " << Guess.Runs << ", at most "
               << Guess.Range.Max.value_or(UINT64_MAX) << '\n';
}
