// Each inlined copy gets its own counts, and the callee keeps the rest.
// RUN: rm -rf %t && mkdir %t && cd %t
// DEFINE: %{cc} = flowkeep cc -O2 -g -pthread -fno-discard-value-names
// DEFINE: %{both} = %s %S/Inputs/library.c
// RUN: %{cc} --generate=contexts,trips,atomic %{both} -o app && ./app
// RUN: flowkeep show --contexts --function=sort --top=all app.fkprof | FileCheck %s

// CHECK:     blocks run calls function
// CHECK-DAG: {{ 40000  sort$}}{{[[:space:]]+}}from call 0 of work
// CHECK-DAG: {{ 3000  sort$}}{{[[:space:]]+}}from call 0 of twice{{.*[[:space:]]+}}from call 0 of main
// CHECK-DAG: {{ 500  sort$}}{{[[:space:]]+}}from call 0 of twice{{.*[[:space:]]+}}from call 1 of main
// CHECK-DAG: {{ 70  sort$}}{{[[:space:]]+}}from call 4 of main
// A context ends where a recursion closes.
// CHECK-DAG: {{ 99  sort$}}{{[[:space:]]+}}from call 0 of deep

// RUN: flowkeep show --trips --function=sort app.fkprof | FileCheck %s --check-prefix=TRIPS
// TRIPS:      sort: the loop at
// TRIPS-NEXT:    70 times after 0 back edges
// TRIPS-NEXT: 43000 times after 3 back edges
// TRIPS-NEXT:   100 times after 6 back edges
// TRIPS-NEXT:   500 times after 20 + 16n back edges

// Across modules, where the linker inlines.
// DEFINE: %{judge} = flowkeep opt -passes='profile-gen<atomic;every-edge>' out.bc \
// DEFINE:   | clang -w -x ir - -x none %runtime -pthread -o truth && rm -f truth.fkprof && ./truth \
// DEFINE:   && flowkeep diff out.bc truth.fkprof
// RUN: %{cc} --use=app.fkprof -flto %{both} -Wl,--save-temps -o used && cp used.0.5.precodegen.bc out.bc
// RUN: %{judge} | FileCheck %s --check-prefix=TRUE
// TRUE: misdirected 0.0{{[0-4]}}
// RUN: %{cc} --generate=atomic %{both} -o edges && ./edges
// RUN: %{cc} --use=edges.fkprof -flto %{both} -Wl,--save-temps -o used && cp used.0.5.precodegen.bc out.bc
// RUN: %{judge} | FileCheck %s --check-prefix=WORSE
// WORSE: misdirected {{[1-9]}}

// With no memory for contexts, the counts are coarser and none is lost.
// RUN: env FLOWKEEP_CONTEXT_MEGABYTES=0 FLOWKEEP_PROFILE=capped.fkprof ./app
// RUN: flowkeep show --contexts --function=sort capped.fkprof | FileCheck %s --check-prefix=CAPPED
// CAPPED: {{ 43670  sort$}}
// CAPPED-NOT: from
// RUN: flowkeep show --json edges.fkprof > edges.json
// RUN: flowkeep show --json capped.fkprof | cmp - edges.json
// RUN: flowkeep show --json app.fkprof | cmp - edges.json

// Runs add up, however they are merged.
// RUN: flowkeep merge app.fkprof app.fkprof -o sum.fkprof && ./app && cmp sum.fkprof app.fkprof
// RUN: flowkeep show --contexts --function=sort sum.fkprof | grep ' 6000  sort'
// A short run with contexts does not overrule a long one without.
// RUN: flowkeep merge --weighted-input=1000,edges.fkprof app.fkprof -o mixed.fkprof
// RUN: %{cc} --use=mixed.fkprof -S -emit-llvm %s -o - | not grep flowkeep.origin
// RUN: %{cc} --use=app.fkprof -S -emit-llvm %s -o - | grep -q flowkeep.origin
// RUN: %status 2 flowkeep show --trips edges.fkprof | grep 'build with --generate=trips'

#include <pthread.h>

void sort(int Kind, int Trips);
void twice(int Kind, int Trips, int Times);
void deep(int Depth);

static volatile int Zero;
static void (*volatile Pointer)(int, int) = sort;

static void *work(void *Unused) {
  for (int I = 0; I != 10000; ++I)
    sort(Zero + 1, Zero + 3);
  return Unused;
}

int main(void) {
  pthread_t Threads[4];
  for (int I = 0; I != 4 + Zero; ++I)
    pthread_create(&Threads[I], NULL, work, NULL);
  twice(Zero, Zero + 3, Zero + 3000);
  twice(Zero + 1, Zero + 100, Zero + 500);
  for (int I = 0; I != 70 + Zero; ++I)
    Pointer(0, 0);
  deep(Zero + 100);
  for (int I = 0; I != 4 + Zero; ++I)
    pthread_join(Threads[I], NULL);
}
