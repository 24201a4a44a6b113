// Two files see different bodies for an inline function's callee, so their
// copies of it differ. The copy that the linker dropped borrows the other's
// counts.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: flowkeep c++ --generate -O2 -DFIRST -c %s -o first.o
// RUN: flowkeep c++ --generate -O2 first.o %s -o app && ./app
// RUN: flowkeep c++ --use=app.fkprof -O2 -Werror -S -emit-llvm %s -o - | flowkeep show - | FileCheck %s
// CHECK: function _Z6sharedi: ~1000 calls
// CHECK: {{~200, .* ~800|~800, .* ~200}}

extern volatile int Sink;
void helper(int N);

__attribute__((noinline)) inline void shared(int N) {
  if (N % 5 == 0)
    Sink = N;
  helper(N);
}

#ifdef FIRST
volatile int Sink;
void (*Kept)(int) = shared;

void helper(int N) {
  if (N < 10)
    Sink = 1;
}
#else
int main() {
  for (int N = 0; N != 1000; ++N)
    shared(N);
}
#endif
