#include "Report/GraphListing.h"
#include "Report/Listing.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace flowkeep {

using Solved = GraphSolution::Value;

std::string describeConflict(const GraphFile &File,
                             const GraphSolution::Conflict &Facts) {
  const CountedGraph &G = File.Graph;
  SmallVector<std::string> Parts;
  if (Facts.HasCalls)
    Parts.push_back(formatv("calls = {0}", G.Calls));
  for (unsigned Node : Facts.Nodes)
    Parts.push_back(formatv("{0} = {1}", File.Names[Node], G.Nodes[Node].Runs));
  for (unsigned Edge : Facts.Edges)
    Parts.push_back(
        formatv("{0} = {1}", File.nameOfEdge(Edge), G.Edges[Edge].Runs));
  return join(Parts, ", ");
}

static void printText(raw_ostream &OS, const GraphFile &File,
                      const GraphSolution &Ours, const GraphSolution *Profi) {
  auto Row = [&](const Twine &Count, const Twine &Range, const Twine &Theirs,
                 const Twine &Name) {
    OS << formatv("{0,12}  {1,-20}", Count.str(), Range.str());
    if (Profi)
      OS << formatv(" {0,11}", Theirs.str());
    OS << "  " << Name << '\n';
  };
  const GraphSolution &Other = Profi ? *Profi : Ours;
  auto Print = [&](const Solved &Own, const Solved &Theirs, const Twine &Name) {
    std::string Range =
        Own.Range.Max
            ? formatv("{0} to {1}", Own.Range.Min, *Own.Range.Max).str()
            : formatv("{0} or more", Own.Range.Min).str();
    Row((Own.Runs.isExact() ? "" : "~") + Twine(Own.Runs.valueOr(0)),
        Own.Runs.isExact() ? "exact" : Range, Twine(Theirs.Runs.valueOr(0)),
        Name);
  };
  Row("count", "bounds", "profi", "of");
  Print(Ours.Calls, Other.Calls, "(calls)");
  for (auto [Own, Theirs, Name] : zip(Ours.Nodes, Other.Nodes, File.Names))
    Print(Own, Theirs, Name);
  for (auto [Index, Own, Theirs] : enumerate(Ours.Edges, Other.Edges))
    Print(Own, Theirs, File.nameOfEdge(Index));
  for (const GraphSolution::Conflict &Facts : Ours.Conflicts)
    OS << "conflict: " << describeConflict(File, Facts) << '\n';
}

static void printJSON(json::OStream &JSON, const GraphFile &File,
                      const GraphSolution &Ours, const GraphSolution *Profi) {
  const GraphSolution &Other = Profi ? *Profi : Ours;
  auto Add = [&](const Solved &Own, const Solved &Theirs) {
    addCount(JSON, Own.Runs);
    JSON.attribute("min", Own.Range.Min);
    JSON.attribute("max", Own.Range.Max);
    if (Profi)
      JSON.attribute("profi", Theirs.Runs.valueOr(0));
  };
  JSON.attributeObject("calls", [&] { Add(Ours.Calls, Other.Calls); });
  JSON.attributeArray("nodes", [&] {
    for (size_t Node : seq(File.Names.size()))
      JSON.object([&] {
        JSON.attribute("name", File.Names[Node]);
        Add(Ours.Nodes[Node], Other.Nodes[Node]);
      });
  });
  JSON.attributeArray("edges", [&] {
    for (size_t Edge : seq(Ours.Edges.size()))
      JSON.object([&] {
        JSON.attribute("from", File.Names[File.Graph.Edges[Edge].From]);
        JSON.attribute("to", File.Names[File.Graph.Edges[Edge].To]);
        Add(Ours.Edges[Edge], Other.Edges[Edge]);
      });
  });
  JSON.attributeArray("conflicts", [&] {
    for (const GraphSolution::Conflict &Facts : Ours.Conflicts)
      JSON.value(json::Object{{"calls", Facts.HasCalls},
                              {"nodes", Facts.Nodes},
                              {"edges", Facts.Edges}});
  });
}

void printSolution(raw_ostream &OS, const GraphFile &File,
                   const GraphSolution &Ours, const GraphSolution *Profi,
                   bool AsJSON) {
  if (AsJSON)
    printObject(
        OS, [&](json::OStream &JSON) { printJSON(JSON, File, Ours, Profi); });
  else
    printText(OS, File, Ours, Profi);
}

void printOrders(raw_ostream &OS, const GraphFile &File, const LayoutGraph &G,
                 ArrayRef<std::pair<StringRef, BlockOrder>> Orders,
                 bool AsJSON) {
  auto NamesIn = [&](const BlockOrder &Order) {
    return map_range(Order, [&](uint64_t Node) { return File.Names[Node]; });
  };
  if (AsJSON) {
    printObject(OS, [&](json::OStream &JSON) {
      JSON.attributeArray("layouts", [&] {
        for (const auto &[Name, Order] : Orders)
          JSON.value(
              json::Object{{"algorithm", Name},
                           {"taken_jumps", wholeCount(takenJumps(G, Order))},
                           {"score", layoutScore(G, Order)},
                           {"order", json::Array(NamesIn(Order))}});
      });
    });
    return;
  }
  OS << "algorithm      taken jumps  ext-TSP score  order\n";
  for (const auto &[Name, Order] : Orders)
    OS << formatv("{0,-13} {1,12} {2,14:f1}  {3}\n", Name,
                  wholeCount(takenJumps(G, Order)), layoutScore(G, Order),
                  join(NamesIn(Order), " "));
}

} // namespace flowkeep
