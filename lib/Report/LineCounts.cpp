#include "Report/LineCounts.h"
#include "Profile/Arithmetic.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace flowkeep {

double ChoiceCounts::total() const {
  return sum_of(map_range(make_second_range(Arms),
                          [](Count C) { return double(C.valueOr(0)); }));
}

std::string describeChoice(const ChoiceCounts &Choice) {
  SmallVector<std::string> Parts;
  for (const auto &[Where, Runs] : Choice.Arms)
    Parts.push_back(formatv("{0:p1} {1} ({2})",
                            double(Runs.valueOr(0)) / Choice.total(), Where,
                            Runs));
  return (Choice.Kind + ": " + join(Parts, ", ")).str();
}

/// Names the first line that runs from \p Block on, preferring the copy that
/// the branch is in.
static std::string describeTarget(const MeasuredFunction &F,
                                  const FunctionSource &Source, unsigned Block,
                                  SourcePlace Branch, unsigned Copy) {
  constexpr unsigned MostJumps = 4;
  for (unsigned Jumps = 0; Jumps != MostJumps; ++Jumps) {
    const BlockSource::Span *Best = nullptr;
    for (const BlockSource::Span &S : Source.Blocks[Block].Spans)
      if (S.Place.Line && (!Best || (Best->Copy != Copy && S.Copy == Copy)))
        Best = &S;
    if (Best && Best->Place.File == Branch.File)
      return formatv("to line {0}", Best->Place.Line);
    if (Best)
      return formatv("to {0}:{1}",
                     sys::path::filename(Source.Files[Best->Place.File].Path),
                     Best->Place.Line);
    if (F.CFG.Blocks[Block].Successors.size() != 1)
      break;
    Block = F.CFG.Blocks[Block].Successors.front();
  }
  return "to code without a line";
}

/// Copies of one branch add up, if they lead to the same lines.
static void addChoice(LineCount &Line, unsigned Column, ChoiceCounts New) {
  auto SameTarget = [](const auto &A, const auto &B) {
    return A.first == B.first;
  };
  for (auto &[_, Known] : make_range(Line.Choices.equal_range(Column))) {
    if (Known.Kind != New.Kind || Known.Arms.size() != New.Arms.size())
      continue;
    if (New.Arms.size() == 2 && !all_of_zip(Known.Arms, New.Arms, SameTarget))
      std::swap(New.Arms[0], New.Arms[1]);
    if (!all_of_zip(Known.Arms, New.Arms, SameTarget))
      continue;
    for (auto [Sum, More] : zip(Known.Arms, New.Arms))
      Sum.second = add(Sum.second, More.second);
    return;
  }
  Line.Choices.emplace(Column, std::move(New));
}

static ChoiceCounts branchOf(const MeasuredFunction &F,
                             const FunctionSource &Source, unsigned Block) {
  const BlockSource &B = Source.Blocks[Block];
  if (ArrayRef<Count> Edges = F.Blocks[Block].Edges; B.MayThrow)
    return {{{"returned", Edges[0]}, {"threw", Edges[1]}}, "call"};
  SourcePlace Place = B.Choices.front();
  auto Own = find_if(reverse(B.Spans), [&](const BlockSource::Span &S) {
    return S.Place.Line == Place.Line && S.Place.File == Place.File;
  });
  ChoiceCounts Choice;
  // The cases of a switch that share their code are one arm.
  DenseMap<unsigned, unsigned> Arms;
  for (auto [Target, Runs] :
       zip(F.CFG.Blocks[Block].Successors, F.Blocks[Block].Edges)) {
    auto [Arm, IsNew] = Arms.try_emplace(Target, Arms.size());
    if (IsNew)
      Choice.Arms.emplace_back(
          describeTarget(F, Source, Target, Place,
                         Own == B.Spans.rend() ? 0 : Own->Copy),
          Count::zero());
    Count &Sum = Choice.Arms[Arm->second].second;
    Sum = add(Sum, Runs);
  }
  if (Choice.Arms.size() == 2 && Choice.Arms[0].first == Choice.Arms[1].first) {
    Choice.Arms[0].first.insert(0, "true, ");
    Choice.Arms[1].first.insert(0, "false, ");
  }
  return Choice;
}

