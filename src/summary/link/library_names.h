#pragma once

#include <algorithm>
#include <initializer_list>

#include "summary/questions/names.h"

// How the libraries' functions are told apart.
namespace limn::summary {

using Words = std::initializer_list<std::string_view>;

inline bool is_one_of(std::string_view name, Words words) {
  return std::ranges::find(words, name) != words.end();
}

// glibc's headers may call `__memcpy_chk` or `fputs_unlocked` in the place of what is written.
inline std::string_view plain_name_of(const Function& function) {
  std::string_view name = function.name;
  if (name.starts_with("__") && name.ends_with("_chk")) {
    name = name.substr(2, name.size() - 6);
  }
  return name.substr(0, name.find("_unlocked"));
}

// These leave in their second argument a pointer into their first.
inline bool reads_a_number(std::string_view name) {
  return is_one_of(name, {"strtol", "strtoul", "strtoll", "strtoull", "strtof", "strtod", "strtold",
                          "strtoimax", "strtoumax"});
}

inline bool is_atomic_operation(std::string_view name) {
  return name.starts_with("__atomic_") || name.starts_with("__sync_");
}

// `std::vector<int>::at` is the `at` of `std::vector`.
struct MethodName {
  std::string type;
  std::string name;

  explicit MethodName(const Function& method) : type(without_template_arguments(method.name)) {
    const size_t end = std::min(type.rfind("::", type.rfind("operator")), type.size());
    name = type.substr(std::min(end + 2, type.size()));
    type.resize(end);
  }

  // Its objects point to memory that they are given.
  bool is_of_view() const {
    return type.ends_with("iterator") || type.starts_with("std::__shared_ptr") ||
           is_one_of(type, {"std::span", "std::mdspan", "std::basic_string_view", "std::unique_ptr",
                            "std::shared_ptr", "std::weak_ptr", "std::atomic_ref"});
  }

  bool is_of_container() const {
    return is_one_of(
        type, {"std::vector", "std::basic_string", "std::deque", "std::list", "std::queue",
               "std::stack", "std::set", "std::map", "std::unordered_set", "std::unordered_map",
               "std::valarray", "std::multiset", "std::multimap", "std::unordered_multiset",
               "std::unordered_multimap", "std::forward_list", "std::priority_queue"});
  }

  bool may_add_a_key() const {
    return is_one_of(type, {"std::map", "std::unordered_map"}) &&
           is_one_of(name, {"operator[]", "try_emplace", "insert_or_assign"});
  }

  bool adds_elements() const {
    return name.starts_with("push") || name.starts_with("emplace") ||
           is_one_of(name, {"insert", "resize", "assign", "append"});
  }
};

}  // namespace limn::summary
