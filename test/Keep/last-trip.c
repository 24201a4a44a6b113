// Peeling the last trip puts a guard before the loop, which trip counts decide.
// RUN: rm -rf %t && mkdir %t && cd %t && flowkeep cc --generate=trips -O2 %s -o app && ./app
// RUN: flowkeep cc --use=app.fkprof -O2 -fno-discard-value-names -S -emit-llvm %s -o out.ll
// RUN: grep -q 'peel.begin' out.ll
// RUN: flowkeep opt -passes='profile-gen<every-edge>' out.ll -o counted.bc
// RUN: clang counted.bc %runtime -o counted && ./counted
// RUN: flowkeep diff out.ll counted.fkprof | grep 'misdirected *0.00'

volatile int Sink;

__attribute__((noinline)) void emit(int Value) { Sink += Value; }

__attribute__((noinline)) void join(unsigned long Length) {
  unsigned long At = 0;
  do {
    emit(3);
    if (At == Length - 1)
      Sink = 1;
    else
      emit(4);
  } while (++At != Length);
}

int main(void) {
  for (int Round = 0; Round != 500; ++Round)
    join(Round % 5 ? 1 : 30);
  return 0;
}
