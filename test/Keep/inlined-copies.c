// The inlined copies of a branch add up to the original.

// With contexts each copy is proved, though the callee has gone.
// RUN: %recount --kinds=contexts --exact=100 %s %t 'cgscc(inline)' -flowkeep-keep | FileCheck %s --check-prefix=PROVED
// PROVED-LABEL: function seldom: 1000 calls
// PROVED-NEXT: entry: 1000 -> if.then.i 100, {{.*}} 900

// From edges, the copy that is folded has taken all the other calls that went
// that way, which leaves the true counts as an estimate.
// RUN: %recount %s %t 'cgscc(inline,function(sccp,simplifycfg))' -flowkeep-keep | FileCheck %s --check-prefix=EDGES
// EDGES-LABEL: function seldom: 1000 calls
// EDGES-NEXT: entry: 1000 -> if.then.i ~{{(99|100|101)}},

// The same holds if the inliner itself prunes that copy.
// RUN: %recount %s %t 'function(sccp),cgscc(inline)' -flowkeep-keep | FileCheck %s --check-prefix=EDGES

volatile int Sink;

static void step(int Flag) {
  if (Flag)
    Sink = 1;
  else
    Sink = 2;
}

__attribute__((noinline)) void seldom(int I) { step(I % 10 == 0); }

__attribute__((noinline)) void always(int I) {
  int Flag = 1;
  if (I < 0)
    Flag = I * 0 + 1;
  step(Flag);
}

int main(void) {
  for (int I = 0; I != 1000; ++I) {
    seldom(I);
    always(I);
    always(I);
  }
}
