#include "query/values/place_names.h"

#include "debuginfo/values/type_parts.h"
#include "query/memory/addresses.h"

namespace limn::query {
namespace {

PlaceNames::Named name_part(std::string name, const debuginfo::ValueType& type, uint64_t offset,
                            size_t size) {
  const debuginfo::TypePart part = debuginfo::part_at(type, offset, &name);
  const bool is_whole = !part.is_raw && part.offset == offset && size_of(part.type) == size;
  if (!part.is_raw && 2 * size == size_of(part.type)) {
    name = (part.offset == offset ? "low(" : "high(") + name + ")";
  }
  return {.name = std::move(name), .type = is_whole ? std::optional(part.type) : std::nullopt};
}

}  // namespace

bool PlaceNames::is_global(TileId tile, Address address) {
  return find_global_at(session_, tile, address) != nullptr;
}

// An imported program's stack is taken to be as large as Linux makes it.
bool PlaceNames::is_on_stack(const Moment& moment, Address address) {
  constexpr uint64_t reach = 8 << 20;
  const auto [entry, is_new] = stacks_.try_emplace(moment.tile);
  if (!is_new) {
    return entry->second.contains(address);
  }
  Run& run = session_.run();
  const rundir::KernelMap* map = find_kernel_map(session_, moment.tile);
  const auto id = run.catalog().registers().find(run.catalog().processor().stack_pointer);
  if (map != nullptr && !map->stack.empty()) {
    entry->second = map->stack;
  } else if (id) {
    const trace::RegisterValue pointer = run.state_at(moment.tile, moment.step).core.value_of(*id);
    if (pointer.size != 0) {
      entry->second = {pointer.bits - std::min(pointer.bits, reach), pointer.bits + reach};
    }
  }
  return entry->second.contains(address);
}

std::optional<PlaceNames::Named> PlaceNames::find_local(const Moment& moment, const Value& value) {
  Run& run = session_.run();
  const bool is_in_register = value.holder == Value::Holder::in_register;
  const Address address = value.range().end - size_of(value.type);
  for (const StackFrame& frame :
       stack_with_locals(run, run.state_at(moment.tile, moment.step)).frames) {
    for (const debuginfo::Local& local : frame.locals) {
      const uint64_t offset =
          local.address ? address - loaded_address(run, moment.tile, *local.address) : 0;
      const bool has_it = is_in_register ? frame.step == moment.step && value.first_byte == 0 &&
                                               register_name_of(run.catalog(), local) ==
                                                   run.catalog().registers().name_of(value.name)
                                         : local.address && offset < local.type.whole_size();
      if (has_it) {
        return name_part(local.name, local.type, is_in_register ? 0 : offset, size_of(value.type));
      }
    }
  }
  return std::nullopt;
}

std::optional<PlaceNames::Named> PlaceNames::find(const Moment& moment, const Value& value) {
  if (value.holder == Value::Holder::in_register) {
    return find_local(moment, value);
  }
  if (value.holder != Value::Holder::in_memory || !value.address) {
    return std::nullopt;
  }
  const Address address = value.range().end - size_of(value.type);
  if (const rundir::MapSymbol* symbol = find_global_at(session_, moment.tile, address)) {
    return name_part(symbol->name, symbol->type, address - symbol->address, size_of(value.type));
  }
  return is_on_stack(moment, address) ? find_local(moment, value) : std::nullopt;
}

}  // namespace limn::query
