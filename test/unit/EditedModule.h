/// \file
/// A module that has been run and is being edited, and the checks on the
/// result.

#ifndef FLOWKEEP_TEST_UNIT_EDITEDMODULE_H
#define FLOWKEEP_TEST_UNIT_EDITEDMODULE_H

#include "Interpreter.h"
#include "Profile/Arithmetic.h"
#include "Profile/Metadata.h"
#include "Profile/Sites.h"
#include "flowkeep/ProfileUpdate/CFGEditor.h"
#include "flowkeep/Verify/Verifier.h"
#include "llvm/Analysis/DomTreeUpdater.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"
#include <gtest/gtest.h>

namespace flowkeep {

struct EditedModule {
  static constexpr unsigned Calls = 100;

  explicit EditedModule(const std::string &Text, bool Lazy = false)
      : M(parse(Text, Ctx)), F(*M->getFunction("f")), Run(execute(*M, Calls)),
        P(Run.Counts.at(&F)), DT(F),
        DTU(DT, Lazy ? llvm::DomTreeUpdater::UpdateStrategy::Lazy
                     : llvm::DomTreeUpdater::UpdateStrategy::Eager),
        Editor(P, &DTU) {
    for (auto &[Function, Counts] : Run.Counts)
      storeProfile(Counts);
  }

  llvm::BasicBlock &block(llvm::StringRef Name) {
    return *llvm::find_if(
        F, [&](llvm::BasicBlock &BB) { return BB.getName() == Name; });
  }

  /// Commits, runs the module again, and holds what was stored to that run.
  /// Returns how many counts are not exact.
  unsigned check() {
    EXPECT_EQ(Editor.commit(), std::vector<std::string>());
    if (llvm::verifyModule(*M, &llvm::errs())) {
      ADD_FAILURE() << "the IR is broken";
      return 0;
    }
    EXPECT_TRUE(DTU.getDomTree().verify());
    Execution Again = execute(*M, Calls);
    EXPECT_EQ(Again.Trace, Run.Trace);
    unsigned Inexact = 0;
    for (auto &Entry : Again.Counts)
      Inexact += compare(Entry.second);
    return Inexact;
  }

  llvm::LLVMContext Ctx;
  std::unique_ptr<llvm::Module> M;
  llvm::Function &F;
  Execution Run;
  FunctionProfile &P;
  llvm::DominatorTree DT;
  llvm::DomTreeUpdater DTU;
  CFGEditor Editor;

private:
  static std::unique_ptr<llvm::Module> parse(const std::string &Text,
                                             llvm::LLVMContext &Ctx) {
    llvm::SMDiagnostic Problem;
    std::unique_ptr<llvm::Module> M =
        llvm::parseAssemblyString(Text, Problem, Ctx);
    if (!M)
      llvm::report_fatal_error(Problem.getMessage() + ": " +
                               Problem.getLineContents());
    for (llvm::Function &F : *M)
      while (auto *Variable = F.empty() ? nullptr
                                        : llvm::dyn_cast<llvm::AllocaInst>(
                                              &F.front().front())) {
        llvm::DominatorTree DT(F);
        llvm::PromoteMemToReg(Variable, DT);
      }
    return M;
  }

  static unsigned compare(FunctionProfile &Truth) {
    llvm::Function &F = Truth.function();
    EXPECT_EQ(verifyProfile(F), std::vector<std::string>());
    FunctionProfile Stored = readStoredProfile(F).Profile;
    unsigned Inexact = 0;
    for (llvm::BasicBlock &BB : F) {
      auto Compare = [&](Count Claim, Count True) {
        Inexact += !Claim.isExact();
        EXPECT_TRUE(Claim.isExact()
                        ? Claim == True
                        : Claim.isKnown() && Claim.floor() <= True.value())
            << F.getName().str() << ", " << BB.getName().str() << ": "
            << Claim.valueOr(0) << " against " << True.value();
      };
      forEachPair(Stored.at(BB), Truth.at(BB), Compare);
      for (llvm::SelectInst &Select : countedSelects(BB)) {
        Compare(Stored.counts(Select).True, Truth.counts(Select).True);
        Compare(Stored.counts(Select).False, Truth.counts(Select).False);
      }
    }
    return Inexact;
  }
};

} // namespace flowkeep

#endif
