/* For programs that are built with `flowkeep cc --trace`, and for whatever
   takes their accesses. docs/tracing.md explains both. */

#ifndef FLOWKEEP_TRACE_H
#define FLOWKEEP_TRACE_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Traces hold these numbers, so new ones go at the end. */
enum {
  FlowKeepPlain,
  FlowKeepAtomic,
  /* A memory intrinsic, or an argument that is passed by copy. */
  FlowKeepBulk,
  /* Of a masked or gathered vector. */
  FlowKeepLane,
  FlowKeepSpill,
  FlowKeepReload,
  FlowKeepPush,
  FlowKeepPop,
  /* The return address is written, and read. */
  FlowKeepCall,
  FlowKeepReturn,
  FlowKeepThreadLocal,
  /* One step of a string instruction. */
  FlowKeepString,
  /* An instruction ran whose accesses are not known. It has no address. */
  FlowKeepUnrecorded
};

/* Later releases may add fields at the end. */
struct FlowKeepAccess {
  uint64_t Address;
  uint64_t Size;
  /* The Size bytes that were read or written, or null. They last only for the
     call that is given them. */
  const void *Value;
  /* The linker's name. */
  const char *Function;
  /* The opcode, and its position among the function's instructions. */
  const char *Instruction;
  uint32_t Position;
  /* Zero without debug info. */
  uint32_t Line;
  const char *File;
  /* Sites are numbered from 0 and threads from 1, as they turn up. */
  uint32_t Site;
  uint32_t Thread;
  uint8_t Kind;
  uint8_t IsWrite;
};

/* A program that defines this gets its accesses, and writes no trace. They come
   late and in bursts, in each thread's order, one call at a time, with signals
   blocked, except that SIGTERM and the like still end a program that does not
   catch them. The handler's own accesses are left out. */
__attribute__((visibility("default"))) void
flowkeep_trace_handler(const struct FlowKeepAccess *Access);

__attribute__((weak, visibility("default"))) void __flowkeep_trace_enable(int);

/* These act on all threads, and do nothing in a build that is not traced. */
static inline void flowkeep_trace_start(void) {
  if (__flowkeep_trace_enable)
    __flowkeep_trace_enable(1);
}

/* On return, the file or the handler has every access so far. */
static inline void flowkeep_trace_stop(void) {
  if (__flowkeep_trace_enable)
    __flowkeep_trace_enable(0);
}

#ifdef __cplusplus
}
#endif

#endif
