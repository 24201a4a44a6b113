static int helper(int N) { return N + 2; }
int second(int N) { return helper(N) + helper(N); }
