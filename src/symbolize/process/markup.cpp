#include "symbolize/process/markup.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/core/numbers.h"
#include "base/host/text.h"
#include "symbolize/demangle/demangle.h"
#include "symbolize/process/build_id_search.h"

namespace limn::symbolize {
namespace {

constexpr std::string_view markup_opening = "{{{";
constexpr std::string_view markup_closing = "}}}";

std::optional<uint64_t> parse_markup_number(std::string_view text) {
  return text.starts_with("0x") ? parse_hex(text) : parse_decimal(text);
}

// An address needs its `0x`, unless it is 0.
std::optional<Address> parse_markup_address(std::string_view text) {
  const std::optional<Address> address = parse_hex(text);
  return text.starts_with("0x") || address == 0 ? address : std::nullopt;
}

std::string_view field_of(const MarkupElement& element, size_t index) {
  return index < element.fields.size() ? element.fields[index] : std::string_view();
}

std::unexpected<Error> bad_markup(const MarkupElement& element, std::string_view cause) {
  constexpr size_t longest_quote = 200;
  return std::unexpected(
      Error(fmt::format("{}: {}", element.text.substr(0, longest_quote), cause)));
}

}  // namespace

std::optional<MarkupElement> take_markup_element(std::string_view& line) {
  const size_t close = line.find(markup_closing, line.find(markup_opening));
  if (close == std::string_view::npos) {
    return std::nullopt;
  }
  const size_t open = line.rfind(markup_opening, close);
  MarkupElement element{.before = line.substr(0, open),
                        .text = line.substr(open, close + markup_closing.size() - open)};
  std::string_view rest = line.substr(0, close).substr(open + markup_opening.size());
  element.tag = rest.substr(0, rest.find(':'));
  rest.remove_prefix(element.tag.size());
  while (!rest.empty()) {
    rest.remove_prefix(1);
    element.fields.push_back(rest.substr(0, rest.find(':')));
    rest.remove_prefix(element.fields.back().size());
  }
  line.remove_prefix(close + markup_closing.size());
  return element;
}

std::string demangled_symbol(const MarkupElement& element) {
  Arena arena;
  ScratchText text(arena);
  const std::string_view symbol = element.fields[0];
  return std::string(demangle(symbol, demangle_with_llvm, text) ? text.view() : symbol);
}

std::expected<const MarkupContext::LoadedModule*, Error> MarkupContext::add_module(
    const MarkupElement& element) {
  const std::optional<uint64_t> id = parse_markup_number(field_of(element, 0));
  if (!id || field_of(element, 2) != "elf" || !is_build_id(field_of(element, 3))) {
    return bad_markup(element, "expected module:ID:NAME:elf:BUILD_ID");
  }
  const auto [place, is_new] =
      modules_.try_emplace(*id, LoadedModule{.id = *id,
                                             .name = std::string(element.fields[1]),
                                             .build_id = lower_case(element.fields[3])});
  if (!is_new) {
    return bad_markup(element, "an earlier module has that id, and no reset came between");
  }
  return &place->second;
}

const MarkupContext::Mapping* MarkupContext::first_mapping_past(Address address) const {
  const auto found = mappings_.upper_bound(address);
  return found != mappings_.end() ? &found->second : nullptr;
}

std::expected<const MarkupContext::Mapping*, Error> MarkupContext::add_mapping(
    const MarkupElement& element) {
  const std::optional<Address> start = parse_markup_address(field_of(element, 0));
  const std::optional<uint64_t> size = parse_markup_number(field_of(element, 1));
  const std::optional<uint64_t> id = parse_markup_number(field_of(element, 3));
  const std::optional<Address> file_address = parse_markup_address(field_of(element, 5));
  if (!start || !size || !id || !file_address || element.fields[2] != "load" ||
      *start + *size <= *start) {
    return bad_markup(element, "expected mmap:ADDRESS:SIZE:load:MODULE:MODE:ADDRESS");
  }
  const auto module = modules_.find(*id);
  if (module == modules_.end()) {
    return bad_markup(element, "no earlier module has that id");
  }
  const Range range{.begin = *start, .end = *start + *size};
  const Mapping* next = first_mapping_past(range.begin);
  if (next != nullptr && next->range.begin < range.end) {
    return bad_markup(element, "it overlaps an earlier mapping");
  }
  mappings_[range.end] = {.range = range,
                          .module = &module->second,
                          .mode = lower_case(element.fields[4]),
                          .file_address = *file_address};
  return &mappings_[range.end];
}

// Unless it says otherwise, a `bt` element has a return address, and a `pc` element an exact one.
std::expected<MarkupContext::Place, Error> MarkupContext::find(const MarkupElement& element) const {
  const bool is_frame = element.tag == "bt";
  const size_t first = is_frame ? 1 : 0;
  const std::optional<uint64_t> number = is_frame ? parse_decimal(field_of(element, 0)) : 0;
  const std::optional<Address> address = parse_markup_address(field_of(element, first));
  const std::string_view kind = field_of(element, first + 1);
  if (!number || !address || (!kind.empty() && kind != "ra" && kind != "pc")) {
    return bad_markup(element,
                      "expected bt:NUMBER:ADDRESS[:ra|pc], pc:ADDRESS[:ra|pc] or "
                      "data:ADDRESS");
  }
  const bool follows_call = kind.empty() ? is_frame : kind == "ra";
  Place place{.frame_number = *number, .address = *address - (follows_call ? 1 : 0)};
  const Mapping* mapping = first_mapping_past(place.address);
  if (mapping != nullptr && mapping->range.contains(place.address)) {
    place.line = {.format = BacktraceLine::Format::markup,
                  .module = mapping->module->name,
                  .build_id = mapping->module->build_id,
                  .offset = place.address - mapping->range.begin + mapping->file_address};
  }
  return place;
}

void MarkupContext::reset() {
  mappings_.clear();
  modules_.clear();
}

}  // namespace limn::symbolize
