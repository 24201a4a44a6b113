#include "Peers.h"
#include <link.h>
#include <string.h>

#define NOTE_NAME "FlowKeep v1"

/* The note's four bytes are the distance from them to this copy's peer. */
__asm__(".pushsection .note.flowkeep,\"a\",%note\n"
        ".balign 4\n"
        ".long 12, 4, 1\n"
        ".asciz \"" NOTE_NAME "\"\n"
        ".long __flowkeep_self - .\n"
        ".popsection");

struct Visitor {
  void (*Visit)(const struct FlowKeepPeer *, void *);
  void *Context;
};

static void searchNotes(const char *At, const char *End, size_t Alignment,
                        const struct Visitor *V) {
  const size_t Mask = Alignment - 1;
  while (End - At >= (ptrdiff_t)sizeof(ElfW(Nhdr))) {
    const ElfW(Nhdr) *Note = (const ElfW(Nhdr) *)At;
    const char *Contents =
        At + ((sizeof *Note + Note->n_namesz + Mask) & ~Mask);
    At = Contents + ((Note->n_descsz + Mask) & ~Mask);
    if (At <= End && Note->n_namesz == sizeof NOTE_NAME && Note->n_type == 1 &&
        memcmp(Note + 1, NOTE_NAME, sizeof NOTE_NAME) == 0)
      V->Visit(
          (const struct FlowKeepPeer *)(Contents + *(const int32_t *)Contents),
          V->Context);
  }
}

static int searchObject(struct dl_phdr_info *Object, size_t Size, void *V) {
  (void)Size;
  for (const ElfW(Phdr) *Segment = Object->dlpi_phdr;
       Segment != Object->dlpi_phdr + Object->dlpi_phnum; ++Segment) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    const char *Start = (const char *)(Object->dlpi_addr + Segment->p_vaddr);
    if (Segment->p_type == PT_NOTE)
      searchNotes(Start, Start + Segment->p_memsz,
                  Segment->p_align == 8 ? 8 : 4, V);
  }
  return 0;
}

void __flowkeep_for_each_peer(void (*Visit)(const struct FlowKeepPeer *,
                                            void *),
                              void *Context) {
  struct Visitor V = {Visit, Context};
  dl_iterate_phdr(searchObject, &V);
}
