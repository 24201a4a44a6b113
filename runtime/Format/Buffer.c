#include "Format/Buffer.h"
#include <sys/mman.h>

enum { FirstCapacity = 1 << 16 };

void *__flowkeep_grow(struct FlowKeepBuffer *Buffer, size_t More) {
  size_t Size = Buffer->Size + More;
  if (Size > Buffer->Capacity || !Buffer->Bytes) {
    size_t Capacity = Size + (Size / 4) + FirstCapacity;
    void *Bytes = Buffer->Bytes ? mremap(Buffer->Bytes, Buffer->Capacity,
                                         Capacity, MREMAP_MAYMOVE)
                                : mmap(NULL, Capacity, PROT_READ | PROT_WRITE,
                                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (Bytes == MAP_FAILED)
      return NULL;
    Buffer->Bytes = Bytes;
    Buffer->Capacity = Capacity;
  }
  Buffer->Size = Size;
  return Buffer->Bytes + Size - More;
}

void __flowkeep_free(struct FlowKeepBuffer *Buffer) {
  if (Buffer->Bytes)
    munmap(Buffer->Bytes, Buffer->Capacity);
  *Buffer = (struct FlowKeepBuffer){0};
}
