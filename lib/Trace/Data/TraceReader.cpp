#include "flowkeep/ProfileData/TraceReader.h"
#include "ProfileData/ProfileFile.h"
#include "Trace/Data/SiteTables.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/Allocator.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace flowkeep {

namespace {

using Visitor = function_ref<bool(const FlowKeepAccess &)>;

/// Takes the changes that runtime/Trace/Pack.c writes.
class ChangeStream {
public:
  /// A word may be read past the end of \p Bytes.
  ChangeStream(uint64_t Count, ArrayRef<uint8_t> Bytes)
      : Count(Count), Lengths(Bytes.data()),
        Numbers(Bytes.drop_front(divideCeil(Count, 2))) {}

  bool isEmpty() const { return Next == Count; }

  /// Returns false if there is no sound change left.
  bool applyTo(uint64_t &Value) {
    unsigned Bytes = Lengths[Next / 2] >> (4 * (Next % 2)) & 15;
    if (Next++ >= Count || Bytes > 8 || Bytes > Numbers.size())
      return false;
    uint64_t Folded = support::endian::read64le(Numbers.data()) &
                      maskTrailingOnes<uint64_t>(8 * Bytes);
    Numbers = Numbers.drop_front(Bytes);
    Value += (Folded >> 1) ^ -(Folded & 1);
    return true;
  }

private:
  uint64_t Count;
  uint64_t Next = 0;
  const uint8_t *Lengths;
  ArrayRef<uint8_t> Numbers;
};

class Reader {
public:
  Reader(sys::fs::file_t File, Visitor Visit) : File(File), Visit(Visit) {}

  Expected<TraceEnding> run() {
    if (Error E = readHeader())
      return E;
    while (!Ending)
      if (Error E = readChunk())
        return E;
    return *Ending;
  }

private:
  /// Returns how many bytes there were.
  Expected<size_t> read(void *To, size_t Bytes) {
    MutableArrayRef<char> Rest(static_cast<char *>(To), Bytes);
    for (size_t Got = 1; Got && !Rest.empty(); Rest = Rest.drop_front(Got))
      if (Error E = sys::fs::readNativeFile(File, Rest).moveInto(Got))
        return E;
    Offset += Bytes - Rest.size();
    return Bytes - Rest.size();
  }

  Error readWhole(void *To, size_t Bytes) {
    Expected<size_t> Got = read(To, Bytes);
    if (Got && *Got != Bytes)
      Ending = {TraceEnding::CutShort};
    return Got.takeError();
  }

  Error corrupt(const Twine &Cause) const {
    return createStringError("corrupt trace: " + Cause +
                             ", in the chunk at byte " + Twine(ChunkOffset));
  }

  Error readHeader() {
    FlowKeepTraceHeader Header = {};
    if (Error E = readWhole(&Header, sizeof Header))
      return E;
    if (!Offset)
      return createStringError("the file is empty");
    if (memcmp(Header.Magic, FLOWKEEP_TRACE_MAGIC,
               std::min<size_t>(Offset, sizeof Header.Magic)) != 0)
      return createStringError("not a .fktrace");
    if (!Ending && Header.Version != FlowKeepTraceVersion)
      return createStringError("the trace is of version " +
                               Twine(Header.Version) +
                               ", which this FlowKeep does not know");
    return Error::success();
  }

  Error readChunk() {
    ChunkOffset = Offset;
    FlowKeepChunk Chunk = {};
    if (Error E = readWhole(&Chunk, sizeof Chunk); E || Ending)
      return E;
    if (Chunk.OwnChecksum != flowkeepHash(&Chunk, 2, ChunkOffset))
      return corrupt("the header has a wrong checksum");
    if (Chunk.Bytes % 8 || Chunk.Bytes > FlowKeepMaxChunkBytes)
      return corrupt("the size is not a multiple of 8 up to 64 MiB");
    Contents.resize((Chunk.Bytes / 8) + 1);
    if (Error E = readWhole(Contents.data(), Chunk.Bytes); E || Ending)
      return E;
    ArrayRef<uint64_t> Words = ArrayRef(Contents).drop_back();
    if (Chunk.Checksum !=
        uint32_t(flowkeepWideHash(Words.data(), Words.size())))
      return corrupt("the contents have a wrong checksum");
    switch (Chunk.Kind) {
    case FlowKeepTableChunk:
      return addTable(Words);
    case FlowKeepGroupChunk:
      return visitGroups(Words, Chunk.Thread);
    case FlowKeepEndChunk:
      return finish(Words);
    default:
      return Error::success();
    }
  }

