// One flag on a PGO build, with and without LTO.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: clang -O2 -fprofile-generate %s %S/Inputs/library.c -o trained
// RUN: env LLVM_PROFILE_FILE=app.profraw ./trained > expected
// RUN: llvm-profdata merge app.profraw -o app.profdata
// DEFINE: %{keep} = -fprofile-use=app.profdata -fpass-plugin=%plugin -mllvm -flowkeep-verify-each-edit
// DEFINE: %{check} = flowkeep opt -passes='profile-verify,print<profile>' -disable-output

// RUN: clang -O2 %{keep} -emit-llvm -S %S/Inputs/library.c -o kept.ll
// RUN: %{check} kept.ll 2>&1 | FileCheck %s --check-prefix=LIBRARY
// RUN: not grep flowkeep.site kept.ll
// RUN: clang -O2 %{keep} -emit-llvm -S %S/Inputs/library.c -o - | cmp - kept.ll
// RUN: clang -O1 %{keep} -emit-llvm -c %S/Inputs/library.c -o - | %{check} 2>&1 | FileCheck %s --check-prefix=LIBRARY
// RUN: clang -O3 %{keep} -emit-llvm -c %S/Inputs/library.c -o - | %{check} 2>&1 | FileCheck %s --check-prefix=LIBRARY
// RUN: clang -Os %{keep} -emit-llvm -c %S/Inputs/library.c -o - | %{check} 2>&1 | FileCheck %s --check-prefix=LIBRARY
// LIBRARY: function weigh: 2000 calls

// Builds that compete for the processor give one object.
// RUN: sh -c 'for n in 1 2 3 4 5 6; do "$@" -o $n.o & done; wait' sh clang -O3 %{keep} -c %S/Inputs/library.c
// RUN: cksum 1.o 2.o 3.o 4.o 5.o 6.o | cut -d' ' -f1 | uniq | count 1

// Turned off, or with no profile, the plugin changes nothing.
// RUN: clang -O2 -fprofile-use=app.profdata -emit-llvm -S %S/Inputs/library.c -o stock.ll
// RUN: clang -O2 %{keep} -mllvm -flowkeep-keep=false -emit-llvm -S %S/Inputs/library.c -o - | cmp - stock.ll
// RUN: clang -O2 -emit-llvm -S %S/Inputs/library.c -o plain.ll
// RUN: clang -O2 -fpass-plugin=%plugin -emit-llvm -S %S/Inputs/library.c -o - | cmp - plain.ll

// The tracker listens to the inliner's remarks, and must not swallow them.
// RUN: clang -O2 %{keep} -Rpass=inline -c %s 2>&1 | grep "'record' inlined into 'main'"

// DEFINE: %{link} = -fuse-ld=lld -Wl,--load-pass-plugin=%plugin -Wl,--save-temps
// RUN: clang -O2 -flto %{keep} %{link} %s %S/Inputs/library.c -o full
// RUN: ./full | cmp - expected
// RUN: %{check} full.0.4.opt.bc 2>&1 | FileCheck %s --check-prefix=MAIN
// RUN: clang -O2 -flto=thin %{keep} -c %s %S/Inputs/library.c
// RUN: clang -O2 -flto=thin %{link} clang.o library.o -o thin
// RUN: ./thin | cmp - expected
// RUN: %{check} clang.o.4.opt.bc 2>&1 | FileCheck %s --check-prefix=MAIN
// MAIN: function main: 1 calls

#include <stdio.h>

int weigh(const int *Items, int Size, int Heavy);

int record(int Sum) { return Sum & 255; }

int main(void) {
  static int Items[100];
  int Total = 0;
  for (int N = 0; N != 2000; ++N) {
    Items[N % 100] = N;
    Total += record(weigh(Items, N % 100, N % 16 == 0));
  }
  printf("%d\n", Total);
  return 0;
}
