static volatile int Sink;

__attribute__((noinline)) static int helper(int N) {
  if (N)
    ++Sink;
  return 1000;
}

int other(int N) { return helper(N); }