  Error addTable(ArrayRef<uint64_t> Words) {
    if (!isSoundTable(Words))
      return corrupt("a table of sites is malformed");
    const auto *Table =
        reinterpret_cast<const FlowKeepSiteTable *>(Words.copy(Memory).data());
    size_t FirstPlace = Values.size();
    Values.resize(FirstPlace + Table->NumPlaces);
    Groups.resize(Values.size());
    for (uint32_t Index : reverse(seq(Table->NumSites)))
      Groups[FirstPlace + flowkeepSitesOf(Table)[Index].Place] = {
          Table, NumSites, Index, 0, nullptr};
    NumSites += Table->NumSites;
    return Error::success();
  }

  Error visitGroups(ArrayRef<uint64_t> Words, uint32_t Thread) {
    // No address space has room for more.
    constexpr uint64_t MaxRepeats = uint64_t(1) << 47;
    if (Words.empty() || Words[0] > 16 * (Words.size() - 1))
      return corrupt("it is too short for its groups");
    ChangeStream Changes(Words[0],
                         {reinterpret_cast<const uint8_t *>(Words.data() + 1),
                          8 * (Words.size() - 1)});
    while (!Changes.isEmpty() && !Ending) {
      if (!Changes.applyTo(Place) || Place >= Groups.size() ||
          !Groups[Place].Table)
        return corrupt("a group is in no table");
      FlowKeepGroup Group = Groups[Place];
      Group.Thread = Thread;
      Group.Words = &Values[Place];
      const FlowKeepSite &First = flowkeepSitesOf(Group.Table)[Group.First];
      for (unsigned Word = 1; Word <= First.NumWords; ++Word)
        if (!Changes.applyTo(Values[Place + Word]))
          return corrupt("a group is malformed");
      if (First.Kind == FlowKeepString &&
          Group.Words[First.Length] > MaxRepeats)
        return corrupt("a string is longer than memory");
      if (!flowkeepExpand(
              &Group,
              [](const FlowKeepAccess *Access, const void *Context) -> int {
                return (*static_cast<const Visitor *>(Context))(*Access);
              },
              &Visit))
        Ending = {TraceEnding::Stopped};
    }
    return Error::success();
  }

  Error finish(ArrayRef<uint64_t> Words) {
    char Extra = 0;
    Expected<size_t> More = read(&Extra, 1);
    if (!More)
      return More.takeError();
    if (*More || 8 * Words.size() < sizeof(FlowKeepTraceEnd))
      return corrupt("the end is malformed, or more follows it");
    const auto *End = reinterpret_cast<const FlowKeepTraceEnd *>(Words.data());
    Ending = {End->ReachedLimit ? TraceEnding::ReachedLimit
                                : TraceEnding::Complete,
              End->LostGroups};
    return Error::success();
  }

  sys::fs::file_t File;
  Visitor Visit;
  uint64_t Offset = 0;
  uint64_t ChunkOffset = 0;
  std::optional<TraceEnding> Ending;
  std::vector<uint64_t> Contents;

  BumpPtrAllocator Memory;
  uint32_t NumSites = 0;
  /// By place: the group that starts there, and the value last seen there.
  std::vector<FlowKeepGroup> Groups;
  std::vector<uint64_t> Values;
  uint64_t Place = 0;
};

} // namespace

Expected<TraceEnding> readTrace(StringRef Path, Visitor Visit) {
  if (Path == "-")
    return inFile("standard input",
                  Reader(sys::fs::getStdinHandle(), Visit).run());
  Expected<sys::fs::file_t> File = sys::fs::openNativeFileForRead(Path);
  if (!File)
    return inFile(Path, File.takeError());
  Expected<TraceEnding> Ending = Reader(*File, Visit).run();
  [[maybe_unused]] std::error_code OnlyRead = sys::fs::closeFile(*File);
  return inFile(Path, std::move(Ending));
}

StringRef accessKindName(unsigned Kind) {
  constexpr StringRef Names[] = {
      "plain",        "atomic", "bulk",      "lane", "spill",
      "reload",       "push",   "pop",       "call", "return",
      "thread-local", "string", "unrecorded"};
  static_assert(std::size(Names) == FlowKeepUnrecorded + 1);
  return Kind < std::size(Names) ? Names[Kind] : "other";
}

} // namespace flowkeep
