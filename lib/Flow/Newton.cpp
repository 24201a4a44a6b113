/// \file
/// Each step solves the optimality conditions of a quadratic model. With `f` a
/// link's flow and `g` the logarithm of how far its share is from its prior,
/// the link changes by
///
///     f * (growth(from) - g - sum of factor * multiplier),
///
/// where the sum is over the rows that the link is in: the balance of its two
/// nodes, its equations and its targets. That leaves a system in one multiplier
/// for each row, and one growth for each node.

#include "Flow/Newton.h"
#include "Flow/BlockSystem.h"
#include "Flow/Tuning.h"
#include "llvm/ADT/STLExtras.h"
#include <cmath>

using namespace llvm;

namespace flowkeep {
namespace {

/// The two unknowns of a row. Only a node has a growth.
enum Unknown : uint8_t { Multiplier, Growth };

class Newton {
public:
  Newton(const Region &R, std::vector<double> Start);

  bool plan() {
    return System.plan(FitTuning::MaxWorkPerUnknown * Solution.size());
  }
  /// Returns whether the flows have settled.
  bool step();

  std::vector<double> Flows;

private:
  void addRow(ArrayRef<Term> Sum, double Value, double Weight);
  void addRows();
  void addLinks();

  struct Row {
    ArrayRef<Term> Sum;
    double Value;
    double Weight;
  };

  const Region &R;
  /// They are numbered after the nodes.
  std::vector<Row> Rows;
  /// For each link, its rows and factors.
  std::vector<SmallVector<Term, 3>> Members;
  BlockSystem System;
  /// The blocks that addLinks() adds to, in its order.
  std::vector<unsigned> Coupled;
  std::vector<BlockSystem::Vector> Solution;
  std::vector<double> Outflows;
  std::vector<double> Gradients;
};

} // namespace

Newton::Newton(const Region &R, std::vector<double> Start)
    : Flows(std::move(Start)), R(R), Members(R.Links.size()),
      System(R.Nodes.size() + R.Equations.size() + R.Targets.size()),
      Outflows(R.Nodes.size()), Gradients(R.Links.size()) {
  for (auto [L, Own, Flow] : zip(R.Links, Members, Flows)) {
    Flow = std::max(Flow, FitTuning::LeastFlow);
    // The link's own node comes first, even if a loop cancels its factor.
    Own.push_back({L.From, L.From != L.To});
    if (L.From != L.To)
      Own.push_back({L.To, -1});
  }
  for (const Equation &Eq : R.Equations)
    addRow(Eq.Terms, double(Eq.Total), FitTuning::EquationWeight);
  for (const Target &T : R.Targets)
    addRow(T.Terms, T.Value, T.Weight);
  Solution.resize(R.Nodes.size() + Rows.size());
  for (ArrayRef<Term> Own : Members)
    for (auto [Index, A] : enumerate(Own))
      for (Term B : Own.drop_front(Index))
        Coupled.push_back(System.couple(A.Variable, B.Variable));
}

void Newton::addRow(ArrayRef<Term> Sum, double Value, double Weight) {
  auto Number = unsigned(R.Nodes.size() + Rows.size());
  for (Term T : Sum)
    if (Term &Last = Members[T.Variable].back(); Last.Variable == Number)
      Last.Factor += T.Factor;
    else
      Members[T.Variable].push_back({Number, T.Factor});
  Rows.push_back({Sum, Value, Weight});
}

void Newton::addRows() {
  // Multipliers are fixed only up to a constant, and a closed loop has no
  // scale. This much damping settles both, and moves no count.
  constexpr double Damping = 1e-13;
  for (auto [N, Out, Side] : zip(R.Nodes, Outflows, Solution)) {
    Out = double(N.Demand);
    Side = {double(N.Supply - N.Demand), 0};
  }
  for (auto [L, Flow] : zip(R.Links, Flows))
    Outflows[L.From] += Flow;
  for (auto [Index, N, Out] : enumerate(R.Nodes, Outflows)) {
    double Least = Damping * std::max(Out, FitTuning::LeastFlow);
    System.at(Index) = {{{-Least, 0}, {0, double(N.Demand) + Least}}};
  }
  // A miss is measured against the larger of the sum and its target, so no
  // target pulls harder than its weight.
  for (auto [Index, Own] : enumerate(Rows)) {
    double Total = 0, Scale = 0;
    for (Term T : Own.Sum) {
      Total += double(T.Factor) * Flows[T.Variable];
      Scale += std::abs(double(T.Factor)) * Flows[T.Variable];
    }
    Scale = std::max({Scale, std::abs(Own.Value), 1.0});
    System.at(R.Nodes.size() + Index) = {{{-Scale / Own.Weight, 0}, {0, 1}}};
    Solution[R.Nodes.size() + Index] = {Own.Value - Total, 0};
  }
}

void Newton::addLinks() {
  const unsigned *Block = Coupled.data();
  for (auto [L, Own, Flow, Gradient] :
       zip(R.Links, Members, Flows, Gradients)) {
    Gradient = std::log(Flow / (double(L.Chance) * Outflows[L.From]));
    Solution[L.From][Multiplier] -= Flow;
    Solution[L.To][Multiplier] += Flow;
    Solution[L.From][Growth] -= Flow * Gradient;
    for (auto [Index, A] : enumerate(Own)) {
      double Part = Flow * double(A.Factor);
      Solution[A.Variable][Multiplier] += Part * Gradient;
      for (Term B : drop_begin(Own, Index)) {
        BlockSystem::Matrix &M = System.at(*Block++);
        M[Multiplier][Multiplier] -= Part * double(B.Factor);
        if (Index == 0 && L.From <= B.Variable)
          M[Growth][Multiplier] += Flow * double(B.Factor);
        if (Index == 0 && L.From >= B.Variable)
          M[Multiplier][Growth] += Flow * double(B.Factor);
      }
    }
  }
}

bool Newton::step() {
  // A linear step keeps the balance, but cannot shrink a flow by much.
  constexpr double LinearTo = -0.75, LeastFactor = 1e-4;
  addRows();
  addLinks();
  System.solve(Solution);
  bool HasSettled = true;
  for (auto [L, Own, Flow, Gradient] :
       zip(R.Links, Members, Flows, Gradients)) {
    double Change = Solution[L.From][Growth] - Gradient;
    for (Term T : Own)
      Change -= double(T.Factor) * Solution[T.Variable][Multiplier];
    double Factor = Change >= LinearTo
                        ? 1 + Change
                        : (1 + LinearTo) * std::exp(3 * (Change - LinearTo));
    double Next =
        std::max(Flow * std::max(Factor, LeastFactor), FitTuning::LeastFlow);
    // A tiny flow that is growing fast has far to go.
    HasSettled &= Change < 1 && std::abs(Next - Flow) <=
                                    std::max(FitTuning::Slack,
                                             FitTuning::RelativeSlack * Flow);
    Flow = Next;
  }
  return HasSettled;
}

bool refineByNewton(const Region &R, std::vector<double> &Flows) {
  Newton Method(R, Flows);
  if (!Method.plan())
    return false;
  unsigned Steps = 1;
  while (!Method.step() && Steps != FitTuning::MaxNewtonSteps)
    ++Steps;
  if (!all_of(Method.Flows, [](double F) { return F < double(MaxCount); }))
    return false;
  Flows = std::move(Method.Flows);
  return true;
}

} // namespace flowkeep
