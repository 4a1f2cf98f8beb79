#include "launch/ttir/locations.h"

#include "base/core/numbers.h"
#include "base/host/text.h"

namespace limn::engine {
namespace {

// Aliases may refer to each other in a circle, or many times over.
constexpr size_t max_location_tokens = 1 << 14;

// Gives a location's tokens with its aliases spelled out. A callee comes before its caller.
class LocationTokens {
 public:
  LocationTokens(const Module& module, std::string_view location)
      : module_(module), pending_{location} {}

  // Returns an empty token at the end.
  std::string_view next() {
    while (!pending_.empty() && ++count_ < max_location_tokens) {
      std::string_view& text = pending_.back() = trimmed(pending_.back());
      if (text.empty()) {
        pending_.pop_back();
        continue;
      }
      const bool is_wrapper = text.starts_with("loc(");
      const std::string_view token = text.substr(0, is_wrapper ? 4 : token_size(text));
      text.remove_prefix(token.size());
      if (const auto alias = module_.location_aliases.find(token);
          alias != module_.location_aliases.end()) {
        pending_.push_back(alias->second);
      } else if (!is_wrapper) {
        return token;
      }
    }
    return {};
  }

 private:
  const Module& module_;
  std::vector<std::string_view> pending_;
  size_t count_ = 0;
};

std::optional<Place> next_place(LocationTokens& tokens) {
  std::string_view before;
  for (std::string_view token; !(token = tokens.next()).empty(); before = token) {
    if (token == ":" && before.starts_with('"')) {
      return Place{.file = unquoted(before),
                   .line = static_cast<uint32_t>(parse_decimal(tokens.next()).value_or(0))};
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<Place> find_users_place(const Module& module, std::string_view location) {
  LocationTokens tokens(module, location);
  std::optional<Place> place = next_place(tokens);
  while (place && is_in_tritons_library(place->file)) {
    place = next_place(tokens);
  }
  return place;
}

bool is_from_tritons_library(const Module& module, std::string_view location) {
  LocationTokens tokens(module, location);
  const std::optional<Place> place = next_place(tokens);
  return place && is_in_tritons_library(place->file);
}

std::string find_name(const Module& module, std::string_view location) {
  LocationTokens tokens(module, location);
  const std::string_view first = tokens.next();
  return first.starts_with('"') && tokens.next() != ":" ? unquoted(first) : "";
}

}  // namespace limn::engine
