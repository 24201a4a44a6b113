#include "Profile/FollowedPaths.h"
#include "Profile/Leaks.h"
#include "Profile/PathFacts.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/Instruction.h"

using namespace llvm;

namespace flowkeep {

namespace {

/// Finds what one old path has become.
class PathWalk {
public:
  PathWalk(const Decisions &Before, const Decisions &After,
           const PathNumbering &Numbering, const NumberedPath &Old)
      : Forms{&Before, &After}, Numbering(Numbering), Old(Old) {}

  /// Returns its number, or nothing if no path of the new function counts it.
  std::optional<uint64_t> run() {
    // A select is simpler once its condition is known, which may be later.
    for (int Round = 0; Round != 2; ++Round)
      collectFacts();
    Known[IsNew].clear();
    return walk();
  }

  bool IsCertain = true;

private:
  enum Form : uint8_t { IsOld, IsNew };
  using TermId = PathFacts::TermId;

  TermId termOf(Form Which, unsigned Node) {
    if (auto Found = Known[Which].find(Node); Found != Known[Which].end())
      return Found->second;
    const Decisions::Node &N = Forms[Which]->Nodes[Node];
    TermId Result = 0;
    if (N.Constant || (N.Opcode && N.Opcode != Instruction::PHI)) {
      SmallVector<TermId, 3> Operands;
      for (unsigned Operand : N.Operands)
        Operands.push_back(termOf(Which, Operand));
      Result = Facts.apply(N, Operands);
    } else if (Which == IsOld && N.Successor) {
      Result = termOf(IsNew, *N.Successor);
    } else {
      Result = Facts.leaf((2 * uint64_t(Node)) + Which, N.Type);
    }
    return Known[Which][Node] = Result;
  }

  /// The phis of a path's first block stay leaves.
  void enter(Form Which, unsigned From, unsigned To) {
    for (unsigned Phi : Forms[Which]->Blocks[To].Phis) {
      const Decisions::Node &N = Forms[Which]->Nodes[Phi];
      TermId Value =
          termOf(Which, N.Operands[find(N.From, From) - N.From.begin()]);
      Known[Which][Phi] = Value;
    }
  }

  static bool testsValue(const Decisions::Block &B) {
    return B.Opcode == Instruction::Br || B.Opcode == Instruction::Switch;
  }

  void collectFacts() {
    Known[IsOld].clear();
    Known[IsNew].clear();
    for (auto [Step, Index] : enumerate(Old.Successors)) {
      const Decisions::Block &B = Forms[IsOld]->Blocks[Old.Blocks[Step]];
      if (B.Targets.size() > 1 && testsValue(B)) {
        Facts.assumeTaken(B, termOf(IsOld, B.Condition), Index);
      } else if (B.Targets.size() > 1) {
        std::optional<unsigned> Now =
            Forms[IsOld]->Nodes[B.Condition].Successor;
        if (Now)
          Outcomes[*Now] = {&B, Index};
        IsCutShort |= B.Opcode == Instruction::Invoke && Index;
      }
      if (Step + 1 != Old.Blocks.size())
        enter(IsOld, Old.Blocks[Step], Old.Blocks[Step + 1]);
    }
  }

  std::optional<unsigned> decide(const Decisions::Block &B) {
    if (testsValue(B))
      return Facts.decide(B, termOf(IsNew, B.Condition));
    auto [Earlier, Index] = Outcomes.lookup(B.Condition);
    if (!Earlier || Earlier->Targets.size() != B.Targets.size())
      return std::nullopt;
    IsCutShort &= !(B.Opcode == Instruction::Invoke && Index);
    return Index;
  }

  /// Prefers a block of the old path, and the earliest of those.
  unsigned guess(const Decisions::Block &B) {
    IsCertain = false;
    for (unsigned Block : drop_begin(Old.Blocks))
      if (const auto *Found =
              find(B.Targets, Forms[IsOld]->Blocks[Block].Successor);
          Found != B.Targets.end())
        return Found - B.Targets.begin();
    return 0;
  }

