#include "summary/records/record_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <expected>
#include <limits>

#include "base/host/text.h"
#include "summary/records/record_fields.h"

namespace limn::summary {
namespace {

// After a fault it gives zeros.
class Reader {
 public:
  explicit Reader(std::string_view text, uint64_t version = 0) : rest_(text), version_(version) {}

  uint64_t version() const { return version_; }

  template <typename... Fields>
  void operator()(Fields&... fields) {
    (take(fields), ...);
  }

  template <typename Number>
  void at_most(Number& number, Number most) {
    number = static_cast<Number>(take_number(static_cast<uint64_t>(most)));
  }

  void variable(Index& index) { index = take_index(variable_count_); }
  void function(Index& index) { index = take_index(function_count_); }
  void variables(std::vector<Index>& indexes) { take_indexes(indexes, variable_count_); }
  void functions(std::vector<Index>& indexes) { take_indexes(indexes, function_count_); }
  void optional_variable(Index& index) { index = take_optional(variable_count_); }
  void optional_function(Index& index) { index = take_optional(function_count_); }
  void optional_path(Index& index) { index = take_optional(path_count_); }
  void optional_loop(Index& index) { index = static_cast<Index>(take_number(loop_count_)) - 1; }
  void optional_variables(std::vector<Index>& indexes) {
    for (uint64_t left = take_number(rest_.size()); left > 0 && !has_failed_; --left) {
      indexes.push_back(take_optional(variable_count_));
    }
  }
  void start_body() { loop_count_ = 0; }
  void count_loop() { ++loop_count_; }

  uint64_t take_number(uint64_t most, char separator = ' ') {
    uint64_t number = 0;
    const auto [end, error] = std::from_chars(rest_.begin(), rest_.end(), number);
    if (error != std::errc() || end == rest_.end() || *end != separator || number > most) {
      has_failed_ = true;
      rest_ = {};
      return 0;
    }
    rest_ = {end + 1, rest_.end()};
    return number;
  }

  std::string_view rest() const { return rest_; }
  bool has_failed() const { return has_failed_; }

  bool fits(const Unit& unit) const {
    return !has_failed_ && rest_.empty() && variable_count_ <= unit.variables.size() &&
           function_count_ <= unit.functions.size() &&
           std::max<size_t>(path_count_, 1) <= unit.paths.size();
  }

 private:
  // `count` is raised to what the table must have.
  Index take_index(size_t& count) {
    const auto index = static_cast<Index>(take_number(none - 1));
    count = std::max(count, size_t{index} + 1);
    return index;
  }

  Index take_optional(size_t& count) {
    const auto number = static_cast<Index>(take_number(none));
    count = std::max<size_t>(count, number);
    return number - 1;
  }

  void take_indexes(std::vector<Index>& indexes, size_t& count) {
    for (uint64_t left = take_number(rest_.size()); left > 0 && !has_failed_; --left) {
      indexes.push_back(take_index(count));
    }
  }

  void take(std::string& text) {
    const uint64_t size = take_number(rest_.size());
    has_failed_ = has_failed_ || size > rest_.size();
    text = rest_.substr(0, size);
    rest_.remove_prefix(text.size());
  }

  template <typename Element>
  void take(std::vector<Element>& elements) {
    constexpr uint64_t most_reserved = 1024;
    const uint64_t count = take_number(rest_.size());
    elements.reserve(std::min(count, most_reserved));
    while (elements.size() < count && !has_failed_) {
      take(elements.emplace_back());
    }
  }

  template <typename Field>
  void take(Field& field) {
    if constexpr (std::is_integral_v<Field>) {
      at_most(field, std::numeric_limits<Field>::max());
    } else {
      transfer(*this, field);
    }
  }

  std::string_view rest_;
  uint64_t version_;
  bool has_failed_ = false;
  size_t variable_count_ = 0;
  size_t function_count_ = 0;
  size_t path_count_ = 0;
  size_t loop_count_ = 0;
};

bool has_sound_hosts(const Unit& unit) {
  for (const Function& function : unit.functions) {
    size_t count = 0;
    for (Index host = function.host; host != none; host = unit.functions[host].host) {
      if (++count > most_hosts) {
        return false;
      }
    }
  }
  return true;
}

// Member paths are checked where they are used, when the units are linked.
bool has_sound_tables(const Unit& unit) {
  for (Index index = 0; index < unit.steps.size(); ++index) {
    const MemberStep& step = unit.steps[index];
    if ((step.before != none && step.before >= index) ||
        (step.member != none && step.member >= unit.members.size())) {
      return false;
    }
  }
  return std::ranges::all_of(unit.functions, [&](const Function& function) {
    return std::ranges::all_of(function.body.included,
                               [&](Index path) { return path < unit.paths.size(); });
  });
}

// `rest` starts with the mark, and loses the record if that is sound.
std::expected<Unit, std::string> take_record(std::string_view& rest) {
  Reader head(rest.substr(record_mark.size()));
  const uint64_t version = head.take_number(UINT64_MAX);
  if (!head.has_failed() && (version == 0 || version > record_version)) {
    return std::unexpected(
        fmt::format("the record has version {}, and this Limn reads versions 1 to {}", version,
                    record_version));
  }
  const uint64_t size = head.take_number(UINT64_MAX);
  const uint64_t checksum = head.take_number(UINT64_MAX, '\n');
  if (head.has_failed()) {
    return std::unexpected("the record's head is damaged");
  }
  if (size >= head.rest().size() || head.rest()[size] != '\n') {
    return std::unexpected("the record is cut short");
  }
  const std::string_view fields = head.rest().substr(0, size);
  if (checksum_of(fields) != checksum) {
    return std::unexpected("the record is damaged");
  }
  Unit unit{.version = static_cast<uint32_t>(version)};
  Reader reader(fields, version);
  transfer(reader, unit);
  if (!reader.fits(unit) || !has_sound_hosts(unit) || !has_sound_tables(unit)) {
    return std::unexpected("the record's fields do not fit together");
  }
  rest = head.rest().substr(size + 1);
  return unit;
}

}  // namespace

SectionContents read_records(std::string_view section) {
  constexpr size_t most_problems = 100;
  SectionContents contents{.is_foreign = !section.contains(record_mark)};
  std::string_view rest = contents.is_foreign ? "" : section;
  while (contents.problems.size() < most_problems) {
    // A linker may pad between its inputs.
    rest.remove_prefix(std::min(rest.find_first_not_of('\0'), rest.size()));
    if (rest.empty()) {
      return contents;
    }
    const std::string place =
        std::string(section_name) + "+" + to_hex(section.size() - rest.size()) + ": ";
    std::expected<Unit, std::string> unit =
        std::unexpected("these bytes are damaged, or another compiler's, such as PGI's");
    if (rest.starts_with(record_mark)) {
      unit = take_record(rest);
    }
    if (unit) {
      contents.units.push_back(std::move(*unit));
    } else {
      contents.problems.push_back(place + unit.error());
      rest.remove_prefix(std::min(rest.find(record_mark, 1), rest.size()));
    }
  }
  contents.problems.emplace_back("after 100 damaged records, the rest was not read");
  return contents;
}

}  // namespace limn::summary
