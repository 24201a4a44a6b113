#include "Verify/Print.h"
#include "Profile/Sites.h"
#include "flowkeep/ProfileUpdate/ProfileAnalysis.h"
#include "llvm/Support/JSON.h"

using namespace llvm;

namespace flowkeep {

template <typename SiteT>
static std::optional<Bounds> boundsOf(const SiteT &Site, Count C,
                                      const ProfileBounds *Ranges) {
  if (!Ranges || C.quality() != Quality::Estimated)
    return std::nullopt;
  return Ranges->of(Site);
}

static void printCount(raw_ostream &OS, Count C, std::optional<Bounds> Range) {
  if (!Range)
    OS << C;
  else
    OS << C.demoted() << " [" << Range->Min << ", "
       << (Range->Max ? std::to_string(*Range->Max) : "inf") << ']';
}

void printProfile(raw_ostream &OS, const FunctionProfile &P, SiteNames &Names,
                  const ProfileBounds *Ranges) {
  OS << "function " << P.function().getName() << ": ";
  if (!P.hasCounts()) {
    OS << "no profile\n";
    return;
  }
  OS << P.entryCount() << " calls\n";
  for (BasicBlock &BB : P.function()) {
    BlockCounts Counts = P.counts(BB);
    OS << "  " << Names.of(BB) << ": ";
    printCount(OS, Counts.Executions, boundsOf(BB, Counts.Executions, Ranges));
    for (auto [Index, Taken] : enumerate(Counts.Edges)) {
      Edge E{&BB, unsigned(Index)};
      OS << (Index ? ", " : " -> ") << Names.of(*E.target()) << ' ';
      printCount(OS, Taken, boundsOf(E, Taken, Ranges));
    }
    if (!Counts.Leaked.isExactZero())
      OS << " (leaked " << Counts.Leaked << ')';
    if (!Counts.Gained.isExactZero())
      OS << " (gained " << Counts.Gained << ')';
    OS << '\n';
    for (SelectInst &Select : countedSelects(BB))
      OS << "    select " << Names.of(Select) << ": true "
         << P.counts(Select).True << ", false " << P.counts(Select).False
         << '\n';
  }
}

std::string asText(StringRef Name) {
  return json::isUTF8(Name) ? Name.str() : json::fixUTF8(Name);
}

static void printName(json::OStream &JSON, StringRef Key, StringRef Name) {
  JSON.attribute(Key, asText(Name));
}

static void printCount(json::OStream &JSON, Count C,
                       std::optional<Bounds> Range = std::nullopt) {
  JSON.attribute("count", C.isKnown() ? json::Value(C.value()) : nullptr);
  JSON.attribute("quality", qualityName(C.quality()));
  if (Range) {
    JSON.attribute("min", Range->Min);
    JSON.attribute("max", Range->Max);
  }
}

static void printBlock(json::OStream &JSON, BasicBlock &BB,
                       const FunctionProfile &P, SiteNames &Names,
                       const ProfileBounds *Ranges) {
  auto Nested = [&](StringRef Key, Count C) {
    JSON.attributeObject(Key, [&] { printCount(JSON, C); });
  };
  BlockCounts Counts = P.counts(BB);
  printName(JSON, "name", Names.of(BB));
  printCount(JSON, Counts.Executions, boundsOf(BB, Counts.Executions, Ranges));
  JSON.attributeArray("edges", [&] {
    for (unsigned Index : seq(succ_size(&BB)))
      JSON.object([&] {
        Edge E{&BB, Index};
        printName(JSON, "to", Names.of(*E.target()));
        printCount(JSON, P.count(E), boundsOf(E, P.count(E), Ranges));
      });
  });
  if (isExit(BB))
    Nested("exits", Counts.Exits);
  if (!Counts.Leaked.isExactZero())
    Nested("leaked", Counts.Leaked);
  if (!Counts.Gained.isExactZero())
    Nested("gained", Counts.Gained);
  if (countedSelects(BB).empty())
    return;
  JSON.attributeArray("selects", [&] {
    for (SelectInst &Select : countedSelects(BB))
      JSON.object([&] {
        printName(JSON, "name", Names.of(Select));
        Nested("true", P.counts(Select).True);
        Nested("false", P.counts(Select).False);
      });
  });
}

void printProfile(json::OStream &JSON, const FunctionProfile &P,
                  SiteNames &Names, const ProfileBounds *Ranges) {
  JSON.object([&] {
    printName(JSON, "name", P.function().getName());
    JSON.attributeArray("blocks", [&] {
      for (BasicBlock &BB : P.function())
        JSON.object([&] { printBlock(JSON, BB, P, Names, Ranges); });
    });
  });
}

} // namespace flowkeep
