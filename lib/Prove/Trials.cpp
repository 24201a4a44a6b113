#include "Prove/Trials.h"
#include "Audit/Invent.h"
#include "Audit/Walk/Mixture.h"
#include "Prove/Tuning.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace flowkeep {

void Trials::walkFrom(Function &F, Walker &Runner, int64_t MaxSteps) {
  for (int64_t Number = 0, Spent = 0;
       Number != TrialTuning::MaxWalks && Spent < MaxSteps; ++Number) {
    auto Given = std::make_unique<Inputs>();
    Walk Own = Runner.walk(F, *Given, TrialTuning::StepsPerWalk);
    Spent += Own.Steps;
    // A second leak is in a call that ended the program and was not marked so.
    if (!Own.Failure.empty() || count_if(Own.Counts.keys(), [](Walk::Site At) {
                                  return At.second == Walk::Leaked;
                                }) > 1)
      continue;
    if (none_of(Different[&F], [&](size_t Index) {
          return equal(Walks[Index].Counts, Own.Counts);
        }))
      Different[&F].push_back(Walks.size());
    Walks.push_back(std::move(Own));
    Starts.push_back({&F, std::move(Given)});
  }
}

void Trials::add(const Twine &Name, ArrayRef<uint64_t> Times) {
  storeWalks(M, Walks, Times);
  All.push_back({Name.str(), CloneModule(M), /*IsMadeUp=*/true});
}

/// Takes so many of the different walks from each function, a random number of
/// times each; or with none given, all about equally often.
std::vector<uint64_t> Trials::choose(std::optional<unsigned> NumWalks) {
  std::vector<uint64_t> Times(Walks.size());
  for (ArrayRef<size_t> Own : Different.values()) {
    for (unsigned Pick = 0; Pick != NumWalks.value_or(0); ++Pick)
      Times[Own[Random() % Own.size()]] +=
          (1 + (Random() % 9)) * (Random() % 4 ? 10 : 100);
    for (size_t Index : NumWalks ? ArrayRef<size_t>() : Own)
      Times[Index] = 8 + (Random() % 3);
  }
  return Times;
}

static bool hasWeight(Walk::Site Where) {
  const auto *I = dyn_cast<Instruction>(Where.first);
  return I && (isa<SelectInst>(I) || I->getNumSuccessors() > 1);
}

/// Multiplies \p Times, so that no weight is more than \p Largest. The sum of a
/// branch's weights may be.
std::vector<uint64_t> Trials::scale(std::vector<uint64_t> Times,
                                    uint64_t Largest) const {
  auto MostIn = [&](auto &&Indices) {
    DenseMap<Walk::Site, uint64_t> Sums;
    uint64_t Most = 1;
    for (size_t Index : Indices)
      for (auto [Where, Passed] : Walks[Index].Counts)
        if (hasWeight(Where))
          Most = std::max(Most, Sums[Where] += Passed * Times[Index]);
    return Most;
  };
  for (ArrayRef<size_t> Own : Different.values()) {
    uint64_t Factor = std::max<uint64_t>(Largest / MostIn(Own), 1);
    for (size_t Index : Own)
      Times[Index] *= Factor;
  }
  // Walks from several functions may share a callee.
  uint64_t Excess = divideCeil(MostIn(seq(Walks.size())), Largest);
  for (uint64_t &Own : Times)
    Own /= Excess;
  return Times;
}

Trials::Trials(Module &M, uint64_t Seed, bool AnyFunction)
    : M(M), Random(Seed) {
  if (any_of(M, [](Function &F) { return F.getEntryCount().has_value(); }))
    All.push_back({"the module's own profile", CloneModule(M), false});
  Walker Runner(M, Seed);
  for (Function &F : M)
    if (AnyFunction ? !F.isDeclaration() : isEntryPoint(F))
      walkFrom(F, Runner,
               std::min(TrialTuning::MaxSteps,
                        TrialTuning::StepsOfModule / int64_t(M.size())));

  std::vector<uint64_t> Once(Walks.size(), 1);
  if (std::vector<uint64_t> Times = mixToMatchWeights(Walks).Times;
      Times != Once)
    add("a profile with the module's probabilities", Times);
  add("a made-up profile", Once);
  All.back().IsFull = true;
  for (unsigned Repeat : seq(TrialTuning::Repeats))
    add("a random profile", choose(TrialTuning::SomeWalks << Repeat));
  for (unsigned Repeat : seq(TrialTuning::Repeats))
    add("a profile in which much never runs", choose(1 + Repeat));
  for (unsigned Bits : TrialTuning::LargeBits)
    for (std::optional<unsigned> Some :
         {std::optional<unsigned>(), {TrialTuning::SomeWalks}}) {
      add("a profile with counts up to 2^" + Twine(Bits),
          scale(choose(Some), maskTrailingOnes<uint64_t>(Bits)));
      All.back().Condition = " when counts are large";
    }
}

} // namespace flowkeep
