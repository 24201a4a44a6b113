// This has 50,000 contexts, and few of them are hot.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: flowkeep cc --generate=all -O2 %s -o app && ./app && ./app
// RUN: env FLOWKEEP_KEEP_ALL=1 FLOWKEEP_PROFILE=whole.fkprof sh -c './app && ./app'
// RUN: flowkeep convert app.fkprof -o app.profdata
// RUN: %python -c "from os.path import getsize as size; \
// RUN:   assert size('app.fkprof') <= 10 * size('app.profdata') < size('whole.fkprof') / 100"
// RUN: flowkeep show --json --top=all whole.fkprof > expected
// RUN: flowkeep show --json --top=all app.fkprof | cmp - expected
// RUN: flowkeep show --contexts --top=3 app.fkprof | grep -A1 ' 200000  leaf' | grep 'of hot'

// What is left gives no false count.
// DEFINE: %{profile} = app.fkprof
// DEFINE: %{recount} = flowkeep cc --use=%{profile} -O2 -Werror -emit-llvm -c %s -o used.bc \
// DEFINE:   && flowkeep opt -passes='profile-gen<every-edge>' used.bc | clang -w -x ir - -x none %runtime -o again \
// DEFINE:   && rm -f again.fkprof && ./again && ./again && flowkeep diff --threshold=90 used.bc again.fkprof
// RUN: %{recount}

// RUN: flowkeep trim whole.fkprof --size=40K -o small.fkprof | FileCheck %s
// CHECK: {{^[23][0-9]{4} }}bytes, from
// CHECK: contexts {{5[0-9]{4} +[0-9]{3} +[1-9][0-9.]+}}%
// CHECK: values {{.*}} 0.{{[0-9]+}}%
// REDEFINE: %{profile} = small.fkprof
// RUN: %{recount}

// RUN: flowkeep trim --json app.fkprof --size=1 -o small.fkprof 2>&1 | FileCheck %s --check-prefix=ALL
// ALL-DAG: "weight_lost": 100
// ALL-DAG: the edge counts alone take more than 1 bytes
// RUN: flowkeep show --json --top=all small.fkprof | cmp - expected
// RUN: %{recount}
// RUN: flowkeep trim app.fkprof -o small.fkprof 2>&1 | not grep -e warning -e '100.000%%'
// RUN: %status 2 flowkeep trim app.fkprof -o small.profdata | grep 'writes a .fkprof'
// RUN: %status 2 flowkeep merge --skip-damaged app.fkprof typo.fkprof -o small.fkprof | grep 'No such file'
// RUN: %status 2 flowkeep trim app.fkprof --size=lots -o small.fkprof | grep 'expected a size'

static volatile int Sink;

int leaf(int N) {
  for (int I = 0; I < Sink; ++I)
    --Sink;
  return N;
}
int (*volatile Call0)(int) = leaf;

#define LEVEL(Name, Next)                                                      \
  int level##Name(int N) {                                                     \
    return Call##Next(N) + Call##Next(N + 1) + Call##Next(N + 2) +             \
           Call##Next(N + 3) + Call##Next(N + 4) + Call##Next(N + 5);          \
  }                                                                            \
  int (*volatile Call##Name)(int) = level##Name;
LEVEL(1, 0)
LEVEL(2, 1)
LEVEL(3, 2)
LEVEL(4, 3)
LEVEL(5, 4)
LEVEL(6, 5)

__attribute__((noinline)) void hot(void) {
  for (int N = 0; N != 100000; ++N)
    Call0(N);
}

int main(void) {
  hot();
  return Call6(0) < 0;
}
