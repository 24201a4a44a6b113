/// \file
/// A .fktrace, through the reader and `flowkeep trace`.

#include "Format/TraceFormat.h"
#include "Support.h"
#include "flowkeep/ProfileData/TraceReader.h"
#include <random>

using namespace flowkeep;
using namespace flowkeep::fuzz;
using namespace llvm;

int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  std::string Path = asFile(toStringRef(ArrayRef(Data, Size)));
  // One record can rightly stand for billions of accesses, or of pages.
  constexpr uint64_t MaxWork = 2000;
  uint64_t Work = 0;
  consumeError(readTrace(Path, [&](const FlowKeepAccess &Access) {
                 Work += 1 + (Access.Size >> 16);
                 return Work < MaxWork;
               }).takeError());
  if (Work && Work < MaxWork)
    for (const char *Form :
         {"--format=text", "--format=csv", "--summary", "--json"})
      runVerb(runTrace, {Path.c_str(), Form});
  return 0;
}

/// Mostly it changes one chunk, and keeps the sizes and checksums right.
size_t LLVMFuzzerCustomMutator(uint8_t *Data, size_t Size, size_t MaxSize,
                               unsigned Seed) {
  std::mt19937 Random(Seed);
  StringRef Rest = toStringRef(ArrayRef(Data, Size));
  std::string Result = Rest.take_front(sizeof(FlowKeepTraceHeader)).str();
  std::vector<std::pair<FlowKeepChunk, std::string>> Chunks;
  for (Rest = Rest.substr(Result.size());
       Rest.size() >= sizeof(FlowKeepChunk);) {
    auto &[Chunk, Contents] = Chunks.emplace_back();
    std::memcpy(&Chunk, Rest.begin(), sizeof Chunk);
    Contents = Rest.substr(sizeof Chunk, Chunk.Bytes);
    Rest = Rest.substr(sizeof Chunk + Contents.size());
  }
  if (Chunks.empty() || Random() % 20 == 0)
    return LLVMFuzzerMutate(Data, Size, MaxSize);

  auto Any = [&] { return Chunks.begin() + long(Random() % Chunks.size()); };
  auto Chosen = Any();
  switch (Random() % 16) {
  case 0:
    Chunks.insert(Any(), std::pair(*Chosen));
    break;
  case 1:
    Chosen->first.Kind = Random() % 5;
    break;
  case 2:
    Chosen->first.Thread = Random() >> (Random() % 32);
    break;
  default:
    mutateWords(Chosen->second, Random() % 4 ? 0 : 64);
  }
  for (auto &[Chunk, Contents] : Chunks) {
    Chunk.Bytes = Contents.size();
    Chunk.Checksum = flowkeepWideHash(Contents.data(), Contents.size() / 8);
    Chunk.OwnChecksum = flowkeepHash(&Chunk, 2, Result.size());
    Result.append(reinterpret_cast<char *>(&Chunk), sizeof Chunk) += Contents;
  }
  return Result.size() > MaxSize ? Size : copy(Result, Data) - Data;
}
