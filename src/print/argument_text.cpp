#include "print/argument_text.h"

#include "base/core/escape.h"
#include "base/host/element.h"
#include "print/field_text.h"
#include "print/record_layout.h"

namespace limn::print {
namespace {

using Form = PrintArgument::Form;

void append_string(std::string& out, const Field& field, const PrintArgument& string,
                   bool is_for_terminal) {
  if (string.form == Form::null_string) {
    Field whole = field;
    whole.precision = -1;
    append_field(out, whole, "(null)", /*is_cut=*/false, is_for_terminal);
  } else {
    append_field(out, field, string.text, string.is_cut, is_for_terminal);
  }
}

std::string exact_text(const PrintArgument& string) {
  std::string text;
  append_string(text, plain_field(/*is_hex=*/false), string, /*is_for_terminal=*/false);
  return text;
}

class ArgumentWriter {
 public:
  ArgumentWriter(std::string& out, const PrintRecord& record, bool is_for_terminal,
                 std::vector<ValueSpan>* spans)
      : out_(out), record_(record), is_for_terminal_(is_for_terminal), spans_(spans) {}

  // A vector's field is for each of its components.
  void write(const Field& field, const PrintArgument& argument) {
    if (argument.is_string()) {
      append_string(out_, field, argument, is_for_terminal_);
      return;
    }
    out_ += argument.form == Form::vector ? "[" : "";
    for (size_t index = argument.first; index < argument.first + argument.size; ++index) {
      out_ += index == argument.first ? "" : ", ";
      const size_t start = out_.size();
      append_field(out_, field, record_[index]);
      if (spans_ != nullptr) {
        spans_->push_back({.value = index, .start = start, .size = out_.size() - start});
      }
    }
    out_ += argument.form == Form::vector ? "]" : "";
  }

  // C is not always checked while compiling, so a field may lack its value, or a value its field.
  void write_format(std::span<const PrintArgument> arguments) {
    std::string_view rest = record_.prefix();          // A NUL follows it.
    rest.remove_suffix(rest.ends_with('\n') ? 1 : 0);  // A habit from printf.
    while (!rest.empty()) {
      const Field field = rest[0] == '{' ? limn_detail_read_field(rest.data()) : Field();
      if (field.size != 0 && !arguments.empty()) {
        write(field, arguments[0]);
        arguments = arguments.subspan(1);
        rest.remove_prefix(field.size);
        continue;
      }
      rest.remove_prefix(rest.starts_with("{{") || rest.starts_with("}}") ? 1 : 0);
      const std::string_view text = rest.substr(0, rest.find_first_of("{}", 1));
      if (is_for_terminal_) {
        append_printable(out_, text);
      } else {
        out_ += text;
      }
      rest.remove_prefix(text.size());
    }
    for (const PrintArgument& spare : arguments) {
      out_ += ' ';
      write(plain_field(/*is_hex=*/false), spare);
    }
  }

 private:
  std::string& out_;
  const PrintRecord& record_;
  bool is_for_terminal_;
  std::vector<ValueSpan>* spans_;
};

}  // namespace

void append_arguments(std::string& out, const PrintRecord& record, bool is_for_terminal,
                      std::vector<ValueSpan>* spans) {
  ArgumentWriter writer(out, record, is_for_terminal, spans);
  if (record.kind() == PrintRecord::Kind::format) {
    writer.write_format(record.arguments());
  } else {
    writer.write(plain_field(record.is_hex()), record.arguments()[0]);
  }
}

std::string describe_type(const PrintArgument& argument) {
  const std::string name(argument.is_string() ? "string" : name_of(argument.type));
  return argument.form == Form::vector ? name + "[" + std::to_string(argument.size) + "]" : name;
}

void write_argument(JsonWriter& json, const PrintRecord& record, const PrintArgument& argument) {
  switch (argument.form) {
    case Form::scalar:
      write_element(json, record[argument.first]);
      return;
    case Form::vector:
      json.begin_array();
      for (size_t i = 0; i < argument.size; ++i) {
        write_element(json, record[argument.first + i]);
      }
      json.end_array();
      return;
    case Form::string:
      json.string(exact_text(argument));
      return;
    case Form::null_string:
      json.null();
      return;
  }
}

std::optional<PrintArgument> argument_at(const PrintRecord& record, size_t index) {
  if (may_have_compounds(record)) {
    for (const PrintArgument& argument : record.arguments()) {
      if (index < argument.first + argument.size) {
        return argument;
      }
    }
  }
  return std::nullopt;
}

std::string value_text(const PrintRecord& record, size_t index) {
  const std::optional<PrintArgument> argument = argument_at(record, index);
  if (!argument || !argument->is_string()) {
    return record[index].to_string(record.is_hex());
  }
  std::string text;
  append_string(text, plain_field(/*is_hex=*/false), *argument, /*is_for_terminal=*/true);
  return text;
}

void write_value(JsonWriter& json, const PrintRecord& record, size_t index) {
  const std::optional<PrintArgument> argument = argument_at(record, index);
  if (argument && argument->is_string()) {
    write_argument(json, record, *argument);
  } else {
    write_element(json, record[index]);
  }
}

}  // namespace limn::print
