// Flags that choose functions, or rename them.
// RUN: rm -rf %t && mkdir -p %t/moved && cd %t && cp %s app.cpp && cp %s moved/app.cpp
// DEFINE: %{gen} = rm -f app.fkprof && flowkeep c++ --generate=values -O2 -DSPACE=v1 app.cpp -o app
// RUN: printf '[llvm]\nfun:*work*\n' > only.txt
// RUN: %{gen} -fprofile-list=only.txt && ./app && flowkeep show app.fkprof | grep '^1 of 1 functions'
// RUN: llvm-nm app | not grep __llvm_prof
// RUN: printf 'function:main=skip\ndefault:allow\n' > but.txt
// RUN: %{gen} -O0 -fprofile-list=but.txt && ./app && flowkeep show app.fkprof | not grep main

// DEFINE: %{use} = flowkeep c++ --use=app.fkprof -O2 -Werror -emit-llvm -c -o used.bc
// RUN: %{gen} && ./app && printf 'name 2v1 2v2\n' > map.txt
// RUN: %{use} -DSPACE=v2 -fprofile-remapping-file=map.txt app.cpp
// RUN: flowkeep show used.bc | grep 'function _ZN2v24workEi: ~*1000 calls'
// RUN: llvm-dis < used.bc | grep 'call .*@_ZN2v24workEi'
// DEFINE: %{sources} = -- -O2 -DSPACE=v2 -fprofile-remapping-file=map.txt app.cpp
// RUN: flowkeep check --profile=app.fkprof --threshold=100 %{sources}
// RUN: flowkeep convert app.fkprof -o new.txt %{sources} && grep _ZN2v24workEi new.txt
// RUN: echo nonsense > map.txt && not %{use} -fprofile-remapping-file=map.txt app.cpp 2>&1 | grep 'map.txt:1:'

// RUN: %{use} -DSPACE=v1 -funique-internal-linkage-names app.cpp
// RUN: flowkeep show used.bc | grep 'helperi.__uniq.*: ~*900 calls'
// RUN: %{gen} -funique-internal-linkage-names && ./app
// RUN: %{use} -DSPACE=v1 -funique-internal-linkage-names moved/app.cpp
// RUN: flowkeep show used.bc | grep 'helperi.__uniq.*: ~*900 calls'
// RUN: %{use} -DSPACE=v1 app.cpp && flowkeep show used.bc | grep 'helperi: ~*900 calls'

#ifndef SPACE
#define SPACE v0
#endif

static volatile int Sink;

__attribute__((noinline)) static void helper(int N) { Sink = N; }

namespace SPACE {
void work(int N);
} // namespace SPACE

__attribute__((noinline)) void SPACE::work(int N) {
  if (N % 10)
    helper(N);
}

static void (*volatile Work)(int) = SPACE::work;

int main() {
  for (int N = 0; N != 1000; ++N)
    Work(N);
}
