#include "ProfileData/BuildRecords.h"
#include "ProfileData/Codec.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace flowkeep {

/// The index finds a record by either, as it does by a function's name. A file
/// that is renamed keeps the second, and one that is edited the first.
static std::array<std::string, 2> keysOf(const UnitName &Unit) {
  return {("/" + sys::path::filename(Unit.SourcePath)).str(),
          "/" + utohexstr(Unit.Fingerprint)};
}

std::string ModuleBuild::encode() const {
  Encoder Out;
  for (const std::string &Key : keysOf(Unit))
    Out.text(Key);
  Out.text(Unit.SourcePath);
  Out.number(Unit.Fingerprint);
  Out.text(How.Level);
  Out.number(How.SpecialisesFunctions);
  Out.number(Edges);
  Out.number(Functions.size());
  for (const StockLayout &F : Functions)
    F.encode(Out);
  return Out.finish();
}

void StockLayout::encode(Encoder &Out) const {
  Out.number((2 * Hash) + IsLocal);
  Out.number(Counters.size());
  for (ArrayRef<Term> Sum : Counters) {
    Out.number(Sum.size());
    for (Term T : Sum) {
      Out.number(T.Block);
      Out.number(T.Successor ? *T.Successor + 1 : 0);
    }
  }
  for (ArrayRef<Site> OfKind : Sites) {
    Out.number(OfKind.size());
    for (Site S : OfKind) {
      Out.number(S.Block);
      Out.number(S.Ordinal);
    }
  }
}

StockLayout StockLayout::decode(Decoder &In) {
  auto Small = [&] { return unsigned(In.number(UINT32_MAX)); };
  auto Repeat = [&](auto Body) {
    for (uint64_t Left = In.number(In.remaining()); Left && In.isSound();
         --Left)
      Body();
  };
  uint64_t Word = In.number();
  StockLayout F{bool(Word % 2), Word / 2, {}, {}};
  Repeat([&] {
    auto &Sum = F.Counters.emplace_back();
    Repeat([&] {
      Sum.push_back({Small(), std::nullopt});
      if (unsigned Next = Small())
        Sum.back().Successor = Next - 1;
    });
  });
  for (auto &Sites : F.Sites)
    Repeat([&] { Sites.push_back({Small(), Small()}); });
  return F;
}

static Expected<ModuleBuild> decodeBuild(const Record &R, bool WithFunctions) {
  // Enough for three paths.
  constexpr uint64_t StartSize = 16384;
  uint64_t Size = 8 * R.Header.DescriptorWords;
  Expected<StringRef> Bytes =
      R.descriptor(0, WithFunctions ? Size : std::min(Size, StartSize));
  if (!Bytes)
    return Bytes.takeError();
  Decoder In(*Bytes);
  In.text();
  In.text();
  ModuleBuild Own{{In.text(), In.number()},
                  {In.text(), bool(In.number(1))},
                  In.number(),
                  {}};
  for (uint64_t Left = WithFunctions ? In.number(In.remaining()) : 0;
       Left && In.isSound(); --Left)
    Own.Functions.push_back(StockLayout::decode(In));
  return In.finish(std::move(Own));
}

Expected<ModuleBuild> ModuleBuild::decode(const Record &R) {
  return decodeBuild(R, /*WithFunctions=*/true);
}

Expected<std::optional<Preparation>>
ModuleBuild::findPreparation(const ProfileIndex &Index, const UnitName &Unit) {
  auto [ByName, ByExports] = keysOf(Unit);
  Expected<RecordFile> Part = Index.select({ByName, ByExports});
  if (!Part)
    return Part.takeError();
  std::optional<Preparation> Best;
  unsigned BestScore = 0;
  for (const Record &R : Part->records()) {
    if (R.Header.Kind != FlowKeepBuildRecord)
      continue;
    Expected<ModuleBuild> Own = decodeBuild(R, /*WithFunctions=*/false);
    if (!Own)
      return Own.takeError();
    if (unsigned Score = Unit.likeness(Own->Unit); Score > BestScore) {
      Best = Own->How;
      BestScore = Score;
    }
  }
  return Best;
}

} // namespace flowkeep
