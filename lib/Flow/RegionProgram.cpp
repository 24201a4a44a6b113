#include "Flow/RegionProgram.h"
#include "Flow/Propagation.h"
#include "Flow/Tuning.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace flowkeep {

bool RegionProgram::canAfford(const Prover &Z3, const Region &R) {
  return Z3.hasBudget() && R.Links.size() <= ProofTuning::MaxArcsForZ3;
}

RegionProgram::RegionProgram(Prover &Z3, const Propagation &P, const Region &R)
    : Z3(Z3), P(P), R(R), Program(Z3, R.Links.size()) {
  std::vector<Constraint> Conservation;
  Conservation.reserve(R.Nodes.size());
  for (const Region::Node &N : R.Nodes)
    Conservation.push_back({{}, Relation::Equal, N.Supply - N.Demand});
  for (unsigned Index = 0; Index != R.Links.size(); ++Index) {
    const Region::Link &L = R.Links[Index];
    Conservation[L.From].Terms.push_back({Index, 1});
    Conservation[L.To].Terms.push_back({Index, -1});
  }
  for (const Constraint &Rule : Conservation)
    Program.require(Rule);
  for (const Equation &Eq : R.Equations)
    Program.require(Constraint{Eq.Terms, Relation::Equal, Eq.Total});
}

std::vector<Island> findIslands(Prover &Z3, const Propagation &P,
                                const Region &R, const Assignment &Values) {
  if (none_of(ArrayRef(Values).take_front(R.Links.size()),
              [](Wide V) { return V == 0; }))
    return {};
  Z3.charge(P.graph().Arcs.size() / 4);
  // The open arcs of other regions get the benefit of the doubt.
  std::vector<Island> Islands = findIslands(P.incidence(), [&](ArcId A) {
    std::optional<unsigned> Link = R.linkOf(A);
    return Link ? Values[*Link] > 0 : P.mayCarryFlow(A);
  });
  erase_if(Islands, [&](const Island &Found) {
    return none_of(Found.Inner,
                   [&](ArcId A) { return P.isDecided(A) || R.linkOf(A); });
  });
  return Islands;
}

/// Either something enters the island, or it carries nothing.
void RegionProgram::forbid(const Island &Found) {
  auto Total = [&](ArrayRef<ArcId> Arcs, Relation Is, Wide Bound) {
    Constraint Rule{{}, Is, Bound};
    for (ArcId A : Arcs) {
      if (std::optional<unsigned> Link = R.linkOf(A))
        Rule.Terms.push_back({*Link, 1});
      else if (P.isDecided(A))
        Rule.Bound -= P.value(A);
    }
    return Rule;
  };
  Program.require({Total(Found.Entering, Relation::AtLeast, 1),
                   Total(Found.Inner, Relation::AtMost, 0)});
}

Outcome RegionProgram::check(ArrayRef<Switch> Assumed) {
  while (true) {
    if (Outcome Result = Program.check(Assumed); Result != Outcome::Satisfiable)
      return Result;
    std::vector<Island> Islands = findIslands(Z3, P, R, Program.model());
    if (Islands.empty()) {
      Model = Program.model();
      return Outcome::Satisfiable;
    }
    for (const Island &Found : Islands)
      forbid(Found);
  }
}

Assignment RegionProgram::solution() const {
  return ArrayRef(Model).take_front(R.Links.size()).vec();
}

Wide RegionProgram::minimise(ArrayRef<Term> Objective, Wide Floor) {
  auto Current = [&] { return evaluate(Objective, Model); };
  // Models lie on corners, so the floor or the present value is often the
  // answer. Those two guesses alternate with plain bisection.
  for (unsigned Step = 0; Floor < Current(); ++Step) {
    Wide Limit = Floor + ((Current() - Floor) / 2);
    if (Step == 0)
      Limit = Floor;
    else if (Step % 2)
      Limit = Current() - 1;
    Outcome Result = check(
        offer({SmallVector<Term, 4>(Objective), Relation::AtMost, Limit}));
    if (Result == Outcome::Unsatisfiable)
      Floor = Limit + 1;
    else if (Result != Outcome::Satisfiable)
      break;
  }
  return Floor;
}

Outcome RegionProgram::approach(ArrayRef<Equation> SoftConstraints) {
  SmallVector<Term> Misses;
  for (const Equation &Soft : SoftConstraints) {
    Constraint Rule{Soft.Terms, Relation::Equal, Soft.Total};
    for (int64_t Sign : {1, -1}) {
      unsigned Miss = Program.addVariable();
      Rule.Terms.push_back({Miss, Sign});
      Misses.push_back({Miss, 1});
    }
    Program.require(Rule);
  }
  Outcome Result = check();
  if (Result == Outcome::Satisfiable)
    minimise(Misses, 0);
  return Result;
}

BitVector RegionProgram::uniqueLinks(const Assignment &Solution) {
  BitVector Unique(R.Links.size(), true);
  while (Unique.any()) {
    SmallVector<Constraint> Differs;
    for (unsigned Link : Unique.set_bits()) {
      Differs.push_back({{{Link, 1}}, Relation::AtLeast, Solution[Link] + 1});
      if (Solution[Link] > 0)
        Differs.push_back({{{Link, 1}}, Relation::AtMost, Solution[Link] - 1});
    }
    Outcome Result = check(Program.offer(Differs));
    if (Result == Outcome::Unsatisfiable)
      break;
    for (unsigned Link = 0; Link != R.Links.size(); ++Link)
      if (Result != Outcome::Satisfiable || Model[Link] != Solution[Link])
        Unique.reset(Link);
  }
  return Unique;
}

Bounds RegionProgram::bounds(unsigned Link) {
  Bounds Range;
  if (Model.empty() && check() != Outcome::Satisfiable)
    return Range;
  Range.Min = uint64_t(minimise(Term{Link, 1}, 0));

  // No count is forced above the sum of all facts, so one that can exceed it
  // lies on a free cycle.
  Wide Ceiling = 0;
  for (const Region::Node &N : R.Nodes)
    Ceiling += N.Supply;
  for (const Equation &Eq : R.Equations)
    Ceiling += std::max(Eq.Total, -Eq.Total);
  if (check(offer({{{Link, 1}}, Relation::AtLeast, Ceiling + 1})) ==
      Outcome::Unsatisfiable)
    Range.Max =
        uint64_t(-minimise(Term{Link, -1}, -std::min(Ceiling, MaxCount)));
  return Range;
}

} // namespace flowkeep
