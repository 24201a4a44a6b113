/// \file
/// `flowkeep layout`: orders the nodes of a graph.

#include "Flow/Solver.h"
#include "Report/GraphListing.h"
#include "Verb.h"
#include "llvm/ADT/MapVector.h"
#include <numeric>

using namespace llvm;

namespace flowkeep {

static LayoutGraph layoutGraphOf(const GraphFile &File,
                                 const GraphSolution &Solved) {
  LayoutGraph G{File.Sizes, {}, {}};
  for (const GraphSolution::Value &Node : Solved.Nodes)
    G.Counts.push_back(Node.Runs.valueOr(0));
  MapVector<std::pair<unsigned, unsigned>, uint64_t> Jumps;
  for (auto [E, Own] : zip(File.Graph.Edges, Solved.Edges)) {
    uint64_t &Sum = Jumps[{E.From, E.To}];
    Sum = SaturatingAdd(Sum, Own.Runs.valueOr(0));
  }
  for (auto [Ends, Runs] : Jumps)
    G.Jumps.push_back({Ends.first, Ends.second, Runs});
  return G;
}

/// Counts that are given are used as they are, even if they do not balance.
static void restoreGiven(const CountedGraph &G, GraphSolution &Solved) {
  std::vector<uint64_t> In(G.Nodes.size()), Out(G.Nodes.size());
  for (auto [E, Own] : zip(G.Edges, Solved.Edges)) {
    Own.Runs = E.Runs.isKnown() ? E.Runs : Own.Runs;
    In[E.To] = SaturatingAdd(In[E.To], Own.Runs.valueOr(0));
    Out[E.From] = SaturatingAdd(Out[E.From], Own.Runs.valueOr(0));
  }
  for (auto [N, Own, Entered, Left] : zip(G.Nodes, Solved.Nodes, In, Out))
    Own.Runs = Count::estimated(
        std::max({N.Runs.valueOr(Own.Runs.valueOr(0)), Entered, Left}));
}

Expected<Status> runLayout(Arguments Args) {
  static cl::OptionCategory Category("Options");
  static cl::opt<std::string> Path(cl::Positional, cl::Required,
                                   cl::desc("GRAPH.json"), cl::cat(Category));
  static cl::opt<bool> WithExtTsp("ext-tsp", cl::desc("Run LLVM's ext-TSP too"),
                                  cl::cat(Category));
  static cl::opt<bool> WithChains(
      "pettis-hansen", cl::desc("Run Pettis and Hansen's method too"),
      cl::cat(Category));
  static cl::opt<bool> AsJSON("json", cl::desc("Print JSON"),
                              cl::cat(Category));
  if (Error E = parseOptions(
          Args, Category,
          "Orders the nodes of a graph so that few jumps are taken. It reads "
          "what\n`flowkeep solve` does, and fills in missing counts first.\n\n"
          "  flowkeep layout graph.json --ext-tsp\n"))
    return E;

  Expected<GraphFile> File = GraphFile::read(Path);
  Expected<GraphSolution> Solved =
      File ? inFile(Path, solveGraph(File->Graph, WithoutZ3))
           : File.takeError();
  if (!Solved)
    return Solved.takeError();
  // Only Z3 finds the least change that ends a conflict.
  if (!Solved->Conflicts.empty())
    *Solved = cantFail(solveGraph(File->Graph));
  if (none_of(Solved->Nodes, [](auto &N) { return N.Runs.valueOr(0); }))
    printWarnings(Path + ": nothing ran in this graph; give its \"calls\"");
  for (const GraphSolution::Conflict &Facts : Solved->Conflicts)
    printWarnings(Path +
                  ": these counts conflict: " + describeConflict(*File, Facts));
  restoreGiven(File->Graph, *Solved);
  LayoutGraph G = layoutGraphOf(*File, *Solved);

  std::vector<std::pair<StringRef, BlockOrder>> Orders{
      {"given", BlockOrder(G.size())}};
  std::iota(Orders.front().second.begin(), Orders.front().second.end(), 0);
  auto Run = [&](StringRef Name, LayoutAlgorithm Algorithm) {
    Progress Ordering("running " + Name);
    Orders.emplace_back(Name, computeLayout(G, Algorithm));
  };
  Run("flowkeep", LayoutAlgorithm::FewestJumps);
  if (WithExtTsp)
    Run("ext-tsp", LayoutAlgorithm::ExtTsp);
  if (WithChains)
    Run("pettis-hansen", LayoutAlgorithm::PettisHansen);
  std::rotate(Orders.begin(), Orders.begin() + 1, Orders.end());
  printOrders(outs(), *File, G, Orders, AsJSON);
  return Status::Fine;
}

} // namespace flowkeep
