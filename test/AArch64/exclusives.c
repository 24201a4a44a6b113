// A loop of exclusive accesses that the user wrote still ends. What has no
// probes for that reason is named.
// RUN: rm -rf %t && mkdir %t && cd %t
// DEFINE: %{cc} = flowkeep cc %aarch64 -static -mno-outline-atomics %s -o app
// RUN: %{cc} -O0 --trace=machine 2>&1 | FileCheck %s --check-prefixes=ACROSS --implicit-check-not=within
// RUN: %qemu -cpu cortex-a53 ./app && flowkeep trace --function=within app.fktrace 2> warnings | FileCheck %s
// RUN: grep 'not recorded' warnings
// RUN: %{cc} -O2 --trace=machine && %qemu -cpu cortex-a53 ./app
// RUN: %{cc} -O0 --trace=ir 2>&1 | FileCheck %s --check-prefixes=ACROSS,WITHIN && %qemu -cpu cortex-a53 ./app
// RUN: %{cc} -O0 --generate=all 2>&1 | FileCheck %s --check-prefixes=ACROSS,WITHIN && %qemu -cpu cortex-a53 ./app
// RUN: %{cc} -O2 --generate=all && %qemu -cpu cortex-a53 ./app
// ACROSS-DAG: function 'across' is not {{traced|counted}}
// ACROSS-DAG: function 'next' is not {{traced|counted}}
// WITHIN-DAG: function 'within' is not {{traced|counted}}

// CHECK: R {{.*}} 4 atomic {{.*}} LDXRW
// CHECK-NEXT: W {{.*}} 4 atomic {{.*}} STXRW

#ifdef __aarch64__
static int Word, Step = 2;

static int next(int Old) { return Old + Step; }

static void within(void) {
  int Old = 0;
  do
    Old = __builtin_arm_ldrex(&Word);
  while (__builtin_arm_strex(Old > 9 ? 0 : next(Old), &Word));
}

static void inPieces(void) {
  for (int Old = 0, Failed = 1; Failed;) {
    __asm__ volatile("ldxr %w0, %1" : "=r"(Old) : "Q"(Word));
    __asm__ volatile("stxr %w0, %w2, %1"
                     : "=&r"(Failed), "=Q"(Word)
                     : "r"(Old + Step));
  }
}

static int load(void) { return __builtin_arm_ldrex(&Word); }
static int store(int New) { return __builtin_arm_strex(New, &Word); }
static void across(void) {
  while (store(load() + Step))
    ;
}

int main(void) {
  within();
  inPieces();
  across();
  return Word != 6;
}
#endif
