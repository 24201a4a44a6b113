// Runs of two builds do not add up in silence, and both stay in the profile.
// RUN: rm -rf %t && mkdir %t && cd %t
// DEFINE: %{use} = flowkeep cc --use=app.fkprof -O2 -emit-llvm -c %s -o used.bc
// RUN: flowkeep cc --generate -O2 '-DTEST=A < B' %s -o app && ./app && cp app.fkprof old.fkprof
// RUN: %{use} '-DTEST=A < B' 2>&1 | count 0

// Each of these keeps the CFG, the predicate and the constants.
// RUN: %{use} '-DTEST=B < A' 2>&1 | grep "'decide' has changed"
// RUN: flowkeep show used.bc | grep 'function decide: ~1000 calls'
// RUN: flowkeep cc --generate -O2 '-DTEST=B < A' %s -o app && ./app
// RUN: flowkeep show app.fkprof 2>&1 | grep "several builds, in which 'decide' differs"
// RUN: %{use} '-DTEST=B < A' 2>&1 | grep "'decide' has changed between the runs"
// RUN: flowkeep show --function=down app.fkprof | grep ' 1000  down'
// RUN: flowkeep show --function=up app.fkprof | grep ' 1000  up'
// RUN: rm app.fkprof && ./app && %status 2 flowkeep merge old.fkprof app.fkprof -o sum.fkprof | grep 'another build'

// RUN: rm app.fkprof && flowkeep cc --generate -O2 '-DTEST=N < M' %s -o app && ./app
// RUN: %{use} '-DTEST=M < N' 2>&1 | grep "'decide' has changed"
// RUN: rm app.fkprof && flowkeep cc --generate -O2 '-DTEST=(A - B) < 5' %s -o app && ./app
// RUN: %{use} '-DTEST=(B - A) < 5' 2>&1 | grep "'decide' has changed"

// An edit to code without branches is another build too.
// RUN: flowkeep cc --generate -O2 '-DTEST=(A - B) < 5' -DSTEP=2 %s -o app && ./app
// RUN: flowkeep show app.fkprof 2>&1 | grep "several builds, in which 'up' differs"

// With %m each build has a file of its own.
// RUN: env FLOWKEEP_PROFILE=by-build/%%m%%c.fkprof sh -c './app && ./app'
// RUN: flowkeep cc --generate -O2 '-DTEST=A < B' %s -o app && env FLOWKEEP_PROFILE=by-build/%%m%%c.fkprof ./app
// RUN: ls by-build | grep -xE '[0-9]+_0.fkprof' | count 2

#ifndef TEST
#define TEST 1
#endif
#ifndef STEP
#define STEP 1
#endif

volatile int A = 1, B = 2, Sink;

__attribute__((noinline)) void up(void) { Sink += STEP; }
__attribute__((noinline)) void down(void) { --Sink; }

__attribute__((noinline)) void decide(int N, int M) {
  (void)N, (void)M;
  if (TEST)
    up();
  else
    down();
}

int main(void) {
  for (int N = 0; N != 1000; ++N)
    decide(N, B);
}
