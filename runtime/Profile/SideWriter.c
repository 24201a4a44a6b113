#include "Profile/SideWriter.h"
#include "Format/System.h"
#include "Profile/Pool.h"
#include <string.h>
#include <sys/auxv.h>
#include <time.h>

typedef struct FlowKeepSideHeader Header;

uint64_t __flowkeep_new_id(void) {
  static uint64_t NumMade;
  struct timespec Now = {0};
  FLOWKEEP_CALL(clock_gettime, CLOCK_REALTIME, &Now);
  const uint64_t Parts[] = {(uint64_t)Now.tv_sec, (uint64_t)Now.tv_nsec,
                            (uint64_t)getpid(), (uintptr_t)&NumMade, ++NumMade};
  return flowkeepHash(Parts, sizeof Parts / 8, 0) | 1;
}

const char *__flowkeep_side_path(const char *Profile, uint64_t Id) {
  static char Path[PATH_MAX];
  __flowkeep_side_name(Path, Profile, Id, FLOWKEEP_SIDE_SUFFIX);
  return Path;
}

void __flowkeep_copy_rights(int Descriptor, const struct stat *Model) {
  if (FLOWKEEP_CALL(fchown, Descriptor, Model->st_uid, Model->st_gid))
    FLOWKEEP_CALL(fchown, Descriptor, (uid_t)-1, Model->st_gid);
  FLOWKEEP_CALL(fchmod, Descriptor, Model->st_mode & 0777);
}

int __flowkeep_create_side_file(const char *Profile,
                                struct FlowKeepNewSideFile *File) {
  enum { MaxTries = 8 };
  struct stat Model;
  int Error = statusOf(AT_FDCWD, Profile, &Model);
  if (Error || !S_ISREG(Model.st_mode))
    return Error ? Error : ESPIPE;
  Model.st_mode |= S_IRUSR | S_IWUSR;
  for (int Tries = 0; Tries != MaxTries; ++Tries) {
    File->Id = __flowkeep_new_id();
    File->Descriptor =
        openFile(AT_FDCWD, __flowkeep_side_path(Profile, File->Id),
                 O_RDWR | O_CREAT | O_EXCL, S_IRUSR | S_IWUSR);
    if (File->Descriptor < 0)
      return errno;
    /* Until it is locked, another process may take it for one that a kill left
       incomplete, and remove it. */
    Error = tryLock(File->Descriptor, LOCK_EX);
    struct stat Own;
    if (Error != EWOULDBLOCK && !statusOf(File->Descriptor, "", &Own) &&
        Own.st_nlink) {
      File->HasNoLock = Error != 0;
      __flowkeep_copy_rights(File->Descriptor, &Model);
      return 0;
    }
    closeFile(File->Descriptor);
  }
  return EBUSY;
}

int __flowkeep_complete_side_file(const char *Profile,
                                  const struct FlowKeepNewSideFile *File,
                                  int Error) {
  if (!Error)
    Error =
        writeAt(File->Descriptor, FLOWKEEP_SIDE_MAGIC, FlowKeepMagicSize, 0);
  if (Error)
    removeFile(AT_FDCWD, __flowkeep_side_path(Profile, File->Id));
  closeFile(File->Descriptor);
  return Error;
}

/* Text has room for the header, and then the layout. */
static int writeStart(int Descriptor, Header *H, struct FlowKeepBuffer *Text) {
  H->Version = FlowKeepSideVersion;
  H->LayoutSize = Text->Size - sizeof *H;
  *(Header *)Text->Bytes = *H;
  ((Header *)Text->Bytes)->Checksum =
      __flowkeep_side_checksum((Header *)Text->Bytes);
  return writeAt(Descriptor, Text->Bytes, Text->Size, 0);
}

static int describeUnit(struct FlowKeepBuffer *Text,
                        const struct FlowKeepUnit *Unit) {
  const struct FlowKeepSideUnit Own = {
      Unit->NumSources,
      Unit->NumTargets,
      Unit->DescriptorWords,
      Unit->DataWords,
      (uintptr_t)Unit->Data,
      flowkeepWideHash(Unit->Descriptors, Unit->DescriptorWords)};
  int Fits = __flowkeep_append(Text, &Own, sizeof Own) &&
             __flowkeep_append(Text, Unit->Sources,
                               Unit->NumSources * sizeof *Unit->Sources);
  for (uint64_t I = 0; I != Unit->NumTargets && Fits; ++I) {
    const struct FlowKeepEntry Target = {(uintptr_t)Unit->Targets[I].Address,
                                         Unit->Targets[I].Key};
    Fits = __flowkeep_append(Text, &Target, sizeof Target);
  }
  return Fits;
}

