// Printed records with their exact values, and the searches among them.

#include "base/host/array_text.h"
#include "base/host/text.h"
#include "print/argument_text.h"
#include "print/export.h"
#include "print/findings.h"
#include "print/record_json.h"
#include "print/record_text.h"
#include "protocol/array_reply.h"
#include "query/inquiry.h"
#include "query/prints/print_filter.h"
#include "query/prints/print_search.h"

namespace limn::protocol {
namespace {

// The records that a request's filter leaves of a session's.
class Selection {
 public:
  Selection(query::Session& session, const Request& request, Reply& reply)
      : path_(session.path()), all_(session.prints()) {
    const query::PrintFilter filter{
        .cores = request.parsed<NumberSet>("core").value_or(NumberSet()),
        .tiles = request.parsed_list<TileRect>("tiles"),
        .lanes = request.parsed<NumberSet>("lane").value_or(NumberSet()),
        .prefixes = request.texts("prefix"),
        .lines = request.parsed_list<query::SourceLines>("line"),
        .positions = request.parsed<NumberSet>("nth").value_or(NumberSet())};
    for (const TileRect& rect : filter.tiles) {
      if (!names().are_tiles()) {
        throw Error(error_code::wrong_usage, path_, "a dump has cores, and no tiles");
      }
      session.directory().choose_tiles(rect);
    }
    query::for_each_print(all_.records, names(), filter, [&](const PrintRecord& record) {
      records_.push_back(record);
      numbers_.push_back(&record - all_.records.data());
    });
    reply.warn(all_.warnings);
  }

  print::Records records() const { return records_; }
  query::ChosenPrints chosen() const { return {.name = path_, .all = &all_, .records = records_}; }

  // Writes one of `records`. Its values go to the end of `elements`.
  void write(JsonWriter& json, const PrintRecord& record, std::string& elements) const {
    print::write_heading(json.begin_object(), record, names());
    json.key("print").number(numbers_[&record - records_.data()]);
    std::string text;
    print::append_values(text, record, /*is_full=*/false, Palette());
    json.key("text").string(trimmed(text));
    if (const std::optional<uint64_t> index = record.index()) {
      json.key("index").number(*index);
    }
    write_types(json, record);
    json.key("offset").number(elements.size()).end_object();
    for (size_t index = 0, count = record.size(); index < count; ++index) {
      append_npy_element(elements, record[index]);
    }
  }

 private:
  print::CoreNames names() const { return all_.snapshot.names; }

  // A vector has NumPy's type for a row of elements.
  static void write_argument_types(JsonWriter& json, const PrintRecord& record) {
    const std::vector<PrintArgument> arguments = record.arguments();
    json.key("dtypes").begin_array();
    for (const PrintArgument& argument : arguments) {
      const bool is_vector = argument.form == PrintArgument::Form::vector;
      json.string((is_vector ? python_tuple(std::array<uint64_t, 1>{argument.size}) : "") +
                  NpyType::of(argument.type).code());
    }
    json.end_array();
    if (std::ranges::none_of(arguments, &PrintArgument::is_string)) {
      return;
    }
    json.key("strings").begin_array();
    for (size_t index = 0; index < arguments.size(); ++index) {
      if (arguments[index].is_string()) {
        json.begin_object().key("index").number(index);
        print::write_argument(json.key("text"), record, arguments[index]);
        json.end_object();
      }
    }
    json.end_array();
  }

  static void write_types(JsonWriter& json, const PrintRecord& record) {
    if (record.kind() == PrintRecord::Kind::value || record.kind() == PrintRecord::Kind::format) {
      write_argument_types(json, record);
      return;
    }
    json.key("dtypes").begin_array();
    if (record.kind() != PrintRecord::Kind::tensor) {
      for (size_t index = 0; index < record.size(); ++index) {
        json.string(NpyType::of(record[index].type).code());
      }
      json.end_array();
      return;
    }
    json.string(NpyType::of(print::element_type_of(record)).code()).end_array();
    std::vector<int32_t> shape = record.shape();
    for (int32_t& length : shape) {
      length = std::max(length, 0);
    }
    write_numbers(json.key("shape"), shape);
  }

