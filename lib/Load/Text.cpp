/// \file
/// Finds the blocks that a text profile names, and solves for the rest.

#include "Load/Sources.h"
#include "Load/Summary.h"
#include "Profile/Leaks.h"
#include "Profile/Measured.h"
#include "Profile/Metadata.h"
#include "Profile/Network.h"
#include "Profile/Sites.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace flowkeep {

using Kind = TextProfile::Kind;
using Statement = TextProfile::Statement;
using Word = TextProfile::Word;

namespace {

/// What the statements say of one function.
class Claims {
public:
  Claims(Function &F, SiteNames &Names) : P(F) {
    for (BasicBlock &BB : F) {
      Blocks[Names.of(BB)] = &BB;
      for (auto [Index, Succ] : enumerate(successors(&BB)))
        Between[{&BB, Succ}].push_back({&BB, unsigned(Index)});
      for (SelectInst &Select : countedSelects(BB)) {
        Selects[Names.of(Select)] = &Select;
        // Made now, so that the table does not move while `Given` points into
        // it.
        P.at(Select);
      }
    }
    openUnavoidableLeaks(P);
  }

  /// Fails if \p S does not fit the function.
  Error add(const Statement &S);
  /// Fails if two statements gave one count different values.
  Error checkRepeats() const;

  Warnings solve(const SolverOptions &Options);
  const FunctionProfile &profile() const { return P; }

private:
  Expected<BasicBlock *> block(const Word &Name) const;
  Error addEdge(BasicBlock &From, const Statement &S);
  void set(Count &Slot, Count Value, const Statement &S);
  ProfileNetwork network();

  FunctionProfile P;
  StringMap<BasicBlock *> Blocks;
  StringMap<SelectInst *> Selects;
  DenseMap<std::pair<BasicBlock *, BasicBlock *>, SmallVector<Edge, 1>> Between;
  /// Edges to one block that were given a count together.
  std::vector<std::pair<SmallVector<Edge>, uint64_t>> Totals;
  std::vector<std::pair<BasicBlock *, uint64_t>> SelectTotals;
  DenseMap<Count *, const Statement *> Given;
  std::optional<std::pair<const Statement *, const Statement *>> Clash;
};

} // namespace

Expected<BasicBlock *> Claims::block(const Word &Name) const {
  if (BasicBlock *BB = Blocks.lookup(Name.Text))
    return BB;
  return Name.error("function '" + P.function().getName() + "' has no block '" +
                    Name.Text + "'");
}

void Claims::set(Count &Slot, Count Value, const Statement &S) {
  auto [Earlier, IsNew] = Given.try_emplace(&Slot, &S);
  if (!IsNew && Slot != Value && !Clash)
    Clash = {Earlier->second, &S};
  Slot = Value;
}

Error Claims::checkRepeats() const {
  if (!Clash)
    return Error::success();
  return Clash->second->Keyword.error("line " +
                                      Twine(Clash->first->Keyword.Line) +
                                      " gave this count another value");
}

Error Claims::addEdge(BasicBlock &From, const Statement &S) {
  const Word &Which = S.Names[1];
  SmallVector<Edge> Edges;
  if (S.What == Kind::Successor) {
    unsigned Index = 0;
    if (!to_integer(Which.Text, Index, 10) || Index >= succ_size(&From))
      return Which.error("block '" + S.Names[0].Text + "' of function '" +
                         P.function().getName() + "' has no successor number " +
                         Which.Text);
    Edges.push_back({&From, Index});
  } else {
    Expected<BasicBlock *> To = block(Which);
    if (!To)
      return To.takeError();
    Edges = Between.lookup({&From, *To});
    if (Edges.empty())
      return Which.error("function '" + P.function().getName() +
                         "' has no edge from '" + S.Names[0].Text + "' to '" +
                         Which.Text + "'");
  }

  Count Total = S.Counts[0];
  if (Edges.size() > 1 && Total.isExact()) {
    Totals.emplace_back(Edges, Total.value());
    return Error::success();
  }
  for (auto [E, Share] :
       zip(Edges, apportion(Total, SmallVector<Count>(Edges.size(),
                                                      Count::estimated(1)))))
    set(P.at(From).Edges[E.Index], Share, S);
  return Error::success();
}

