#include "Format/Buffer.h"
#include "Format/System.h"
#include <string.h>

enum { FirstCapacity = 1 << 16 };

/* Pages come much faster in one request than by a fault for each. */
void __flowkeep_expect(struct FlowKeepBuffer *Buffer, size_t More) {
  enum { LargestPage = 1 << 16 };
  const size_t Size = Buffer->Size;
  const size_t Start = Size / LargestPage * LargestPage;
  if (More >= LargestPage && __flowkeep_grow(Buffer, More))
    FLOWKEEP_CALL(madvise, Buffer->Bytes + Start, Buffer->Size - Start,
                  MADV_POPULATE_WRITE);
  Buffer->Size = Size;
}

void *__flowkeep_grow(struct FlowKeepBuffer *Buffer, size_t More) {
  size_t Size = Buffer->Size + More;
  if (Size > Buffer->Capacity || !Buffer->Bytes) {
    size_t Capacity = Size + (Size / 4) + FirstCapacity;
    void *Bytes =
        Buffer->Bytes
            ? mapping(FLOWKEEP_CALL(mremap, Buffer->Bytes, Buffer->Capacity,
                                    Capacity, (long)MREMAP_MAYMOVE))
            : mapZeros(Capacity);
    if (!Bytes)
      return NULL;
    Buffer->Bytes = Bytes;
    Buffer->Capacity = Capacity;
  }
  Buffer->Size = Size;
  return Buffer->Bytes + Size - More;
}

int __flowkeep_append(struct FlowKeepBuffer *Buffer, const void *Bytes,
                      size_t Size) {
  if (!Size)
    return 1;
  void *Room = __flowkeep_grow(Buffer, Size);
  if (Room)
    memcpy(Room, Bytes, Size);
  return Room != NULL;
}

void __flowkeep_free(struct FlowKeepBuffer *Buffer) {
  unmap(Buffer->Bytes, Buffer->Capacity);
  *Buffer = (struct FlowKeepBuffer){0};
}
