#include "Run/Compile/Job.h"
#include "Run/Process.h"
#include "llvm/ADT/StringExtras.h"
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

static Expected<Outcome> askDriver(Words Driver, Scratch &Files,
                                   StringRef Folder) {
  Driver.insert(std::next(Driver.begin()),
                {"-###", "-w", "-Qunused-arguments"});
  Command Ask{std::move(Driver), {"TMPDIR=" + Files.folder()}};
  Ask.Folder = Folder;
  return Files.run(Ask);
}

/// After the banner, each job is a line of quoted words.
static std::vector<Job> parseJobs(StringRef Text) {
  BumpPtrAllocator Memory;
  StringSaver Saver(Memory);
  SmallVector<const char *> Tokens;
  cl::TokenizeGNUCommandLine(Text.substr(Text.find("\n \"")), Saver, Tokens,
                             /*MarkEOLs=*/true);
  std::vector<Job> Jobs(1);
  for (const char *Token : Tokens)
    if (Token)
      Jobs.back().Line.emplace_back(Token);
    else
      Jobs.emplace_back();
  erase_if(Jobs, [](const Job &J) {
    return J.Line.empty() || J.Line.front() == "(in-process)";
  });
  for (Job &Each : Jobs)
    Each.Target = Text.split("\nTarget: ").second.split('\n').first;
  return Jobs;
}

Expected<std::vector<Job>> listJobs(Words Driver, Scratch &Files,
                                    StringRef Folder) {
  Expected<Outcome> Answer = askDriver(std::move(Driver), Files, Folder);
  if (!Answer)
    return Answer.takeError();
  if (Answer->Status == 0)
    return parseJobs(Answer->Errors);
  SmallVector<StringRef> Errors;
  for (StringRef Line : split(Answer->Errors, '\n'))
    if (!Line.starts_with(" \"") && Line.contains("error: "))
      Errors.push_back(Line.split("error: ").second);
  return createStringError(join(Errors, "\n"));
}

Expected<std::optional<Job>> findJob(const Request &Asked, const Words &Args,
                                     StringRef Prefix) {
  Expected<std::unique_ptr<Scratch>> Files = Scratch::create();
  if (!Files)
    return Files.takeError();
  Words Driver{Asked.Driver};
  append_range(Driver, Asked.compileFlags());
  append_range(Driver, Args);
  Expected<Outcome> Answer = askDriver(std::move(Driver), **Files, "");
  if (!Answer)
    return Answer.takeError();
  for (const Job &Each : parseJobs(Answer->Errors))
    if (Each.joined(Prefix))
      return Each;
  return std::nullopt;
}

Expected<std::optional<int>> runEmbedding(const Request &Asked,
                                          const Words &Clang) {
  Expected<std::unique_ptr<Scratch>> Files = Scratch::create();
  if (!Files)
    return Files.takeError();
  std::optional<std::vector<Job>> Jobs =
      expectedToOptional(listJobs(Clang, **Files));
  if (!Jobs || Asked.has(options::OPT__HASH_HASH_HASH))
    return std::nullopt;
  for (Job &Each : *Jobs) {
    // That was only for the driver's own warnings.
    if (Each.has("-cc1") && !Asked.has(options::OPT_w))
      erase(Each.Line, "-w");
    if (Each.has("-cc1") && !Each.joined("-fpass-plugin=")) {
      Each.Line.push_back("-fpass-plugin=" + pluginPath());
      for (const std::string &Option : Asked.pluginOptions())
        append_values(Each.Line, "-mllvm", Option);
      for (const opt::Arg *A : Asked.Parsed.filtered(options::OPT_R_Group))
        Each.Line.push_back(A->getAsString(Asked.Parsed));
    }
    if (int Code = runAndWait(Each.Line))
      return Code;
  }
  return 0;
}

} // namespace flowkeep
