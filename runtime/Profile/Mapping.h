/* Maps a side file over this copy's counters and its pool. No address changes,
   so probes know nothing of it. No descriptor is kept. */

#ifndef FLOWKEEP_RUNTIME_PROFILE_MAPPING_H
#define FLOWKEEP_RUNTIME_PROFILE_MAPPING_H

#include "Profile/Instances.h"

#if defined(__x86_64__) || defined(__i386__)
#define FLOWKEEP_LARGEST_PAGE 4096
#else
#define FLOWKEEP_LARGEST_PAGE 65536
#endif

extern union FlowKeepHeaderPage {
  struct FlowKeepSideHeader Header;
  char Bytes[FLOWKEEP_LARGEST_PAGE];
} __flowkeep_header;

/* Moves the counts so far into a new side file. Returns 0, or an errno value
   if they stay in memory. */
int __flowkeep_map_counters(void);

/* In the child of a fork: moves to zeros of its own, in a new side file if that
   can be made. Returns whether the counters have moved. */
int __flowkeep_map_for_child(void);

/* Whether a child could make its side file now. */
int __flowkeep_can_map_again(void);

/* Whether the process has entered a sandbox or changed its root since Instance
   got its side file. Opening a file may then end it, or find another. */
int __flowkeep_is_confined(const struct FlowKeepInstance *Instance);

#endif
