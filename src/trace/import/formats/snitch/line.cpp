#include "trace/import/formats/snitch/line.h"

#include <algorithm>
#include <array>

#include "base/host/text.h"
#include "trace/import/log_words.h"

namespace limn::trace {
namespace {

using Signal = std::pair<std::string_view, uint64_t SnitchLine::*>;

constexpr auto control_signals = std::to_array<Signal>({
    {"stall", &SnitchLine::stall},
    {"exception", &SnitchLine::exception},
    {"rd", &SnitchLine::rd},
    {"is_load", &SnitchLine::is_load},
    {"is_store", &SnitchLine::is_store},
    {"write_rd", &SnitchLine::write_rd},
    {"retire_load", &SnitchLine::retire_load},
    {"lsu_rd", &SnitchLine::lsu_rd},
    {"retire_acc", &SnitchLine::retire_acc},
    {"acc_pid", &SnitchLine::acc_pid},
    {"fpu_offload", &SnitchLine::fpu_offload},
    {"is_seq_insn", &SnitchLine::is_seq_insn},
    {"acc_q_hs", &SnitchLine::acc_q_hs},
    {"use_fpu", &SnitchLine::use_fpu},
    {"fpu_in_acc", &SnitchLine::fpu_in_acc},
    {"fpu_in_rd", &SnitchLine::fpu_in_rd},
    {"fpr_we", &SnitchLine::fpr_we},
    {"fpr_waddr", &SnitchLine::fpr_waddr},
});

// Takes `'name': value,` from the front. The name is empty at the end.
std::pair<std::string_view, std::string_view> take_signal(std::string_view& text) {
  take_while(text, [](char each) { return each != '\''; });
  take_prefix(text, "'");
  const std::string_view name = take_while(text, [](char each) { return each != '\''; });
  take_prefix(text, "': ");
  return {name, take_while(text, [](char each) { return each != ','; })};
}

std::optional<uint64_t> number_in(std::string_view value) {
  return take_prefix(value, "0x") ? hex_value(value) : std::nullopt;
}

// Newer versions name the source, and older ones number it.
SnitchLine::Unit unit_called(std::string_view source) {
  if (source == "0x0" || source.contains("Snitch")) {
    return SnitchLine::Unit::core;
  }
  const bool is_fpu = source == "0x1" || (source.contains("Fpu") && !source.contains("Seq"));
  return is_fpu ? SnitchLine::Unit::fpu : SnitchLine::Unit::other;
}

}  // namespace

std::optional<uint64_t> SnitchLine::value_of(std::string_view name) const {
  for (size_t at = signals.find(name); at != std::string_view::npos;
       at = signals.find(name, at + 1)) {
    std::string_view rest = signals.substr(at + name.size());
    if (at != 0 && signals[at - 1] == '\'' && take_prefix(rest, "': ")) {
      return number_in(rest.substr(0, rest.find(',')));
    }
  }
  return std::nullopt;
}

std::optional<SnitchLine> parse_snitch_line(std::string_view text) {
  SnitchLine line{.signals = trimmed(text_after(text, " #; {'source': "))};
  if (!line.signals.ends_with('}')) {
    return std::nullopt;
  }
  take_word(text);
  if (const std::string_view unit = first_word(text); unit.size() == 2 && unit[1] == 's') {
    take_word(text);
  }
  const std::optional<uint64_t> cycle = decimal_value(take_word(text));
  take_word(text);
  const std::optional<Address> pc = number_in(take_word(text));
  if (!cycle || !take_prefix(text, " DASM(")) {
    return std::nullopt;
  }
  line.cycle = *cycle;
  line.pc = pc.value_or(0);
  line.bits = take_hex(text).value_or(0);
  std::string_view rest = line.signals;
  line.unit = unit_called(take_while(rest, [](char each) { return each != ','; }));
  while (!rest.empty()) {
    const auto [name, value] = take_signal(rest);
    // Most signals are 0, which the members are already.
    if (value.size() == 3 && value.back() == '0') {
      continue;
    }
    if (const auto* known = std::ranges::find(control_signals, name, &Signal::first);
        known != control_signals.end()) {
      line.*known->second = number_in(value).value_or(0);
    }
  }
  return line;
}

}  // namespace limn::trace
