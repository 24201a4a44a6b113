#include "Run/Audit/Reproducer.h"
#include "Audit/Extract.h"
#include "Audit/Invent.h"
#include "Profile/Metadata.h"
#include "ProfileUpdate/Tracker/ProfileTracker.h"
#include "Run/Audit/Reduce.h"
#include "Run/Console.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include <set>

using namespace llvm;

namespace flowkeep {

std::string signatureOf(const Finding &F) {
  const Choice *C = F.choice();
  StringRef Kind = "entry", Name;
  if (C && C->isSelect())
    std::tie(Kind, Name) = std::pair("select", StringRef(C->SelectName));
  else if (C)
    std::tie(Kind, Name) = std::pair(C->Cases.empty() ? "br" : "switch",
                                     StringRef(F.After->Blocks[C->Block].Name));
  // Numbers shift as a module shrinks, in the names of copies too.
  return formatv("{0}:{1}:{2}:{3}:{4}", kindName(F.Kind), Kind, F.Pass,
                 F.After->Name, Name.rtrim("0123456789"));
}

namespace {

/// The IR before a finding's pass.
struct Excerpt {
  std::unique_ptr<Module> AsItWas;
  /// With the tracker's counts as weights, which mends what earlier passes did.
  std::unique_ptr<Module> Mended;
};

class Catcher : public StepListener {
public:
  explicit Catcher(const Finding &Wanted) : Wanted(Wanted) {}

  void beforeRun(unsigned Number, const PassRun &Run) override {
    Function *F =
        Number == Wanted.Run ? Run.M.getFunction(Wanted.After->Name) : nullptr;
    if (!F || F->isDeclaration())
      return;
    SmallSetVector<Function *, 4> Roots;
    Roots.insert(F);
    // What a pass does to a callee depends on its callers, and the reverse.
    if (Wanted.IsOfModule)
      for (User *U : F->users())
        if (auto *Call = dyn_cast<CallBase>(U))
          Roots.insert(Call->getFunction());
    if (Wanted.Pass.contains("inline"))
      for (Instruction &I : instructions(F))
        if (auto *Call = dyn_cast<CallBase>(&I);
            Call && Call->getCalledFunction() &&
            !Call->getCalledFunction()->isDeclaration())
          Roots.insert(Call->getCalledFunction());

    Caught = {extract(Roots.getArrayRef()), extract(Roots.getArrayRef())};
    for (auto [From, To] : zip(Roots, *Caught.Mended))
      if (const FunctionProfile *Counts = Run.Tracker.countsOf(*From))
        writeAsWeights(*Counts, To);
    removeOwnMetadata(*Caught.Mended);
  }

  const Finding &Wanted;
  Excerpt Caught;

private:
  static std::unique_ptr<Module> extract(ArrayRef<Function *> Roots) {
    std::unique_ptr<Module> M = extractFunctions(
        Roots, [](GlobalValue &GV) -> std::optional<std::string> {
          auto *Table = dyn_cast<GlobalVariable>(&GV);
          if (Table && Table->isConstant() &&
              !Table->getInitializer()->needsRelocation())
            return std::nullopt;
          return GV.getName().str();
        });
    // Alone in its module, a local function would be dead.
    for (Function &F : *M)
      if (F.isDiscardableIfUnused())
        F.setLinkage(GlobalValue::ExternalLinkage);
    if (Metadata *Thresholds =
            Roots.front()->getParent()->getProfileSummary(false))
      M->setProfileSummary(Thresholds, ProfileSummary::PSK_Instr);
    removeOwnMetadata(*M);
    return M;
  }

  static void writeAsWeights(const FunctionProfile &Counts, Function &Copy) {
    FunctionProfile P(Copy);
    for (auto [From, To] : zip(Counts.function(), Copy)) {
      P.at(To) = Counts.counts(From);
      for (auto [Old, New] : zip(countedSelects(From), countedSelects(To)))
        P.at(New) = Counts.counts(Old);
      // A count that is thought to be zero would otherwise get a weight.
      P.at(To).forEach([](Count &C) { C = Count::exact(C.valueOr(0)); });
    }
    storeProfile(P);
  }
};

class Writer {
public:
  Writer(const Finding &Wanted, const Pipeline &Whole,
         const ReproducerOptions &Options, Scratch &Files)
      : Wanted(Wanted), Whole(Whole), Options(Options), Files(Files) {}

