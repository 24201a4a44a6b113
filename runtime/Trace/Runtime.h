/* The calls between each traced executable or library, and the one runtime of
   the process. */

#ifndef FLOWKEEP_RUNTIME_TRACE_RUNTIME_H
#define FLOWKEEP_RUNTIME_TRACE_RUNTIME_H

#include <stdint.h>

#pragma GCC visibility push(default)

/* Where this thread's next group goes. A probe advances it in one step,
   which a signal cannot split. */
extern _Thread_local uintptr_t __flowkeep_trace_cursor
    __attribute__((tls_model("initial-exec")));

void __flowkeep_trace_register_v1(const char *Tables, const char *End);
/* Empties this thread's buffer, or gives it its first. */
void __flowkeep_trace_flush(void);
void __flowkeep_trace_finish(void);

#pragma GCC visibility pop

/* Has probes write to a buffer that nothing reads, until libc sets up this
   thread's storage. It calls no function of libc. */
void __flowkeep_trace_idle(void);

#endif