Error Claims::add(const Statement &S) {
  if (S.What == Kind::Select) {
    SelectInst *Select = Selects.lookup(S.Names[0].Text);
    if (!Select)
      return S.Names[0].error("function '" + P.function().getName() +
                              "' has no select '" + S.Names[0].Text + "'");
    set(P.at(*Select).True, S.Counts[0], S);
    set(P.at(*Select).False, S.Counts[1], S);
    if (Count Runs = sum(S.Counts).value_or(Count::unknown()); Runs.isExact())
      SelectTotals.emplace_back(Select->getParent(), Runs.value());
    return Error::success();
  }
  Expected<BasicBlock *> BB =
      S.What == Kind::Entry ? &P.function().getEntryBlock() : block(S.Names[0]);
  if (!BB)
    return BB.takeError();
  if (S.What == Kind::Edge || S.What == Kind::Successor)
    return addEdge(**BB, S);
  BlockCounts &Counts = P.at(**BB);
  if (S.What == Kind::Leak)
    set(Counts.Leaked, S.Counts[0], S);
  else
    set(S.What == Kind::Gain ? Counts.Gained : Counts.Executions, S.Counts[0],
        S);
  return Error::success();
}

ProfileNetwork Claims::network() {
  ProfileNetwork Network(P);
  for (const auto &[Edges, Total] : Totals) {
    Equation Fact{{}, Total};
    for (Edge E : Edges)
      Fact.Terms.push_back({Network.arcOf(E), 1});
    Network.require(std::move(Fact));
  }
  for (auto [BB, Total] : SelectTotals)
    if (P.at(*BB).isSealed())
      Network.require({{{Network.arcOf(*BB), 1}}, Total});
  return Network;
}

Warnings Claims::solve(const SolverOptions &Options) {
  // Estimates are first taken at their word. If that works, the result becomes
  // the guess for every count that was not given as exact.
  if (any_of(Given,
             [](const auto &Entry) { return !Entry.first->isExact(); })) {
    SmallVector<std::pair<Count *, Count>> Before;
    for (BasicBlock &BB : P.function())
      P.at(BB).forEach([&](Count &C) {
        Before.emplace_back(&C, C);
        if (C.isKnown())
          C = Count::exact(C.value());
      });
    SmallVector<std::pair<SelectInst *, SelectCounts>> Chosen;
    for (const auto &Entry : Selects)
      Chosen.emplace_back(Entry.second, P.counts(*Entry.second));
    bool Agree = network().solve(Options);
    for (auto [Slot, Old] : Before)
      *Slot = Agree && !Old.isExact() ? Slot->demoted() : Old;
    for (auto [Select, Old] : Chosen)
      P.at(*Select) = Old;
  }
  return network().solveOrRepair(Options);
}

/// From the statements alone, so that every module gets the same summary.
static void writeSummary(Module &M, const TextProfile &Profile) {
  SummaryBuilder Summary;
  for (const TextProfile::Function &Text : Profile.Functions) {
    SmallVector<BlockCounts> Stated{{Count::zero(), {}}};
    for (const Statement &S : Text.Statements)
      if (S.What == Kind::Entry && S.Counts[0].isKnown())
        Stated.front().Executions = S.Counts[0];
      else if (S.What != Kind::Select && S.Counts[0].isKnown())
        Stated.push_back({S.Counts[0], {}});
    Summary.addFunction(Stated);
  }
  Summary.writeTo(M);
}

Expected<Warnings> loadText(Module &M, const TextProfile &Profile,
                            StringRef Path, const SolverOptions &Options) {
  SiteNames Names(M);
  Warnings Found;
  bool Matched = false;
  auto Warn = [&](Error E) {
    Found.push_back(toString(inFile(Path, std::move(E))));
  };
  for (const TextProfile::Function &Text : Profile.Functions) {
    Function *F = M.getFunction(Text.Name.Text);
    if (!F || F->isDeclaration()) {
      Warn(Text.Name.error("the module defines no function '" + Text.Name.Text +
                           "'"));
      continue;
    }
    Claims Stated(*F, Names);
    if (!all_of(Text.Statements, [&](const Statement &S) {
          Error Misfit = Stated.add(S);
          bool Fits = !Misfit;
          if (!Fits)
            Found.push_back(toString(inFile(Path, std::move(Misfit))) +
                            ", so it gets no counts");
          return Fits;
        }))
      continue;
    if (Error E = Stated.checkRepeats())
      return inFile(Path, std::move(E));
    for (const std::string &Conflict : Stated.solve(Options))
      Warn(Text.Name.error(Conflict));
    storeProfile(Stated.profile());
    Matched = true;
  }
  if (!Matched)
    return inFile(Path, matchesNothing(M, Found));
  writeSummary(M, Profile);
  return Found;
}

} // namespace flowkeep
