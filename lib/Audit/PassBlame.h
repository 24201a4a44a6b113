/// \file
/// Judges each step of a pipeline, and charges its pass with the error that it
/// added. The counts are either the tracker's, which prove a part of the error,
/// or those of a run, which show all of it.

#ifndef FLOWKEEP_LIB_AUDIT_PASSBLAME_H
#define FLOWKEEP_LIB_AUDIT_PASSBLAME_H

#include "Audit/Probabilities.h"
#include "Audit/Recorder.h"
#include "llvm/ADT/MapVector.h"

namespace flowkeep {

/// How far probabilities may be off before that is a finding.
constexpr double UsualTolerance = 0.01, StrictTolerance = 1e-6;

struct Finding {
  enum KindT : uint8_t {
    Wrong,   ///< The counts before the pass prove it.
    Missing, ///< It ran, and has no weights.
    Guess,   ///< The counts before the pass could not decide it.
  };

  /// Null for an entry count.
  const Choice *choice() const {
    return Index ? &After->Choices[*Index] : nullptr;
  }
  /// `file:line: function 'f', block 'b'`
  std::string place() const;
  /// The claim, beside the truth or the limits on it.
  std::string describe() const;

  /// \name For a branch, switch or select
  /// @{
  /// As in text IR, in short.
  std::string instruction() const;
  /// What it was before the pass, or is a copy of. Null for a new one.
  const Choice *original() const;
  /// The successor that is given most too much, if the counts show one.
  std::optional<unsigned> wrongSuccessor() const;
  /// Such as `true, to %exit` or `case 3, to %skip`.
  std::string nameOfSuccessor(unsigned Index) const;
  /// The instruction, its weights before and after, and the edge that is wrong.
  llvm::SmallVector<std::string, 3> details() const;
  /// @}

  KindT Kind;
  llvm::StringRef Pass;
  /// Zero if the fault showed only after a later pass.
  unsigned Run;
  /// `Before` is null for a new function.
  SharedState Before;
  SharedState After;
  std::optional<unsigned> Index;
  /// How many more decisions, or calls, are wrong than before the pass.
  double Added;
  /// It showed only in the whole module, so other functions may have a part.
  bool IsOfModule = false;
};

llvm::StringRef kindName(Finding::KindT Kind);

/// What is wrong in a function, or what a pass added to that.
struct Damage {
  Damage &operator+=(const Damage &More);
  Damage operator-() const;

  /// Decisions of branches, weighted by distance.
  double Misdirected = 0;
  /// Numbers of branches.
  int Off = 0;
  int Missing = 0;
  int Guesses = 0;
  /// Wrong or missing.
  int Selects = 0;
  int EntryCounts = 0;
};

class PassBlame : public StepListener {
public:
  /// Probabilities may be off by \p Tolerance. If \p Proofs is given, the
  /// states hold measured counts, and \p Proofs has judged the same steps
  /// without them.
  explicit PassBlame(double Tolerance, const PassBlame *Proofs = nullptr)
      : Tolerance(Tolerance), Proofs(Proofs) {}

  void add(const Step &S);
  void onStep(const Step &S, llvm::Module &,
              llvm::ArrayRef<llvm::Function *>) override {
    add(S);
  }

  double tolerance() const { return Tolerance; }
  bool isMeasured() const { return Proofs; }

  struct Account {
    SharedState State;
    Damage Present;
    double Decisions = 0;
    /// How far the entry count is off, as a share.
    double EntryError = 0;
  };
  struct Stage {
    /// Of several loop passes, the one with the largest charge.
    llvm::StringRef Pass;
    double Largest = 0;
    double Misdirected = 0;
  };

  /// In the order of the pipeline.
  std::vector<Finding> Findings;
  /// Findings of `Proofs` that were measured, and those that a run disproved.
  unsigned NumConfirmed = 0;
  std::vector<Finding> Disproved;
  llvm::MapVector<llvm::StringRef, Damage> ByPass;
  std::map<unsigned, Stage> ByStage;
  /// The functions as the last step left them.
  std::map<std::string, Account, std::less<>> ByFunction;
  Damage OfInput;
  /// The functions in which the counts decided a branch, switch or select at
  /// some step, or showed a fault in one.
  llvm::StringSet<> Judged;

private:
  /// How wrong a choice was when it was last judged.
  struct Verdict {
    double Distance = 0;
    double DistanceByTarget = 0;
    bool IsMissing = false;
    bool IsOpen = false;
    bool IsJudged = false;
    /// It is only thought not to have run.
    bool MayHaveRun = false;
    /// The probabilities of its first successor, or -1 without weights, and the
    /// pass that made them so.
    double Claim = -1;
    llvm::StringRef Author;
  };

  Verdict verdictOn(const FunctionState &State, const Choice &C) const;
  Damage damageOf(const Choice &C, const Verdict &V) const;
  void judge(const Step &S, const SharedState &State, Account &Own);
  void judgeEntry(const Step &S, const Account &Old, Account &New);
  void charge(const Step &S, llvm::StringRef Pass, const Damage &Added);
  void file(const Step &S, Finding F);
  void crossCheck(const Step &S, const Account &New);

  double Tolerance;
  const PassBlame *Proofs;
  std::vector<Verdict> Verdicts; ///< By id.
  /// The `Wrong` findings, by step and function.
  std::multimap<std::pair<unsigned, std::string>, Finding> Proved;
};

} // namespace flowkeep

#endif
