// The pointers that the libraries' functions return and keep.

#include "summary/link/library.h"
#include "summary/link/library_names.h"

namespace limn::summary {
namespace {

using End = Flow::End;

constexpr End result = {.kind = End::Kind::result};
constexpr End unknown_memory = {.kind = End::Kind::variable};

End argument_at(Index index, uint8_t depth = 1) {
  return {.index = index, .depth = depth};
}

// The elements of the container, or the array, whose address is the argument.
End elements_of(const Call& call, Index index) {
  return argument_at(index, call.arguments[index].leads_to_pointers ? 2 : 1);
}

// A function's type is `(RESULT)(PARAMETERS)`.
std::string_view result_type_of(const Function& function) {
  std::string_view type = function.type;
  type.remove_prefix(type.starts_with('(') ? 1 : 0);
  return type.substr(0, type.find(")("));
}

// Its objects have their elements within themselves.
bool is_flat(const MethodName& method) {
  return is_one_of(method.type, {"std::array", "std::optional", "std::pair", "std::tuple"});
}

void add_kept(const MethodName& method, const Call& call, bool is_filled,
              std::vector<Flow>& flows) {
  for (Index index = 1; index < call.arguments.size(); ++index) {
    const bool is_reference = call.arguments[index].is_reference;
    if (is_filled && method.is_of_view()) {
      flows.push_back(
          {argument_at(0), is_reference ? elements_of(call, index) : argument_at(index)});
    } else if (is_filled && is_flat(method)) {
      flows.push_back({argument_at(0), argument_at(index, is_reference ? 2 : 1)});
    } else if (is_reference && method.adds_elements() && method.type != "std::basic_string") {
      flows.push_back({argument_at(0, 2), argument_at(index, 2)});
    }
  }
}

std::vector<Flow> flows_of_method(const Function& callee, const Call& call) {
  const MethodName method(callee);
  std::vector<Flow> flows;
  add_kept(method, call,
           callee.has(Attribute::constructor) || is_one_of(method.name, {"operator=", "reset"}),
           flows);
  const std::string_view type = result_type_of(callee);
  constexpr std::string_view object_mark = "&struct ";
  const bool returns_itself =
      type.starts_with(object_mark) &&
      callee.name.starts_with(std::string(type.substr(object_mark.size())) + "::");
  const auto is_named = [&](std::string_view part) { return type.contains(part); };
  if (returns_itself || is_flat(method)) {
    flows.push_back({result, argument_at(0)});
  } else if (type.starts_with('&') || type.starts_with('*') ||
             std::ranges::any_of(Words{"iterator", "reference", "span", "_view"}, is_named)) {
    flows.push_back({result, method.is_of_view() ? argument_at(0, 2) : elements_of(call, 0)});
  } else if (method.is_of_view()) {
    flows.push_back({result, argument_at(0, 2)});
  }
  return flows;
}

bool returns_first_argument(std::string_view name) {
  return is_one_of(name, {"strchr",
                          "strrchr",
                          "strstr",
                          "strpbrk",
                          "strtok",
                          "strtok_r",
                          "memchr",
                          "memrchr",
                          "memset",
                          "strcpy",
                          "strncpy",
                          "stpcpy",
                          "strcat",
                          "strncat",
                          "fgets",
                          "realloc",
                          "std::next",
                          "std::prev",
                          "std::find",
                          "std::find_if",
                          "std::min_element",
                          "std::max_element",
                          "std::lower_bound",
                          "std::upper_bound",
                          "std::ref",
                          "std::cref",
                          "std::addressof",
                          "std::back_inserter",
                          "std::launder",
                          "std::assume_aligned"});
}

// Such as `strcasestr` and `memmem`. A structure that a library returns is its own.
bool may_return_any_argument(const Function& function) {
  const std::string_view type = result_type_of(function);
  return type.starts_with('*') && !type.contains("struct ") &&
         work_of(function) == LibraryWork::other;
}

}  // namespace

std::vector<Flow> library_flows(const Function& callee, const Call& call) {
  if (call.arguments.empty()) {
    return {};
  }
  if (callee.has(Attribute::method)) {
    return flows_of_method(callee, call);
  }
  const std::string_view name = plain_name_of(callee);
  const Flow copy = {argument_at(0), argument_at(1, 2)};
  if (is_one_of(name, {"memcpy", "memmove"})) {
    return {copy, {result, argument_at(0)}};
  }
  if (name == "pthread_join") {
    return {{argument_at(1), unknown_memory}};
  }
  if (is_atomic_operation(name) || is_one_of(name, {"pthread_getspecific", "tss_get"})) {
    return {{result, unknown_memory}};
  }
  if (is_one_of(name, {"std::swap", "std::exchange"})) {
    return {copy, {argument_at(1), argument_at(0, 2)}, {result, argument_at(0, 2)}};
  }
  if (is_one_of(name, {"std::min", "std::max", "std::clamp"})) {
    return {{result, {.kind = End::Kind::further_arguments, .index = 0, .depth = 1}}};
  }
  if (is_one_of(name, {"std::make_pair", "std::make_tuple"})) {
    return {{result, {.kind = End::Kind::further_arguments, .index = 0, .depth = 2}}};
  }
  if (is_one_of(name, {"std::begin", "std::end", "std::cbegin", "std::cend", "std::rbegin",
                       "std::rend", "std::data"})) {
    return {{result, elements_of(call, 0)}};
  }
  if (is_one_of(name, {"bsearch", "gmtime_r", "localtime_r", "operator new", "operator new[]"})) {
    return {{result, argument_at(1)}};
  }
  if (returns_first_argument(name) || result_type_of(callee).starts_with('&')) {
    return {{result, argument_at(0)}};
  }
  if (reads_a_number(name)) {
    return {{argument_at(1), argument_at(0)}};
  }
  if (may_return_any_argument(callee)) {
    return {{result, {.kind = End::Kind::further_arguments, .index = 0, .depth = 1}}};
  }
  return {};
}

}  // namespace limn::summary
