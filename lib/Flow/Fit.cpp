#include "Flow/Fit.h"
#include "Flow/MarkovChain.h"
#include "Flow/Newton.h"
#include "Flow/Tuning.h"
#include "llvm/ADT/STLExtras.h"
#include <cmath>

using namespace llvm;

namespace flowkeep {

using Real = MarkovChain::Real;
using Vector = MarkovChain::Vector;

/// Probabilities cannot give the scale, so some guesses are taken at their
/// word: those for flow from outside or, where nothing else flows, the largest.
static BitVector chooseHeldLinks(const Region &R) {
  BitVector Held(R.Links.size());
  for (auto [Index, L] : enumerate(R.Links))
    Held[Index] = L.FromOutside && L.Guess.isKnown();
  if (Held.none() &&
      none_of(R.Nodes, [](const Region::Node &N) { return N.Supply; })) {
    auto Largest = max_element(R.Links, [](const auto &A, const auto &B) {
      return A.Guess.valueOr(0) < B.Guess.valueOr(0);
    });
    Held[Largest - R.Links.begin()] = Largest->Guess.isKnown();
  }
  return Held;
}

static Vector divide(const Vector &Top, const Vector &Bottom) {
  Vector Result(Top.size());
  for (auto [Quotient, T, B] : zip(Result, Top, Bottom))
    Quotient = B > 0 ? T / B : 0;
  return Result;
}

/// Returns the flows, and whether they meet the demands after \p MaxSteps.
static std::pair<Vector, bool> scaleBySinkhorn(const Region &R,
                                               unsigned MaxSteps) {
  Vector Supply, Demand;
  for (const Region::Node &N : R.Nodes) {
    Supply.push_back(Real(N.Supply));
    Demand.push_back(Real(N.Demand));
  }
  MarkovChain Chain(R);
  Vector Stop = divide(Demand, Chain.forward(Supply));
  Vector Forward, Backward;
  bool IsMet = false;
  for (unsigned Step = 0; Step != MaxSteps && !IsMet; ++Step) {
    Backward = Chain.backward(Stop);
    Forward = Chain.forward(divide(Supply, Backward));
    Real Missed = 0;
    for (auto [Arrivals, Worth, Wanted] : zip(Forward, Stop, Demand))
      Missed += std::abs((Arrivals * Worth) - Wanted);
    IsMet = Missed < FitTuning::Slack;
    Stop = divide(Demand, Forward);
  }
  Vector Flows;
  Flows.reserve(R.Links.size());
  for (const Region::Link &L : R.Links) {
    Real Flow = Forward[L.From] * L.Chance * Backward[L.To];
    Flows.push_back(std::isfinite(Flow) ? Flow : 0);
  }
  return {std::move(Flows), IsMet};
}

/// Priors can leave a loop with next to no way out. No target asks for such
/// flows, and Newton's method would be slow to come down from them.
static double largestStart(const Region &R) {
  constexpr double Headroom = 16;
  double Largest = 0;
  for (const Target &T : R.Targets)
    Largest = std::max(Largest, T.Value);
  for (const Equation &Eq : R.Equations)
    Largest = std::max(Largest, double(Eq.Total));
  if (Largest == 0)
    return double(MaxCount);
  for (const Region::Node &N : R.Nodes)
    Largest += double(N.Supply);
  return Headroom * Largest;
}

static Vector fitFlows(const Region &R) {
  auto [Flows, IsMet] = scaleBySinkhorn(R, FitTuning::StepsBeforeNewton);
  if (IsMet && R.Equations.empty() && R.Targets.empty())
    return Flows;
  std::vector<double> Better(Flows.begin(), Flows.end());
  double Limit = largestStart(R);
  for (double &Flow : Better)
    Flow = std::min(Flow, Limit);
  if (refineByNewton(R, Better))
    return {Better.begin(), Better.end()};
  return scaleBySinkhorn(R, FitTuning::MaxSinkhornSteps).first;
}

Assignment fit(const Region &R) {
  BitVector Held = chooseHeldLinks(R);
  Vector Flows = Held.none() ? fitFlows(R) : fitFlows(R.without(Held));
  const Real *Next = Flows.data();
  Assignment Values;
  Values.reserve(R.Links.size());
  for (auto [Index, L] : enumerate(R.Links))
    Values.push_back(Held[Index]
                         ? Wide(L.Guess.value())
                         : Wide(std::min(*Next++ + 0.5L, Real(MaxCount))));
  return Values;
}

} // namespace flowkeep
