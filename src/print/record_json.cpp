#include "print/record_json.h"

#include "base/host/array_text.h"
#include "base/host/element.h"
#include "print/argument_text.h"
#include "print/folding.h"
#include "print/record_text.h"

namespace limn::print {
namespace {

using Kind = PrintRecord::Kind;

std::string_view kind_of(const PrintRecord& record) {
  constexpr std::array<std::string_view, 5> kinds = {"value", "format", "tensor", "non_finite",
                                                     "assert"};
  return kinds[static_cast<size_t>(record.kind())];
}

void write_tensor(JsonWriter& json, const PrintRecord& tensor) {
  const std::vector<int32_t> lengths = tensor.shape();
  json.key("type").string(name_of(element_type_of(tensor)));
  write_numbers(json.key("shape"), lengths);
  const auto shape = tensor.size() != 0 ? std::vector<uint64_t>(lengths.begin(), lengths.end())
                                        : std::vector<uint64_t>{0};
  write_array(json.key("values"), shape, [&](size_t index) { write_element(json, tensor[index]); });
}

void write_format(JsonWriter& json, const PrintRecord& record) {
  const std::vector<PrintArgument> arguments = record.arguments();
  std::string text;
  append_arguments(text, record, /*is_for_terminal=*/false);
  json.key("text").string(text).key("types").begin_array();
  for (const PrintArgument& argument : arguments) {
    json.string(describe_type(argument));
  }
  json.end_array().key("values").begin_array();
  for (const PrintArgument& argument : arguments) {
    write_argument(json, record, argument);
  }
  json.end_array();
}

void write_values(JsonWriter& json, const PrintRecord& record) {
  if (record.kind() == Kind::format) {
    write_format(json, record);
  } else if (record.kind() == Kind::failed_assert) {
    json.key("condition").string(record.condition());
  } else if (record.kind() == Kind::tensor) {
    write_tensor(json, record);
  } else if (const std::optional<PrintArgument> argument = argument_at(record, 0)) {
    write_argument(json.key("type").string(describe_type(*argument)).key("value"), record,
                   *argument);
  } else {
    json.key("type").string(name_of(record[0].type));
    write_element(json.key("value"), record[0]);
  }
  if (const std::optional<uint64_t> index = record.index()) {
    json.key("index").number(*index);
  }
  if (record.is_hex()) {
    json.key("hex").boolean(true);
  }
  if (may_have_compounds(record) &&
      std::ranges::any_of(record.arguments(), &PrintArgument::is_cut)) {
    json.key("cut").boolean(true);
  }
}

class JsonLinesWriter final : public EntryWriter {
 public:
  JsonLinesWriter(bool folds, Sink& sink, CoreNames names)
      : folds_(folds), sink_(sink), names_(names) {}

  void begin_cores(Numbers cores) override { cores_.assign(cores.begin(), cores.end()); }

  void write(const PrintRecord& record, Numbers lanes) override {
    JsonWriter json(out_);
    json.begin_object();
    if (folds_) {
      names_.write_members(json.key("kind").string(kind_of(record)), cores_);
      write_numbers(json.key("lanes"), lanes);
      write_site(json, record);
    } else {
      write_heading(json, record, names_);
    }
    write_values(json, record);
    json.end_object();
    out_ += '\n';
    if (out_.size() >= piece_size) {
      sink_.write(std::exchange(out_, ""));
    }
  }

  void finish(std::span<const std::string> warnings) {
    for (const std::string& warning : warnings) {
      JsonWriter(out_)
          .begin_object()
          .key("kind")
          .string("warning")
          .key("message")
          .string(warning)
          .end_object();
      out_ += '\n';
    }
    sink_.write(out_);
  }

 private:
  bool folds_;
  Sink& sink_;
  CoreNames names_;
  std::string out_;
  std::vector<uint32_t> cores_;
};

}  // namespace

void write_site(JsonWriter& json, const PrintRecord& record) {
  json.key("file")
      .string(record.file())
      .key("line")
      .number(record.line())
      .key("prefix")
      .string(record.prefix());
}

void write_heading(JsonWriter& json, const PrintRecord& record, CoreNames names) {
  names.write_members(json.key("kind").string(kind_of(record)), record.core());
  write_site(json.key("lane").number(record.lane()), record);
}

void write_json(Records records, std::span<const std::string> warnings, bool folds, Sink& out,
                CoreNames names) {
  JsonLinesWriter writer(folds, out, names);
  for_each_entry(records, folds, writer);
  writer.finish(warnings);
}

}  // namespace limn::print
