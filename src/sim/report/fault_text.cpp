#include "sim/report/fault_text.h"

#include <fmt/format.h>

#include "base/core/riscv.h"
#include "base/host/text.h"
#include "sim/tile_memory.h"

namespace limn::sim {
namespace {

using Kind = Fault::Kind;

// An address this near to another most likely came from it.
constexpr uint32_t near = 1 << 16;
constexpr size_t longest_text = 1000;
// What compilers make of `__builtin_trap()`, compressed and not.
constexpr uint32_t short_unimp = 0;
constexpr uint32_t unimp = 0xc0001073;

Reason plainly(const std::string& text) {
  return {.text = text, .kind = text};
}

std::string name_of_direction(uint32_t direction) {
  constexpr std::array<const char*, direction_count> names = {"north", "east", "south", "west"};
  return names[direction];
}

std::string locate(const rundir::KernelFile& file, uint32_t address, Kind kind) {
  if (address < file.fixed.range.begin || address > UINT32_MAX - near) {
    return address == 0 ? "a null pointer" : "an offset from a null pointer";
  }
  if (kind == Kind::bad_jump) {
    return file.code.contains(address) ? "which is within an instruction" : "which is not code";
  }
  if (file.fixed.range.contains(address)) {
    return "which is read-only";
  }
  if (address - file.writable.range.end < near) {
    return fmt::format("past the tile's last variable, which ends at {:#x}",
                       file.writable.range.end);
  }
  return "which is outside the tile's memory";
}

Reason explain_access(const Tile& tile) {
  const rundir::KernelFile& file = tile.program->file();
  const auto [kind, address] = tile.fault;
  const uint32_t sp = tile.registers->integer(riscv::sp);
  // A frame larger than all that lies below the stack makes the pointer wrap around.
  const auto is_below_stack = [&](uint32_t place) {
    return static_cast<int32_t>(place) < static_cast<int32_t>(file.stack.begin);
  };
  if (kind != Kind::bad_jump && is_below_stack(sp) && is_below_stack(address) &&
      static_cast<int32_t>(address) >= static_cast<int32_t>(sp)) {
    return plainly(
        fmt::format("stack overflow: the variables leave {} for the stack; raise `memory` under "
                    "[grid] for more",
                    counted(file.stack.size(), "byte")));
  }
  const char* data_access = kind == Kind::bad_store ? "a store to" : "a load from";
  const char* access = kind == Kind::bad_jump ? "a jump to" : data_access;
  const std::string cause = locate(file, address, kind);
  return {.text = fmt::format("bad access: {} {:#x}, {}", access, address, cause),
          .kind = fmt::format("bad access: {} each tile's own address, {}", access, cause)};
}

std::string read_text(const Tile& tile, uint32_t address) {
  std::string text;
  while (const uint64_t character = read_memory(tile, address + text.size(), 1).value_or(0)) {
    if (text.size() == longest_text) {
      break;
    }
    text += static_cast<char>(character);
  }
  return text;
}

Reason explain_fault(const Tile& tile) {
  const auto [kind, value] = tile.fault;
  switch (kind) {
    case Kind::bad_load:
    case Kind::bad_store:
    case Kind::bad_jump:
      return explain_access(tile);
    case Kind::misaligned_atomic:
      return {
          .text = fmt::format("bad access: an atomic one to {:#x}, which is not aligned", value),
          .kind = "bad access: an atomic one to each tile's own address, which is not aligned"};
    case Kind::finding:
      return tile.finding->reason;
    case Kind::illegal_instruction:
      return plainly(fmt::format("illegal instruction {}{}",
                                 to_hex(value, 2 * riscv::instruction_size(value)),
                                 value == unimp || value == short_unimp
                                     ? ": a trap, or code that the compiler took to be unreachable"
                                     : ""));
    case Kind::breakpoint:
      return plainly("a breakpoint, or a failed assert that was not recorded");
    case Kind::failed_c_assert:
      return plainly(fmt::format("assertion failed: {}", read_text(tile, value)));
    case Kind::aborted:
      return plainly("aborted");
    case Kind::bad_status:
      return plainly(fmt::format(
          "{}{}",
          tile.registers->integer(riscv::a7) == end_task ? "main returned " : "exited with status ",
          static_cast<int32_t>(value)));
    case Kind::bad_request:
      return plainly(fmt::format("system call {}, but a tile has no system", value));
    case Kind::no_receiver:
    case Kind::no_sender:
      return plainly(fmt::format("{} the {}, where there is no neighbour",
                                 kind == Kind::no_sender ? "a receive from" : "a send to",
                                 name_of_direction(value)));
    case Kind::bad_direction:
      return plainly("a direction that is not LIMN_NORTH, LIMN_EAST, LIMN_SOUTH or LIMN_WEST");
    case Kind::not_a_task:
      break;
  }
  return plainly(fmt::format("{} is not declared with LIMN_TASK or LIMN_HANDLER",
                             tile.program->name_at(value)));
}

}  // namespace

Reason explain_tile(const Tile& tile) {
  switch (tile.state) {
    case Tile::State::faulted:
      return explain_fault(tile);
    case Tile::State::sending:
      return plainly(fmt::format("waiting to send to the {}", name_of_direction(tile.direction)));
    case Tile::State::receiving:
      return plainly(
          fmt::format("waiting to receive from the {}", name_of_direction(tile.direction)));
    default:
      return plainly(tile.has_started() ? "still running" : "not started yet");
  }
}

}  // namespace limn::sim
