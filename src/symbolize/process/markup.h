#pragma once

#include <expected>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/host/error.h"
#include "symbolize/process/backtrace_line.h"

// Symbolizer markup, which Fuchsia, LLVM's tools and the sanitizers write. Contextual elements say
// where each module was loaded. Later elements give run-time addresses, for a filter to replace.
namespace limn::symbolize {

// `{{{TAG:FIELD:FIELD}}}`
struct MarkupElement {
  std::string_view before;  // The text since the last element, or since the start of the line.
  std::string_view text;
  std::string_view tag;
  std::vector<std::string_view> fields;

  bool is_contextual() const { return tag == "reset" || tag == "module" || tag == "mmap"; }
  bool has_address() const { return tag == "bt" || tag == "pc" || tag == "data"; }
  bool is_symbol() const { return tag == "symbol" && fields.size() == 1; }
};

// Removes the first element from `line`, with the text before it. Changes nothing if there is none.
std::optional<MarkupElement> take_markup_element(std::string_view& line);

// Returns the name that a `symbol` element stands for.
std::string demangled_symbol(const MarkupElement& element);

// This class holds what the contextual elements so far have said about the process.
class MarkupContext {
 public:
  struct LoadedModule {
    uint64_t id = 0;
    std::string name;
    std::string build_id;
  };

  struct Mapping {
    Range range;
    const LoadedModule* module = nullptr;
    std::string mode;
    Address file_address = 0;
  };

  // What a `bt`, `pc` or `data` element points at. A return address has been moved into its call.
  struct Place {
    uint64_t frame_number = 0;
    Address address = 0;
    std::optional<BacktraceLine> line;  // This is missing if no mapping holds the address.
  };

  // What the next three return lasts until `reset`. Each error quotes the element.
  std::expected<const LoadedModule*, Error> add_module(const MarkupElement& element);
  std::expected<const Mapping*, Error> add_mapping(const MarkupElement& element);
  std::expected<Place, Error> find(const MarkupElement& element) const;

  bool empty() const { return modules_.empty(); }
  void reset();

 private:
  const Mapping* first_mapping_past(Address address) const;

  std::map<uint64_t, LoadedModule> modules_;
  std::map<Address, Mapping> mappings_;  // By their ends.
};

// This is why a `Place` has no line.
constexpr std::string_view unmapped_markup_address =
    "no mmap element holds the address; the start of the log may be missing";

}  // namespace limn::symbolize
