static int twice(int N) { return 2 * N; }

int apply(int (*Callback)(int), int N) { return Callback(N); }

int (*offer(void))(int) { return twice; }