int __flowkeep_write_layout(int Descriptor, Header *H,
                            const struct FlowKeepUnit *Units) {
  struct FlowKeepBuffer Text = {0};
  int Fits = __flowkeep_grow(&Text, sizeof *H) != NULL;
  for (const struct FlowKeepUnit *Unit = Units; Unit && Fits;
       Unit = Unit->Next, ++H->NumUnits)
    Fits = describeUnit(&Text, Unit);
  int Error = Fits ? 0 : ENOMEM;
  size_t End = Text.Size;
  for (const struct FlowKeepUnit *Unit = Units; Unit && !Error;
       End += 8 * Unit->DescriptorWords, Unit = Unit->Next)
    Error =
        writeAt(Descriptor, Unit->Descriptors, 8 * Unit->DescriptorWords, End);
  const size_t Page = getauxval(AT_PAGESZ);
  H->DataOffset = (End + Page - 1) / Page * Page;
  if (!Error)
    Error = writeStart(Descriptor, H, &Text);
  __flowkeep_free(&Text);
  return Error;
}

int __flowkeep_write_side_records(const char *Profile,
                                  const struct FlowKeepBuffer *Image) {
  struct FlowKeepBuffer Sound = {0};
  struct FlowKeepBuffer Text = {0};
  struct FlowKeepNewSideFile File;
  int Error = __flowkeep_combine(&Sound, Image->Bytes, Image->Size, 1);
  if (!Error && !(__flowkeep_grow(&Text, sizeof(Header)) &&
                  __flowkeep_append(&Text, Sound.Bytes, Sound.Size)))
    Error = ENOMEM;
  if (!Error)
    Error = __flowkeep_create_side_file(Profile, &File);
  if (!Error)
    Error = __flowkeep_complete_side_file(
        Profile, &File,
        writeStart(File.Descriptor, &(Header){.DataOffset = Text.Size}, &Text));
  __flowkeep_free(&Sound);
  __flowkeep_free(&Text);
  return Error;
}

int __flowkeep_deposit(const struct FlowKeepInstance *Host,
                       const struct FlowKeepBuffer *Image) {
  Header *H = Host->State;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  const struct FlowKeepPool Pool = {(char *)(uintptr_t)H->PoolAddress,
                                    H->PoolSize};
  struct FlowKeepBuffer Sound = {0};
  const int Error = __flowkeep_combine(&Sound, Image->Bytes, Image->Size, 1);
  struct FlowKeepDeposit *New =
      Error || !Pool.Start || !__flowkeep_populate(Pool.Start, 1)
          ? NULL
          : __flowkeep_allocate_in(Pool, sizeof *New + Sound.Size);
  if (New) {
    *New = (struct FlowKeepDeposit){
        __atomic_load_n(&H->Deposits, __ATOMIC_RELAXED), 1, Sound.Size};
    memcpy(New + 1, Sound.Bytes, Sound.Size);
    while (!__atomic_compare_exchange_n(&H->Deposits, &New->Older,
                                        (uintptr_t)New, 0, __ATOMIC_RELEASE,
                                        __ATOMIC_RELAXED))
      ;
  }
  __flowkeep_free(&Sound);
  return New ? 0 : ENOSPC;
}

int __flowkeep_write_journal(const struct FlowKeepInstance *Instance) {
  Header *H = Instance->State;
  const int Descriptor =
      openFile(AT_FDCWD, __flowkeep_side_path(Instance->Path, Instance->SideId),
               O_WRONLY | O_NOFOLLOW, 0);
  if (Descriptor < 0)
    return errno;
  const int Error =
      writeAt(Descriptor, Instance->Journal.Bytes, Instance->Journal.Size,
              H->DataOffset + H->DataSize + H->PoolSize);
  closeFile(Descriptor);
  H->JournalDone = 0;
  H->JournalSize = Instance->Journal.Size / sizeof(struct FlowKeepEntry);
  return Error;
}
