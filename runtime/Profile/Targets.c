#include "Profile/Targets.h"
#include "Format/Records.h"

const struct FlowKeepBuffer *
__flowkeep_list_targets(const struct FlowKeepSession *Session) {
  struct FlowKeepBuffer *All = &Session->Common->Targets;
  if (Session->Common->HasTargets)
    return All;
  const struct FlowKeepInstance *Instance = NULL;
  for (unsigned Index = 0;
       (Instance = __flowkeep_next_instance(Session, &Index));)
    for (const struct FlowKeepUnit *Unit = Instance->Units; Unit;
         Unit = Unit->Next)
      for (uint64_t I = 0; I != Unit->NumTargets; ++I)
        __flowkeep_append(
            All,
            &(Entry){(uintptr_t)Unit->Targets[I].Address, Unit->Targets[I].Key},
            sizeof(Entry));
  if (!sortBuffer(All, byKey))
    __flowkeep_free(All);
  Session->Common->HasTargets = 1;
  return All;
}

static void nameTable(const struct FlowKeepTable *Table,
                      const struct FlowKeepBuffer *Targets) {
  for (struct FlowKeepSegment *Segment =
           __atomic_load_n(&Table->Newest, __ATOMIC_ACQUIRE);
       Segment; Segment = Segment->Older)
    for (uint64_t I = 0; I <= Segment->Mask; ++I) {
      Entry *Slot = (Entry *)(Segment + 1) + I;
      const uint64_t Address = Slot->Key ^ FLOWKEEP_KEY_MASK;
      if (Slot->Key && !(Address & FLOWKEEP_TARGET_BIT))
        __atomic_store_n(&Slot->Key,
                         __flowkeep_target_key((const Entry *)Targets->Bytes,
                                               Targets->Size / sizeof(Entry),
                                               Address) ^
                             FLOWKEEP_KEY_MASK,
                         __ATOMIC_RELAXED);
    }
}

void __flowkeep_name_targets(const struct FlowKeepSession *Session,
                             const struct FlowKeepInstance *Instance) {
  const struct FlowKeepBuffer *Targets = __flowkeep_list_targets(Session);
  for (const struct FlowKeepUnit *Unit = Instance->Units; Unit;
       Unit = Unit->Next)
    for (uint64_t I = 0; I != Unit->NumSources; ++I)
      if (Unit->Sources[I].Storage == FlowKeepAddressTable)
        nameTable((const struct FlowKeepTable *)(Unit->Data +
                                                 Unit->Sources[I].DataOffset),
                  Targets);
}

void __flowkeep_forget_targets(const struct FlowKeepSession *Session) {
  const struct FlowKeepInstance *Instance = NULL;
  for (unsigned Index = 0;
       Session->Common->NumJustFinished &&
       (Instance = __flowkeep_next_instance(Session, &Index));)
    __flowkeep_name_targets(Session, Instance);
  __flowkeep_free(&Session->Common->Targets);
  Session->Common->HasTargets = 0;
  Session->Common->NumJustFinished = 0;
}
