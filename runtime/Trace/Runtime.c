/* Follows the life of the process and its threads, and holds the one lock. */

#include "Trace/Runtime.h"
#include "Common/Shelter.h"
#include "Trace/Catalog.h"
#include "Trace/File.h"
#include "Trace/Sink.h"
#include "Trace/Thread.h"
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#pragma weak flowkeep_trace_handler

/* It looks full, so that the first probe of a thread calls for a buffer. */
enum { NoBuffer = FlowKeepBufferBytes };
_Thread_local uintptr_t __flowkeep_trace_cursor = NoBuffer;

static _Thread_local struct {
  struct FlowKeepThread *Thread;
  uint32_t Number;
  /* The runtime has called code that may itself be traced. */
  int IsInside;
} Own __attribute__((tls_model("initial-exec")));

static pthread_mutex_t Lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_key_t Farewell;
static struct FlowKeepThread *Threads;
static uint32_t NumThreads;
static pid_t Process;
static char *IsParent;

struct Visit {
  struct FlowKeepShelter Shelter;
  uintptr_t Cursor;
};

static void endThread(void *Unused);
static void startChild(void);

static void stepIn(struct Visit *V) {
  __flowkeep_take_shelter(&V->Shelter);
  Own.IsInside = 1;
  V->Cursor = __flowkeep_trace_cursor;
  __flowkeep_trace_cursor = __flowkeep_idle_cursor();
  /* _Fork() and a bare clone() run no handlers. The kernel clears this page for
     them, but not for vfork(), whose child shares the parent's memory. */
  if (IsParent && !*IsParent) {
    startChild();
    V->Cursor = NoBuffer;
    __flowkeep_trace_cursor = __flowkeep_idle_cursor();
  }
}

static void stepOut(const struct Visit *V) {
  __flowkeep_trace_cursor = V->Cursor;
  Own.IsInside = 0;
  __flowkeep_leave_shelter(&V->Shelter);
}