  std::optional<uint64_t> walk() {
    const auto &OldBlocks = Forms[IsOld]->Blocks;
    std::optional<unsigned> First =
        Old.Blocks.front() ? OldBlocks[Old.Blocks.front()].Successor : 0;
    std::optional<uint64_t> Start =
        First ? Numbering.startOf(*First) : std::nullopt;
    if (!First || !Start) {
      IsCertain = false;
      return std::nullopt;
    }
    const Decisions::Block &Last = OldBlocks[Old.Blocks.back()];
    uint64_t Number = *Start;
    for (unsigned Block = *First;;) {
      const Decisions::Block &B = Forms[IsNew]->Blocks[Block];
      if (B.Targets.empty()) {
        IsCertain &= Last.Opcode == B.Opcode;
        break;
      }
      std::optional<unsigned> Index = B.Targets.size() == 1 ? 0 : decide(B);
      const PathNumbering::Arc &Taken =
          Numbering.arcsOf(Block)[Index ? *Index : guess(B)];
      Number += Taken.Step;
      if (Taken.IsCut) {
        IsCertain &= !Last.Targets.empty() &&
                     OldBlocks[Last.Targets[Old.Successors.back()]].Successor ==
                         Taken.Target;
        break;
      }
      enter(IsNew, Block, Taken.Target);
      Block = Taken.Target;
    }
    IsCertain &= !IsCutShort;
    return IsCutShort ? std::nullopt : std::optional(Number);
  }

  std::array<const Decisions *, 2> Forms;
  const PathNumbering &Numbering;
  const NumberedPath &Old;
  PathFacts Facts;
  /// The term of each node, by form.
  std::array<DenseMap<unsigned, TermId>, 2> Known;
  /// By the new node of a terminator that tests no value: its old block, and
  /// the target that it went to.
  DenseMap<unsigned, std::pair<const Decisions::Block *, unsigned>> Outcomes;
  /// The old path went on in a landing pad, and the new one has not.
  bool IsCutShort = false;
};

} // namespace

FollowedPaths::FollowedPaths(PathProfile Earlier, Decisions Before,
                             Decisions After, const BitVector &MustStart)
    : Numbering(
          After.Blocks.size(),
          [&](unsigned Block) -> ArrayRef<unsigned> {
            return After.Blocks[Block].Targets;
          },
          MustStart),
      Earlier(std::move(Earlier)), Before(std::move(Before)),
      After(std::move(After)), HasOtherStarts(MustStart.any()) {}

Error FollowedPaths::compute() {
  if (IsComputed)
    return Error::success();
  std::map<uint64_t, uint64_t> Sums;
  bool IsExact = !HasOtherStarts;
  NumberedPath Old;
  if (Error E = Earlier.forEach(PathOrder::ByNumber, [&](Path P) {
        Earlier.numbering()->decode(P.Number, Old);
        // A pass that keeps the CFG may still have swapped a branch's targets.
        for (auto [Block, Index] : zip(Old.Blocks, Old.Successors)) {
          ArrayRef<unsigned> Targets = Before.Blocks[Block].Targets;
          unsigned Target = Earlier.numbering()->arcsOf(Block)[Index].Target;
          if (Index < Targets.size() && Targets[Index] == Target)
            continue;
          Index = find(Targets, Target) - Targets.begin();
          IsExact &= Targets.size() == 2;
        }
        PathWalk Walk(Before, After, Numbering, Old);
        if (std::optional<uint64_t> Number = Walk.run())
          Sums[*Number] = SaturatingAdd(Sums[*Number], P.Runs.value());
        IsExact &= Walk.IsCertain && P.Runs.isExact();
        return true;
      }))
    return E;
  // What the profile could not tell apart may be any of these paths.
  double Listed = sum_of(map_range(make_second_range(Sums),
                                   [](uint64_t Runs) { return double(Runs); }));
  Total = std::max(Listed, Earlier.total());
  IsExact &= Listed >= Total;
  for (auto [Number, Runs] : Sums)
    ByNumber.push_back(
        {Number, IsExact ? Count::exact(Runs) : Count::estimated(Runs)});
  ByCount = ByNumber;
  stable_sort(ByCount,
              [](Path A, Path B) { return A.Runs.value() > B.Runs.value(); });
  IsComputed = true;
  return Error::success();
}

FollowedPaths::Watcher::Watcher(Function &F, FunctionAnalysisManager &FAM)
    : F(F), FAM(FAM) {
  if (!FAM.isPassRegistered<PathAnalysis>() || F.isPresplitCoroutine())
    return;
  Old = FAM.getResult<PathAnalysis>(F);
  if (Old.numbering())
    Before.emplace(Old.Blocks);
}

void FollowedPaths::Watcher::follow(PreservedAnalyses &Kept) {
  if (!Before)
    return;
  PathProfile &New = FAM.getResult<PathAnalysis>(F);
  New = Old;
  New.Own = nullptr;
  New.Blocks.clear();
  BitVector MustStart;
  for (BasicBlock &BB : F) {
    New.Blocks.push_back(&BB);
    MustStart.push_back(any_of(BB, returnsTwice));
  }
  DecisionRecorder After(New.Blocks);
  Before->linkTo(After);
  New.Followed =
      std::make_shared<FollowedPaths>(std::move(Old), std::move(Before->Result),
                                      std::move(After.Result), MustStart);
  Kept.preserve<PathAnalysis>();
}

} // namespace flowkeep
