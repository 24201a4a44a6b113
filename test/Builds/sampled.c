// A sampled profile is taken as estimates, and balanced.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: printf 'pick:2900:1000\n 1: 1000\n 2: 870\n 4: 105\n' > samples.txt
// RUN: llvm-profdata merge --sample --extbinary samples.txt -o samples.profdata
// RUN: clang -O2 -gline-tables-only -fno-discard-value-names -Xclang -disable-llvm-passes -emit-llvm -c %s -o app.bc
// DEFINE: %{load} = flowkeep opt -passes=profile-load,profile-verify app.bc
// RUN: %{load} -flowkeep-profile=samples.txt | flowkeep show - | FileCheck %s
// RUN: %{load} -flowkeep-profile=samples.profdata | flowkeep show - | FileCheck %s
// RUN: flowkeep cc --use=samples.profdata -O2 -fno-discard-value-names -emit-llvm -c %s -o - \
// RUN:   | flowkeep opt -passes=profile-verify | flowkeep show - | FileCheck %s

// CHECK: entry: ~{{[0-9]+}} -> {{if.then ~8[6-9]., if.else ~1[01].|if.else ~1[01]., if.then ~8[6-9].}}

// RUN: printf 'pick:2900:1000\n 1: many\n' > bad.txt
// RUN: %status 2 %{load} -flowkeep-profile=bad.txt | grep 'bad.txt.*many'
// RUN: printf 'other:10:1\n 1: 10\n' > other.txt
// RUN: %status 2 %{load} -flowkeep-profile=other.txt | grep 'other.txt: the profile matches no function'

// RUN: %cut-each samples.profdata cut.profdata %{load} -flowkeep-profile=cut.profdata -disable-output
// RUN: %status 2 flowkeep cc --use=cut.profdata -O2 -c %s | grep 'cut.profdata: truncated'

void often(void);
void seldom(void);

void pick(int Way) {
  if (Way)
    often();
  else
    seldom();
}
