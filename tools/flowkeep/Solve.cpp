/// \file
/// `flowkeep solve`: fills in the counts of a graph.

#include "Report/GraphListing.h"
#include "Verb.h"

using namespace llvm;

namespace flowkeep {

Expected<Status> runSolve(Arguments Args) {
  static cl::OptionCategory Category("Options");
  static cl::opt<std::string> Path(cl::Positional, cl::Required,
                                   cl::desc("GRAPH.json"), cl::cat(Category));
  static cl::opt<bool> WithProfi(
      "profi", cl::desc("Run LLVM's profi too, and print its counts"),
      cl::cat(Category));
  static cl::opt<uint32_t> Budget(
      "budget", cl::init(10 * SolverOptions().Budget), cl::value_desc("units"),
      cl::desc("How hard Z3 may work (default 20000000); 0 turns it off"),
      cl::cat(Category));
  static cl::opt<bool> AsJSON("json", cl::desc("Print JSON"),
                              cl::cat(Category));
  if (Error E = parseOptions(
          Args, Category,
          "Fills in a partly counted graph. Each count is exact, or an "
          "estimate with\nbounds. The status is 1 if the given counts "
          "conflict. A graph looks like:\n\n"
          "  {\"calls\": 10, \"edges\": [{\"from\": \"a\", \"to\": \"b\", "
          "\"count\": 3},\n"
          "                          {\"from\": \"a\", \"to\": \"c\"}]}\n"))
    return E;

  Expected<GraphFile> File = GraphFile::read(Path);
  if (!File)
    return File.takeError();
  GraphSolution Ours, Theirs;
  {
    Progress Solving("solving");
    if (Error E = solveGraph(File->Graph, {Budget}).moveInto(Ours))
      return inFile(Path, std::move(E));
    if (Error E = WithProfi ? solveGraphWithProfi(File->Graph).moveInto(Theirs)
                            : Error::success())
      return inFile(Path, std::move(E));
  }
  printSolution(outs(), *File, Ours, WithProfi ? &Theirs : nullptr, AsJSON);
  return Ours.Conflicts.empty() ? Status::Fine : Status::Fault;
}

} // namespace flowkeep
