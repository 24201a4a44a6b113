/// \file
/// `flowkeep show`: the counts of a module or a profile.

#include "Flow/Solver.h"
#include "Profile/Import.h"
#include "Profile/Sites.h"
#include "ProfileData/ProfileFile.h"
#include "Report/Profiles.h"
#include "Verb.h"
#include "Verify/Print.h"
#include "flowkeep/ProfileUpdate/ProfileAnalysis.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/JSON.h"

using namespace llvm;

namespace flowkeep {

template <typename StreamT>
static void showAll(StreamT &Out, ArrayRef<Function *> Functions,
                    bool WithBounds) {
  if (Functions.empty())
    return;
  SiteNames Names(*Functions.front()->getParent());
  for (Function *F : Functions) {
    RecoveredProfile Recovered = recoverProfile(*F, {});
    printWarnings(Recovered.Warnings);
    std::optional<ProfileBounds> Ranges;
    if (WithBounds && Recovered.Profile.hasCounts())
      Ranges.emplace(Recovered.Profile, Patient);
    printProfile(Out, Recovered.Profile, Names, Ranges ? &*Ranges : nullptr);
  }
}

Expected<Status> runShow(Arguments Args) {
  static cl::OptionCategory Category("Options");
  static cl::opt<std::string> Path(cl::Positional, cl::Required,
                                   cl::desc("MODULE|PROFILE"),
                                   cl::cat(Category));
  static cl::opt<bool> AsJSON("json", cl::desc("Print JSON"),
                              cl::cat(Category));
  static cl::opt<bool> WithBounds(
      "bounds", cl::desc("Give the range of each estimated count"),
      cl::cat(Category));
  static cl::opt<std::string> Only("function",
                                   cl::desc("Show only this function"),
                                   cl::value_desc("name"), cl::cat(Category));
  static cl::opt<std::string> Limit(
      "top", cl::init("20"), cl::value_desc("N|N%|all"),
      cl::desc("How much of a profile to list (default 20)"),
      cl::cat(Category));
  static cl::opt<bool> Contexts("contexts",
                                cl::desc("List a profile's calling contexts"),
                                cl::cat(Category));
  static cl::opt<bool> Trips("trips", cl::desc("List a profile's trip counts"),
                             cl::cat(Category));
  if (Error E = parseOptions(
          Args, Category,
          "Prints the counts of a module, or what is hot in a profile; `~` "
          "marks an\nestimate.\n\n  flowkeep show app.fkprof\n"
          "  flowkeep show --function=main --bounds out.bc\n"))
    return E;

  if (Contexts && Trips)
    return createStringError("give --contexts or --trips, not both");
  Expected<ProfileFile> File = openInput(Path);
  Expected<Top> Listed = File ? Top::parse(Limit) : File.takeError();
  if (!Listed)
    return Listed.takeError();
  if (File->kind() == ProfileKind::Indexed && !Contexts && !Trips) {
    Expected<std::vector<IndexedFunction>> Functions = File->indexedFunctions();
    if (!Functions)
      return Functions.takeError();
    if (Error E =
            showIndexed(outs(), std::move(*Functions), Only, *Listed, AsJSON))
      return inFile(Path, std::move(E));
    return Status::Fine;
  }
  if (Contexts || Trips || isProfile(*File)) {
    auto Profile = Contexts || Trips || File->kind() == ProfileKind::Measured
                       ? readForReport(*File, /*WithEvidence=*/false)
                       : File->wrongKind("a module, a .fkprof or a .profdata");
    if (!Profile)
      return Profile.takeError();
    if (Error E =
            Contexts || Trips
                ? (Trips ? showTrips : showContexts)(
                      outs(), (*Profile)->Counts.file(), Only, *Listed, AsJSON)
                : showProfile(outs(), **Profile, Only, *Listed, AsJSON))
      return inFile(Path, std::move(E));
    return Status::Fine;
  }

  LLVMContext Ctx;
  Expected<std::unique_ptr<Module>> M = readModule(*File, Ctx);
  if (!M)
    return M.takeError();
  SmallVector<Function *> Functions;
  for (Function &F : **M)
    if (!F.isDeclaration() && isNamed({F.getName().str(), std::nullopt}, Only))
      Functions.push_back(&F);
  if (Functions.empty() && !Only.empty())
    return createStringError(Path + ": the module defines no function '" +
                             Only + "'");

  if (!AsJSON) {
    showAll(outs(), Functions, WithBounds);
    return Status::Fine;
  }
  printObject(outs(), [&](json::OStream &JSON) {
    JSON.attributeArray("functions",
                        [&] { showAll(JSON, Functions, WithBounds); });
  });
  return Status::Fine;
}

} // namespace flowkeep
