// Where FlowKeep is asked for something and will do nothing, it says so, once.
// RUN: clang -O0 -emit-llvm -c %s -o %t.bc
// DEFINE: %{once} = FileCheck %s --implicit-check-not=warning
// RUN: flowkeep opt -passes=simplifycfg-pu,block-placement -disable-output %t.bc 2>&1 | %{once}
// RUN: flowkeep opt -passes=simplifycfg -flowkeep-audit -disable-output %t.bc 2>&1 | %{once}
// RUN: not flowkeep audit --passes=simplifycfg %t.bc 2>&1 | %{once}
// CHECK: warning: {{.*}} every function is optnone{{.*}} -Xclang -disable-O0-optnone

// RUN: clang -O0 -Xclang -disable-O0-optnone -emit-llvm -c %s -o %t.bc
// RUN: flowkeep opt -passes=simplifycfg-pu -disable-output %t.bc 2>&1 | count 0
// RUN: flowkeep opt -passes=block-placement -disable-output %t.bc 2>&1 | %{once} --check-prefix=BLIND
// BLIND: warning: {{.*}} block-placement has no counts or weights

// RUN: opt -load-pass-plugin=%plugin -passes=simplifycfg-pu -flowkeep-profile=app.profdata \
// RUN:   -disable-output %t.bc 2>&1 | %{once} --check-prefix=UNLOADED
// RUN: clang -O2 -fpass-plugin=%plugin -mllvm -flowkeep-profile=app.profdata -c %s -o %t.o 2>&1 \
// RUN:   | grep 'profile-load is not among the passes'
// UNLOADED: warning: {{.*}} profile-load is not among the passes

int sign(int Value) { return Value < 0 ? -1 : 1; }
int main(void) { return sign(1) - 1; }
