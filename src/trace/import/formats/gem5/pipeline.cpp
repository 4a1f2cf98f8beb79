#include "trace/import/formats/gem5/pipeline.h"

#include <utility>

namespace limn::trace {
namespace {

// `O3PipeView:fetch:TICK:0xPC:MICRO:SEQUENCE:TEXT`
struct Fetch {
  Address pc = 0;
  uint64_t micro_pc = 0;
  uint64_t sequence = 0;
  std::string_view text;
};

std::optional<uint64_t> take_field(std::string_view& line) {
  return take_prefix(line, ":") ? take_decimal(line) : std::nullopt;
}

std::optional<Fetch> parse_fetch(std::string_view line) {
  const bool is_fetch =
      take_prefix(line, gem5_pipeline_mark) && take_prefix(line, "fetch") && take_field(line);
  const std::optional<Address> pc = is_fetch ? take_hex_after(line, ":0x") : std::nullopt;
  const std::optional<uint64_t> micro_pc = take_field(line);
  const std::optional<uint64_t> sequence = take_field(line);
  if (!pc || !micro_pc || !sequence || !take_prefix(line, ":")) {
    return std::nullopt;
  }
  return Fetch{.pc = *pc, .micro_pc = *micro_pc, .sequence = *sequence, .text = line};
}

}  // namespace

std::string_view text_in_gem5_pipeline(std::string_view line) {
  return parse_fetch(line).value_or(Fetch()).text;
}

// An instruction that was squashed retires at 0.
bool Gem5Pipeline::take_line(std::string_view line) {
  if (const std::optional<Fetch> fetch = parse_fetch(line)) {
    fetched_.reset();
    if (fetch->micro_pc == 0) {
      fetched_.emplace(fetch->sequence, Retired{.pc = fetch->pc, .text = std::string(fetch->text)});
    }
    return true;
  }
  if (!take_prefix(line, gem5_pipeline_mark)) {
    return false;
  }
  if (fetched_ && take_prefix(line, "retire")) {
    fetched_->second.tick = take_field(line).value_or(0);
    if (fetched_->second.tick != 0) {
      retired_.insert(*std::exchange(fetched_, std::nullopt));
    }
  }
  return true;
}

std::optional<Gem5Pipeline::Retired> Gem5Pipeline::take_next(bool is_at_end) {
  constexpr size_t most_overtaken = 4096;
  if (retired_.size() <= (is_at_end ? 0 : most_overtaken)) {
    return std::nullopt;
  }
  return std::move(retired_.extract(retired_.begin()).mapped());
}

}  // namespace limn::trace
