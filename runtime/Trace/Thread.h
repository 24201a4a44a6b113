/* The buffers of one thread.

   A signal may arrive after a probe has taken its room and before it has filled
   it. If the handler then fills the buffer, that room must stay the probe's. So
   the buffer is set aside, and the thread goes on in another. */

#ifndef FLOWKEEP_RUNTIME_TRACE_THREAD_H
#define FLOWKEEP_RUNTIME_TRACE_THREAD_H

#include "Format/TraceFormat.h"

enum { FlowKeepNumBuffers = 4 };

struct FlowKeepThread {
  struct FlowKeepThread *Next;
  uint32_t Number;
  /* Its id, if it may end without notice. */
  int EndingTask;
  unsigned Current;
  /* How much of the current buffer has gone to the sink. */
  size_t Drained;
  /* The words in each buffer that interrupted probes have yet to write. */
  size_t Owed[FlowKeepNumBuffers];
};

/* Null if there is no memory. */
struct FlowKeepThread *__flowkeep_new_thread(uint32_t Number);
void __flowkeep_free_thread(struct FlowKeepThread *Thread);

/* Sinks what is finished so far. The thread may be running. */
void __flowkeep_drain_thread(struct FlowKeepThread *Thread);
/* On the thread itself: sinks all up to Cursor, and returns the next cursor. */
uintptr_t __flowkeep_flush_thread(struct FlowKeepThread *Thread,
                                  uintptr_t Cursor);
/* Where a new thread's cursor starts. */
uintptr_t __flowkeep_first_cursor(const struct FlowKeepThread *Thread);
/* A buffer that nothing reads. */
uintptr_t __flowkeep_idle_cursor(void);

#endif
