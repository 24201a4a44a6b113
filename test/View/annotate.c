// Each line has the count that the program's own logic gives.
// RUN: rm -rf %t && mkdir -p %t/src && cd %t && sed '/^ *\/\//s/.*//' %s > src/app.c
// RUN: flowkeep cc --generate -g src/app.c -o app && ./app
// RUN: flowkeep annotate app.fkprof 2>&1 | FileCheck %s
// RUN: flowkeep annotate app.fkprof app.c --function=twice | count 3
// RUN: flowkeep annotate --json app.fkprof > lines.json && flowkeep show --json app.fkprof > shown.json
// RUN: %python -c "from json import load; \
// RUN:   assert sum(f['instructions'] for f in load(open('lines.json'))['files']) \
// RUN:       == sum(f['instructions'] for f in load(open('shown.json'))['functions']) > 0"
// RUN: flowkeep show app.fkprof | FileCheck %s --check-prefix=SHOW
// SHOW: IR instructions that ran
// SHOW: function
// SHOW-NEXT: 100  classify  (app.c:{{[0-9]+}})

// The viewers' formats hold as many instructions as icount finds.
// RUN: flowkeep cc --generate=all -g %root/examples/demo.c -o demo && ./demo
// RUN: flowkeep convert demo.fkprof -o demo.callgrind && flowkeep convert demo.fkprof -o app.folded
// RUN: flowkeep icount --format=callgrind %root/examples/demo.c -o counted.callgrind
// RUN: grep ^summary demo.callgrind > total && grep -xFf total counted.callgrind
// RUN: flowkeep convert app.fkprof -o callgrind.out.app
// RUN: awk '{ sum += $NF } END { print "summary:", sum }' app.folded | cmp - total
// RUN: callgrind_annotate callgrind.out.app | FileCheck %s --check-prefix=CALLGRIND
// CALLGRIND: (100.0%) PROGRAM TOTALS
// CALLGRIND: app.c:classify
// CALLGRIND: 150 ({{.*}}) twice(N);

// A source is found after a move, and is named if it is gone or has changed.
// RUN: mv src moved && flowkeep annotate app.fkprof 2>&1 | grep 'warning: .*src/app.c is missing'
// RUN: flowkeep annotate app.fkprof --source-dir=moved | FileCheck %s
// RUN: mv moved src && echo >> src/app.c && flowkeep annotate app.fkprof > changed 2>&1
// RUN: grep 'warning: .*app.c has changed' changed && grep ' 25 ' changed && not grep Sink changed
// RUN: flowkeep cc --generate -g src/app.c -o app && ./app && flowkeep annotate app.fkprof | grep ' 50 .*Sink'

// Other line ends, DWARF 4, inlined copies and a converted .profdata.
// RUN: rm app.fkprof && printf '\357\273\277' > dos.c && sed 's/$/\r/' src/app.c >> dos.c
// RUN: flowkeep cc --generate -gdwarf-4 dos.c -o app && ./app && flowkeep annotate app.fkprof | FileCheck %s
// RUN: clang -O2 -fprofile-generate src/app.c -o stock && env LLVM_PROFILE_FILE=app.profraw ./stock
// RUN: llvm-profdata merge app.profraw -o app.profdata
// RUN: %status 2 flowkeep annotate app.profdata | grep 'flowkeep convert'
// RUN: flowkeep convert app.profdata -o app.fkprof -- -O2 -g src/app.c
// RUN: flowkeep annotate app.fkprof | grep -E ' ~?100 +[0-9]+ . static void twice'

// RUN: rm app.fkprof && flowkeep cc --generate src/app.c -o app && ./app
// RUN: %status 2 flowkeep annotate app.fkprof | grep 'compile with -g'

#include <stdlib.h>

static volatile int Sink;

// CHECK: == {{.*}}.c: 100.00% of the instructions
// CHECK: {{ }}100 [[@LINE+1]] | static void twice
static void twice(int N) { Sink = 2 * N; }

__attribute__((noinline)) static void classify(int N) {
  // CHECK: {{ }}100 [[@LINE+3]] | if
  // CHECK-NEXT: branch: 25.0% to line [[@LINE+3]] (25), 75.0% to line
  // CHECK-NEXT: {{ }}25 [[@LINE+2]] |
  if (N % 4 == 0)
    twice(Sink);
  else
    twice(N);
  // CHECK: {{ }}0 [[@LINE+2]] | abort
  if (N < 0)
    abort();
}

__attribute__((noinline)) static void leaveAt(int N) {
  if (N == 99)
    exit(0);
}

int main(void) {
  // The last call does not return, so what follows it runs once less.
  // CHECK: {{ }}100 [[@LINE+3]] | classify
  // CHECK-NEXT: {{ }}~99 [[@LINE+3]] | leaveAt
  for (int N = 0;; ++N) {
    classify(N);
    leaveAt(N);
    // CHECK: {{ }}99 [[@LINE+1]] | Sink
    Sink = N;
  }
}
