/* A side file holds counts that are not yet in its profile. A running program
   has its counters mapped onto one, so they outlive any way in which it ends.
   The runtime and the reader share this. docs/formats.md describes the file,
   and how its counts move into the profile just once. */

#ifndef FLOWKEEP_RUNTIME_FORMAT_SIDEFILE_H
#define FLOWKEEP_RUNTIME_FORMAT_SIDEFILE_H

#include "Format/Image.h"

#ifdef __cplusplus
extern "C" {
#endif

#define FLOWKEEP_SIDE_MAGIC "\377FKSIDE\n"
/* Each follows the profile's name, a dot and an id. */
#define FLOWKEEP_SIDE_SUFFIX ".counts"
#define FLOWKEEP_UNFINISHED_SUFFIX ".unfinished"

enum {
  FlowKeepSideVersion = 1,
  FlowKeepIdDigits = 16,
  /* What the name of a side file or an unfinished one adds, and a zero. */
  FlowKeepSuffixSize = 1 + FlowKeepIdDigits + sizeof FLOWKEEP_UNFINISHED_SUFFIX,
  FlowKeepNameSize = 256
};

/* It is followed by the layout: each unit's header, its sources, and an
   entry for each target. Then come the units' descriptors. With no units, the
   layout is a profile. */
struct FlowKeepSideHeader {
  /* This is written last. */
  char Magic[FlowKeepMagicSize];
  uint64_t Version;
  /* Of the fields from here to PoolAddress, and of the layout. */
  uint64_t Checksum;
  uint64_t NumUnits;
  uint64_t LayoutSize;
  /* The units' data is followed by the pool, and that by the journal. */
  uint64_t DataOffset;
  uint64_t DataSize;
  uint64_t PoolSize;
  /* Where the program had them. */
  uint64_t DataAddress;
  uint64_t PoolAddress;

  /* The processes that count here and have not stopped in a call. */
  uint64_t NumRunning;
  uint64_t IsInexact;
  /* The path tables went elsewhere, so their counts are not missing. */
  uint64_t HasSavedPaths;
  /* Locking it failed, so a free lock does not show that it is out of use. */
  uint64_t HasNoLock;
  /* The id of an unfinished profile that has these counts, or zero. Once that
     file is gone, it has become the profile. */
  uint64_t Claim;
  /* If there is a journal, the claim is for its entries alone. */
  uint64_t JournalSize;
  /* How many of them have been taken out of their words. */
  uint64_t JournalDone;
  /* The address of the newest FlowKeepDeposit in the pool, or zero. */
  uint64_t Deposits;
};

struct FlowKeepSideUnit {
  uint64_t NumSources;
  uint64_t NumTargets;
  uint64_t DescriptorWords;
  uint64_t DataWords;
  uint64_t DataAddress;
  uint64_t DescriptorChecksum;
};

uint64_t __flowkeep_side_checksum(const struct FlowKeepSideHeader *Header);

/* Returns 0, ENOTSUP for a newer version, or EILSEQ. A file must pass this
   before the next two calls. */
int __flowkeep_check_side_file(const char *Bytes, size_t Size);

/* Takes what is left of the journal out of the counters. */
void __flowkeep_apply_journal(char *Bytes, size_t Size);

/* Adds the counts to Sum, whatever the file's claim. Returns 0, ENOMEM,
   EOVERFLOW or EILSEQ. */
int __flowkeep_read_side_file(char *Bytes, struct FlowKeepSum *Sum);

/* Writes Profile, a dot, Id and Suffix to Name. */
void __flowkeep_side_name(char *Name, const char *Profile, uint64_t Id,
                          const char *Suffix);
/* If Name is such a name, returns the length of its profile's, and sets Id.
   Otherwise returns 0. */
size_t __flowkeep_parse_side_name(const char *Name, const char *Suffix,
                                  uint64_t *Id);

#ifdef __cplusplus
}
#endif

#endif
