#include "shared/unit_builder.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>

namespace limn::summary {
namespace {

template <typename Entities>
std::pair<Index, bool> add_entity(Handle handle, std::unordered_map<Handle, Index>& indexes,
                                  Entities& entities) {
  const auto [found, is_new] = indexes.try_emplace(handle, static_cast<Index>(entities.size()));
  if (is_new) {
    entities.emplace_back();
  }
  return {found->second, is_new};
}

Index find_index(Handle handle, const std::unordered_map<Handle, Index>& indexes) {
  const auto found = indexes.find(handle);
  return found != indexes.end() ? found->second : none;
}

template <typename Element>
void add_once(std::vector<Element>& elements, const Element& element) {
  if (std::find(elements.begin(), elements.end(), element) == elements.end()) {
    elements.push_back(element);
  }
}

bool starts_with(std::string_view text, std::string_view start) {
  return text.substr(0, start.size()) == start;
}

}  // namespace

UnitBuilder::UnitBuilder(Language language, std::string compiler, const std::string& source) {
  unit_.language = language;
  unit_.compiler = std::move(compiler);
  add_path(source);
}

std::pair<Index, bool> UnitBuilder::add_variable(Handle handle) {
  return add_entity(handle, variable_indexes_, variables_);
}

std::pair<Index, bool> UnitBuilder::add_function(Handle handle) {
  return add_entity(handle, function_indexes_, functions_);
}

Index UnitBuilder::find_variable(Handle handle) const {
  return find_index(handle, variable_indexes_);
}

Index UnitBuilder::find_function(Handle handle) const {
  return find_index(handle, function_indexes_);
}

Index UnitBuilder::find_part(Handle handle) const {
  return find_index(handle, part_indexes_);
}

Index UnitBuilder::add_hidden_variable(Index function) {
  Variable& added = variables_.emplace_back();
  added.host = function;
  added.attributes.add(Attribute::hidden);
  return static_cast<Index>(variables_.size() - 1);
}

Index UnitBuilder::add_initializers_function() {
  const auto [index, is_new] = add_function(&unit_);
  if (is_new) {
    Function& added = function(index);
    added.name = added.linkage_name = "(initializers)";
    added.type = "(void)()";
    added.path = 0;
    added.linkage = Linkage::internal;
    added.attributes.add(Attribute::global_init);
  }
  return index;
}

Index UnitBuilder::add_member(Member member, Handle handle) {
  const auto index = static_cast<Index>(unit_.members.size());
  unit_.members.push_back(std::move(member));
  if (handle != nullptr) {
    member_indexes_[handle] = index;
  }
  return index;
}

Index UnitBuilder::find_member(Handle handle) const {
  return find_index(handle, member_indexes_);
}

Index UnitBuilder::add_step(MemberStep step) {
  const auto [found, is_new] = step_indexes_.try_emplace({step.before, step.member, step.depth},
                                                         static_cast<Index>(unit_.steps.size()));
  if (is_new) {
    unit_.steps.push_back(step);
  }
  return found->second;
}

Index UnitBuilder::add_path(const std::string& path) {
  const auto [found, is_new] =
      path_indexes_.try_emplace(path, static_cast<Index>(unit_.paths.size()));
  if (is_new) {
    unit_.paths.push_back(path);
  }
  return found->second;
}

void UnitBuilder::add_type(DataType type) {
  unit_.types.push_back(std::move(type));
}

void UnitBuilder::add_module(const std::string& name) {
  add_once(unit_.modules, name);
}

void UnitBuilder::add_initializer(Assignment assignment) {
  unit_.initializers.push_back(std::move(assignment));
}

void UnitBuilder::add_overrider(Index base, Index overrider) {
  functions_[base].overriders.push_back(overrider);
}

void UnitBuilder::add_unlisted(std::string symbol) {
  if (!symbol.empty()) {
    unlisted_.insert(std::move(symbol));
  }
}

void UnitBuilder::add_assembly(std::string_view text) {
  std::string word;
  for (const char character : text) {
    if (std::isalnum(static_cast<unsigned char>(character)) != 0 || character == '_') {
      word += character;
    } else {
      add_unlisted(std::exchange(word, {}));
    }
  }
  add_unlisted(std::move(word));
}

void UnitBuilder::add_missed_uses() {
  std::vector<bool> is_called(functions_.size());
  std::set<std::string_view> aliased;
  for (const Function& each : functions_) {
    aliased.insert(each.alias_of);
    for (const Index callee : each.calls_back) {
      is_called[callee] = true;
    }
    for (const Call& call : each.body.calls) {
      if (call.callee != none) {
        is_called[call.callee] = true;
      }
    }
  }
  for (const Index index : expected_uses_) {
    const Function& each = functions_[index];
    // A table of virtual methods counts as a use of each.
    const bool is_explained = is_called[index] || aliased.count(each.linkage_name) != 0 ||
                              each.has(Attribute::address_taken) || each.has(Attribute::kept) ||
                              each.has(Attribute::is_virtual) || each.has(Attribute::main) ||
                              each.has(Attribute::global_init) || each.has(Attribute::at_exit);
    if (!is_explained && (each.has(Attribute::defined) || !each.has(Attribute::system))) {
      add_unlisted(each.linkage_name);
    }
  }
}

Unit UnitBuilder::finish() && {
  add_missed_uses();
  unit_.unlisted_symbols.assign(unlisted_.begin(), unlisted_.end());
  const auto initializers = function_indexes_.find(&unit_);
  if (initializers != function_indexes_.end()) {
    Function& added = function(initializers->second);
    added.attributes.add(Attribute::hidden, added.body.size == 0);
  }
  std::move(variables_.begin(), variables_.end(), std::back_inserter(unit_.variables));
  std::move(functions_.begin(), functions_.end(), std::back_inserter(unit_.functions));
  return std::move(unit_);
}

Member whole_member(std::string type, bool holds_pointers) {
  Member member;
  member.type = std::move(type);
  member.kind = Member::Kind::whole;
  member.holds_pointers = holds_pointers;
  return member;
}

Member base_member(std::string type, bool holds_pointers) {
  Member member = whole_member(std::move(type), holds_pointers);
  member.kind = Member::Kind::base;
  return member;
}

bool is_unnamed_structure(std::string_view type) {
  constexpr std::string_view mark = "(unnamed)";
  return type.size() >= mark.size() && type.substr(type.size() - mark.size()) == mark;
}

std::string with_member_names(std::string type, const std::vector<std::string>& names) {
  constexpr size_t most_names = 3;
  type += '{';
  for (size_t index = 0; index < std::min(names.size(), most_names); ++index) {
    type.append(index != 0 ? "," : "").append(names[index]);
  }
  return type + '}';
}

std::string float_text(double number, bool is_single) {
  std::array<char, 32> buffer{};
  char* const end = buffer.data() + buffer.size();
  const std::to_chars_result result =
      is_single ? std::to_chars(buffer.data(), end, static_cast<float>(number))
                : std::to_chars(buffer.data(), end, number);
  const std::string text(buffer.data(), result.ptr);
  return text.find_first_not_of("-0123456789") == std::string::npos ? text + ".0" : text;
}

std::string string_text(std::string_view bytes) {
  bytes = bytes.substr(0, bytes.find_last_not_of('\0') + 1).substr(0, longest_constant);
  return shortened('"' + std::string(bytes) + '"');
}

std::string shortened(std::string text) {
  if (text.size() > longest_constant) {
    text.resize(longest_constant);
    text += "...";
  }
  return text;
}

bool is_language_support(std::string_view name) {
  for (const std::string_view start :
       {"__builtin_va_", "__builtin_expect", "__builtin_constant_p", "__builtin_unreachable",
        "__builtin_assume", "__builtin_object_size", "__builtin_dynamic_object_size",
        "__builtin_classify_type", "__builtin_eh_", "__builtin_is_constant_evaluated",
        "__builtin_launder", "__builtin_addressof", "__dynamic_cast"}) {
    if (starts_with(name, start)) {
      return true;
    }
  }
  return starts_with(name, "__cxa_") && name != "__cxa_throw" && name != "__cxa_rethrow";
}

}  // namespace limn::summary
