// Functions that ran come together across files, with no option for the link.
// RUN: rm -rf %t && mkdir %t && cd %t && cp %s first.c && cp %s second.c
// RUN: clang -O2 -fprofile-generate -DFIRST -c first.c
// RUN: clang -O2 -fprofile-generate first.o second.c -o app
// RUN: env LLVM_PROFILE_FILE=app.profraw ./app
// RUN: llvm-profdata merge app.profraw -o app.profdata
// DEFINE: %{cc} = clang -O2 -fprofile-use=app.profdata -fpass-plugin=%plugin
// DEFINE: %{names} = ./app && llvm-nm -nj app | grep -E '^(ran|idle)' | tr '\n' ' '
// RUN: %{cc} -DFIRST -c first.c && %{cc} -c second.c

// RUN: clang -fuse-ld=lld first.o second.o -o app && %{names} | FileCheck %s --check-prefix=LLD
// LLD: {{^(ran[A-Za-z]+ ){5}idle}}
// RUN: %{names} | grep -E 'ranCaller ranCallee|ranCallee ranCaller'

// RUN: clang -fuse-ld=bfd first.o second.o -o app && %{names} | FileCheck %s --check-prefix=GNU
// GNU: idleFirst idleSecond ranCallee ranCaller ranByPointer {{ranOnce[A-Za-z]+ ranOnce}}

// Hot functions start on a cache line, or on as much of one as they need.
// RUN: %{cc} -DFIRST -S first.c -o - | FileCheck %s --check-prefix=ALIGN
// ALIGN: .p2align 2{{$}}
// ALIGN-NEXT: .type ranOnce,
// RUN: %{cc} -S second.c -o - | grep -B1 'type.ranCallee,' | grep -E 'p2align.[345]$'

// RUN: %{cc} -mllvm -flowkeep-order-functions=false -S second.c -o - | not grep sorted

#define KEPT __attribute__((noinline))
void ranCallee(void);
void ranOnceToo(void);
void ranByPointer(void);
void idleSecond(void);

#ifdef FIRST
static volatile int Sink;
static void (*volatile Pointer)(void) = ranByPointer;

KEPT void ranOnce(void) { Sink = 1; }
KEPT void idleFirst(void) { Sink = 2; }
KEPT void ranCaller(void) {
  for (int I = 0; I != 100; ++I)
    ranCallee();
}

int main(void) {
  ranOnce();
  ranOnceToo();
  for (int I = 0; I != 10000; ++I)
    ranCaller();
  for (int I = 0; I != 100; ++I)
    Pointer();
}
#else
static volatile int Sink;

KEPT void ranOnceToo(void) { Sink = 3; }
KEPT void ranByPointer(void) { Sink = 4; }
KEPT void idleSecond(void) { Sink = 5; }
KEPT void ranCallee(void) { Sink = 6; }
#endif
