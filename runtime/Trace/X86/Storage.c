#include "Trace/Target.h"
#include <asm/prctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>

/* The last two arguments are those that an anonymous mapping needs. */
static long callKernel(long Number, long First, long Second, long Third,
                       long Fourth) {
  __asm__ volatile("mov %4, %%r10; mov $-1, %%r8; xor %%r9, %%r9; syscall"
                   : "+a"(Number)
                   : "D"(First), "S"(Second), "d"(Third), "r"(Fourth)
                   : "rcx", "r8", "r9", "r10", "r11", "memory", "cc");
  return Number;
}

int __flowkeep_lend_storage(long Bytes) {
  const long Start = callKernel(SYS_mmap, 0, 2 * Bytes, PROT_READ | PROT_WRITE,
                                MAP_PRIVATE | MAP_ANONYMOUS);
  if (Start < 0)
    return 0;
  const long Thread = Start + Bytes;
  *(long *)Thread = Thread; // NOLINT(performance-no-int-to-ptr)
  return !callKernel(SYS_arch_prctl, ARCH_SET_FS, Thread, 0, 0);
}
