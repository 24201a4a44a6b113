#include "Report/InstructionListings.h"
#include "Profile/Arithmetic.h"
#include "Report/Exports.h"
#include "Verify/Print.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/AssemblyAnnotationWriter.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/FormattedStream.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"
#include <map>

using namespace llvm;

namespace flowkeep {

namespace {

template <typename KeyT> struct Tally {
  void add(const KeyT &Key, Count Runs) {
    Count &Sum = Sums.try_emplace(Key, Count::zero()).first->second;
    Sum = flowkeep::add(Sum, Runs);
  }
  /// Largest first.
  std::vector<std::pair<KeyT, Count>> ranked() const {
    std::vector<std::pair<KeyT, Count>> All(Sums.begin(), Sums.end());
    stable_sort(All, [](const auto &A, const auto &B) {
      return A.second.valueOr(0) > B.second.valueOr(0);
    });
    return All;
  }

  std::map<KeyT, Count> Sums;
};

using Line = std::pair<StringRef, unsigned>;

struct Totals {
  explicit Totals(const InstructionCounts &Counts) {
    for (Function &F : Counts.M)
      for (Instruction &I : instructions(F)) {
        Count Runs = Counts.Runs.lookup(&I);
        if (Runs.isKnown())
          Functions.add(F.getName(), Runs);
        if (!Runs.valueOr(0))
          continue;
        All = add(All, Runs);
        Opcodes.add(I.getOpcodeName(), Runs);
        if (const DILocation *Source = I.getDebugLoc();
            Source && Source->getLine())
          Lines.add({Source->getFilename(), Source->getLine()}, Runs);
      }
  }

  Count All = Count::zero();
  Tally<StringRef> Opcodes;
  Tally<StringRef> Functions;
  Tally<Line> Lines;
};

struct Annotator : AssemblyAnnotationWriter {
  explicit Annotator(const InstructionCounts &Counts) : Counts(Counts) {}

  void printInfoComment(const Value &V, formatted_raw_ostream &OS) override {
    constexpr unsigned Column = 70;
    if (Count Runs = Counts.Runs.lookup(dyn_cast<Instruction>(&V));
        Runs.isKnown())
      OS.PadToColumn(Column) << "; " << Runs;
  }

  const InstructionCounts &Counts;
};

} // namespace

void printTotals(raw_ostream &OS, const InstructionCounts &Counts,
                 unsigned Top) {
  Totals T(Counts);
  OS << T.All << " instructions ran.\n";
  auto Table = [&](StringRef Title, const auto &Part, auto NameOf) {
    auto Rows = Part.ranked();
    erase_if(Rows, [](const auto &Row) { return Row.second.isExactZero(); });
    if (!Rows.empty())
      OS << "\n         count    share  " << Title << '\n';
    for (const auto &[Key, Runs] : ArrayRef(Rows).take_front(Top))
      OS << formatv("{0,14}{1,9:p}  {2}\n",
                    Runs.isExact() ? Runs : Runs.demoted(),
                    double(Runs.valueOr(0)) / double(T.All.valueOr(UINT64_MAX)),
                    NameOf(Key));
  };
  Table("opcode", T.Opcodes, [](StringRef Name) { return Name; });
  Table("function", T.Functions, [](StringRef Name) { return demangle(Name); });
  Table("line", T.Lines,
        [](Line L) { return (L.first + ":" + Twine(L.second)).str(); });
}

void printJSON(raw_ostream &OS, const InstructionCounts &Counts) {
  Totals T(Counts);
  json::OStream JSON(OS, 1);
  auto AddCount = [&](Count C) {
    JSON.attribute("count", C.isKnown() ? json::Value(C.value()) : nullptr);
    JSON.attribute("quality", qualityName(C.quality()));
  };
  auto List = [&](StringRef Key, const auto &Part, auto Describe) {
    JSON.attributeArray(Key, [&] {
      for (const auto &Row : Part.ranked())
        JSON.object([&] {
          Describe(Row.first);
          AddCount(Row.second);
        });
    });
  };
  JSON.object([&] {
    AddCount(T.All);
    List("opcodes", T.Opcodes,
         [&](StringRef Name) { JSON.attribute("opcode", Name); });
    List("lines", T.Lines, [&](Line L) {
      JSON.attribute("file", asText(L.first));
      JSON.attribute("line", L.second);
    });
    List("functions", T.Functions, [&](StringRef Name) {
      JSON.attribute("name", asText(Name));
      JSON.attribute("demangled", asText(demangle(Name)));
      JSON.attributeArray("instructions", [&] {
        for (Instruction &I : instructions(*Counts.M.getFunction(Name)))
          JSON.object([&] {
            JSON.attribute("opcode", I.getOpcodeName());
            if (const DILocation *Source = I.getDebugLoc())
              JSON.attribute("line", Source->getLine());
            AddCount(Counts.Runs.lookup(&I));
          });
      });
    });
  });
  OS << '\n';
}

void printAnnotated(raw_ostream &OS, const InstructionCounts &Counts) {
  Annotator Comments(Counts);
  Counts.M.print(OS, &Comments);
}

static std::string pathOf(const DIScope *Scope) {
  if (!Scope)
    return "???";
  SmallString<128> Path = Scope->getFilename();
  sys::path::make_absolute(Scope->getDirectory(), Path);
  return std::string(Path);
}

void printCallgrind(raw_ostream &OS, const InstructionCounts &Counts) {
  CallgrindWriter Writer(OS, Totals(Counts).All.valueOr(UINT64_MAX));
  for (Function &F : Counts.M) {
    std::string Home = pathOf(F.getSubprogram());
    CallgrindWriter::Costs Lines;
    for (Instruction &I : instructions(F))
      if (uint64_t Runs = Counts.Runs.lookup(&I).valueOr(0)) {
        const DILocation *Source = I.getDebugLoc();
        uint64_t &Cost = Lines[{Source ? pathOf(Source->getScope()) : Home,
                                Source ? Source->getLine() : 0}];
        Cost = SaturatingAdd(Cost, Runs);
      }
    Writer.addFunction(F.getName(), Home, Lines);
  }
}

} // namespace flowkeep
