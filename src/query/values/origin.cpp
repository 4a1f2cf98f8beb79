#include "query/values/origin.h"

#include <fmt/format.h>

#include "base/core/numbers.h"
#include "base/host/error.h"
#include "query/values/tracer.h"

namespace limn::query {
namespace {

// Returns a float lane of the use that is not finite, or else all of the use.
Value most_telling_value(const Step& step, const trace::Use& use) {
  for (unsigned starts = use.lane_starts(); starts != 0; starts &= starts - 1) {
    const Value lane = Value::of_lane(step, use, std::countr_zero(starts));
    if (lane.is_non_finite() || !use.slot->format.is_vector ||
        std::has_single_bit(use.lane_starts())) {
      return lane;
    }
  }
  const Value whole{.size = use.slot->size,
                    .type = arch::unsigned_type(use.slot->size),
                    .bits = bits_in(use, 0, use.slot->size)};
  return whole.moved_to(use, 0);
}

}  // namespace

AskedValue value_in_register(Run& run, const Moment& moment, std::string_view name) {
  const trace::RegisterCatalog& registers = run.catalog().registers();
  const size_t bracket = name.ends_with(']') ? std::min(name.find('['), name.size()) : name.size();
  std::optional<trace::RegisterId> id = registers.find(name.substr(0, bracket));
  if (!id) {
    throw Error(run.directory().path(), fmt::format("the trace has no register '{}'", name));
  }
  const trace::CoreState core = run.state_at(moment.tile, moment.step).core;
  const arch::Format format = core.value_of(*id).format;
  std::optional<uint64_t> byte;
  if (bracket != name.size()) {
    const std::optional<uint64_t> lane =
        parse_decimal(name.substr(bracket + 1, name.size() - bracket - 2));
    byte = std::min<uint64_t>(lane.value_or(trace::max_registers), trace::max_registers) *
           size_of(format.type);
    id = registers.find_word(registers.name_of(*id), *byte / trace::word_size);
    if (!id) {
      throw Error(run.directory().path(),
                  fmt::format("there is no {}; its lanes are {} here", name, name_of(format.type)));
    }
  }
  const trace::RegisterValue held = core.value_of(*id);
  const auto size =
      static_cast<uint8_t>(held.size != 0 ? held.size : run.catalog().processor().word_size);
  const trace::Slot slot{
      .size = size,
      .format = byte ? arch::Format{format.type, true} : arch::fit_to_size(format, size),
      .name = *id};
  const trace::Use use{.slot = &slot, .value = held.bits, .has_value = held.size != 0};
  return {.moment = moment,
          .value = byte ? Value::of_lane({}, use, *byte % trace::word_size)
                        : most_telling_value({}, use),
          .name = std::string(name)};
}

AskedValue value_in_memory(Run& run, const Moment& moment, Address address, ElementType type) {
  const auto size = static_cast<uint8_t>(size_of(type));
  address = std::min(address, UINT64_MAX - size);
  const KnownBytes known = MemoryHistory(run).read(moment, {address, address + size});
  const uint64_t bits = Cursor(known.bytes, ByteOrder::little).sized(size);
  return {.moment = moment,
          .value = {.holder = Value::Holder::in_memory,
                    .address = address,
                    .size = size,
                    .type = type,
                    .bits = known.is_whole() ? std::optional(bits) : std::nullopt}};
}

// What a step gives is there just after it.
AskedValue value_of_operand(const KeptStep& kept, size_t index) {
  const Step step = kept.step();
  const trace::Use& use = step.uses[index];
  AskedValue asked{.moment = kept.moment(), .value = most_telling_value(step, use)};
  if (use.kind() == trace::Operand::Kind::send) {
    asked.moment.tile = trace::peer_of(use.address);
    asked.value.address = trace::message_address(kept.tile(), trace::sequence_of(use.address));
  } else if (use.slot->goes_out()) {
    ++asked.moment.step;
  }
  return asked;
}

ElementType number_type_of(const debuginfo::ValueType& type) {
  using enum debuginfo::ValueType::Kind;
  const bool is_number = type.shape.empty() && (type.kind == number || type.kind == enumeration);
  return is_number ? type.element
                   : arch::unsigned_type(
                         std::bit_floor(std::min<uint64_t>(type.whole_size(), trace::word_size)));
}

bool has_origin(const debuginfo::Local& local) {
  return local.state == debuginfo::Local::State::known &&
         (local.register_number || local.address) && !local.bytes.empty() &&
         local.bytes.size() <= sizeof(uint64_t);
}

// A caller's register is as it was at the call.
AskedValue value_of_local(Run& run, const KeptStep& step, const StackFrame& frame,
                          const debuginfo::Local& local) {
  if (local.state != debuginfo::Local::State::known) {
    throw Error(fmt::format("the value of {} is not known at this step", local.name));
  }
  if (!has_origin(local)) {
    throw Error(fmt::format("{} is not in one register or one word of memory", local.name));
  }
  const ElementType type = number_type_of(local.type);
  AskedValue asked;
  if (local.register_number) {
    asked = value_in_register(run, run.moment_at_step(step.tile(), frame.step),
                              register_name_of(run.catalog(), local));
    asked.value.type = type;
    asked.value.size = size_of(type);
    asked.value.first_byte = 0;
    asked.value.bits = Cursor(local.bytes, ByteOrder::little).sized(size_of(type));
  } else {
    asked = value_in_memory(run, step.moment(),
                            loaded_address(run, step.tile(), local.address.value_or(0)), type);
  }
  asked.name = local.name;
  return asked;
}

Origin origin_of(Run& run, const AskedValue& asked) {
  return Tracer(run).follow(asked).origin;
}

KeptStep find_sender(Run& run, TileId tile, uint64_t step) {
  const auto is_receive = [](const trace::Use& use) {
    return use.kind() == trace::Operand::Kind::receive;
  };
  const auto may_receive = [&](const trace::ChunkSummary& chunk) {
    return run.has_site(chunk, [](const trace::Site& site) {
      return std::ranges::count(site.slots, trace::Operand::Kind::receive, &trace::Slot::kind) != 0;
    });
  };
  const std::optional<KeptStep> receiver =
      run.search_back(tile, step + 1, may_receive,
                      [&](const Step& each) { return find_use(each, is_receive) != nullptr; });
  if (!receiver) {
    throw Error(run.directory().path(),
                fmt::format("tile {} has received no word so far", tile.rect().describe()));
  }
  const Step receive = receiver->step();
  Makers makers(run);
  const std::optional<Maker> send =
      makers.find(receiver->moment(), Value::of_lane(receive, *find_use(receive, is_receive), 0));
  if (!send) {
    throw Error(run.directory().path(), makers.dead_end().why);
  }
  return send->step.keep();
}

}  // namespace limn::query
