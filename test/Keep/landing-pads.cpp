// An exception that a specification allows passes its landing pad by. Once the
// function is inlined, that pad also has the caller's handler, and is entered.
// RUN: rm -rf %t && mkdir %t && cd %t
// DEFINE: %{cxx} = flowkeep c++ -std=c++14 -w -O2 %s
// RUN: %{cxx} --generate -o app && ./app && %{cxx} --use=app.fkprof -emit-llvm -c -o out.bc
// RUN: flowkeep opt -passes='profile-gen<every-edge>' out.bc -o counted.bc
// RUN: clang++ counted.bc %runtime -o counted && ./counted && flowkeep diff out.bc counted.fkprof
// RUN: flowkeep show --function=main out.bc | grep 'function main: 1 calls'

#include <cstdio>
#include <exception>

// NOLINTBEGIN
#if __cplusplus < 201703L
static void raise(int Kind) throw(int) {
  if (Kind) {
    std::puts("int");
    throw 1;
  }
  std::puts("double");
  throw 2.0;
}

int main() {
  std::set_unexpected([] { throw 3; });
  try {
    raise(1);
  } catch (int Caught) {
    std::putchar('0' + Caught);
  }
  try {
    raise(0);
  } catch (int Caught) {
    std::putchar('0' + Caught);
  }
}
#endif
// NOLINTEND
