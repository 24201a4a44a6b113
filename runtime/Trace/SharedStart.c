/* The loader runs ifunc resolvers before it fills in thread-local storage, and
   they may call traced code. It relocates this library before those that need
   it, so the resolver here runs before theirs. */

#include "Trace/Runtime.h"

static void doNothing(void) {}

__attribute__((used)) static void (*resolve(void))(void) {
  __flowkeep_trace_idle();
  return doNothing;
}

static void resolved(void) __attribute__((ifunc("resolve")));
__attribute__((used)) static void (*const Reference)(void) = resolved;
