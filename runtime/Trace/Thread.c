#include "Trace/Thread.h"
#include "Trace/Sink.h"
#include <string.h>
#include <sys/mman.h>

/* A thread's mapping starts with the thread. Its buffers follow, each on a
   boundary of Stride, and with room for a last group to run over. */
enum {
  Stride = 2 * FlowKeepBufferBytes,
  BufferWords = FlowKeepBufferBytes / 8
};
static const size_t MappingBytes = (size_t)Stride * (FlowKeepNumBuffers + 1);

static uint64_t *bufferAfter(const void *Start, size_t Index) {
  const size_t ToBoundary = Stride - ((uintptr_t)Start % Stride);
  return (uint64_t *)((const char *)Start + ToBoundary + (Index * Stride));
}

struct FlowKeepThread *__flowkeep_new_thread(uint32_t Number) {
  struct FlowKeepThread *Thread =
      mmap(NULL, MappingBytes, PROT_READ | PROT_WRITE,
           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (Thread == MAP_FAILED)
    return NULL;
  /* One huge page would be most of the mapping, which is seldom touched. */
  madvise(Thread, MappingBytes, MADV_NOHUGEPAGE);
  Thread->Number = Number;
  return Thread;
}

uintptr_t __flowkeep_first_cursor(const struct FlowKeepThread *Thread) {
  return (uintptr_t)bufferAfter(Thread, 0);
}

uintptr_t __flowkeep_idle_cursor(void) {
  static char Idle[2 * Stride];
  return (uintptr_t)bufferAfter(Idle, 0);
}

/* Room is zero until a probe writes it. Returns the words that were sunk. */
static size_t sinkRun(const struct FlowKeepThread *Thread, uint64_t *Start,
                      const uint64_t *End) {
  const size_t Words =
      (size_t)(__flowkeep_sink(Start, End, Thread->Number) - Start);
  memset(Start, 0, 8 * Words);
  return Words;
}

/* Returns the words that were skipped. Adds the others to *Sunk. */
static size_t sinkAroundGaps(const struct FlowKeepThread *Thread, uint64_t *At,
                             const uint64_t *End, size_t *Sunk) {
  size_t Skipped = 0;
  while (At < End) {
    const int IsFinished = (int)(*At >> 63);
    const size_t Words =
        IsFinished ? sinkRun(Thread, At, End) : 1 + flowkeepCountOf(*At);
    *(IsFinished ? Sunk : &Skipped) += Words;
    At += Words;
  }
  return Skipped;
}

void __flowkeep_drain_thread(struct FlowKeepThread *Thread) {
  uint64_t *Buffer = bufferAfter(Thread, Thread->Current);
  Thread->Drained +=
      sinkRun(Thread, Buffer + Thread->Drained, Buffer + BufferWords);
}

/* For a probe that will never go on, since its handler jumped out. */
static void giveUp(struct FlowKeepThread *Thread, unsigned Index) {
  if (!Thread->Owed[Index])
    return;
  __flowkeep_count_lost(1);
  memset(bufferAfter(Thread, Index), 0,
         8 * (size_t)(BufferWords + FlowKeepMaxWords));
  Thread->Owed[Index] = 0;
}

uintptr_t __flowkeep_flush_thread(struct FlowKeepThread *Thread,
                                  uintptr_t Cursor) {
  for (unsigned I = 0; I != FlowKeepNumBuffers; ++I)
    if (Thread->Owed[I]) {
      size_t Paid = 0;
      uint64_t *Aside = bufferAfter(Thread, I);
      sinkAroundGaps(Thread, Aside, Aside + BufferWords, &Paid);
      Thread->Owed[I] -= Paid < Thread->Owed[I] ? Paid : Thread->Owed[I];
    }

  uint64_t *Buffer = bufferAfter(Thread, Thread->Current);
  size_t Taken = (Cursor - (uintptr_t)Buffer) / 8, Sunk = 0;
  Thread->Owed[Thread->Current] = sinkAroundGaps(
      Thread, Buffer + Thread->Drained,
      Buffer + (Taken < BufferWords ? Taken : BufferWords), &Sunk);
  Thread->Drained = 0;
  /* With none free, the search ends one past where it began. */
  for (unsigned Tries = 0;
       Thread->Owed[Thread->Current] && Tries <= FlowKeepNumBuffers; ++Tries)
    Thread->Current = (Thread->Current + 1) % FlowKeepNumBuffers;
  giveUp(Thread, Thread->Current);
  return (uintptr_t)bufferAfter(Thread, Thread->Current);
}

void __flowkeep_free_thread(struct FlowKeepThread *Thread) {
  for (unsigned I = 0; I != FlowKeepNumBuffers; ++I)
    __flowkeep_count_lost(Thread->Owed[I] != 0);
  munmap(Thread, MappingBytes);
}
