/// \file
/// `flowkeep diff` on two .fkprof files.

#include "ProfileData/Matching.h"
#include "Profiles.h"
#include "Verb.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace flowkeep {

namespace {

/// Shares of all executions of blocks.
struct Difference {
  double gap() const { return InFirst + InSecond - (2 * Shared); }

  const MeasuredFunction *F;
  double InFirst = 0;
  double InSecond = 0;
  double Shared = 0;
  StringRef Form;
};

} // namespace

static double totalOf(const MeasuredProfile &Profile) {
  double Total = 0;
  for (const MeasuredFunction &F : Profile.functions())
    Total += F.heat();
  return std::max(Total, 1.0);
}

static std::vector<Difference> compare(const MeasuredProfile &A,
                                       const MeasuredProfile &B) {
  double TotalA = totalOf(A), TotalB = totalOf(B);
  std::vector<Difference> All;
  SmallPtrSet<const MeasuredFunction *, 32> Paired;
  for (const MeasuredFunction &Second : B.functions()) {
    Difference &Own = All.emplace_back(Difference{
        &Second, 0, Second.heat() / TotalB, 0, "only in the second"});
    const MeasuredFunction *First = A.find(Second, Second.CFG).Function;
    if (!First || !Paired.insert(First).second)
      continue;
    bool IsSame = First->CFG == Second.CFG;
    Own.InFirst = First->heat() / TotalA;
    Own.Form = IsSame ? "same" : "changed";
    auto Match = IsSame ? BlockMatch() : matchBlocks(First->CFG, Second.CFG);
    for (auto [Index, Counts] : enumerate(Second.Blocks))
      if (std::optional<unsigned> Before = IsSame ? Index : Match[Index])
        Own.Shared +=
            std::min(double(First->Blocks[*Before].Executions.value()) / TotalA,
                     double(Counts.Executions.value()) / TotalB);
  }
  for (const MeasuredFunction &First : A.functions())
    if (!Paired.contains(&First))
      All.push_back({&First, First.heat() / TotalA, 0, 0, "only in the first"});
  return All;
}

void diffProfiles(const MeasuredProfile &A, const MeasuredProfile &B,
                  bool AsJSON) {
  constexpr size_t MaxListed = 20;
  constexpr double Rounding = 1e-9;
  std::vector<Difference> All = compare(A, B);
  double Overlap = 0;
  for (const Difference &D : All)
    Overlap += 100 * D.Shared;
  erase_if(All, [](const Difference &D) { return D.gap() < Rounding; });
  stable_sort(All, [](const Difference &X, const Difference &Y) {
    return X.gap() > Y.gap();
  });

  if (AsJSON) {
    printObject([&](json::OStream &JSON) {
      JSON.attribute("overlap", Overlap);
      JSON.attributeArray("functions", [&] {
        for (const Difference &D : All)
          JSON.object([&] {
            addName(JSON, *D.F);
            JSON.attribute("first", 100 * D.InFirst);
            JSON.attribute("second", 100 * D.InSecond);
            JSON.attribute("shared", 100 * D.Shared);
            JSON.attribute("form", D.Form);
          });
      });
    });
    return;
  }
  outs() << formatv("overlap {0:f2}%\n", Overlap);
  if (!All.empty())
    outs() << "\n   first   second   shared  function\n";
  for (const Difference &D : ArrayRef(All).take_front(MaxListed))
    outs() << formatv("{0,8:p} {1,8:p} {2,8:p}  {3}{4}\n", D.InFirst,
                      D.InSecond, D.Shared, displayName(*D.F),
                      D.Form == "same" ? "" : (" (" + D.Form + ")").str());
}

} // namespace flowkeep