static void enter(struct Visit *V) {
  for (stepIn(V); __flowkeep_try_lock(&Lock); stepIn(V))
    stepOut(V);
  __flowkeep_trace_shelter = &V->Shelter;
  /* The program's handler may never return. */
  if (flowkeep_trace_handler)
    __flowkeep_admit_termination(&V->Shelter);
  if (!Process) {
    char *Page = mmap(NULL, 1, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (Page != MAP_FAILED && !madvise(Page, 1, MADV_WIPEONFORK))
      *(IsParent = Page) = 1;
    Process = getpid();
    pthread_key_create(&Farewell, endThread);
    pthread_atfork(NULL, NULL, startChild);
    (void)at_quick_exit(__flowkeep_trace_finish);
    __flowkeep_open_sink();
  }
  __flowkeep_list_tables();
}

static void leave(const struct Visit *V) {
  pthread_mutex_unlock(&Lock);
  stepOut(V);
}

/* libc frees memory after the last destructor of a thread, and a traced free()
   then starts it again. */
static void sweepThreads(void) {
  for (struct FlowKeepThread **Link = &Threads; *Link;) {
    struct FlowKeepThread *Each = *Link;
    if (Each->EndingTask && tgkill(Process, Each->EndingTask, 0)) {
      __flowkeep_drain_thread(Each);
      *Link = Each->Next;
      __flowkeep_free_thread(Each);
    } else {
      Link = &Each->Next;
    }
  }
}

static uintptr_t startThread(void) {
  const int IsEnding = Own.Number != 0;
  sweepThreads();
  if (!Own.Number)
    Own.Number = ++NumThreads;
  Own.Thread = __flowkeep_new_thread(Own.Number);
  if (!Own.Thread) {
    __flowkeep_count_lost(1);
    return __flowkeep_idle_cursor();
  }
  Own.Thread->EndingTask = IsEnding ? gettid() : 0;
  Own.Thread->Next = Threads;
  Threads = Own.Thread;
  pthread_setspecific(Farewell, Own.Thread);
  return __flowkeep_first_cursor(Own.Thread);
}

static void dropThread(struct Visit *V) {
  if (!Own.Thread)
    return;
  __flowkeep_flush_thread(Own.Thread, V->Cursor);
  struct FlowKeepThread **Link = &Threads;
  while (*Link != Own.Thread)
    Link = &(*Link)->Next;
  *Link = Own.Thread->Next;
  __flowkeep_free_thread(Own.Thread);
  Own.Thread = NULL;
  V->Cursor = NoBuffer;
}

/* Another key's destructor may be traced, and start the thread again. */
static void endThread(void *Unused) {
  (void)Unused;
  struct Visit V;
  enter(&V);
  dropThread(&V);
  leave(&V);
}

/* The parent writes what was in the buffers. They stay mapped, in case a signal
   handler forked, and the probe that it interrupted goes on. */
static void startChild(void) {
  pthread_mutex_init(&Lock, NULL);
  Process = getpid();
  if (IsParent)
    *IsParent = 1;
  Threads = Own.Thread = NULL;
  NumThreads = Own.Number = 0;
  __flowkeep_trace_cursor = NoBuffer;
  __flowkeep_fork_sink();
}

static void drainAll(struct Visit *V) {
  if (Own.Thread)
    V->Cursor = __flowkeep_flush_thread(Own.Thread, V->Cursor);
  for (struct FlowKeepThread *Each = Threads; Each; Each = Each->Next)
    __flowkeep_drain_thread(Each);
}

void __flowkeep_trace_idle(void) {
  Own.IsInside = 1;
  __flowkeep_trace_cursor = __flowkeep_idle_cursor();
}

/* This is for a loader that set up the storage before the call above. */
__attribute__((constructor(0))) static void stopIdling(void) {
  if (Own.IsInside)
    __flowkeep_trace_cursor = NoBuffer;
  Own.IsInside = 0;
}

void __flowkeep_trace_flush(void) {
  if (Own.IsInside) {
    __flowkeep_trace_cursor = __flowkeep_idle_cursor();
    return;
  }
  struct Visit V;
  enter(&V);
  V.Cursor = Own.Thread ? __flowkeep_flush_thread(Own.Thread, V.Cursor)
                        : startThread();
  leave(&V);
}

void __flowkeep_trace_register_v1(const char *Tables, const char *End) {
  __flowkeep_queue_tables(Tables, End);
  if (Own.IsInside)
    return;
  struct Visit V;
  if (!Process) {
    enter(&V);
    leave(&V);
    return;
  }
  /* The loader holds its lock here, and a handler may be waiting for that with
     ours. So there is just one attempt, which keeps the queue from growing when
     a library is loaded again and again. */
  stepIn(&V);
  if (!__flowkeep_try_lock(&Lock)) {
    __flowkeep_list_tables();
    pthread_mutex_unlock(&Lock);
  }
  stepOut(&V);
}

void __flowkeep_trace_enable(int IsOn) {
  if (Own.IsInside) {
    __flowkeep_switch_sink(IsOn);
    return;
  }
  struct Visit V;
  enter(&V);
  drainAll(&V);
  __flowkeep_switch_sink(IsOn);
  leave(&V);
}

void __flowkeep_trace_finish(void) {
  /* The child of a vfork shares the parent's memory. */
  if (Own.IsInside || Process != getpid())
    return;
  struct Visit V;
  enter(&V);
  drainAll(&V);
  for (unsigned I = 0; Own.Thread && I != FlowKeepNumBuffers; ++I)
    __flowkeep_count_lost(Own.Thread->Owed[I] != 0);
  __flowkeep_close_sink();
  __flowkeep_release_trace();
  leave(&V);
}

/* Runs after the destructors of all that is traced. */
__attribute__((destructor(1))) static void finish(void) {
  __flowkeep_trace_finish();
}
