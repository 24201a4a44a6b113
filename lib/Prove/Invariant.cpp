#include "Prove/Invariant.h"
#include "Prove/Tuning.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace flowkeep {

/// Whether nothing else says what \p V is at the start of a segment.
static bool isLeaf(const Value &V) { return !isa<Argument>(V) && !isPure(V); }

Invariant::Invariant(Both<const Version *> Code)
    : Groups{{{{&Code[0]->F, true}, {&Code[1]->F, false}}, {}, {}}} {}

Invariant::Invariant(Both<const Version *> Code,
                     Both<const Instruction *> Cuts) {
  for (auto [Own, Cut] : zip(Code, Cuts)) {
    bool IsOld = Own == Code[0];
    Undefined.push_back({&Own->F, IsOld});
    // The nearest come first, as they are the likeliest partners.
    for (const DomTreeNode *Node = Own->Dominators[Cut->getParent()]; Node;
         Node = Node->getIDom())
      for (const Instruction &I : reverse(*Node->getBlock()))
        if (I.getType()->isSized() &&
            (&I == Cut ||
             (isa<PHINode>(I) && I.getParent() == Cut->getParent()) ||
             Own->Dominators.dominates(&I, Cut)))
          Undefined.push_back({&I, IsOld});
  }
  for (const Argument &A : Code[0]->F.args())
    Undefined.push_back({&A, true});
}

Symbol Invariant::valueOf(Member M, Both<Path *> Paths, Operations &Meaning) {
  Path &Own = *Paths[!M.IsOld];
  return isa<Function>(M.V) ? Meaning.defined(Own.memory()) : Own.valueOf(*M.V);
}

/// Terms that look different may be equal under the path's conditions. Z3 is
/// asked about those that would otherwise tie nothing to the other version.
void Invariant::mergeEqual(std::vector<Group> &Parts, BitVectors &Terms) {
  auto IsAlone = [](const Group &G) {
    return any_of(G.Members, [](Member M) { return isLeaf(*M.V); }) &&
           all_equal(map_range(G.Members, std::mem_fn(&Member::IsOld)));
  };
  for (Group &Own : Parts) {
    unsigned NumAsked = 0;
    for (Group &Other : Parts) {
      if (Own.Members.empty() || !IsAlone(Own) ||
          NumAsked == ProveTuning::MaxPartners)
        break;
      if (Other.Term.Width != Own.Term.Width ||
          all_of(Other.Members,
                 [&](Member M) { return M.IsOld == Own.Members[0].IsOld; }) ||
          Terms.valueOf(Own.Term) != Terms.valueOf(Other.Term))
        continue;
      ++NumAsked;
      Terms.enterScope();
      Terms.exclude(Terms.equal(Own.Term, Other.Term));
      if (Terms.check() == Outcome::Unsatisfiable)
        Other.Members.append(std::exchange(Own.Members, {}));
      Terms.leaveScope();
    }
  }
  erase_if(Parts, [](const Group &G) { return G.Members.empty(); });
}

bool Invariant::meet(Both<Path *> Paths, Input &Shared) {
  Operations &Meaning = Shared.Meaning;
  BitVectors &Terms = Meaning.Terms;
  Terms.enterScope();
  for (Bits Condition : Shared.Conditions)
    Terms.require(Condition);
  auto Place = [&](Member M, Bits Term, std::vector<Group> &Into) {
    auto Found = find_if(Into, [&](const Group &G) { return G.Term == Term; });
    if (Found == Into.end())
      Into.push_back({{M}, Terms.isNumber(Term) ? Term : Bits(), Term});
    else
      Found->Members.push_back(M);
  };

  std::vector<Group> Next;
  for (const Group &Old : Groups) {
    std::vector<Group> Parts;
    SmallVector<Member> Free;
    for (Member M : Old.Members)
      if (Symbol Own = valueOf(M, Paths, Meaning); Own.IsUndef && isLeaf(*M.V))
        Free.push_back(M);
      else
        Place(M, Own.Value, Parts);
    mergeEqual(Parts, Terms);
    if (Parts.empty())
      Parts.push_back({{}, Old.Number, Old.Number});
    Parts.front().Members.append(Free);
    for (Group &Part : Parts) {
      if (Part.Number != Old.Number)
        Part.Number = {};
      // An order that changed would look like a weaker invariant.
      if (Parts.size() == 1)
        Part.Members = Old.Members;
    }
    append_range(Next, Parts);
  }
  size_t NumUndefined = Undefined.size();
  for (Member M : std::exchange(Undefined, {}))
    if (Symbol Own = valueOf(M, Paths, Meaning); Own.IsUndef && isLeaf(*M.V))
      Undefined.push_back(M);
    else
      Place(M, Own.Value, Next);
  if (Groups.empty())
    mergeEqual(Next, Terms);
  Terms.leaveScope();

  if (Undefined.empty())
    erase_if(Next, [](const Group &G) {
      return (G.Members.size() == 1 && !G.Number.Node) ||
             none_of(G.Members, [](Member M) {
               return isLeaf(*M.V) || isa<SelectInst>(M.V);
             });
    });
  return std::exchange(Groups, Next) != Next ||
         NumUndefined != Undefined.size();
}

Bits Invariant::termOf(size_t Index, Operations &Meaning) const {
  const Group &G = Groups[Index];
  const Value &V = *G.Members.front().V;
  return G.Number.Node
             ? G.Number
             : Meaning.Terms.unknown("group " + Twine(Index),
                                     isa<Function>(V)
                                         ? Path::MemoryWidth
                                         : Meaning.widthOf(V.getType()));
}

DenseMap<const Value *, Symbol> Invariant::known(bool IsOld,
                                                 Operations &Meaning) const {
  DenseMap<const Value *, Symbol> Values;
  for (auto [Index, G] : enumerate(Groups))
    for (Member M : G.Members)
      if (M.IsOld == IsOld && isLeaf(*M.V))
        Values[M.V] = Meaning.defined(termOf(Index, Meaning));
  for (auto [Index, M] : enumerate(Undefined))
    if (M.IsOld == IsOld)
      Values[M.V] = {Meaning.Terms.unknown("undefined " + Twine(Index),
                                           Meaning.widthOf(M.V->getType())),
                     Meaning.Terms.truth(false), /*IsUndef=*/true};
  return Values;
}

void Invariant::require(Both<Path *> Paths, Operations &Meaning) const {
  for (auto [Index, G] : enumerate(Groups))
    for (Member M : G.Members)
      if (!isLeaf(*M.V))
        Meaning.Terms.require(Meaning.Terms.equal(
            termOf(Index, Meaning), valueOf(M, Paths, Meaning).Value));
}

} // namespace flowkeep
