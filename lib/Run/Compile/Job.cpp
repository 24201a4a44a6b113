#include "Run/Compile/Job.h"
#include "Run/Process.h"
#include "llvm/Support/StringSaver.h"

using namespace llvm;

namespace flowkeep {

bool Job::has(StringRef Flag) const { return is_contained(Line, Flag); }

std::optional<StringRef> Job::joined(StringRef Prefix) const {
  for (StringRef Word : reverse(Line))
    if (Word.consume_front(Prefix))
      return Word;
  return std::nullopt;
}

Words Job::allAfter(StringRef Flag) const {
  Words Values;
  for (auto [Word, Next] : zip(Line, drop_begin(Line)))
    if (Word == Flag)
      Values.push_back(Next);
  return Values;
}

std::string Job::after(StringRef Flag) const {
  Words Values = allAfter(Flag);
  return Values.empty() ? "" : Values.back();
}

Expected<std::optional<Job>> findJob(const Request &Asked, const Words &Args,
                                     StringRef Prefix) {
  Expected<std::unique_ptr<Scratch>> Files = Scratch::create();
  if (!Files)
    return Files.takeError();
  Command Ask{{Asked.Driver, "-###", "-w", "-Qunused-arguments"}};
  append_range(Ask.Words, Asked.compileFlags());
  append_range(Ask.Words, Args);
  Expected<Outcome> Answer = (*Files)->run(Ask);
  if (!Answer)
    return Answer.takeError();

  // After the banner, each job is a line of quoted words.
  StringRef Text = Answer->Errors;
  BumpPtrAllocator Memory;
  StringSaver Saver(Memory);
  SmallVector<const char *> Tokens;
  cl::TokenizeGNUCommandLine(Text.substr(Text.find("\n \"")), Saver, Tokens,
                             /*MarkEOLs=*/true);
  Tokens.push_back(nullptr);
  Job Next;
  for (const char *Token : Tokens)
    if (Token)
      Next.Line.emplace_back(Token);
    else if (Next.joined(Prefix))
      return Next;
    else
      Next.Line.clear();
  return std::nullopt;
}

} // namespace flowkeep
