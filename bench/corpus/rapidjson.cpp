/// \file
/// RapidJSON: parse, validate against a schema, and write.

#include "Documents.h"
#include <rapidjson/document.h>
#include <rapidjson/prettywriter.h>
#include <rapidjson/schema.h>

template <typename WriterT> static void write(const rapidjson::Value &Value) {
  rapidjson::StringBuffer Buffer;
  WriterT Writer(Buffer);
  Value.Accept(Writer);
  digest(Buffer.GetString(), Buffer.GetSize());
}

int main(int Argc, char **Argv) {
  using namespace rapidjson;
  bool Training = startWorkload(Argc, Argv);
  Document Rules;
  Rules.Parse(R"({"type": "object", "required": ["id"], "properties": {
      "id": {"type": "number", "minimum": 0},
      "items": {"anyOf": [{"type": "array", "uniqueItems": true},
                          {"type": "object", "maxProperties": 5}]}}})");
  SchemaDocument Schema(Rules);
  for (int Round = 0; Round != (Training ? 700 : 250); ++Round) {
    std::string Text = randomDocument(Training);
    Document Parsed;
    if (Round % 4)
      Parsed.Parse(Text.c_str());
    else
      Parsed.Parse<kParseFullPrecisionFlag | kParseValidateEncodingFlag |
                   kParseIterativeFlag>(Text.c_str());
    size_t Outcome = Parsed.GetErrorOffset();
    if (!Parsed.HasParseError()) {
      SchemaValidator Validator(Schema);
      Outcome = Parsed.Accept(Validator);
      write<Writer<StringBuffer>>(Parsed);
      if (Round % 2)
        write<PrettyWriter<StringBuffer>>(Parsed);
    }
    digest(&Outcome, sizeof Outcome);
  }
  return finishWorkload();
}
