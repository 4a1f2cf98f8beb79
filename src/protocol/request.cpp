#include "protocol/request.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/core/numbers.h"

namespace limn::protocol {
namespace {

uint64_t parse_number(std::string_view name, const std::string& text) {
  const std::optional<uint64_t> number = parse_decimal(text);
  if (!number) {
    throw Error(error_code::wrong_usage,
                fmt::format("there is no {} '{}'; it takes a whole number from 0 up", name, text));
  }
  return *number;
}

}  // namespace

Request Request::with(const std::string& name, std::string_view text) const {
  Request copy = *this;
  copy.parameters_[name] = text;
  return copy;
}

Request Request::with(const std::string& name, uint64_t number) const {
  return with(name, fmt::to_string(number));
}

Request Request::with(const std::string& name, query::TileId tile) const {
  return with(name, fmt::format("{},{}", tile.x, tile.y));
}

void Request::add(const std::string& name, std::string_view text) {
  const auto [found, is_new] = parameters_.try_emplace(name);
  found->second.append(is_new ? 0 : 1, separator).append(text);
}

std::vector<std::string> Request::texts(std::string_view name) const {
  std::vector<std::string> all;
  if (has(name)) {
    const std::string ended = text(name) + separator;
    for (size_t start = 0; start < ended.size(); start += all.back().size() + 1) {
      all.emplace_back(&ended[start]);
    }
  }
  return all;
}

std::string Request::key() const {
  std::string key = name_;
  for (const auto& [name, value] : parameters_) {
    key.append(key.size() == name_.size() ? "?" : "&").append(name).append("=").append(value);
  }
  return key;
}

void Request::refuse(std::string_view name) const {
  throw Error(error_code::wrong_usage, fmt::format("there is no {} '{}'", name, text(name)));
}

const std::string& Request::text(std::string_view name) const {
  const auto found = parameters_.find(name);
  if (found == parameters_.end()) {
    throw Error(error_code::wrong_usage, fmt::format("the request has no '{}'", name));
  }
  return found->second;
}

uint64_t Request::number(std::string_view name) const {
  return parse_number(name, text(name));
}

uint64_t Request::number_or(std::string_view name, uint64_t usual) const {
  return has(name) ? number(name) : usual;
}

std::vector<uint64_t> Request::numbers(std::string_view name) const {
  std::vector<uint64_t> all;
  for (const std::string& each : texts(name)) {
    all.push_back(parse_number(name, each));
  }
  return all;
}

double Request::amount(std::string_view name) const {
  double number = 0;
  if (has(name)) {
    const char* last = text(name).data() + text(name).size();
    if (std::from_chars(text(name).data(), last, number).ptr != last || !std::isfinite(number) ||
        number < 0) {
      throw Error(error_code::wrong_usage,
                  fmt::format("{}: '{}' is not a number from 0 up", name, text(name)));
    }
  }
  return number;
}

std::vector<query::NamedAddress> Request::addresses(std::string_view name) const {
  std::vector<query::NamedAddress> all;
  for (const std::string& each : texts(name)) {
    all.push_back(with(std::string(name), each).address(name));
  }
  return all;
}

query::NamedAddress Request::address(std::string_view name) const {
  const std::string& given = text(name);
  if (query::is_name(given)) {
    return given;
  }
  const std::optional<Address> address = parse_hex(given);
  if (!address || !given.starts_with("0x")) {
    throw Error(error_code::wrong_usage, "'" + given + "' is not a hex address, such as 0x2000");
  }
  return *address;
}

bool Request::flag(std::string_view name) const {
  return has(name) && choice<bool>(name, {{"true", true}, {"false", false}});
}

size_t Request::index(std::string_view name, size_t count) const {
  if (number(name) >= count) {
    refuse(name);
  }
  return number(name);
}

Range Request::page(uint64_t count, size_t page_size) const {
  const uint64_t first = index("page", (count / page_size) + 1) * page_size;
  return {.begin = first, .end = first + std::min<uint64_t>(page_size, count - first)};
}

query::TileId Request::tile(query::Session& session, std::string_view name) const {
  const auto rect = TileRect::parse(text(name));
  const query::Placement& placement = session.placement();
  if (!rect || rect->area() != 1 || rect->x >= placement.width || rect->y >= placement.height) {
    refuse(name);
  }
  return {.y = static_cast<uint16_t>(rect->y), .x = static_cast<uint16_t>(rect->x)};
}

query::TileId Request::traced_tile(query::Session& session) const {
  if (!has("tile")) {
    const std::vector<query::TileId> all = session.run().choose_tiles();
    if (all.size() > 1) {
      throw Error(error_code::wrong_usage, session.path(),
                  fmt::format("the trace has {} tiles, so the question must name one", all.size()));
    }
    return all[0];
  }
  const query::TileId own = tile(session);
  session.trace_of(own);
  return own;
}

size_t Request::kernel(query::Session& session) const {
  return index("kernel", session.kernels().size());
}

query::When Request::when() const {
  using enum query::When::Kind;
  if (std::ranges::count(std::array{has("step"), has("time"), flag("initial")}, true) > 1) {
    throw Error(error_code::wrong_usage, "step, time and initial exclude each other");
  }
  if (has("step") || has("time")) {
    return {.kind = has("step") ? step : time, .number = number(has("step") ? "step" : "time")};
  }
  return {.kind = flag("initial") ? initial : end};
}

}  // namespace limn::protocol
