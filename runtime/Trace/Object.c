/* The part of the runtime that every traced executable and library has its own
   copy of. */

#include "Format/TraceFormat.h"
#include "Trace/Runtime.h"
#include "Trace/Target.h"
#include <sys/syscall.h>
#include <unistd.h>

extern const char FirstTable[] __asm__("__start_" FLOWKEEP_TABLE_SECTION)
    __attribute__((weak, visibility("hidden")));
extern const char EndOfTables[] __asm__("__stop_" FLOWKEEP_TABLE_SECTION)
    __attribute__((weak, visibility("hidden")));

void __flowkeep_register_tables(void) {
  __flowkeep_trace_register_v1(FirstTable, EndOfTables);
}

/* `flowkeep cc` links these in place of the calls that skip destructors, which
   is how the child of a fork usually ends. */
// NOLINTBEGIN(readability-identifier-naming)
__attribute__((weak)) void __wrap__exit(int Status) {
  __flowkeep_trace_finish();
  for (;;)
    syscall(SYS_exit_group, Status);
}
__attribute__((weak)) void __wrap__Exit(int Status) { __wrap__exit(Status); }
// NOLINTEND(readability-identifier-naming)