namespace {

/// The count of one copy of a line.
struct Peak {
  void add(Count Runs, bool StartsLine = false) {
    IsExact &= Runs.isExact();
    Most = std::max(Most, Runs.valueOr(0));
    Starts = SaturatingAdd(Starts, StartsLine ? Runs.valueOr(0) : 0);
  }
  /// Pieces of a line that start apart are most often alternatives.
  Count count() const {
    return IsExact && Starts <= Most ? Count::exact(Most)
                                     : Count::estimated(std::max(Most, Starts));
  }

  uint64_t Most = 0;
  bool IsExact = true;
  uint64_t Starts = 0;
};

} // namespace

static void addFunction(const MeasuredFunction &F, const FunctionSource &Source,
                        ArrayRef<FileCounts *> Files) {
  using CopyOfLine = std::tuple<unsigned, unsigned, unsigned>;
  std::map<CopyOfLine, Peak> Peaks, InlinedCalls;
  auto LineAt = [&](SourcePlace Place) -> LineCount & {
    return Files[Place.File]->Lines[Place.Line];
  };
  if (Source.Start.Line)
    Peaks[{Source.Start.File, Source.Start.Line, 0}].add(
        F.Blocks.front().Executions);
  ArrayRef<SelectCounts> Selects = F.Selects;
  for (auto [Index, B, Counts] : enumerate(Source.Blocks, F.Blocks)) {
    for (const BlockSource::Span &S : B.Spans) {
      Count Runs = S.runs(Counts);
      double Instructions = double(S.Instructions) * double(Runs.valueOr(0));
      // What has no line of its own is charged to the function's first.
      if (SourcePlace Place = S.Place.Line ? S.Place : Source.Start; Place.Line)
        LineAt(Place).Instructions += Instructions;
      if (S.Place.Line)
        (S.Instructions ? Peaks
                        : InlinedCalls)[{S.Place.File, S.Place.Line, S.Copy}]
            .add(Runs, S.StartsLine);
    }
    bool HasBranch = Counts.Edges.size() > 1;
    for (auto [Number, Place] : enumerate(B.Choices)) {
      ChoiceCounts Choice;
      if (Number || !HasBranch) {
        SelectCounts Arms = Selects.consume_front();
        Choice = {{{"true", Arms.True}, {"false", Arms.False}}, "select"};
      } else if (Place.Line) {
        Choice = branchOf(F, Source, Index);
      }
      if (Place.Line && Choice.Arms.size() > 1 && Choice.total() > 0)
        addChoice(LineAt(Place), Place.Column, std::move(Choice));
    }
  }
  // The body of an inlined call may have been moved out from under a branch.
  for (auto [Where, Own] : InlinedCalls)
    Peaks.try_emplace(Where, Peak{Own.Most, Own.IsExact && !Own.Most});
  for (auto [Where, Own] : Peaks) {
    Count &Sum = LineAt({std::get<0>(Where), std::get<1>(Where)}).Runs;
    Sum = add(Sum, Own.count());
  }
}

std::vector<FileCounts>
countLines(const JoinedProfile &Profile,
           ArrayRef<const MeasuredFunction *> Functions) {
  std::map<std::pair<StringRef, uint64_t>, FileCounts> ByName;
  for (const MeasuredFunction *F : Functions) {
    const FunctionSource *Source = Profile.Sources.of(*F);
    if (!Source)
      continue;
    SmallVector<FileCounts *> Files;
    for (const SourceFile &File : Source->Files)
      Files.push_back(&ByName
                           .try_emplace({File.Path, File.Hash},
                                        FileCounts{File, 0, false, {}})
                           .first->second);
    for (FileCounts *Own : Files)
      Own->IsOptimised |= Source->IsOptimised;
    addFunction(*F, *Source, Files);
  }
  std::vector<FileCounts> All;
  for (FileCounts &Own : make_second_range(ByName)) {
    for (LineCount &Line : make_second_range(Own.Lines)) {
      Own.Instructions += Line.Instructions;
      // The copies that did run may have left no code.
      if (Own.IsOptimised && Line.Runs.isExactZero())
        Line.Runs = Line.Runs.demoted();
      for (auto Each = Line.Choices.begin(); Each != Line.Choices.end();) {
        const ChoiceCounts &Choice = Each->second;
        bool NeverThrew =
            Choice.Kind == "call" && !Choice.Arms[1].second.valueOr(0);
        Each = NeverThrew ? Line.Choices.erase(Each) : std::next(Each);
      }
    }
    All.push_back(std::move(Own));
  }
  stable_sort(All, [](const FileCounts &A, const FileCounts &B) {
    return A.Instructions > B.Instructions;
  });
  return All;
}

} // namespace flowkeep
