#include "query/code/linked_names.h"

#include "symbolize/name_match.h"

namespace limn::query {
namespace {

// `name` is a part of `signature` if that has parameters. A copy's note, as ` (.isra.0)`, is
// dropped.
std::string_view parameters_after(std::string_view signature, std::string_view name) {
  if (signature.size() <= name.size()) {
    return "";
  }
  const std::string_view rest = signature.substr(name.data() - signature.data() + name.size());
  return rest.starts_with('(') ? rest.substr(0, rest.find(" (.")) : "";
}

}  // namespace

std::string linked_parameters_of(const debuginfo::Function& function) {
  const std::string signature = symbolize::readable_name(function.linkage_name);
  return std::string(parameters_after(signature, symbolize::without_signature(signature)));
}

LinkedNames::LinkedNames(const symbolize::Module* module) : module_(module) {
  if (module != nullptr && module->program().placed) {
    for (const object::Section* section : module->program().code_sections) {
      section_starts_.try_emplace(section->name, section->address);
    }
  }
}

std::optional<Address> LinkedNames::address_of(const debuginfo::Place& place) const {
  if (module_ == nullptr) {
    return std::nullopt;
  }
  if (!module_->program().placed) {
    return place.address;
  }
  const auto start = section_starts_.find(place.section);
  return start != section_starts_.end() ? std::optional(start->second + place.address)
                                        : std::nullopt;
}

std::string_view LinkedNames::parameters_at(const debuginfo::Place& place, size_t frame,
                                            std::string_view name) const {
  const std::optional<Address> address = address_of(place);
  if (!address) {
    return "";
  }
  ScratchList<symbolize::FrameView> views(module_->arena());
  module_->resolve(*address, views);
  const symbolize::FunctionName* function = frame < views.size() ? views[frame].function : nullptr;
  if (function == nullptr) {
    return "";
  }
  const std::string_view own = module_->names().qualified(*function);
  return own == name ? parameters_after(module_->names().full(*function), own) : "";
}

// A function may have an alias with a suffix, such as `f.localalias`, beside its own symbol.
std::string_view LinkedNames::suffix_at(const debuginfo::Place& place) const {
  const std::optional<Address> address = address_of(place);
  if (!address) {
    return "";
  }
  std::string_view suffix;
  for (const symbolize::Symbols::Entry& symbol : module_->symbols().table().starting_at(*address)) {
    suffix = symbol.name.substr(symbolize::without_clone_suffix(symbol.name).size());
    if (!suffix.starts_with('.')) {
      return "";
    }
    suffix.remove_prefix(1);
  }
  return suffix;
}

}  // namespace limn::query
