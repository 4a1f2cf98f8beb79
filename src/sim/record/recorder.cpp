#include "sim/record/recorder.h"

#include "sim/grid/fabric.h"

namespace limn::sim {
namespace {

uint64_t task_at(const Program& program, Address entry) {
  uint64_t tasks = 0;
  uint64_t handlers = 0;
  for (const debuginfo::DeclaredTask& task : program.tasks()) {
    if (task.entry == entry) {
      return task.is_task ? tasks + 1 : trace::first_handler_task + handlers;
    }
    tasks += task.is_task ? 1 : 0;
    handlers += task.directions != 0 ? 1 : 0;
  }
  return 0;
}

trace::TileId id_of_tile(uint32_t index, uint32_t grid_width) {
  return {.y = static_cast<uint16_t>(index / grid_width),
          .x = static_cast<uint16_t>(index % grid_width)};
}

}  // namespace

void Recorder::start(Tile& tile) const {
  if (sites_.is_chosen(tile.index)) {
    tile.log = std::make_unique<StepLog>(sites_.chunk_steps());
  }
}

void Recorder::note_task(Tile& tile, Address entry) {
  tile.log->starting_task = task_at(*tile.program, entry);
  tile.log->task_entry = entry;
}

SiteKey Recorder::key_of(const Tile& tile) const {
  SiteKey key{.kernel = sites_.kernel_on(tile.index), .op = tile.op};
  if (tile.log->starting_task) {
    key.traits = tile.steps == 0 ? SiteKey::starts_tile : SiteKey::starts_task;
  }
  return key;
}

// Adds the step, with the values that come before those of its op.
void Recorder::add_details(Tile& tile, const SiteKey& key) const {
  StepLog& log = *tile.log;
  log.details.push_back(log.count);
  log.entries[log.count++] = {.site = sites_.find(key), .value = 0};
  log.details.push_back(tile.time());
  if (log.starting_task) {
    log.details.push_back(*std::exchange(log.starting_task, std::nullopt));
  }
  if ((key.traits & SiteKey::starts_tile) != 0) {
    log.details.resize(log.details.size() + riscv::register_count - 1);
  } else if ((key.traits & SiteKey::starts_task) != 0) {
    log.details.push_back(log.task_entry);
  }
}

void Recorder::record(Tile& tile, std::optional<uint32_t> message_direction) const {
  StepLog& log = *tile.log;
  const Op& op = tile.next_op();
  const uint64_t value = tile.registers->values[op.rd];
  const bool is_wide = writes_double(op) && !arch::is_boxed_single(value);
  SiteKey key = key_of(tile);
  key.traits |= writes_double(op) && !is_wide ? SiteKey::is_boxed : 0;
  key.traits |= message_direction ? SiteKey::has_message : 0;
  if (key.traits == 0 && !is_wide) {
    log.entries[log.count++] = {.site = tile.op, .value = static_cast<uint32_t>(value)};
    return;
  }
  add_details(tile, key);
  if (message_direction) {
    const uint32_t width = sites_.grid_width();
    const trace::TileId peer =
        id_of_tile(neighbour_of(tile.index, *message_direction, width), width);
    auto& counts = op.operation == Operation::load ? log.received : log.sent;
    log.details.push_back(trace::message_address(peer, counts[*message_direction]++));
  }
  if (op.rd != discarded_register) {
    log.details.push_back(is_wide ? value : static_cast<uint32_t>(value));
  }
}

std::optional<SiteKey> Recorder::site_of_fault(const Tile& tile) const {
  if (tile.log == nullptr || tile.state != Tile::State::faulted ||
      tile.next_op().operation >= Operation::go_on) {
    return std::nullopt;
  }
  SiteKey key = key_of(tile);
  key.traits |= SiteKey::has_faulted;
  return key;
}

void Recorder::write_chunk(Tile& tile) {
  StepLog& log = *tile.log;
  const std::span<const trace::BriefSite> sites = sites_.of_kernel(sites_.kernel_on(tile.index));
  encoder_.begin(id_of_tile(tile.index, sites_.grid_width()), log.progress);
  uint32_t done = 0;
  const auto add_brief_steps = [&](uint32_t end) {
    encoder_.add({log.entries.get() + done, end - done}, sites, log.next_time);
    log.next_time += end - std::exchange(done, end);
  };
  for (std::span<const uint64_t> rest = log.details; !rest.empty();) {
    add_brief_steps(rest[0]);
    const trace::BriefSite& site = sites[log.entries[done++].site];
    encoder_.add(*site.site, rest[1], site.is_hidden, rest.data() + 2);
    log.next_time = rest[1] + 1;
    rest = rest.subspan(2 + site.site->columns.size());
  }
  add_brief_steps(log.count);
  if (leaves_compressing_) {
    chunks_.push_back(encoder_.finish());
  } else {
    encoder_.finish().append_block_to(blocks_);
  }
  log.count = 0;
  log.details.clear();
}

void Recorder::finish(Tile& tile) {
  if (const std::optional<SiteKey> fault = site_of_fault(tile)) {
    add_details(tile, *fault);
  }
  if (tile.log->count != 0) {
    write_chunk(tile);
  }
  tile.log.reset();
}

}  // namespace limn::sim
