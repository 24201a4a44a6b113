#include "flowkeep/ProfileUpdate/PathAnalysis.h"
#include "llvm/IR/Module.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Support/SourceMgr.h"
#include <gtest/gtest.h>

using namespace flowkeep;
using namespace llvm;

TEST(PathAnalysis, FindsThePathsThroughBlocks) {
  LLVMContext Ctx;
  SMDiagnostic Problem;
  std::unique_ptr<Module> M =
      parseIRFile(FLOWKEEP_SAMPLES "/sample.ll", Problem, Ctx);
  Function &F = *M->getFunction("classify");
  FunctionAnalysisManager FAM;
  PathProfile Paths =
      PathAnalysis(FLOWKEEP_SAMPLES "/version1.fkprof").run(F, FAM);

  auto Through = [&](std::initializer_list<StringRef> Names) {
    SmallVector<const BasicBlock *> Wanted;
    for (BasicBlock &BB : F)
      if (is_contained(Names, BB.getName()))
        Wanted.push_back(&BB);
    std::vector<uint64_t> Counts;
    cantFail(Paths.forEachThrough(Wanted, PathOrder::ByNumber, [&](Path P) {
      Counts.push_back(P.Runs.value());
      return true;
    }));
    return Counts;
  };
  EXPECT_EQ(Through({"join"}), (std::vector<uint64_t>{30, 68, 1, 1}));
  EXPECT_EQ(Through({"high", "rare"}), (std::vector<uint64_t>{1, 1}));
  EXPECT_TRUE(Through({"low", "high"}).empty());
}
