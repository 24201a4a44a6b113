/* Each thread has a variable in which a caller leaves the slot of its call, for
   the callee to take. Probes cannot treat it as ordinary thread-local data:
   - A fiber may go on in another thread, so its address must not be kept.
   - An ifunc resolver may call any function before that storage exists.
   - In a shared library, the first access calls malloc(), which may be counted,
     or be what a signal has interrupted.
   Until the constructors run there is no variable, and calls have no context.
 */

#include "Format/Counters.h"
#include <link.h>
#include <sys/auxv.h>

typedef struct FlowKeepNode **Slot;

/* In an executable, this is the distance from the thread pointer to the
   variable, once that exists. Otherwise it is zero. */
intptr_t __flowkeep_call_offset;

/* A shared library gives each thread a cell, which it finds by the thread
   pointer. A later thread that reuses the stack reuses the cell. */
enum { CellBits = 12, MaxProbes = 8, CacheLine = 64 };
static struct Cell {
  _Alignas(CacheLine) char *Thread;
  Slot Variable;
} Cells[1 << CellBits];
static int UsesCells;

/* The linker defines this as the ELF header of the object. */
extern const ElfW(Ehdr) OwnHeader __asm__("__ehdr_start")
    __attribute__((weak, visibility("hidden")));

/* This is a function of its own so that a library never takes the address. */
__attribute__((noinline)) static intptr_t findOffset(void) {
  static _Thread_local Slot Variable;
  return (intptr_t)&Variable - (intptr_t)__builtin_thread_pointer();
}

__attribute__((constructor(0))) static void chooseStorage(void) {
  const uintptr_t Header = (uintptr_t)&OwnHeader;
  if (Header && getauxval(AT_PHDR) == Header + OwnHeader.e_phoff)
    __flowkeep_call_offset = findOffset();
  UsesCells = !__flowkeep_call_offset;
}

static inline Slot *findVariable(void) {
  if (__flowkeep_call_offset)
    return (Slot *)((char *)__builtin_thread_pointer() +
                    __flowkeep_call_offset);
  if (!UsesCells)
    return NULL;
  char *Thread = __builtin_thread_pointer();
  const uint64_t Home =
      ((uintptr_t)Thread * (uint64_t)0x9e3779b97f4a7c15U) >> (64 - CellBits);
  for (unsigned Probe = 0; Probe != MaxProbes; ++Probe) {
    struct Cell *Cell = &Cells[Home ^ Probe];
    char *Owner = __atomic_load_n(&Cell->Thread, __ATOMIC_RELAXED);
    if (Owner == Thread || (!Owner && __atomic_compare_exchange_n(
                                          &Cell->Thread, &Owner, Thread, 0,
                                          __ATOMIC_RELAXED, __ATOMIC_RELAXED)))
      return &Cell->Variable;
  }
  return NULL;
}

void __flowkeep_give_call(Slot Given) {
  Slot *Variable = findVariable();
  if (Variable)
    *Variable = Given;
}

/* Returns null if no call was given. */
Slot __flowkeep_take_call(void) {
  Slot *Variable = findVariable();
  if (!Variable)
    return NULL;
  Slot Given = *Variable;
  *Variable = NULL;
  return Given;
}
