// RUN: %from-clang opt %s %t -O2 > /dev/null && cd %t
// RUN: flowkeep show app.profdata | FileCheck %s
// RUN: cat app.profdata | flowkeep show /dev/stdin | FileCheck %s
// CHECK: 2 of 3 functions ran
// CHECK: % 300 often
// CHECK-NEXT: % 100 main
// RUN: flowkeep show --json --function=never app.profdata | FileCheck %s --check-prefix=JSON
// JSON: "name": "never"
// JSON: "counters": [
// JSON-NEXT: 0

// RUN: env LLVM_PROFILE_FILE=more.profraw ./app a && llvm-profdata merge more.profraw -o more.profdata
// RUN: flowkeep diff app.profdata app.profdata | grep -x 'overlap 100.00%'
// RUN: flowkeep diff app.profdata more.profdata | FileCheck %s --check-prefix=DIFF
// DIFF: overlap 8{{.}}.
// RUN: flowkeep diff app.profdata truth.fkprof | grep 'overlap [1-9]'
// RUN: %status 2 flowkeep diff out.bc app.profdata | grep 'cannot judge a module'

// RUN: cat app.profdata | flowkeep report - | grep '>often<'
// RUN: flowkeep report app.bc --profile=app.profdata --function=main --format=dot | grep 100
// RUN: flowkeep icount app.bc --profile=app.profdata | grep often

// RUN: llvm-profdata merge --text app.profdata | sed '1s/.*/# my notes/' > app.proftext
// RUN: %status 2 flowkeep show app.proftext | grep 'not indexed'
// RUN: %status 2 flowkeep cc --use=app.proftext -c %s | grep 'not indexed'
// RUN: %status 2 flowkeep paths app.profdata | grep 'not a .fkprof, but a .profdata'

volatile int Sink;

__attribute__((noinline)) void often(void) { ++Sink; }
__attribute__((noinline)) void never(void) { --Sink; }

int main(int Count, char **Words) {
  (void)Words;
  for (int Round = 0; Round != 100; ++Round) {
    often();
    often();
    if (Count == 1)
      often();
  }
  return 0;
}
