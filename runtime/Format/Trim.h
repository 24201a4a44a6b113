/* Makes a profile smaller by giving up its coldest evidence. Edge counts stay
   whole. The runtime and `flowkeep trim` share this. */

#ifndef FLOWKEEP_RUNTIME_FORMAT_TRIM_H
#define FLOWKEEP_RUNTIME_FORMAT_TRIM_H

#include "Format/Image.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The heat of a record is the sum of its counts. */
struct FlowKeepTrim {
  /* A context loses its outermost calls until, with all the others that begin
     as it then does, it is as hot as this. */
  uint64_t MinHeat;
  /* A path or a value that is colder goes, and stays in its record's total. But
     each record keeps this many of its hottest. */
  uint64_t NumPaths;
  uint64_t NumValues;
};

/* Each takes a sum from __flowkeep_combine(), and returns what that does. */

/* Result must be empty. */
int __flowkeep_trim(const struct FlowKeepBuffer *Sum, struct FlowKeepTrim How,
                    struct FlowKeepBuffer *Result);

/* Trims a sum with contexts until it is under ten times the size that LLVM's
   profile of the same program would have. */
int __flowkeep_trim_to_default(struct FlowKeepBuffer *Sum);

#ifdef __cplusplus
}
#endif

#endif
