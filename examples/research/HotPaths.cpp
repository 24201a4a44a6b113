/// Prints each function's calls and its most frequent path, from a .fkprof.

#include "flowkeep/ProfileData/ProfileReader.h"
#include "llvm/Support/raw_ostream.h"

using namespace flowkeep;

int main(int Argc, char **Argv) {
  llvm::ExitOnError Check("hot-paths: ");
  ProfileReader Profile =
      Check(ProfileReader::open(Argc > 1 ? Argv[1] : "app.fkprof"));
  for (size_t Number = 0; Number != Profile.numFunctions(); ++Number) {
    ProfiledFunction F = Profile.function(Number);
    llvm::outs() << F.Name << ": " << F.Blocks[0].Counts.Executions
                 << " calls\n";
    Check(Profile.forEachPath(Number,
                              [&](llvm::ArrayRef<unsigned> Blocks, Count Runs) {
                                llvm::outs() << "  " << Runs << " times:";
                                for (unsigned Block : Blocks)
                                  llvm::outs() << ' ' << F.Blocks[Block].Name;
                                llvm::outs() << '\n';
                                return false;
                              }));
  }
}
