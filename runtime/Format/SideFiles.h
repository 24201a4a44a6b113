/* The side files of one profile. Whoever reads or claims them holds the
   profile's lock. A process holds the lock of its own side file for as long as
   it has it mapped. */

#ifndef FLOWKEEP_RUNTIME_FORMAT_SIDEFILES_H
#define FLOWKEEP_RUNTIME_FORMAT_SIDEFILES_H

#include "Format/SideFile.h"

#ifdef __cplusplus
extern "C" {
#endif

struct FlowKeepSideFiles {
  int Folder;
  /* The profile's name in it. */
  const char *Profile;
  /* The ids of the side files, and of unfinished profiles. */
  struct FlowKeepBuffer Ids;
  struct FlowKeepBuffer UnfinishedIds;
  /* The files that are held. */
  struct FlowKeepBuffer Held;
  /* Some file that is not held may have a claim. */
  int HasOtherClaims;
  /* The file that was last worked on. */
  char Name[FlowKeepNameSize + FlowKeepSuffixSize];
};

/* Path must have no link at its end, and outlive Files. A folder that cannot be
   listed has no side files. */
void __flowkeep_list_side_files(struct FlowKeepSideFiles *Files,
                                const char *Path);
void __flowkeep_close_side_files(struct FlowKeepSideFiles *Files);

/* Adds to Sum what the files have and the profile does not. It changes no file.
   Returns 0 or an errno value, which is about the file Files->Name. */
int __flowkeep_read_side_files(struct FlowKeepSideFiles *Files,
                               struct FlowKeepSum *Sum);

/* Holds each file that no process counts in any more, and adds it to Sum unless
   that is null. It passes over those that it cannot read or change. Returns
   the number that are still in use. */
size_t __flowkeep_hold_side_files(struct FlowKeepSideFiles *Files,
                                  struct FlowKeepSum *Sum, int *Error);

/* Claims the held files for an unfinished profile, or with 0 releases them. */
void __flowkeep_claim_side_files(struct FlowKeepSideFiles *Files, uint64_t Id);
/* Removes the held files, once the profile has their counts. */
void __flowkeep_remove_side_files(struct FlowKeepSideFiles *Files);
/* Gives the held files to another profile in the folder. Returns how many. */
size_t __flowkeep_rename_side_files(struct FlowKeepSideFiles *Files,
                                    const char *Profile);

#ifdef __cplusplus
}
#endif

#endif
