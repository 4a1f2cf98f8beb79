#include "sim/core/core.h"

#include "sim/checks/non_finite.h"
#include "sim/core/integer.h"
#include "sim/core/ports.h"
#include "sim/core/quick_loop.h"
#include "sim/tile_memory.h"

namespace limn::sim {
namespace {

bool is_checked(const Tile& tile) {
  return tile.shadows != nullptr;
}

// The checks know nothing against a plain address.
bool admits_access(Tile& tile, const Op& op) {
  return !is_checked(tile) || tile.shadows->registers[op.rs1].is_plain() ||
         Checker::admits_access(tile, op);
}

void write_plain(Tile& tile, uint8_t number, uint64_t value) {
  tile.registers->values[number] = value;
  if (is_checked(tile)) {
    tile.shadows->registers[number] = {};
  }
}

void calculate(Tile& tile, const Op& op) {
  Registers& registers = *tile.registers;
  const std::optional<uint64_t> result =
      is_integer(op.operation)
          ? calculate_integer(op.operation, registers.integer(op.rs1), registers.second_operand(op))
          : calculate_float(op, registers);
  if (!result) {
    tile.fail(Fault::Kind::illegal_instruction, op.bits);
    return;
  }
  if (tile.maths_call != nullptr && is_float(op.operation) &&
      !admits_float_result(tile, op, *result)) {
    return;
  }
  if (is_checked(tile)) {
    Checker::note_calculation(tile, op);
  }
  registers.values[op.rd] = *result;
}

uint32_t read_status(const Tile& tile, Status status) {
  const Registers& registers = *tile.registers;
  const uint32_t rounding = std::to_underlying(registers.rounding);
  switch (status) {
    case Status::flags:
      return registers.flags;
    case Status::rounding:
      return rounding;
    case Status::float_control:
      return rounding << 5 | registers.flags;
    case Status::counter:
      return tile.steps;
    case Status::counter_high:
      return tile.steps >> 32;
    case Status::tile_index:
      break;
  }
  return tile.index;
}

void change_status(Tile& tile, const Op& op) {
  Registers& registers = *tile.registers;
  const uint32_t before = read_status(tile, op.status);
  uint32_t after = registers.second_operand(op);
  if (op.variant != variant::replace_bits) {
    after = op.variant == variant::set_bits ? before | after : before & ~after;
  }
  if (op.status == Status::flags || op.status == Status::float_control) {
    registers.flags = after % 32;
  }
  if (op.status == Status::rounding || op.status == Status::float_control) {
    registers.rounding =
        static_cast<Rounding>((op.status == Status::rounding ? after : after >> 5) % 8);
  }
  write_plain(tile, op.rd, before);
}

void serve_request(Tile& tile) {
  const Registers& registers = *tile.registers;
  const uint32_t request = registers.integer(riscv::a7);
  const bool is_end = request == end_task || request == end_tile;
  if (is_end && is_checked(tile) &&
      !Checker::admits_output(tile, riscv::a0, sizeof(uint32_t), "is the tile's exit status")) {
    return;
  }
  if (is_end && registers.integer(riscv::a0) != 0) {
    tile.fail(Fault::Kind::bad_status, registers.integer(riscv::a0));
  } else if (request == end_task) {
    tile.is_between_tasks = true;
  } else if (request == end_tile) {
    tile.is_between_tasks = true;
    tile.tasks.end();
  } else if (request == fail_assert) {
    tile.fail(Fault::Kind::failed_c_assert, registers.integer(riscv::a3));
  } else {
    tile.fail(request == abort_tile ? Fault::Kind::aborted : Fault::Kind::bad_request, request);
  }
}

}  // namespace

void Core::run(Tile& tile, uint64_t end) {
  StepLog* const log = tile.log.get();
  while (tile.steps != end && tile.state == Tile::State::ready && !tile.is_between_tasks) {
    const uint64_t stop = log != nullptr ? std::min(end, tile.steps + log->room()) : end;
    const bool needs_care = (is_checked(tile) && tile.shadows->watches_steps()) ||
                            (log != nullptr && log->starting_task);
    if (!needs_care) {
      run_quickly(tile, stop - tile.steps);
    }
    if (tile.steps != stop) {
      step(tile);
    }
    if (log != nullptr && log->room() == 0) {
      recorder_->write_chunk(tile);
    }
  }
}

void Core::step(Tile& tile) {
  const Op& op = tile.next_op();
  if (op.operation == Operation::go_on) {
    tile.op = op.target;
    return;
  }
  message_direction_.reset();
  const uint32_t next = execute(tile, op);
  if (tile.state != Tile::State::ready) {
    return;
  }
  if (tile.log != nullptr) {
    recorder_->record(tile, message_direction_);
  }
  tile.op = next;
  ++tile.steps;
  if (is_checked(tile)) {
    Checker::note_step_done(tile);
  }
}

uint32_t Core::execute(Tile& tile, const Op& op) {
  using enum Operation;
  switch (op.operation) {
    case load:
      run_load(tile, op);
      break;
    case store:
      run_store(tile, op);
      break;
    case jump:
    case jump_to_register:
      return run_jump(tile, op);
    case atomic:
      run_atomic(tile, op);
      break;
    case status:
      change_status(tile, op);
      break;
    case request:
      serve_request(tile);
      break;
    case breakpoint:
      tile.fail(Fault::Kind::breakpoint);
      break;
    case illegal:
      tile.fail(Fault::Kind::illegal_instruction, op.bits);
      break;
    case leave_code:
      tile.fail(Fault::Kind::bad_jump, op.address);
      return no_op;
    default:
      if (is_branch(op.operation)) {
        return run_branch(tile, op);
      }
      calculate(tile, op);
      break;
  }
  return tile.program->code().index_after(tile.op);
}

uint32_t Core::run_branch(Tile& tile, const Op& op) {
  if (is_checked(tile) && !checker_.admits_branch(tile, op)) {
    return no_op;
  }
  if (!is_taken(op.operation, tile.registers->integer(op.rs1), tile.registers->integer(op.rs2))) {
    return tile.program->code().index_after(tile.op);
  }
  if (op.target == no_op) {
    tile.fail(Fault::Kind::bad_jump, op.target_address());
  }
  return op.target;
}

uint32_t Core::run_jump(Tile& tile, const Op& op) {
  const uint32_t target =
      op.operation == Operation::jump ? op.target_address() : tile.registers->address_of(op) & ~1U;
  if ((is_checked(tile) && !Checker::admits_jump(tile, op)) ||
      (tile.maths_call != nullptr && !admits_maths_jump(tile, op, target, stacks_))) {
    return no_op;
  }
  const uint32_t next = tile.program->code().index_at(target);
  if (next == no_op) {
    tile.fail(Fault::Kind::bad_jump, target);
  } else {
    write_plain(tile, op.rd, op.next_address());
  }
  return next;
}

void Core::run_load(Tile& tile, const Op& op) {
  const uint32_t address = tile.registers->address_of(op);
  if (!admits_access(tile, op)) {
    return;
  }
  if (const std::optional<uint32_t> direction = link_at(address, op)) {
    if (const std::optional<uint32_t> word = fabric_.receive(tile, *direction)) {
      write_plain(tile, op.rd, extend_loaded(op, *word));
      message_direction_ = direction;
    }
  } else if (const std::optional<uint64_t> value = read_memory(tile, address, op.size)) {
    if (is_checked(tile)) {
      Checker::note_load(tile, op);
    }
    tile.registers->values[op.rd] = extend_loaded(op, *value);
  } else if (const std::optional<uint64_t> other = read_port(tile, fabric_, address, op.size)) {
    write_plain(tile, op.rd, extend_loaded(op, *other));
  } else {
    tile.fail(Fault::Kind::bad_load, address);
  }
}

void Core::run_store(Tile& tile, const Op& op) {
  const uint32_t address = tile.registers->address_of(op);
  if (!admits_access(tile, op)) {
    return;
  }
  if (!is_writable(tile, address, op.size)) {
    store_outside_memory(tile, op, address);
    return;
  }
  if (is_checked(tile)) {
    checker_.note_store(tile, op, tile.shadows->registers[op.rs2]);
  }
  tile.memory->write(offset_of(tile, address),
                     low_bytes_of(tile.registers->values[op.rs2], op.size));
}

void Core::store_outside_memory(Tile& tile, const Op& op, uint32_t address) {
  const auto admits = [&](std::string_view use) {
    return !is_checked(tile) || Checker::admits_output(tile, op.rs2, op.size, use);
  };
  uint64_t value = tile.registers->values[op.rs2];
  if (const std::optional<uint32_t> direction = link_at(address, op)) {
    if (admits("is sent") && fabric_.send(tile, *direction, value)) {
      message_direction_ = direction;
    }
  } else if (const std::optional<uint32_t> offset = print_offset_of(fabric_, address, op.size)) {
    if (admits("is printed")) {
      fabric_.prints_of(tile).write(*offset, low_bytes_of(value, op.size));
    }
  } else if (const std::optional<Tasks::Change> change = task_change_at(address, op.size)) {
    if (admits("decides a task") && !tile.tasks.change(static_cast<uint32_t>(value), *change)) {
      tile.fail(Fault::Kind::not_a_task, value);
    }
  } else {
    tile.fail(Fault::Kind::bad_store, address);
  }
}

// No other core has the tile's memory, so a conditional store fails only if the tile itself has
// changed the word.
void Core::run_atomic(Tile& tile, const Op& op) {
  Registers& registers = *tile.registers;
  const uint32_t address = registers.address_of(op);
  if (!admits_access(tile, op)) {
    return;
  }
  const bool only_loads = op.variant == variant::load_reserved;
  const std::optional<uint64_t> before = read_memory(tile, address, op.size);
  if (!before || (!only_loads && !is_writable(tile, address, op.size))) {
    tile.fail(only_loads ? Fault::Kind::bad_load : Fault::Kind::bad_store, address);
    return;
  }
  if (address % op.size != 0) {
    tile.fail(Fault::Kind::misaligned_atomic, address);
    return;
  }
  const Registers::Reservation seen{.address = address, .value = static_cast<uint32_t>(*before)};
  const bool is_conditional = op.variant == variant::store_conditional;
  const bool stores = is_conditional ? registers.reservation == seen : !only_loads;
  const std::optional<Operation> operation = operation_of_atomic(op.variant);
  uint64_t after = registers.integer(op.rs2);
  after = operation ? calculate_integer(*operation, seen.value, after) : after;
  if (is_checked(tile)) {
    checker_.note_atomic(tile, op, seen.value, stores);
  }
  if (stores) {
    tile.memory->write(offset_of(tile, address), low_bytes_of(after, op.size));
  }
  if (only_loads || is_conditional) {
    registers.reservation = only_loads ? std::optional(seen) : std::nullopt;
  }
  if (is_conditional) {
    write_plain(tile, op.rd, stores ? 0 : 1);
  } else {
    registers.values[op.rd] = seen.value;
  }
}

}  // namespace limn::sim
