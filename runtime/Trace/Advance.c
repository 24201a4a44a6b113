/* How an IR probe takes its room. On x86-64 it does that inline instead. */

#include "Format/TraceFormat.h"
#include "Trace/Runtime.h"

/* An ifunc resolver may call traced code before the cursor exists. Were the
   flag not volatile, the compiler would run its constructor at build time. */
static volatile int HasStarted;
__attribute__((constructor(0))) static void start(void) { HasStarted = 1; }

uintptr_t __flowkeep_trace_advance_v1(uintptr_t Bytes) {
  enum { MaxBytes = 8 * (1 + FlowKeepMaxWords) };
  static _Alignas(8) char Unread[FlowKeepBufferBytes + MaxBytes];
  if (HasStarted)
    return __atomic_fetch_add(&__flowkeep_trace_cursor, Bytes,
                              __ATOMIC_RELAXED);
  /* Exactly one of these two addresses does not look like a full buffer. */
  const uintptr_t Room = (uintptr_t)Unread;
  return Room + (Room & FlowKeepBufferBytes);
}
