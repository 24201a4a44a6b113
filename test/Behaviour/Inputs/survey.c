static volatile int Sink;

#define BIT(Number)                                                            \
  if (N >> (Number) & 1)                                                       \
    Sink += (Number);
#define NIBBLE(First)                                                          \
  BIT(First) BIT((First) + 1) BIT((First) + 2) BIT((First) + 3)

// Its paths go into a hash table, and its accesses fill a trace's buffer.
static void classify(int N) { NIBBLE(0) NIBBLE(4) NIBBLE(8) }
static void (*volatile Classify)(int) = classify;

int survey(void) {
  for (int N = 0; N != 4096; ++N)
    Classify(N);
  return 2;
}
