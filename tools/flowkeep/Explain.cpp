/// \file
/// `flowkeep explain`: why a count has its value.

#include "Profile/Import.h"
#include "Profile/Sites.h"
#include "Report/Explanations.h"
#include "Report/Profiles.h"
#include "Run/Audit/Pipeline.h"
#include "Verb.h"
#include "Verify/Print.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace flowkeep {

/// By its name in the IR or, if that is the only one, in the source.
static Expected<Function *> findFunction(Module &M, StringRef Name) {
  if (Function *F = M.getFunction(Name); F && !F->isDeclaration())
    return F;
  SmallVector<Function *> Found;
  for (Function &F : M)
    if (!F.isDeclaration() && isNamed({F.getName().str(), std::nullopt}, Name))
      Found.push_back(&F);
  if (Found.size() == 1)
    return Found.front();
  if (Found.empty())
    return createStringError("the module defines no function '" + Name + "'");
  return createStringError(
      "'" + Name + "' may mean " +
      join(map_range(Found, std::mem_fn(&Function::getName)), " or "));
}

static Expected<std::vector<Explanation>>
explainBlocks(Function &F, StringRef Only, History &Steps) {
  RecoveredProfile Recovered = recoverProfile(F, {});
  printWarnings(Recovered.Warnings);
  if (!Recovered.Profile.hasCounts())
    return createStringError("function '" + F.getName() +
                             "' has no profile; load one with --profile");
  Steps.update(Recovered.Profile, "the pipeline");
  SiteNames Names(*F.getParent());
  std::vector<Explanation> All;
  Only.consume_front("%");
  for (BasicBlock &BB : F)
    if (Only.empty() || Names.of(BB) == Only)
      append_range(All, Steps.explain(BB, Recovered.Profile));
  if (All.empty())
    return createStringError("function '" + F.getName() + "' has no block '" +
                             Only + "'; leave --block out to see them all");
  return All;
}

Expected<Status> runExplain(Arguments Args) {
  static cl::OptionCategory Category("Options");
  static cl::cat Own(Category);
  static cl::opt<std::string> Path(cl::Positional, cl::Required,
                                   cl::desc("MODULE"), Own);
  static cl::opt<std::string> Name("function", cl::Required,
                                   cl::value_desc("name"),
                                   cl::desc("The function to explain"), Own);
  static cl::opt<std::string> Block(
      "block", cl::value_desc("name"),
      cl::desc("Only this block and its edges, as named after the passes"),
      Own);
  static cl::opt<std::string> Passes(
      "passes", cl::value_desc("pipeline"),
      cl::desc("Run this pipeline first, keeping the profile"), Own);
  static cl::opt<std::string> Profile("profile", cl::value_desc("file"),
                                      cl::desc("Load this profile first"), Own);
  static TopOption Top(
      "top", cl::init(12),
      cl::desc("How many reasons to print for a count (default 12)"), Own);
  static cl::opt<bool> AsJSON("json", cl::desc("Print JSON"), Own);
  static PluginOption Plugins(Category);
  if (Error E = Plugins.check(parseOptions(
          Args, Category,
          "Says why each count has its value: the facts that prove it, or the\n"
          "estimates, targets and priors that it rests on.\n\n"
          "  flowkeep explain app.bc --function=main --block=loop \\\n"
          "    --profile=app.fkprof --passes='default<O2>'\n")))
    return E;

  LLVMContext Ctx;
  Expected<std::unique_ptr<Module>> M = readModule(Path, Ctx);
  if (!M)
    return M.takeError();
  if (!Profile.empty())
    if (Error E = loadProfileInto(**M, ProfileSource(Profile)))
      return E;
  // The passes may make the function.
  std::string InIR = Name;
  if (std::optional<Function *> F = expectedToOptional(findFunction(**M, Name)))
    InIR = (*F)->getName();
  auto Steps = std::make_shared<History>(InIR);
  Pipeline Kept{Passes, Plugins.Loaded, /*Keep=*/true};
  Kept.Profile = Profile;
  if (!Passes.empty())
    if (Error E = Kept.record(**M, Steps))
      return E;
  Expected<Function *> F = findFunction(**M, InIR);
  Expected<std::vector<Explanation>> All =
      F ? explainBlocks(**F, Block, *Steps) : F.takeError();
  if (!All)
    return createStringError(Path + ": " +
                             (Passes.empty() ? "" : "after the passes, ") +
                             toString(All.takeError()));
  Kept.namePasses(**M, *All);

  if (!AsJSON)
    printExplanations(outs(), *All, Top);
  else
    printObject(outs(), [&](json::OStream &JSON) {
      JSON.attribute("function", asText((*F)->getName()));
      printExplanations(JSON, *All);
    });
  return Status::Fine;
}

} // namespace flowkeep
