// A .fkprof fails a build with -Werror just where a .profdata would.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: flowkeep cc --generate -O2 %s -o app && ./app && flowkeep convert app.fkprof -o app.profdata
// DEFINE: %{use} = flowkeep cc --use=app.fkprof -O2 -Werror -c
// RUN: flowkeep diff --threshold=100 app.fkprof app.profdata
// RUN: %{use} %s 2>&1 | count 0
// RUN: %status 1 %{use} -DEDIT %s | grep "error: .*'work' has changed"
// RUN: %{use} -DEDIT -Wno-error=backend-plugin %s 2>&1 | grep "warning: .*'work' has changed"
// RUN: %{use} -DEDIT -mllvm -no-pgo-warn-mismatch %s 2>&1 | count 0
// RUN: %status 1 %{use} -O0 %s | grep 'trained at -O2, and is compiled at -O0'

// RUN: %{use} -Dwork=renamed %s 2>&1 | count 0
// RUN: %status 1 %{use} -Dwork=renamed -mllvm -pgo-warn-missing-function %s | grep "no counts for 'renamed'"
// RUN: echo 'int other(void) { return 1; }' > other.c
// RUN: %{use} other.c 2>&1 | grep 'warning: .*matches no function'
// RUN: %{use} -w other.c 2>&1 | count 0

// RUN: %status 1 %{use} -Wmisexpect %s | grep 'correct on 10.00%% (100 / 1000)'
// RUN: %{use} -Wmisexpect -fdiagnostics-misexpect-tolerance=95 %s 2>&1 | count 0
// RUN: %{use} -Rpass-missed=inline -fdiagnostics-show-hotness %s 2>&1 | grep 'hotness: 1000'

// A program that a build compiles to try a feature draws no word, by any name.
// RUN: echo 'int main(int c, char **v) { if (c > 1) return *v[1]; }' > probe.c
// RUN: %{use} probe.c 2>&1 | count 0
// RUN: flowkeep cc --use=app.profdata -O2 -Werror -c probe.c 2>&1 | count 0
// RUN: echo 'int main(int c, char **v) { while (*v[c]) c -= *v[1]; }' > loop.c
// RUN: %{use} loop.c 2>&1 | grep 'warning: '
// RUN: cp %s conftest.c && %{use} -emit-llvm conftest.c && flowkeep show conftest.bc | grep 'work: 1000 calls'

// What cannot be honoured is refused.
// RUN: %status 2 %{use} -fprofile-use=app.profdata %s | grep 'loads a second profile'
// RUN: %status 2 flowkeep cc --generate -mllvm -pgo-block-coverage -c %s | grep 'has no effect on a .fkprof'
// RUN: %status 2 flowkeep icount -O2 --profile=app.fkprof %s | grep 'not measured on this IR'

volatile int Sink;

__attribute__((noinline)) void work(int N) {
  if (__builtin_expect(N % 10 != 0, 0))
    ++Sink;
#ifdef EDIT
  if (N % 7)
    --Sink;
#endif
}

int main(void) {
  for (int N = 0; N != 1000; ++N)
    work(N);
}