  Expected<std::string> write(Excerpt IR, StringRef Expanded) {
    std::vector<std::string> Candidates = pipelinesToTry(Expanded);
    if (Wanted.Kind != Finding::Guess)
      for (const std::string &Text : Candidates)
        if (std::optional<Finding> Found = check(*IR.Mended, Text))
          return shrink(*IR.Mended, Text, *Found);
    for (const std::string &Text : Candidates)
      if (givesSameWeights(*IR.AsItWas, Text))
        return print(*IR.AsItWas, Text, Wanted,
                     "The truth is that of the whole program.");
    return print(
        *IR.AsItWas, Candidates.front(), Wanted,
        "Out of its module, the pass treats this function differently, "
        "so the names and\n; weights that it leaves may differ.");
  }

private:
  /// The pass with each set of parameters that it has in the pipeline, alone if
  /// that will do.
  std::vector<std::string> pipelinesToTry(StringRef Expanded) const {
    SetVector<std::string, std::vector<std::string>, std::set<std::string>>
        Texts;
    std::vector<Leaf> Leaves = leavesOf(Whole.Text);
    append_range(Leaves, leavesOf(Expanded));
    for (const Leaf &L : Leaves) {
      if (L.name() != Wanted.Pass)
        continue;
      Texts.insert(L.name().str());
      StringRef Kind =
          L.Holder.take_until([](char C) { return C == '(' || C == '<'; });
      bool IsLoopPass = Kind.starts_with("loop");
      Texts.insert(IsLoopPass ? (Kind + "(" + L.Text + ")").str()
                              : L.Text.str());
      if (IsLoopPass)
        Texts.insert(L.Holder.str());
      else if (!Kind.empty())
        Texts.insert(formatv("require<profile-summary>,{0}({1})",
                             Kind == "function" ? "function" : "cgscc",
                             L.Text));
    }
    Texts.insert(Whole.Text);
    return Texts.takeVector();
  }

  /// A larger fault must not shrink to an error of rounding.
  bool isSlight() const {
    const Choice *C = Wanted.choice();
    return !C || Wanted.Added <= UsualTolerance * double(C->Runs.valueOr(0));
  }

  std::shared_ptr<PassBlame> audit(const Module &M, StringRef Text) const {
    auto Judge = std::make_shared<PassBlame>(isSlight() ? StrictTolerance
                                                        : UsualTolerance);
    consumeError(Pipeline{Text.str(), Whole.Plugins, Whole.Keep}.run(
        *CloneModule(M), {Judge}));
    return Judge;
  }

  /// The worst finding like the wanted one.
  std::optional<Finding> check(const Module &M, StringRef Text) const {
    std::optional<Finding> Worst;
    std::shared_ptr<PassBlame> Judge = audit(M, Text);
    for (const Finding &F : Judge->Findings)
      if (signatureOf(F) == signatureOf(Wanted) &&
          (!Worst || F.Added > Worst->Added))
        Worst = F;
    return Worst;
  }

  bool givesSameWeights(const Module &M, StringRef Text) const {
    std::shared_ptr<PassBlame> Judge = audit(M, Text);
    SharedState State = Judge->ByFunction[Wanted.After->Name].State;
    return State && State->EntryCount == Wanted.After->EntryCount &&
           llvm::equal(State->Choices, Wanted.After->Choices,
                       [](const Choice &A, const Choice &B) {
                         return A.hasWeights() == B.hasWeights() &&
                                (!A.hasWeights() ||
                                 A.Probabilities == B.Probabilities);
                       });
  }

