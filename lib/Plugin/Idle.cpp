#include "Plugin/Idle.h"
#include "Plugin/Passes.h"
#include "Plugin/Report.h"
#include "Profile/Import.h"
#include "Transforms/BlockPlacement.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PassInstrumentation.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace flowkeep {

std::optional<std::string> describeOptNone(const Module &M) {
  auto Skipped = make_filter_range(M, [](const Function &F) {
    return !F.isDeclaration() && F.hasOptNone();
  });
  if (Skipped.empty())
    return std::nullopt;
  if (all_of(M, [](const Function &F) {
        return F.empty() || F.hasOptNone() ||
               F.hasFnAttribute(Attribute::AlwaysInline);
      }))
    return M.getModuleIdentifier() +
           ": every function is optnone, so the passes skip them all; at -O0, "
           "give clang -Xclang -disable-O0-optnone";
  return formatv("{0}: the passes skip {1} optnone function(s), such as '{2}'",
                 M.getModuleIdentifier(), range_size(Skipped),
                 Skipped.begin()->getName());
}

void warnOfOptNone(PassInstrumentationCallbacks &Callbacks, bool OfAnyPass) {
  Callbacks.registerBeforeSkippedPassCallback(
      [OfAnyPass, HasWarned = false](StringRef Name, const Any &Unit) mutable {
        const auto *const *F = any_cast<const Function *>(&Unit);
        if (F && (*F)->hasOptNone() &&
            (OfAnyPass || Name.starts_with("flowkeep::")) &&
            !std::exchange(HasWarned, true))
          reportWarnings((*F)->getContext(),
                         describeOptNone(*(*F)->getParent()).value_or(""));
      });
}

void warnOfPlacingBlindly(PassInstrumentationCallbacks &Callbacks) {
  Callbacks.registerBeforeNonSkippedPassCallback(
      [IsSettled = false](StringRef Name, const Any &Unit) mutable {
        // That pass has its own warning.
        IsSettled |= Name == ProfileLoadPass::name();
        if (Name != BlockPlacementPass::name() ||
            std::exchange(IsSettled, true))
          return;
        const Module &M = *any_cast<const Function *>(Unit)->getParent();
        if (none_of(M, [](const Function &F) {
              return F.getEntryCount() || hasBranchWeights(F);
            }))
          reportWarnings(M.getContext(),
                         M.getModuleIdentifier() +
                             ": block-placement has no counts or weights to go "
                             "by; run profile-load first");
      });
}

void warnOfUnloadedProfile(PassInstrumentationCallbacks &Callbacks,
                           std::shared_ptr<bool> IsLoaded) {
  Callbacks.registerBeforeNonSkippedPassCallback(
      [IsSettled = std::move(IsLoaded)](StringRef, const Any &Unit) {
        if (const auto *const *M = any_cast<const Module *>(&Unit);
            M && !std::exchange(*IsSettled, true))
          reportWarnings(
              (*M)->getContext(),
              std::string("the counts of -flowkeep-profile are not loaded: "
                          "profile-load is not among the passes (to compile "
                          "with a profile, run `flowkeep cc --use=FILE`)"));
      });
}

} // namespace flowkeep
