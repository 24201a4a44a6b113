/* Every executable and shared library has a hidden copy of the runtime, so that
   a library's counts are written before dlclose unmaps them. The copies find
   each other through ELF notes, which no linker flag hides. */

#ifndef FLOWKEEP_RUNTIME_PEERS_H
#define FLOWKEEP_RUNTIME_PEERS_H

#include "ProfileFormat.h"

/* Copies from other releases read this too: only add to its end. */
struct FlowKeepPeer {
  struct FlowKeepUnit *Units;
  int (*Dump)(void);
  void (*Reset)(void);
  int HasFinished;
};

extern struct FlowKeepPeer __flowkeep_self;

/* Visits this copy too. No library is unloaded meanwhile. */
void __flowkeep_for_each_peer(void (*Visit)(const struct FlowKeepPeer *,
                                            void *),
                              void *Context);

#endif
