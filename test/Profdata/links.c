// A link that is given -fprofile-use runs a loader that loads nothing, and the
// counts must survive it.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: clang -O2 -fprofile-generate -c %s -DLIBRARY -o library.o
// RUN: clang -O2 -fprofile-generate %s library.o -o app
// RUN: env LLVM_PROFILE_FILE=app.profraw ./app && llvm-profdata merge app.profraw -o app.profdata
// DEFINE: %{cc} = flowkeep cc --use=app.profdata -O2
// DEFINE: %{count} = flowkeep opt -passes='profile-gen<every-edge>'

// RUN: %{cc} -flto -c %s -DLIBRARY -o library.o && %{cc} -flto %s library.o -Wl,--save-temps -o full
// RUN: %{count} full.0.4.opt.bc -o counted.bc && clang counted.bc %runtime -o counted && ./counted
// RUN: flowkeep diff full.0.4.opt.bc counted.fkprof
// RUN: flowkeep show --function=main full.0.4.opt.bc | FileCheck %s
// CHECK: function main: 1 calls
// CHECK: : {{~?}}700 ->

// Under ThinLTO, the module that imports `spin` takes calls that its own module
// never hears of.
// RUN: %{cc} -flto=thin -c %s -DLIBRARY -o library.o && %{cc} -flto=thin -c %s -o main.o
// RUN: %{cc} -flto=thin main.o library.o -Wl,--save-temps -o thin
// RUN: %{count} main.o.4.opt.bc -o a.bc && %{count} library.o.4.opt.bc -o b.bc
// RUN: clang a.bc b.bc %runtime -o both && ./both
// RUN: flowkeep diff main.o.4.opt.bc both.fkprof && flowkeep diff library.o.4.opt.bc both.fkprof
// RUN: flowkeep show library.o.4.opt.bc | FileCheck %s --check-prefix=HOME
// HOME: function spin: ~
// HOME: function note: 1050 calls

void spin(int Turns);
void note(void);

#ifdef LIBRARY
volatile int Sink;

void spin(int Turns) {
#pragma nounroll
  for (int Turn = 0; Turn < Turns; ++Turn)
    note();
}

__attribute__((noinline)) void note(void) { ++Sink; }
#else
int main(void) {
  for (volatile int Round = 0; Round < 700; ++Round)
    spin(Round % 2 * 3);
  return 0;
}
#endif
