// An ifunc resolver runs before libc and thread-local storage are ready, and
// may call a function in another file.
// RUN: rm -rf %t && mkdir %t && cd %t
// DEFINE: %{cc} = flowkeep cc -O2 %s %S/Inputs/survey.c -o app
// RUN: %{cc} --generate=all -static && ./app
// RUN: flowkeep show app.fkprof | grep ' 4096  classify'
// RUN: flowkeep values --function=choose app.fkprof | grep ' 1 *100.00% *2$'
// RUN: %{cc} --generate=all -static-pie --no-default-config -fPIC && ./app
// RUN: %{cc} --generate=all -fPIC && ./app
// RUN: %{cc} --generate=all -fPIC -shared -o %t/libapp.so && clang %t/libapp.so -o app && ./app

// DEFINE: %{level} = ir
// DEFINE: %{traced} = %{cc} --trace=%{level} -static && ./app \
// DEFINE:   && %{cc} --trace=%{level} -static-pie -fuse-ld=lld && ./app \
// DEFINE:   && flowkeep trace --function=fast app.fktrace | grep -q ' W ' \
// DEFINE:   && %{cc} --trace=%{level} && ./app \
// DEFINE:   && flowkeep trace --function=fast app.fktrace | grep -q ' W '
// RUN: %{traced}
// REDEFINE: %{level} = machine
// RUN: %if x86-64 %{ %{traced} %}

int survey(void);

static volatile int Used;

static void slow(void) { Used = 1; }
static void fast(void) { Used = 2; }

__attribute__((used)) static void (*choose(void))(void) {
  switch (survey()) {
  case 0:
    Used = 5;
    return slow;
  case 1:
    Used += 3;
    return slow;
  case 2:
    return fast;
  default:
    return 0;
  }
}

static void chosen(void) __attribute__((ifunc("choose")));

int main(void) {
  chosen();
  return Used != 2;
}
