// No probe keeps a value in a coroutine's frame, which may be freed before the
// coroutine has finished suspending.
// RUN: rm -rf %t && mkdir %t && cd %t
// DEFINE: %{level} = -O2
// DEFINE: %{cxx} = flowkeep c++ -std=c++20 %{level} %s
// DEFINE: %{run} = %{cxx} -o plain && ./plain > expected \
// DEFINE:   && %{cxx} --generate=all -o app && ./app | cmp - expected
// RUN: %{run}
// RUN: flowkeep show app.fkprof | grep ' 60  note'
// RUN: %{cxx} --use=app.fkprof -o used 2>&1 | count 0
// RUN: ./used | cmp - expected
// RUN: %{cxx} --generate=paths -fPIC -o app && ./app | cmp - expected
// RUN: %{cxx} --trace=values -o app && ./app | cmp - expected
// REDEFINE: %{level} = -O0
// RUN: %{run}

#include <coroutine>
#include <cstdio>
#include <sys/mman.h>

using Handle = std::coroutine_handle<>;

static size_t FrameBytes;
static Handle Parked;
static volatile int Notes;

// NOLINTBEGIN(readability-identifier-naming)
struct Task {
  struct promise_type {
    // Any access to a freed frame faults.
    static void *operator new(size_t Size) {
      FrameBytes += Size;
      return mmap(nullptr, Size, PROT_READ | PROT_WRITE,
                  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    }
    static void operator delete(void *Frame, size_t Size) {
      mprotect(Frame, Size, PROT_NONE);
    }
    Task get_return_object() { return {}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
};

struct Park : std::suspend_always {
  void await_suspend(Handle Own) { Parked = Own; }
};
struct Resume : std::suspend_always {
  void await_suspend(Handle Own) { Own.resume(); }
};
struct ResumeIf : std::suspend_always {
  bool await_suspend(Handle Own) {
    if (!Wanted)
      return false;
    Own.resume();
    return true;
  }
  bool Wanted;
};
struct Destroy : std::suspend_always {
  void await_suspend(Handle Own) { Own.destroy(); }
};
struct Transfer : std::suspend_always {
  Handle await_suspend(Handle Own) { return Own; }
};
// NOLINTEND(readability-identifier-naming)

extern "C" __attribute__((noinline)) void note() { Notes = Notes + 1; }

Task run(int N) {
  if (N % 2)
    co_await Park{};
  for (int I = 0; I != N % 4; ++I) {
    note();
    if (I % 2)
      co_await Resume{};
    else
      co_await ResumeIf{{}, N % 3 == 0};
  }
  if (N % 5 == 0)
    co_await Destroy{};
  // These would overflow the stack, were they not tail calls.
  for (int I = 0; N == 1 && I != 1000000; ++I)
    co_await Transfer{};
}

int main() {
  for (int N = 0; N != 40; ++N) {
    run(N);
    if (N % 2)
      Parked.resume();
  }
  std::printf("%d notes, %zu bytes\n", Notes, FrameBytes);
}
