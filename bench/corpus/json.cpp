/// \file
/// nlohmann/json: parse, query, patch and serialise. Damaged input throws.

#include "Documents.h"
#include <nlohmann/json.hpp>

using Json = nlohmann::json;

static void digest(const std::string &Text) {
  digest(Text.data(), Text.size());
}

// NOLINTNEXTLINE(bugprone-exception-escape): bad input is caught.
int main(int Argc, char **Argv) {
  bool Training = startWorkload(Argc, Argv);
  Json Previous = Json::object();
  for (int Round = 0; Round != (Training ? 160 : 60); ++Round) {
    try {
      Json Document = Json::parse(randomDocument(Training));
      digest(Document.dump(Round % 3 ? -1 : 2));
      digest(Json::from_cbor(Json::to_cbor(Document)).dump());
      if (Round % 4 == 0) {
        digest(Json::from_msgpack(Json::to_msgpack(Document)).flatten().dump());
        digest(Previous.patch(Json::diff(Previous, Document)).dump());
      }
      Previous = Document;
      digest(std::to_string(Document.at("id").get<int>()));
    } catch (const Json::exception &Problem) {
      digest(Problem.what());
    }
  }
  return finishWorkload();
}