  std::string path_;
  const print::Decoded& all_;
  std::vector<PrintRecord> records_;
  std::vector<size_t> numbers_;  // Each is a record's index among all.
};

void attach_values(Reply& reply, const std::string& elements) {
  const auto write = [&](Sink& out) { out.write(elements); };
  attach_array(
      reply, "values",
      {.type = NpyType::of(ElementType::u8), .shape = {elements.size()}, .write_elements = write});
}

void answer_records(query::Session& session, const Request& request, Reply& reply) {
  const Selection selection(session, request, reply);
  std::string elements;
  JsonWriter& json = reply.json().key("rows").begin_array();
  for (const PrintRecord& record : selection.records()) {
    query::Inquiry::advance();
    selection.write(json, record, elements);
  }
  json.end_array();
  attach_values(reply, elements);
}

void answer_record_array(query::Session& session, const Request& request, Reply& reply) {
  const Selection selection(session, request, reply);
  auto stack = print::plan_stack(selection.records());
  if (!stack) {
    throw Error(error_code::prints_make_no_array, session.path(), stack.error());
  }
  if (selection.records().size() == 1) {
    stack->shape.insert(stack->shape.begin(), 1);
  }
  const auto write = [&](Sink& out) { print::write_npy_elements(selection.records(), out); };
  attach_array(reply, "values",
               {.type = NpyType::of(stack->type), .shape = stack->shape, .write_elements = write});
}

// Writes what a search has found: a record of each selection or null, and the value's place.
void write_finding(Reply& reply, std::span<const Selection> selections,
                   std::span<const PrintRecord* const> records, std::optional<size_t> index) {
  std::string elements;
  JsonWriter& json = reply.json().key("rows").begin_array();
  for (size_t side = 0; side < records.size(); ++side) {
    if (records[side] != nullptr) {
      selections[side].write(json, *records[side], elements);
    } else {
      json.null();
    }
  }
  json.end_array();
  if (index) {
    write_numbers(json.key("index"), print::Place{records[0], *index}.coordinates());
  }
  attach_values(reply, elements);
}

void write_no_finding(Reply& reply, std::string_view what,
                      std::span<const query::ChosenPrints> searched) {
  if (std::optional<Error> doubt = query::doubt_empty_search(what, searched)) {
    throw *std::move(doubt);
  }
  write_finding(reply, {}, {}, std::nullopt);
}

void answer_record_nan(query::Session& session, const Request& request, Reply& reply) {
  const Selection selection(session, request, reply);
  if (const auto place = print::first_non_finite(selection.records())) {
    write_finding(reply, {&selection, 1}, {&place->record, 1}, place->index);
  } else {
    write_no_finding(reply, "no NaN or infinity", std::array{selection.chosen()});
  }
}

void answer_record_diff(query::Session& session, const Request& request, Reply& reply) {
  const Tolerance tolerance{.absolute = request.amount("tolerance"),
                            .relative = request.amount("relative_tolerance")};
  const std::array sides = {Selection(session, request, reply),
                            Selection(reply.other(), request, reply)};
  if (const auto found =
          print::first_difference(sides[0].records(), sides[1].records(), tolerance)) {
    write_finding(reply, sides, std::array{found->first, found->second}, found->index);
  } else {
    write_no_finding(reply, "no difference", std::array{sides[0].chosen(), sides[1].chosen()});
  }
}

}  // namespace

std::vector<Handler> record_handlers() {
  const std::vector<std::string> filter = {"core", "tiles", "lane", "prefix", "line", "nth"};
  std::vector<std::string> comparison = filter;
  comparison.insert(comparison.end(), {"tolerance", "relative_tolerance"});
  return {{"records", filter, answer_records},
          {"record_array", filter, answer_record_array},
          {"record_nan", filter, answer_record_nan},
          {"record_diff", comparison, answer_record_diff}};
}

}  // namespace limn::protocol
