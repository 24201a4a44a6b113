#include "Plugin/Idle.h"
#include "Plugin/Report.h"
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
  return formatv("{0}: passes skip optnone functions, which are {1} of the {2} "
                 "here, such as '{3}'; clang marks all so at -O0, unless it is "
                 "given -Xclang -disable-O0-optnone",
                 M.getModuleIdentifier(), range_size(Skipped),
                 count_if(M, [](const Function &F) { return !F.empty(); }),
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
