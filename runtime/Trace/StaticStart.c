/* A static libc runs ifunc resolvers, and the program's own memcpy(), before it
   has a thread pointer, and they may call traced code. So `flowkeep cc` links
   this in front of libc's start, to lend them storage until then. Nothing here
   may call libc, or need a relocation. */

#include "Trace/Runtime.h"
#include <link.h>

#pragma GCC visibility push(hidden)
// NOLINTBEGIN(readability-identifier-naming)
int __real___libc_start_main(void *Main, int Argc, char **Argv, void *Init,
                             void *Fini, void *LoaderFini, void *StackEnd);
// NOLINTEND(readability-identifier-naming)
extern const ElfW(Ehdr) OwnHeader __asm__("__ehdr_start");
#pragma GCC visibility pop

#ifdef __x86_64__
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

/* The variables lie below the thread pointer, and libc's own data above. */
static void lendStorage(void) {
  enum { Page = 4096 };
  const ElfW(Phdr) *Segments =
      (const void *)((const char *)&OwnHeader + OwnHeader.e_phoff);
  long Below = 0;
  for (unsigned I = 0; I != OwnHeader.e_phnum; ++I)
    if (Segments[I].p_type == PT_TLS)
      Below = (long)(Segments[I].p_memsz + Segments[I].p_align + Page) & -Page;
  const long Start =
      callKernel(SYS_mmap, 0, Below + Page, PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_ANONYMOUS);
  if (Start < 0)
    return;
  const long Thread = Start + Below;
  *(long *)Thread = Thread; // NOLINT(performance-no-int-to-ptr)
  if (!callKernel(SYS_arch_prctl, ARCH_SET_FS, Thread, 0, 0))
    __flowkeep_trace_idle();
}
#else
/* Probes call the runtime, which knows whether it has started. */
static void lendStorage(void) {}
#endif

// NOLINTNEXTLINE(readability-identifier-naming)
int __wrap___libc_start_main(void *Main, int Argc, char **Argv, void *Init,
                             void *Fini, void *LoaderFini, void *StackEnd) {
  lendStorage();
  return __real___libc_start_main(Main, Argc, Argv, Init, Fini, LoaderFini,
                                  StackEnd);
}
