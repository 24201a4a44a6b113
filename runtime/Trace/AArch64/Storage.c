#include "Trace/Target.h"
#include <sys/mman.h>
#include <sys/syscall.h>

int __flowkeep_lend_storage(long Bytes) {
  long Start = 0;
  __asm__ volatile("mov x0, #0; mov x1, %1; mov x2, %2; mov x3, %3\n"
                   "mov x4, #-1; mov x5, #0; mov x8, %4; svc #0; mov %0, x0"
                   : "=r"(Start)
                   : "r"(2 * Bytes), "i"(PROT_READ | PROT_WRITE),
                     "i"(MAP_PRIVATE | MAP_ANONYMOUS), "i"(SYS_mmap)
                   : "x0", "x1", "x2", "x3", "x4", "x5", "x8", "memory");
  if (Start < 0)
    return 0;
  __asm__ volatile("msr tpidr_el0, %0" : : "r"(Start + Bytes) : "memory");
  return 1;
}
