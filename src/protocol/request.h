#pragma once

#include <map>
#include <string>

#include "query/memory/addresses.h"
#include "query/session.h"

namespace limn::protocol {

// A named question. Its parameters are texts, as in an address or on a command line, and only ever
// choose among what the session has. A missing or wrong one is thrown as `Error`.
class Request {
 public:
  using Parameters = std::map<std::string, std::string, std::less<>>;

  explicit Request(std::string name, Parameters parameters = {})
      : name_(std::move(name)), parameters_(std::move(parameters)) {}

  // These return a copy in which a parameter is set.
  Request with(const std::string& name, std::string_view text) const;
  Request with(const std::string& name, uint64_t number) const;
  Request with(const std::string& name, query::TileId tile) const;

  const std::string& name() const { return name_; }
  const Parameters& parameters() const { return parameters_; }

  // Returns `name?a=1&b=2`, by name and without escapes. An export finds its answers by this.
  std::string key() const;

  bool has(std::string_view name) const { return parameters_.contains(name); }
  const std::string& text(std::string_view name) const;
  std::string text_or_empty(std::string_view name) const { return has(name) ? text(name) : ""; }
  uint64_t number(std::string_view name) const;
  uint64_t number_or(std::string_view name, uint64_t usual) const;
  std::optional<uint64_t> number_if_given(std::string_view name) const {
    return has(name) ? std::optional(number(name)) : std::nullopt;
  }
  std::vector<uint64_t> numbers(std::string_view name) const;
  size_t index(std::string_view name, size_t count) const;
  bool flag(std::string_view name) const;

  // Returns what the parameter's text stands for.
  template <typename T>
  T choice(std::string_view name,
           std::initializer_list<std::pair<std::string_view, T>> choices) const {
    for (const auto& [word, meaning] : choices) {
      if (word == text(name)) {
        return meaning;
      }
    }
    refuse(name);
  }

  // A parameter that is given several times has its texts joined by this.
  static constexpr char separator = '\0';
  void add(const std::string& name, std::string_view text);
  std::vector<std::string> texts(std::string_view name) const;

  // Returns what `T::parse` makes of the parameter, or nothing if it is not given.
  template <typename T>
  std::optional<T> parsed(std::string_view name) const {
    return has(name) ? std::optional(parse<T>(name, text(name))) : std::nullopt;
  }

  // Returns the same for each time that it is given.
  template <typename T>
  std::vector<T> parsed_list(std::string_view name) const {
    std::vector<T> values;
    for (const std::string& each : texts(name)) {
      values.push_back(parse<T>(name, each));
    }
    return values;
  }

  // Takes a finite number that is not negative; 0 if it is not given.
  double amount(std::string_view name) const;

  // Takes hex, or a name with an optional offset.
  query::NamedAddress address(std::string_view name) const;
  std::vector<query::NamedAddress> addresses(std::string_view name) const;

  // Returns the items, of `count` in all, that the parameter `page` means. Page 0 is always there.
  Range page(uint64_t count, size_t page_size) const;

  query::TileId tile(query::Session& session, std::string_view name = "tile") const;

  // The parameter may be left out if the trace has only one tile.
  query::TileId traced_tile(query::Session& session) const;
  size_t kernel(query::Session& session) const;

  // Returns the moment that `step`, `time` or `initial` names, or else the end.
  query::When when() const;

 private:
  template <typename T>
  static T parse(std::string_view name, const std::string& text) {
    const auto value = T::parse(text);
    if (!value) {
      throw Error(error_code::wrong_usage, std::string(name) + ": " + value.error());
    }
    return *value;
  }

  [[noreturn]] void refuse(std::string_view name) const;

  std::string name_;
  Parameters parameters_;
};

}  // namespace limn::protocol
