#include "shared/record_writer.h"

#include <type_traits>

#include "summary/records/record_fields.h"

namespace limn::summary {
namespace {

class Writer {
 public:
  template <typename... Fields>
  void operator()(Fields&... fields) {
    (add(fields), ...);
  }

  template <typename Number>
  void at_most(Number number, Number /*most*/) {
    add_number(static_cast<uint64_t>(number));
  }

  void variable(Index index) { add_number(index); }
  void function(Index index) { add_number(index); }
  void variables(std::vector<Index>& indexes) { add(indexes); }
  void functions(std::vector<Index>& indexes) { add(indexes); }
  void optional_variable(Index index) { add_optional(index); }
  void optional_function(Index index) { add_optional(index); }
  void optional_path(Index index) { add_optional(index); }
  void optional_loop(Index index) { add_optional(index); }
  void optional_variables(const std::vector<Index>& indexes) {
    add_number(indexes.size());
    for (const Index index : indexes) {
      add_optional(index);
    }
  }
  static uint64_t version() { return record_version; }
  static void start_body() {}
  static void count_loop() {}

  const std::string& text() const { return text_; }

 private:
  void add_number(uint64_t number) { text_.append(std::to_string(number)).push_back(' '); }
  void add_optional(Index index) { add_number(index == none ? 0 : index + 1); }

  void add(std::string& text) {
    add_number(text.size());
    text_ += text;
  }

  template <typename Element>
  void add(std::vector<Element>& elements) {
    add_number(elements.size());
    for (Element& element : elements) {
      add(element);
    }
  }

  template <typename Field>
  void add(Field& field) {
    if constexpr (std::is_integral_v<Field>) {
      add_number(field);
    } else {
      transfer(*this, field);
    }
  }

  std::string text_;
};

void append_quoted(std::string& out, std::string_view bytes) {
  out += '"';
  for (const char character : bytes) {
    const auto byte = static_cast<uint8_t>(character);
    if (byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\') {
      out += character;
      continue;
    }
    out += '\\';
    for (const int shift : {6, 3, 0}) {
      out += static_cast<char>('0' + (byte >> shift & 7));
    }
  }
  out += '"';
}

}  // namespace

std::string write_record(Unit unit) {
  Writer writer;
  transfer(writer, unit);
  const std::string& fields = writer.text();
  return std::string(record_mark) + std::to_string(record_version) + ' ' +
         std::to_string(fields.size()) + ' ' + std::to_string(checksum_of(fields)) + '\n' + fields +
         '\n';
}

std::string as_assembly(const std::string& record, ObjectFormat format) {
  constexpr size_t line_size = 1000;
  std::string contents;
  for (size_t at = 0; at < record.size(); at += line_size) {
    append_quoted(contents += ".ascii ", std::string_view(record).substr(at, line_size));
    contents += '\n';
  }
  const std::string name(section_name);
  if (format == ObjectFormat::elf) {
    // The section is not loaded, so it costs a program no memory and no linker collects it.
    return ".pushsection " + name + ",\"\",%progbits\n" + contents + ".popsection\n";
  }
  // GNU's linker would collect it here, but keeps all of `.xdata` and what that refers to. The
  // label is made with `.set` because link-time optimisation joins the assembly of several units.
  return ".section " + name + ",\"dr\"\n.set .Llimn_summary, .\n" + contents +
         ".section .xdata$limn,\"dr\"\n.p2align 2\n.rva .Llimn_summary\n.text\n";
}

}  // namespace limn::summary
