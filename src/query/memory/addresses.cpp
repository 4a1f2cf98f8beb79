#include "query/memory/addresses.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/host/text.h"
#include "debuginfo/values/type_parts.h"
#include "symbolize/query.h"

namespace limn::query {

const rundir::MapSymbol* find_global_at(Session& session, TileId tile, Address address) {
  const rundir::KernelMap* map = find_kernel_map(session, tile);
  return map != nullptr ? map->find_at(address) : nullptr;
}

const rundir::KernelMap* find_kernel_map(Session& session, TileId tile) {
  const rundir::MemoryMap* map = session.find_memory_map();
  const rundir::Grid& grid = session.directory().grid();
  if (map == nullptr || !grid.settings().holds(tile.rect())) {
    return nullptr;
  }
  const uint16_t kernel = grid.kernel_on(grid.index_of(tile.x, tile.y));
  return kernel < map->size() ? &(*map)[kernel] : nullptr;
}

bool is_name(std::string_view text) {
  text = trimmed(text);
  return !text.empty() && (text[0] < '0' || text[0] > '9');
}

std::optional<Address> find_symbol(Run& run, TileId tile, std::string_view name) {
  const TileProgram program = run.program_of(tile);
  if (program.module == nullptr) {
    return std::nullopt;
  }
  ScratchList<Address> named(program.module->arena());
  if (!symbolize::find_named(*program.module, trimmed(name), named)) {
    return std::nullopt;
  }
  if (named.size() > 1) {
    throw Error(run.directory().path(), fmt::format("tile {} has several symbols called '{}'",
                                                    tile.rect().describe(), name));
  }
  return named[0] + program.load_offset;
}

// The ELF file also has functions, and variables without debug info.
Place find_place(Session& session, const TileState& state, const NamedAddress& named,
                 std::optional<size_t> frame) {
  if (const Address* address = std::get_if<Address>(&named)) {
    return {.address = *address};
  }
  const std::string_view text = trimmed(std::get<std::string>(named));
  if (frame) {
    return evaluate_place(session, state, text, frame);
  }
  const TileId tile = state.step.tile();
  const auto [name, offset] = symbolize::split_name(text);
  const bool has_offset = name != text;
  if (const std::optional<Address> address = find_symbol(session.run(), tile, text)) {
    const rundir::MapSymbol* symbol = find_global_at(session, tile, *address);
    const bool is_variable = symbol != nullptr && symbol->address == *address && !has_offset;
    return {.address = address, .type = is_variable ? symbol->type : debuginfo::ValueType()};
  }
  if (!has_offset) {
    return evaluate_place(session, state, text);
  }
  return {.address = find_address(session, state, std::string(name)) + offset};
}

Address find_address(Session& session, const TileState& state, const NamedAddress& named,
                     std::optional<size_t> frame) {
  const std::optional<Address> address = find_place(session, state, named, frame).address;
  if (!address) {
    throw Error(session.path(),
                fmt::format("{} is not in memory at this step, so it has no address",
                            printable(std::get<std::string>(named))));
  }
  return *address;
}

AskedValue value_at_place(Session& session, const TileState& state, const NamedAddress& named,
                          std::optional<size_t> frame) {
  const Place place = find_place(session, state, named, frame);
  if (place.local && (!place.address || has_origin(*place.local))) {
    return value_of_local(session.run(), state.step, *place.frame, *place.local);
  }
  const Address address = place.address.value_or(0);
  const std::string* text = std::get_if<std::string>(&named);
  std::string name = text != nullptr ? std::string(trimmed(*text)) : to_hex(address);
  ElementType type = ElementType::u32;
  if (place.type.whole_size() != 0) {
    std::string path;
    const debuginfo::TypePart first = debuginfo::part_at(place.type, 0, &path);
    const bool is_number = !first.is_raw && (path.empty() || is_float(first.type));
    type =
        is_number
            ? first.type
            : arch::unsigned_type(std::bit_floor(std::min<uint64_t>(place.type.whole_size(), 4)));
    name += is_number ? path : "";
  }
  AskedValue asked = value_in_memory(session.run(), state.step.moment(), address, type);
  asked.name = std::move(name);
  return asked;
}

}  // namespace limn::query
