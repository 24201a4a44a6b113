// A call is promoted to a function that the profile knows only by an alias.
// RUN: rm -rf %t && mkdir %t && cd %t
// DEFINE: %{how} = --generate=values
// DEFINE: %{build} = flowkeep cc %{how} -O2 -DDEFINES -c %s -o defines.o \
// DEFINE:   && flowkeep cc %{how} -O2 defines.o %s -o app -Rpass=pgo-icall-prom
// RUN: %{build} && ./app
// REDEFINE: %{how} = --use=app.fkprof
// RUN: flowkeep cc %{how} -O2 -DDEFINES -c %s -Rpass=pgo-icall-prom 2>&1 | FileCheck %s --check-prefix=OWN
// OWN: Promote indirect call to increment with count 2000
// REDEFINE: %{how} = --use=app.fkprof -flto
// RUN: %{build} 2>&1 | FileCheck %s && ./app
// REDEFINE: %{how} = --use=app.fkprof -flto=thin
// RUN: %{build} 2>&1 | FileCheck %s && ./app
// CHECK: Promote indirect call to {{increment|next}} with count 3000

extern int (*volatile Step)(int);
int next(int N);
int repeat(int N);

#ifdef DEFINES
int increment(int N) { return N + 1; }
int next(int N) __attribute__((alias("increment")));

int repeat(int N) {
  for (int I = 0; I != 2000; ++I)
    N = Step(N);
  return N;
}
#else
int (*volatile Step)(int) = next;

int main(void) {
  int Sum = 0;
  for (int I = 0; I != 3000; ++I)
    Sum = Step(Sum);
  return repeat(Sum) != 5000;
}
#endif
