#include "flowkeep/Flow/FlowConstraints.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace flowkeep {

ArcId FlowConstraints::addArc(ArcInfo Info) {
  Arcs.push_back(Info);
  Known.emplace_back();
  Floors.push_back(0);
  return Arcs.size() - 1;
}

void FlowConstraints::addBlock(BlockId Block, ArrayRef<BlockId> Successors,
                               bool Exits) {
  if (Block >= Blocks.size())
    Blocks.resize(Block + 1);
  Blocks[Block] = {addArc({ArcInfo::Block, Block}),
                   unsigned(Successors.size())};
  for (BlockId To : Successors)
    addArc({ArcInfo::Edge, Block, To});
  if (Exits)
    addArc({ArcInfo::Exit, Block});
}

ArcId FlowConstraints::allowLeak(BlockId Block) {
  if (Blocks[Block].Leak == None)
    Blocks[Block].Leak = addArc({ArcInfo::Leak, Block});
  return Blocks[Block].Leak;
}

ArcId FlowConstraints::allowGain(BlockId Block) {
  if (Blocks[Block].Gain == None)
    Blocks[Block].Gain = addArc({ArcInfo::Gain, Block});
  return Blocks[Block].Gain;
}

void FlowConstraints::setSource(Source From) {
  Speaker = find_if(Sources,
                    [&](const Source &S) {
                      return S.Trust == From.Trust && S.Model == From.Model;
                    }) -
            Sources.begin();
  if (Speaker == Sources.size())
    Sources.push_back(From);
}

FlowConstraints::Statement &
FlowConstraints::add(Statement::KindT Kind, ArrayRef<Term> Sum, Count Value) {
  return Statements.emplace_back(
      Statement{Kind, Speaker, SmallVector<Term, 1>(Sum), Value});
}

void FlowConstraints::equal(ArrayRef<Term> Sum, Count Value, double Weight) {
  if (Sum.size() == 1 && Sum.front().Factor == 1)
    equal(Sum.front().Variable, Value, Weight);
  else if (Value.isKnown())
    add(Value.isExact() ? Statement::Fact : Statement::Estimate, Sum, Value)
        .Weight = Weight;
}

void FlowConstraints::equal(ArcId Arc, Count Value, double Weight) {
  // Models run until they have nothing new to say.
  if (Value.quality() > Known[Arc].quality())
    add(Value.isExact() ? Statement::Fact : Statement::Estimate, Term{Arc, 1},
        Value)
        .Weight = Weight;
  if (!Value.isExact())
    atLeast(Arc, Value.floor());
}

void FlowConstraints::equalEdges(BlockId From, ArrayRef<Count> Counts) {
  if (Counts.size() == numSuccessors(From))
    for (auto [Index, Taken] : enumerate(Counts))
      equal(edge(From, Index), Taken);
}

void FlowConstraints::atLeast(ArcId Arc, uint64_t Value) {
  if (!Known[Arc].isExact() && Value > Floors[Arc])
    add(Statement::Floor, Term{Arc, 1}, Count::exact(Floors[Arc] = Value));
}

void FlowConstraints::atMost(ArrayRef<Term> Sum, Count Value) {
  if (Value.isKnown())
    add(Statement::Ceiling, Sum, Value);
}

void FlowConstraints::target(ArrayRef<Term> Sum, double Value, double Weight) {
  Statement &New = add(Statement::Target, Sum, Count::unknown());
  New.Wanted = Value;
  New.Weight = Weight;
}

void FlowConstraints::prior(BlockId From, ArrayRef<double> Shares) {
  double Total = sum_of(Shares, 0.0);
  if (!(Total > 0) || Shares.size() != numSuccessors(From))
    return;
  unsigned &Index = Blocks[From].PriorIndex;
  if (Index == None) {
    Index = Priors.size();
    Priors.emplace_back();
  }
  Priors[Index] = {Speaker, From, {}};
  for (double Share : Shares)
    Priors[Index].Probabilities.push_back(std::max(Share, 0.0) / Total);
}

const FlowConstraints::Prior *FlowConstraints::priorOf(BlockId From) const {
  unsigned Index = Blocks[From].PriorIndex;
  return Index == None ? nullptr : &Priors[Index];
}

Count FlowConstraints::decisions(BlockId Block) const {
  Count Runs = Known[block(Block)];
  for (ArcId Arc : {Blocks[Block].Leak, Blocks[Block].Gain})
    if (Arc != None && !Known[Arc].isExactZero())
      Runs = Known[Arc].valueOr(1) ? Count::unknown() : Runs.demoted();
  return Runs;
}

bool FlowConstraints::isOpen(BlockId From) const {
  return !all_of(ArrayRef(Known).slice(edge(From, 0), numSuccessors(From)),
                 std::mem_fn(&Count::isKnown));
}

} // namespace flowkeep
