static int helper(int N) { return N + 1; }
int first(int N) { return helper(N); }
