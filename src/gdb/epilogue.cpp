#include "gdb/epilogue.h"

#include <algorithm>

namespace limn::gdb {
namespace {

using Kind = trace::Operand::Kind;

// The stack pointer goes up, or a frame pointer is loaded.
bool takes_frame_down(const trace::Catalog& catalog, const arch::GdbTarget& target,
                      const query::Step& step) {
  const std::span<const std::string_view> names = target.registers_lost_in_epilogues;
  const auto find = [&](Kind kind, std::string_view name) {
    return std::ranges::find_if(step.uses, [&](const trace::Use& use) {
      return use.kind() == kind && catalog.registers().name_of(use.slot->name) == name;
    });
  };
  const auto before = find(Kind::read, names[0]);
  const auto after = find(Kind::write, names[0]);
  if (after != step.uses.end()) {
    return before == step.uses.end() || after->value > before->value;
  }
  return std::ranges::any_of(names,
                             [&](auto name) { return find(Kind::load, name) != step.uses.end(); });
}

}  // namespace

uint64_t count_epilogue_steps(query::Run& run, const arch::GdbTarget& target, query::TileId tile,
                              uint64_t step) {
  constexpr uint64_t longest_epilogue = 32;
  uint64_t count = 0;
  uint64_t passed = 0;
  const auto wants = [&](const trace::ChunkSummary& /*chunk*/) {
    return !target.registers_lost_in_epilogues.empty();
  };
  run.search_back(tile, step, wants, [&](const query::Step& each) {
    const trace::Flow flow = each.site->flow;
    const bool is_return = flow == trace::Flow::leave || flow == trace::Flow::leave_either;
    ++passed;
    if (passed > longest_epilogue || each.number + passed != step ||
        (passed == 1 ? !is_return : flow != trace::Flow::plain)) {
      return true;
    }
    count = takes_frame_down(run.catalog(), target, each) ? passed : count;
    return false;
  });
  return count;
}

}  // namespace limn::gdb
