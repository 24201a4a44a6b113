// Modules without main, in the program and in a shared library, with a local
// function of one name and shape in each.
// RUN: rm -rf %t && mkdir -p "%t/a folder" && cd %t
// RUN: clang -fPIC -emit-llvm -c %S/Inputs/first.c %S/Inputs/second.c
// RUN: flowkeep opt -passes=profile-gen first.bc -o first.gen.bc
// RUN: flowkeep opt -passes=profile-gen second.bc -o second.gen.bc
// RUN: clang -shared -fPIC second.gen.bc %runtime -o %t/second.so
// RUN: clang %s first.gen.bc %t/second.so %runtime -o app

// The file is named after the program, and runs add up.
// RUN: ./app && ./app
// RUN: flowkeep opt -passes='profile-load,print<profile>' -flowkeep-profile=app.fkprof \
// RUN:   first.bc -o first.use.bc 2>&1 | FileCheck %s -DCALLS=6
// RUN: flowkeep opt -passes='profile-load,print<profile>' -flowkeep-profile=app.fkprof \
// RUN:   second.bc -o second.use.bc 2>&1 | FileCheck %s -DCALLS=4
// CHECK: function helper: [[CALLS]] calls

// Both have the summary of the whole program, or they would not link.
// RUN: llvm-link first.use.bc second.use.bc -o both.bc

// A file that is not a profile is left alone.
// RUN: echo precious > "a folder/notes"
// RUN: env "FLOWKEEP_PROFILE=a folder/notes" ./app 2>&1 | FileCheck %s --check-prefix=KEPT
// RUN: grep -x precious "a folder/notes"
// KEPT: flowkeep: {{.*}}notes: not a profile that can be added to

// RUN: env FLOWKEEP_PROFILE=first.bc/app.fkprof ./app 2>&1 | FileCheck %s --check-prefix=FAILED
// FAILED: flowkeep: {{.*}}first.bc/app.fkprof: cannot write the profile: Not a directory

#include <unistd.h>

int first(int N);
int second(int N);

int main(void) {
  first(first(first(second(0))));
  return chdir("/");
}
