/// \file
/// The flow through one block and one select.

#ifndef FLOWKEEP_FLOW_BLOCKCOUNTS_H
#define FLOWKEEP_FLOW_BLOCKCOUNTS_H

#include "flowkeep/Flow/Count.h"
#include "llvm/ADT/STLExtras.h"

namespace flowkeep {

/// In a balanced profile the edges into a block add up to `Executions`, and
///
///     Executions + Gained == sum(Edges) + Exits + Leaked.
///
/// For the entry block, `Executions` is the virtual edge that carries the
/// calls. `Leaked` and `Gained` are net amounts: no measurement can tell them
/// apart within a block.
struct BlockCounts {
  /// How often the block's first instruction ran.
  Count Executions;
  /// By successor index.
  llvm::SmallVector<Count, 2> Edges;
  /// The virtual edge that leaves a `ret` or `resume`.
  Count Exits = Count::zero();
  /// Flow that ends inside the block: a call exits, throws or longjmps.
  Count Leaked = Count::zero();
  /// Flow that starts inside the block: `setjmp` or `fork` returns again.
  Count Gained = Count::zero();

  /// Calls \p Fn on every count.
  template <typename FnT> void forEach(FnT Fn) {
    for (Count *C : {&Executions, &Exits, &Leaked, &Gained})
      Fn(*C);
    for (Count &C : Edges)
      Fn(C);
  }

  /// How often the terminator handed control on. Unknown if that overflows.
  Count outflow() const {
    return sum(Edges)
        .value_or(Count::unknown())
        .plus(Exits)
        .value_or(Count::unknown());
  }

  /// Leaves only the net of `Leaked` and `Gained`.
  void cancelLeakAndGain() {
    Count Both = Leaked.valueOr(0) < Gained.valueOr(0) ? Leaked : Gained;
    if (Both.valueOr(0) == 0)
      return;
    Leaked = Leaked.minus(Both).value_or(Count::unknown());
    Gained = Gained.minus(Both).value_or(Count::unknown());
  }

  /// Whether it is certain that what enters the block leaves by its terminator.
  bool isSealed() const { return Leaked.isExactZero() && Gained.isExactZero(); }
};

/// Calls \p Fn on each count of \p A and the same count of \p B.
template <typename FnT>
void forEachPair(BlockCounts &A, BlockCounts &B, FnT Fn) {
  for (Count BlockCounts::*Field :
       {&BlockCounts::Executions, &BlockCounts::Exits, &BlockCounts::Leaked,
        &BlockCounts::Gained})
    Fn(A.*Field, B.*Field);
  for (auto [X, Y] : llvm::zip(A.Edges, B.Edges))
    Fn(X, Y);
}

/// How often a select chose each operand.
struct SelectCounts {
  Count True;
  Count False;
};

} // namespace flowkeep

#endif
