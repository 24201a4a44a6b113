// Counts survive whatever a process gives up, and whatever its folder forbids.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: flowkeep cc --generate=all -O2 %s -o app
// DEFINE: %{calls} = flowkeep show --function=serve app.fkprof | grep

// Children that can make no file share their parent's, and still count exactly.
// RUN: ./app descriptors 2>&1 | count 0 && %{calls} ' 3000000  serve'
// RUN: ./app seccomp 2>&1 | count 0 && %{calls} ' 6000000  serve'
// RUN: ./app plain && ls app.fkprof* | count 1 && %{calls} ' 9000000  serve'

// Without locks, no run touches the profile.
// RUN: rm app.fkprof && sh -c 'for n in 1 2 3; do ./app no-locks & done; wait' 2>&1 | count 0
// RUN: %{calls} ' 9000000  serve' && ./app plain && ls app.fkprof* | count 1

// RUN: rm app.fkprof && sh -c 'umask 777; FLOWKEEP_PROFILE=new/app.fkprof ./app plain'
// RUN: stat -c %%a new new/app.fkprof | xargs | grep -x '700 600'
// RUN: ./app plain && chmod 640 app.fkprof && ./app descriptors && stat -c %%a app.fkprof* | uniq | grep -x 640
// RUN: flowkeep merge app.fkprof -o app.fkprof && stat -c %%a app.fkprof | grep -x 640

// RUN: %if root %{ bash %S/Inputs/privileges.sh %}

#define _GNU_SOURCE // NOLINT
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile int Sink;

__attribute__((noinline)) void serve(int N) {
  if (N % 4)
    ++Sink;
}

static int filter(unsigned Call, unsigned Verdict) {
  struct sock_filter Steps[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
                                BPF_JUMP(BPF_JMP | BPF_JEQ, Call, 0, 1),
                                BPF_STMT(BPF_RET, Verdict),
                                BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)};
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
         prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
               &(struct sock_fprog){4, Steps});
}

static int giveUp(const char *What) {
  if (strcmp(What, "descriptors") == 0)
    return setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, 0});
  if (strcmp(What, "seccomp") == 0)
    return filter(SYS_openat, SECCOMP_RET_KILL_PROCESS);
  if (strcmp(What, "no-locks") == 0)
    return filter(SYS_flock, SECCOMP_RET_ERRNO | ENOLCK) ||
           execl("./app", "app", "plain", NULL);
  if (strcmp(What, "root") == 0)
    return chroot("jail");
  return strcmp(What, "user") == 0 && setuid(65534);
}

int main(int Argc, char **Argv) {
  if (giveUp(Argv[Argc - 1]))
    abort();
  const int IsParent = fork() && fork(); // NOLINT(misc-redundant-expression)
  for (int N = 0; N != 1000000; ++N)
    serve(N);
  for (int Status = 0; IsParent && wait(&Status) > 0;)
    if (Status)
      abort();
}
