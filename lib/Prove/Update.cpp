#include "Prove/Update.h"
#include "Prove/Origins.h"
#include "Prove/Tuning.h"
#include "llvm/ADT/IntEqClasses.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace flowkeep {

bool haveSameCode(const Function &A, const Function &B) {
  if (A.getFunctionType() != B.getFunctionType() || A.size() != B.size() ||
      A.getInstructionCount() != B.getInstructionCount())
    return false;
  DenseMap<const Value *, const Value *> Twin;
  for (auto [X, Y] : zip(A.args(), B.args()))
    Twin[&X] = &Y;
  for (auto [X, Y] : zip(A, B))
    Twin[&X] = &Y;
  for (auto [X, Y] : zip(instructions(A), instructions(B)))
    Twin[&X] = &Y;
  auto AreTwins = [&](const Value *X, const Value *Y) {
    if (!isa<Constant>(X) || X == Y)
      return X == Y || Twin.lookup(X) == Y || isa<MetadataAsValue>(X);
    return X->getNameOrAsOperand() == Y->getNameOrAsOperand() &&
           isa<Constant>(Y);
  };
  return all_of(zip(instructions(A), instructions(B)), [&](auto Pair) {
    auto &[X, Y] = Pair;
    return X.isSameOperationAs(&Y) &&
           llvm::equal(X.operand_values(), Y.operand_values(), AreTwins) &&
           (!isa<PHINode>(X) ||
            llvm::equal(cast<PHINode>(X).blocks(), cast<PHINode>(Y).blocks(),
                        AreTwins));
  });
}

std::optional<double> evaluate(const Combination &Formula,
                               const OldCounts &Counts) {
  double Sum = 0;
  for (auto [Position, Factor] : Formula) {
    const std::optional<double> &Count = Counts[Position];
    if (!Count)
      return std::nullopt;
    Sum += Factor * *Count;
  }
  return Sum;
}

/// The old and the new counts of each walk, from running the new version on the
/// same inputs.
Matrix Update::replay(const Function &Before, Trials &Runs) const {
  auto &Changed = const_cast<Module &>(*After.getParent());
  Walker Runner(Changed, /*Seed=*/1);
  Matrix Counts;
  for (bool IsOwn : {true, false})
    for (auto [First, Start] : zip(Runs.Walks, Runs.Starts)) {
      uint64_t Calls = First.Counts.lookup({&Before.front(), Walk::Entered});
      if (!Calls || IsOwn != (Start.Root == &Before) ||
          Counts.size() == TrialTuning::MaxWalks)
        continue;
      Function *Root = Changed.getFunction(Start.Root->getName());
      if (!Root || Root->isDeclaration())
        continue;
      Walk Second =
          Runner.walk(*Root, *Start.Given, 2 * TrialTuning::StepsPerWalk);
      if (!Second.Failure.empty())
        continue;
      std::vector<double> &Row = Counts.emplace_back(1, double(Calls));
      for (auto [I, Successor] : Old.All)
        Row.push_back(double(First.Counts.lookup({I, Successor})));
      for (auto [I, Successor] : New.All)
        Row.push_back(double(Second.Counts.lookup({I, Successor})));
    }
  return Counts;
}

void Update::derive(const Classes &Found, const Matrix &Runs) {
  NumNodes = Found.NumNodes;
  unsigned NumOld = 1 + Old.size();
  for (const Classes::Class &Own : Found.All) {
    std::vector<double> &Row =
        Rows.emplace_back(NumNodes + NumOld + New.size());
    Segments.push_back(Own.From);
    ++Row[Own.From ? Own.From : NumNodes];
    Row[Own.To] -= bool(Own.To);
    for (unsigned Column : Own.Passed[0])
      ++Row[NumNodes + 1 + Column];
    for (unsigned Column : Own.Passed[1])
      ++Row[NumNodes + NumOld + Column];
  }
  ColumnSpace Proved(Rows, NumNodes, NumNodes + NumOld), Seen(Runs, 0, NumOld);

  for (auto &[First, Own] : Rules) {
    auto Ways = seq(First, First + Columns::numWays(*New.All[First].first));
    for (unsigned Column : Ways)
      if (std::optional<Combination> Terms =
              Proved.express(NumNodes + NumOld + Column)) {
        Combination &Formula = Own.Formulas.emplace_back();
        for (auto [Position, Factor] : *Terms)
          Formula[Position - NumNodes] = Factor;
      }
    if (Own.Formulas.size() != Ways.size()) {
      // Two classes may differ only in what the encoding has lost.
      Own.Formulas.clear();
      if (!Found.AreReal && all_of(Ways, [&](unsigned Column) {
            return Seen.express(NumOld + Column).has_value();
          }))
        Own.Problem = "no formula could be proved, and no runs were found that "
                      "rule one out";
    }
    for (auto [Column, Way] : enumerate(Old.All))
      if (!Way.second &&
          originOf(*Way.first) == originOf(*New.All[First].first) &&
          Columns::numWays(*Way.first) == Own.Formulas.size() &&
          all_of(seq(Ways.size()),
                 [&, Column = Column, First = First](size_t Index) {
                   return Proved.areEqual(NumNodes + 1 + Column + Index,
                                          NumNodes + NumOld + First + Index);
                 }))
        Own.Twin = Column;
    for (auto [Column, Formula] : zip(Ways, Own.Formulas))
      for (const std::vector<double> &Run : Runs)
        if (std::abs(evaluate(Formula, {Run.begin(), Run.end()}).value_or(0) -
                     Run[NumOld + Column]) > 0.5)
          Own.Problem = "a run contradicts the formula; does the pass change "
                        "what the program does?";
  }
}

