/* An indirect call records an address, and the profile needs the key of the
   function there. The function may be in another library, which may be unloaded
   first, and whose address a later one may get. */

#ifndef FLOWKEEP_RUNTIME_PROFILE_TARGETS_H
#define FLOWKEEP_RUNTIME_PROFILE_TARGETS_H

#include "Profile/Instances.h"

/* Returns an entry with the address and the key of each function of each copy,
   in order. It is kept until another copy joins. */
const struct FlowKeepBuffer *
__flowkeep_list_targets(const struct FlowKeepSession *Session);

/* Replaces the addresses in the tables of Instance with keys. */
void __flowkeep_name_targets(const struct FlowKeepSession *Session,
                             const struct FlowKeepInstance *Instance);

/* For when a copy has joined. */
void __flowkeep_forget_targets(const struct FlowKeepSession *Session);

#endif
