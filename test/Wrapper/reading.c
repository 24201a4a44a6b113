// A command is read as clang reads it.
// RUN: rm -rf %t && mkdir %t && cd %t
// DEFINE: %{gen} = flowkeep cc --generate -O2

// Probes leave assembly that can be assembled.
// RUN: echo 'int main() {}' | flowkeep cc --generate=all -O2 -g -x c - -S -o - | clang -c -x assembler - -o empty.o

// The value of an option is no option.
// RUN: %{gen} %s -Xlinker -E -Xlinker -S -o app && ./app && flowkeep show app.fkprof | grep ' 1  main'
// RUN: flowkeep cc --use=app.fkprof -O2 %s -Xlinker -E -o used && not grep 'FlowKeep.so"' used
// RUN: %{gen} %s -Xlinker --trace -o --print-flags | grep crt1.o && ls ./--print-flags
// RUN: %{gen} %s -o -- && ./-- && cmp ./--.fkprof app.fkprof
// RUN: %{gen} --compile %s --output=part.o && %{gen} part.o -o app && ./app
// RUN: flowkeep cc --trace=ir -O2 -flto %s -fuse-ld=lld -Xlinker -S -o app && ./app
// RUN: flowkeep trace app.fktrace | grep -q ' W '

// The markers for compiler caches go only where clang's own do.
// RUN: %{gen} -E -Wp,-P %s | not grep FlowKeep.so
// RUN: %{gen} -E -Xpreprocessor -dM %s | not grep FlowKeep.so
// RUN: %{gen} -E --dependencies %s | not grep FlowKeep.so
// RUN: %{gen} --preprocess --output=out.i %s | count 0 && grep FlowKeep.so out.i

// Clang generates embedded code in a job of its own.
// RUN: flowkeep cc --use=app.fkprof -O2 -fembed-bitcode -Rpass=block-placement -c %s -o part.o 2>&1 \
// RUN:   | grep 'placed the machine blocks' && llvm-readelf -S part.o | grep llvmbc
// RUN: %if x86-64 %{ flowkeep cc --trace=machine -O2 -fembed-bitcode %s -o app && ./app \
// RUN:   && flowkeep trace app.fktrace | grep -q ' W ' %}

// Probes keep no dead code alive.
// DEFINE: %{dead} = flowkeep cc --generate=values -O2 -DDEAD -ffunction-sections -fdata-sections -Wl,--gc-sections %s -o app
// RUN: %{dead} -fuse-ld=lld && %{dead} -fuse-ld=bfd && %{dead} -flto && %{dead} -flto=thin && ./app

volatile int Sink;

#ifdef DEAD
void missing(void);
void absent(void);
void (*Hook)(void);
void (*Table[])(void) = {absent};
void unused(void) {
  missing();
  Hook = absent;
}
#endif

int main(void) {
  for (int I = 0; I != 900; ++I)
    if (Sink++ % 3)
      Sink += 2;
}
