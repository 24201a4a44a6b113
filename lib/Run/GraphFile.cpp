#include "Run/GraphFile.h"
#include "Run/Input.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace flowkeep {

constexpr uint64_t GraphVersion = 1, DefaultSize = 16;

namespace {

/// One object of the file. The first problem is kept, and stops nothing.
class Entry {
public:
  Entry(const json::Value &Value, std::string Place, std::string &Problem,
        ArrayRef<StringRef> Keys)
      : Object(Value.getAsObject()), Place(std::move(Place)), Problem(Problem) {
    if (!Object) {
      fail("", "expected an object");
      return;
    }
    SmallVector<StringRef> Unknown;
    for (StringRef Key : make_first_range(*Object))
      if (!is_contained(Keys, Key))
        Unknown.push_back(Key);
    if (!Unknown.empty())
      fail(*min_element(Unknown),
           "unknown key; expected one of " + join(Keys, ", "));
  }

  void fail(StringRef Key, const Twine &Cause) const {
    std::string Where =
        (Place + (Place.empty() || Key.empty() ? "" : ".") + Key).str();
    if (Problem.empty())
      Problem = (Where + (Where.empty() ? "" : ": ") + Cause).str();
  }

  /// Null counts as absent.
  const json::Value *find(StringRef Key) const {
    const json::Value *Found = Object ? Object->get(Key) : nullptr;
    return Found && *Found != nullptr ? Found : nullptr;
  }

  std::optional<uint64_t> whole(StringRef Key) const {
    const json::Value *Found = find(Key);
    if (!Found)
      return std::nullopt;
    if (std::optional<int64_t> Number = Found->getAsInteger(); Number >= 0)
      return Number;
    if (!Found->getAsUINT64())
      fail(Key, "expected a whole number from 0 to 2^64 - 1");
    return Found->getAsUINT64();
  }

  Count count() const {
    std::optional<uint64_t> Fact = whole("count"), Guess = whole("estimate");
    if (Fact && Guess)
      fail("", "give a count or an estimate, not both");
    if (Fact)
      return Count::exact(*Fact);
    return Guess ? Count::estimated(*Guess) : Count::unknown();
  }

  std::string name(StringRef Key) const {
    const json::Value *Found = find(Key);
    if (std::optional<int64_t> Number =
            Found ? Found->getAsInteger() : std::nullopt)
      return itostr(*Number);
    if (!Found || !Found->getAsString())
      fail(Key, "expected the name of a node");
    return Found ? Found->getAsString().value_or("").str() : "";
  }

  ArrayRef<json::Value> list(StringRef Key) const {
    const json::Array *Items = find(Key) ? find(Key)->getAsArray() : nullptr;
    if (find(Key) && !Items)
      fail(Key, "expected a list");
    return Items ? ArrayRef(Items->data(), Items->size())
                 : ArrayRef<json::Value>();
  }

private:
  const json::Object *Object;
  std::string Place;
  std::string &Problem;
};

class GraphReader {
public:
  Expected<GraphFile> read(const json::Value &Text) {
    Entry Root(Text, "", Problem, {"version", "calls", "nodes", "edges"});
    if (Root.whole("version") > GraphVersion)
      return createStringError("it is of a newer version; upgrade FlowKeep");
    if (std::optional<uint64_t> Calls = Root.whole("calls"))
      File.Graph.Calls = Count::exact(*Calls);
    for (auto [Index, Node] : enumerate(Root.list("nodes")))
      readNode(Node, "nodes[" + utostr(Index) + "]");
    ListsNodes = !File.Names.empty();
    for (auto [Index, Edge] : enumerate(Root.list("edges")))
      readEdge({Edge,
                "edges[" + utostr(Index) + "]",
                Problem,
                {"from", "to", "count", "estimate", "weight"}});
    if (File.Names.empty())
      Root.fail("", "the graph has no node");
    if (!Problem.empty())
      return createStringError(Problem);
    return std::move(File);
  }

private:
  /// Returns whether it is new.
  bool addNode(const std::string &Name) {
    if (!Numbers.try_emplace(Name, Numbers.size()).second)
      return false;
    File.Names.push_back(Name);
    File.Sizes.push_back(DefaultSize);
    File.Graph.Nodes.emplace_back();
    return true;
  }

  void readNode(const json::Value &Text, const std::string &Place) {
    json::Value Named = json::Object{{"name", Text}};
    Entry Node(Text.getAsObject() ? Text : Named, Place, Problem,
               {"name", "count", "estimate", "size", "exit"});
    if (std::string Name = Node.name("name"); !addNode(Name))
      Node.fail("name", "an earlier node is also named '" + Name + "'");
    const json::Value *Exit = Node.find("exit");
    if (Exit && !Exit->getAsBoolean())
      Node.fail("exit", "expected true or false");
    File.Graph.Nodes.back() = {Node.count(), Exit && *Exit == true};
    uint64_t Size = Node.whole("size").value_or(DefaultSize);
    if (!Size || Size > UINT32_MAX)
      Node.fail("size", "expected a size from 1 to 2^32 - 1");
    File.Sizes.back() = Size;
  }

  void readEdge(const Entry &Edge) {
    auto End = [&](StringRef Key) {
      std::string Name = Edge.name(Key);
      if (addNode(Name) && ListsNodes)
        Edge.fail(Key, "no node is named '" + Name + "'");
      return Numbers.at(Name);
    };
    const json::Value *Given = Edge.find("weight");
    double Weight = Given ? Given->getAsNumber().value_or(-1) : 1;
    if (!(Weight >= 0 && Weight <= 0x1p64))
      Edge.fail("weight", "expected a number from 0 to 2^64");
    File.Graph.Edges.push_back({End("from"), End("to"), Edge.count(), Weight});
  }

  GraphFile File;
  StringMap<unsigned> Numbers;
  bool ListsNodes = false;
  std::string Problem;
};

} // namespace

Expected<GraphFile> GraphFile::read(StringRef Path) {
  Expected<ProfileFile> File = openInput(Path);
  Expected<json::Value> Text = File ? readJSON(*File) : File.takeError();
  if (!Text)
    return Text.takeError();
  return inFile(Path, GraphReader().read(*Text));
}

} // namespace flowkeep