Update::Update(Function &Before, Function &After, Trials &Runs,
               FunctionAnalysisManager &FAM)
    : After(After), Old(Before), New(After) {
  for (auto [Column, Way] : enumerate(New.All))
    if (!Way.second)
      Rules.try_emplace(Column);
  if (Rules.empty() || haveSameCode(Before, After)) {
    for (auto [Column, Way] : enumerate(New.All)) {
      Rule &Own = Rules[Column - Way.second];
      Own.Formulas.emplace_back()[1 + Column] = 1;
      Own.Twin = Column - Way.second;
    }
    return;
  }
  Version From(Before, FAM), To(After, FAM);
  Expected<Classes> Found = Classes::find(From, To);
  if (Found && Found->All.size() * (Found->NumNodes + Old.size() + New.size()) >
                   ProveTuning::MaxMatrix)
    Found = createStringError("the function has too many paths");
  if (Found) {
    derive(*Found, replay(Before, Runs));
    return;
  }
  std::string Problem = toString(Found.takeError());
  for (Rule &Own : make_second_range(Rules))
    Own.Problem = Problem;
}

Expected<std::optional<std::vector<std::pair<double, double>>>>
Update::rangesAt(unsigned First, const OldCounts &Counts) const {
  size_t Target = NumNodes + Counts.size() + First;
  auto Ways = seq(Target, Target + Columns::numWays(*New.All[First].first));
  // Only the segments that hold it, or share a branch with those, can limit it.
  IntEqClasses Linked(NumNodes + 1);
  auto Link = [&](size_t Column, std::optional<unsigned> To) {
    for (auto [Row, Segment] : zip(Rows, Segments))
      if (Row[Column] != 0)
        To = Linked.join(Segment, To.value_or(Segment));
  };
  for (size_t Column : Ways)
    Link(Column, NumNodes);
  for (size_t Column : seq<size_t>(NumNodes, NumNodes + Counts.size()))
    Link(Column, std::nullopt);
  std::vector<const std::vector<double> *> Inside, Outside;
  for (auto [Row, Segment] : zip(Rows, Segments))
    (Linked.findLeader(Segment) == Linked.findLeader(NumNodes) ? Inside
                                                               : Outside)
        .push_back(&Row);
  auto IsIn = [](const auto &Part, size_t Column) {
    return any_of(Part, [&](auto *Row) { return (*Row)[Column] != 0; });
  };
  auto Entries = [&](size_t Column) {
    std::vector<double> Own;
    Own.reserve(Inside.size());
    for (const std::vector<double> *Row : Inside)
      Own.push_back((*Row)[Column]);
    return Own;
  };

  // The flows are scaled so that the instruction runs once. The last unknown is
  // that scale, which makes a probability a linear function (Charnes, Cooper).
  Matrix Equations, Objectives;
  double Largest = 1;
  for (size_t Column : seq<size_t>(1, NumNodes + Counts.size())) {
    std::optional<double> Count =
        Column < NumNodes ? 0 : Counts[Column - NumNodes];
    if (!Count || !IsIn(Inside, Column) || IsIn(Outside, Column))
      continue;
    append_values(Equations.emplace_back(Entries(Column)), -*Count, 0);
    Largest = std::max(Largest, *Count);
  }
  for (std::vector<double> &Equation : Equations)
    Equation[Inside.size()] /= Largest;
  if (Equations.size() * Inside.size() > ProveTuning::MaxProgram)
    return createStringError("the function has too many paths");
  std::vector<double> Total(Inside.size());
  for (size_t Column : Ways) {
    for (auto [Sum, Entry] :
         zip(Total, Objectives.emplace_back(Entries(Column))))
      Sum += Entry;
    Objectives.back().push_back(0);
  }
  append_values(Equations.emplace_back(std::move(Total)), 0, 1);
  return extremes(std::move(Equations), Objectives);
}

} // namespace flowkeep
