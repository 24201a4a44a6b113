/// \file
/// Virtual calls, exceptions and a coroutine, for the passes that need them.

#include <coroutine>
#include <cstdio>

static unsigned Sum;

[[gnu::noinline]] static void note(unsigned Value) { Sum = (Sum * 31) + Value; }

namespace {

struct Shape {
  virtual ~Shape() = default;
  virtual int corners(int Scale) const = 0;
};
struct Triangle final : Shape {
  int corners(int Scale) const override { return Scale % 2 ? 3 : 6; }
};
struct Square final : Shape {
  int corners(int Scale) const override { return 4 * Scale; }
};

struct Guard {
  ~Guard() { note(1); }
};

} // namespace

static void check(int Value) {
  Guard Scope;
  if (Value % 13 == 0)
    throw 13;
  if (Value % 17 == 0)
    throw 'c';
}

static int forgiveChars(int Value) {
  try {
    check(Value);
  } catch (char) {
    return 1;
  }
  return 0;
}

namespace {

// NOLINTBEGIN(readability-identifier-naming,readability-convert-member-functions-to-static)
struct Numbers {
  struct promise_type {
    Numbers get_return_object() {
      return {std::coroutine_handle<promise_type>::from_promise(*this)};
    }
    std::suspend_always initial_suspend() noexcept { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(int Next) noexcept {
      note(Next);
      return {};
    }
    void return_void() {}
    void unhandled_exception() {}
  };
  std::coroutine_handle<promise_type> Handle;
};
// NOLINTEND(readability-identifier-naming,readability-convert-member-functions-to-static)

} // namespace

static Numbers countTo(int Limit) {
  for (int Next = 0; Next < Limit; ++Next)
    if (Next % 4)
      co_yield Next;
}

// NOLINTNEXTLINE(bugprone-exception-escape): all are caught.
int main() {
  Triangle Three;
  Square Four;
  for (int Round = 1; Round < 300; ++Round) {
    const Shape *volatile Chosen = &Three;
    if (Round % 8 == 0)
      Chosen = &Four;
    note(Chosen->corners(Round));
    try {
      note(forgiveChars(Round));
    } catch (int Thrown) {
      note(Thrown);
    }
    Numbers Some = countTo(Round % 11);
    while (!Some.Handle.done())
      Some.Handle.resume();
    Some.Handle.destroy();
  }
  std::printf("%u\n", Sum);
}