  /// Cutting blocks out unbalances a real profile, so each candidate gets a
  /// made-up one, if that shows the fault too.
  Expected<std::string> shrink(Module &M, StringRef Text,
                               const Finding &Found) {
    constexpr uint64_t MaxSeed = 4;
    constexpr StringRef Proof =
        "The weights that go in balance, and decide this.";
    if (!Options.Seconds)
      return print(M, Text, Found, Proof);
    auto WithoutProfile = [](std::unique_ptr<Module> Copy) {
      for_each(*Copy, clearProfile);
      return Copy;
    };
    auto WithProfile = [&](std::unique_ptr<Module> Copy, uint64_t Seed) {
      Copy = WithoutProfile(std::move(Copy));
      inventProfile(*Copy, Seed);
      removeOwnMetadata(*Copy);
      return Copy;
    };
    uint64_t Seed = MaxSeed;
    while (Seed && !check(*WithProfile(CloneModule(M), Seed), Text))
      --Seed;

    // The counts of the module as it is cannot follow a cut.
    if (!Seed)
      return print(M, Text, Found, Proof);
    std::vector<std::string> Test{"audit", "--passes=" + Text.str(),
                                  "--expect=" + signatureOf(Wanted),
                                  "--seed=" + utostr(Seed)};
    if (isSlight())
      Test.emplace_back("--strict");
    append_range(Test, Options.Flags);
    Expected<std::unique_ptr<Module>> Small =
        reduce(*WithoutProfile(CloneModule(M)), Test, Options.Seconds, Files);
    if (!Small)
      return Small.takeError();
    std::unique_ptr<Module> Result = WithProfile(std::move(*Small), Seed);
    if (std::optional<Finding> Still = check(*Result, Text))
      return print(*Result, Text, *Still, Proof);
    return print(M, Text, Found, Proof);
  }

  std::string print(Module &M, StringRef Text, const Finding &F,
                    StringRef Note) const {
    std::string Result;
    raw_string_ostream OS(Result);
    OS << runLine(Options.Flags, Text) << ";\n; After " << F.Pass << ", ";
    // A name may hold a line break.
    printEscapedString(F.place(), OS);
    OS << "\n; " << F.describe() << ".\n";
    if (const Choice *C = F.choice();
        C && all_of(C->Counts, std::mem_fn(&Count::isExact)))
      OS << formatv("; Expected: branch_weights {0}\n",
                    iterator_range(C->Counts));
    OS << "; " << Note << "\n\n";
    M.setModuleIdentifier("");
    M.setSourceFileName("");
    if (!Text.contains("profile-summary") && Text != Whole.Text)
      if (NamedMDNode *Flags = M.getModuleFlagsMetadata())
        M.eraseNamedMetadata(Flags);
    OS << M;
    return Result;
  }

  const Finding &Wanted;
  const Pipeline &Whole;
  const ReproducerOptions &Options;
  Scratch &Files;
};

} // namespace

Expected<std::vector<std::string>>
writeReproducers(Module &Input, const Pipeline &Passes,
                 ArrayRef<std::pair<unsigned, const Finding *>> Findings,
                 const ReproducerOptions &Options, Scratch &Files) {
  if (std::error_code Failure = sys::fs::create_directories(Options.Folder))
    return createFileError(Options.Folder, Failure);
  std::vector<std::shared_ptr<Catcher>> Catchers;
  for (const Finding *F : make_second_range(Findings))
    Catchers.push_back(std::make_shared<Catcher>(*F));
  Expected<std::string> Expanded = Passes.expand(Input);
  if (!Expanded)
    return Expanded.takeError();
  if (Error E = Passes.run(Input, {Catchers.begin(), Catchers.end()}))
    return E;

  std::vector<std::string> Paths;
  for (auto [Rank, Own] : zip(make_first_range(Findings), Catchers)) {
    showProgress("reproducing finding " + Twine(Rank));
    if (!Own->Caught.AsItWas) {
      printWarnings(formatv("finding {0} has no reproducer: its function is "
                            "new, or it showed only after later passes",
                            Rank)
                        .str());
      continue;
    }
    Expected<std::string> Text = Writer(Own->Wanted, Passes, Options, Files)
                                     .write(std::move(Own->Caught), *Expanded);
    if (!Text)
      return Text.takeError();
    std::string Pass = Own->Wanted.Pass.str();
    std::replace_if(
        Pass.begin(), Pass.end(), [](char C) { return !isAlnum(C); }, '-');
    Paths.push_back(formatv("{0}/{1}-{2}.ll", Options.Folder, Rank, Pass));
    if (Error E = writeFile(Paths.back(), *Text))
      return E;
  }
  return Paths;
}

} // namespace flowkeep
