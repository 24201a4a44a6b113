/// \file
/// `flowkeep diff` on two profiles.

#include "ProfileData/Matching.h"
#include "ProfileData/StockExport.h"
#include "Report/Profiles.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace flowkeep {

namespace {

/// Shares of all executions of blocks, or of the sum of all counters.
struct Difference {
  double gap() const { return InFirst + InSecond - (2 * Shared); }

  const FunctionName *F;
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

/// Counters are compared one by one where the hashes agree. Without those, as
/// for an old .fkprof, only whole functions can be.
static std::vector<Difference> compare(ArrayRef<IndexedFunction> A,
                                       ArrayRef<IndexedFunction> B) {
  double TotalA = std::max(totalOf(A), 1.0), TotalB = std::max(totalOf(B), 1.0);
  StringMap<SmallVector<const IndexedFunction *, 1>> Unpaired;
  for (const IndexedFunction &First : A)
    Unpaired[First.Name].push_back(&First);

  std::vector<Difference> All;
  for (const IndexedFunction &Second : B) {
    Difference &Own = All.emplace_back(Difference{
        &Second, 0, Second.total() / TotalB, 0, "only in the second"});
    auto &Named = Unpaired[Second.Name];
    auto Likeness = [&](const IndexedFunction *First) {
      return std::pair(First->likeness(Second), First->Hash == Second.Hash);
    };
    auto *Best = max_element(
        Named, [&](auto *X, auto *Y) { return Likeness(X) < Likeness(Y); });
    if (Best == Named.end() || !Likeness(*Best).first)
      continue;
    const IndexedFunction &First = **Best;
    Named.erase(Best);
    bool HasHashes = First.Hash && Second.Hash,
         IsSame = HasHashes && First.Hash == Second.Hash;
    Own.InFirst = First.total() / TotalA;
    Own.Form = IsSame || !HasHashes ? "same" : "changed";
    if (!IsSame)
      Own.Shared = std::min(Own.InFirst, Own.InSecond);
    else
      for (auto [X, Y] : zip(First.Counters, Second.Counters))
        Own.Shared += std::min(double(X) / TotalA, double(Y) / TotalB);
  }
  for (const IndexedFunction &First : A)
    if (is_contained(Unpaired[First.Name], &First))
      All.push_back(
          {&First, First.total() / TotalA, 0, 0, "only in the first"});
  return All;
}

/// Returns nothing if \p File does not say where LLVM would count.
static std::optional<ProfileFile> asStockProfile(const ProfileFile &File) {
  std::optional<RecordFile> Records = expectedToOptional(File.records());
  std::optional<PortableProfile> Profile =
      Records ? expectedToOptional(PortableProfile::read(*Records))
              : std::nullopt;
  if (!Profile || !Profile->hasLayouts())
    return std::nullopt;
  std::optional<std::string> Bytes =
      expectedToOptional(writeStockProfile(*Profile));
  return Bytes ? std::optional(ProfileFile::inMemory(File.path(), *Bytes))
               : std::nullopt;
}

/// A .fkprof is read as LLVM would have counted, or failing that as if each
/// block had a counter.
static Expected<std::vector<IndexedFunction>>
countersOf(const ProfileFile &File) {
  if (File.kind() == ProfileKind::Indexed)
    return File.indexedFunctions();
  if (std::optional<ProfileFile> Stock = asStockProfile(File))
    return Stock->indexedFunctions();
  Expected<MeasuredProfile> Profile =
      File.kind() == ProfileKind::Measured
          ? File.measured()
          : File.wrongKind("a .fkprof or a .profdata");
  if (!Profile)
    return Profile.takeError();
  std::vector<IndexedFunction> Functions;
  for (const MeasuredFunction &F : Profile->functions()) {
    IndexedFunction &Own = Functions.emplace_back(IndexedFunction{F, 0, {}});
    for (const BlockCounts &Counts : F.Blocks)
      Own.Counters.push_back(Counts.Executions.value());
  }
  return Functions;
}

static double print(raw_ostream &OS, std::vector<Difference> All, bool AsJSON) {
  constexpr size_t MaxListed = 20;
  constexpr double Rounding = 1e-9;
  double Overlap = 0;
  for (const Difference &D : All)
    Overlap += 100 * D.Shared;
  erase_if(All, [](const Difference &D) { return D.gap() < Rounding; });
  stable_sort(All, [](const Difference &X, const Difference &Y) {
    return X.gap() > Y.gap();
  });

  if (AsJSON) {
    printObject(OS, [&](json::OStream &JSON) {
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
    return Overlap;
  }
  OS << formatv("overlap {0:f2}%\n", Overlap);
  if (!All.empty())
    OS << "\n   first   second   shared  function\n";
  for (const Difference &D : ArrayRef(All).take_front(MaxListed))
    OS << formatv("{0,8:p} {1,8:p} {2,8:p}  {3}{4}\n", D.InFirst, D.InSecond,
                  D.Shared, displayName(*D.F),
                  D.Form == "same" ? "" : (" (" + D.Form + ")").str());
  return Overlap;
}

template <typename T>
static Expected<double> printBoth(raw_ostream &OS, Expected<T> A, Expected<T> B,
                                  bool AsJSON) {
  if (!A || !B)
    return joinErrors(A.takeError(), B.takeError());
  return print(OS, compare(*A, *B), AsJSON);
}

Expected<double> diffProfiles(raw_ostream &OS, const ProfileFile &A,
                              const ProfileFile &B, bool AsJSON) {
  if (A.kind() == ProfileKind::Measured && B.kind() == ProfileKind::Measured)
    return printBoth(OS, A.measured(), B.measured(), AsJSON);
  return printBoth(OS, countersOf(A), countersOf(B), AsJSON);
}

} // namespace flowkeep
