// A kernel's variables, and their values as an array, a table or a heat map.

#include <algorithm>
#include <ranges>

#include "base/host/array_text.h"
#include "base/host/text.h"
#include "protocol/array_reply.h"
#include "protocol/json/memory_json.h"
#include "protocol/json/picture_json.h"
#include "query/code/type_names.h"
#include "query/memory/heat_map.h"
#include "query/memory/symbol_list.h"
#include "rundir/npy_layout.h"

namespace limn::protocol {
namespace {

constexpr size_t most_symbols = 5000;

// An export has only so many pages of a table, from its top left.
constexpr size_t most_linked_table_pages = 16;

// With `tiles`, a heat map's cell is a whole tile's mean.
enum class MemoryScope : uint8_t { tile, grid, tiles };

MemoryScope scope_of(const Request& request) {
  using enum MemoryScope;
  return request.choice<MemoryScope>("scope", {{"tile", tile}, {"grid", grid}, {"tiles", tiles}});
}

query::SymbolMatrix::Choice matrix_choice_of(query::Session& session, const Request& request) {
  query::SymbolMatrix::Choice choice{.symbol = request.text("symbol"),
                                     .tile = request.tile(session),
                                     .is_of_grid = scope_of(request) != MemoryScope::tile,
                                     .when = request.when()};
  choice.when.tile = choice.tile;
  return choice;
}

void write_declaration(JsonWriter& json, const debuginfo::Kernel& kernel,
                       const debuginfo::Declaration& declaration) {
  std::vector<uint64_t> shape;
  std::ranges::transform(declaration.dimensions, std::back_inserter(shape),
                         &debuginfo::Dimension::extent);
  json.begin_object().key("name").string(declaration.name);
  json.key("type").string(query::type_name_of(kernel, declaration));
  write_numbers(json.key("shape"), shape);
  json.key("addr").string_or_null(declaration.place ? to_hex(declaration.place->address) : "");
  json.key("is_register").boolean(declaration.is_register);
  json.key("is_number").boolean(false).end_object();
}

// Without memory, the debug info's declarations are all that there is.
void answer_symbols(query::Session& session, const Request& request, Reply& reply) {
  const size_t kernel = request.kernel(session);
  const rundir::MemoryMap* map = session.find_memory_map();
  JsonWriter& json = reply.json();
  if (map == nullptr || kernel >= map->size()) {
    const auto& declarations = session.kernels()[kernel].kernel().declarations;
    reply.write_error("why_no_values",
                      session.why_no_memory_map().value_or(Error("this code has no ELF file")));
    json.key("count").number(declarations.size()).key("rows").begin_array();
    for (const auto& declaration : declarations | std::views::take(most_symbols)) {
      write_declaration(json, session.kernels()[kernel].kernel(), declaration);
    }
    json.end_array();
    return;
  }
  const std::vector<rundir::MapSymbol>& symbols = (*map)[kernel].symbols;
  json.key("why_no_values").null().key("count").number(symbols.size()).key("rows").begin_array();
  for (const rundir::MapSymbol& symbol : symbols | std::views::take(most_symbols)) {
    write_symbol_members(json.begin_object(), symbol);
    json.key("is_number").boolean(query::has_heat_map(symbol.type)).end_object();
  }
  json.end_array();
}

void answer_find_symbols(query::Session& session, const Request& request, Reply& reply) {
  JsonWriter& json = reply.json().key("rows").begin_array();
  for (const query::PlacedSymbol& each : query::list_symbols(
           session, request.parsed<TileRect>("tiles"), request.text_or_empty("part"))) {
    write_symbol_members(json.begin_object(), *each.symbol);
    write_rects(json.key("rects"), each.rects);
    json.end_object();
  }
  json.end_array();
}

rundir::SymbolArray array_of(query::Session& session, const Request& request) {
  rundir::SymbolArray array(session.directory(), session.memory_map(), request.text("symbol"),
                            request.parsed<TileRect>("tiles"));
  if (request.has("order")) {
    if (const auto done = array.reorder(request.text("order")); !done) {
      throw Error(error_code::wrong_usage, "order: " + done.error());
    }
  }
  return array;
}

void answer_memory(query::Session& session, const Request& request, Reply& reply) {
  const rundir::SymbolArray array = array_of(session, request);
  query::MemoryReader memory(session, request.when());
  write_values_members(reply.json(), array, memory, memory.read(array), [] {});
}

// Elements that need no conversion go from the image to the client, and are never all held here.
void answer_array(query::Session& session, const Request& request, Reply& reply) {
  const rundir::SymbolArray array = array_of(session, request);
  const debuginfo::ValueType& type = array.type();
  query::MemoryReader memory(session, request.when());
  reply.warn(memory.doubts());
  if (memory.lacks_run()) {
    reply.warn(
        std::array{session.path() + ": no run has left results, so these are the initial values"});
  } else if (memory.precedes_set_values()) {
    reply.warn(std::array{
        session.path() +
        ": this is what the last run left; what was set since is in the initial memory"});
  }
  const NpyType npy = rundir::npy_type_of(type);
  const bool is_streamed =
      memory.source() != query::MemoryReader::Source::trace && rundir::is_laid_out_alike(type, npy);
  const query::KnownBytes known = is_streamed ? query::KnownBytes() : memory.read(array);
  const auto write_elements = [&](AttachmentSink& out) {
    if (!is_streamed) {
      rundir::write_npy_elements(type, known.bytes, out);
      return;
    }
    memory.stream(array, [&](Bytes piece, bool is_mapped) {
      is_mapped ? out.write_mapped(as_text(piece)) : out.write(as_text(piece));
    });
  };
  const auto write_mask = [&](Sink& out) {
    for (uint64_t index = 0; index < array.size() / type.size; ++index) {
      const bool is_known = is_streamed || known.knows_value(type, index * type.size);
      out += is_known && !array.is_in_gap(index) ? '\0' : '\1';
    }
  };
  AttachedArray attached{.type = npy, .shape = array.shape(), .write_elements = write_elements};
  if (request.flag("masked")) {
    attached.write_mask = write_mask;
  } else {
    memory.check_is_known(array, known);
    if (const std::string gaps = array.describe_gaps(); !gaps.empty()) {
      reply.warn(std::array{gaps + ", so the array has zeros there"});
    }
  }
  attach_array(reply, "values", attached);
}

void answer_bytes(query::Session& session, const Request& request, Reply& reply) {
  query::Run& run = session.run();
  const query::TileState state = run.state_at(request.traced_tile(session), request.when());
  const Address start = query::find_address(session, state, request.address("address"));
  const uint64_t size = request.number("size");
  if (size > query::most_raw_bytes || start + size < start) {
    throw Error(error_code::wrong_usage, "the size can be at most 1048576 bytes");
  }
  write_bytes(reply.json(),
              query::MemoryHistory(run).read(state.step.moment(), {start, start + size}));
  reply.warn(run.doubts());
}

void write_geometry(JsonWriter& json, const query::SymbolMatrix& matrix) {
  json.key("has_other_types").boolean(!matrix.others().empty());
  write_numbers(json.key("shape"), matrix.type().shape);
  json.key("rows").number(matrix.rows()).key("columns").number(matrix.columns());
  json.key("tile_rows").number(matrix.tile_rows());
  json.key("tile_columns").number(matrix.tile_columns());
}

void answer_table(query::Session& session, const Request& request, Reply& reply) {
  query::SymbolMatrix matrix(session, matrix_choice_of(session, request));
  const uint64_t pages_down = ((matrix.rows() - 1) / table_page_rows) + 1;
  const uint64_t pages_across = ((matrix.columns() - 1) / table_page_columns) + 1;
  const uint64_t down = request.index("down", pages_down);
  const uint64_t across = request.index("across", pages_across);
  const Range rows{down * table_page_rows, std::min(matrix.rows(), (down + 1) * table_page_rows)};
  const Range columns{across * table_page_columns,
                      std::min(matrix.columns(), (across + 1) * table_page_columns)};
  JsonWriter& json = reply.json();
  write_geometry(json, matrix);
  json.key("cells").begin_array();
  for (const std::vector<std::string>& row : matrix.describe(rows, columns)) {
    write_strings(json, row);
  }
  json.end_array();
  const uint64_t next = (down * pages_across) + across + 1;
  if (next < std::min<uint64_t>(pages_down * pages_across, most_linked_table_pages)) {
    reply.link(request.with("down", next / pages_across).with("across", next % pages_across));
  }
}

void answer_heat(query::Session& session, const Request& request, Reply& reply) {
  const query::SymbolMatrix::Choice choice = matrix_choice_of(session, request);
  query::SymbolMatrix matrix(session, choice);
  const query::HeatMap map = scope_of(request) == MemoryScope::tiles
                                 ? query::map_tiles(session, choice, matrix)
                                 : query::map_elements(matrix);
  JsonWriter& json = reply.json();
  write_geometry(json, matrix);
  json.key("block_rows").number(map.block.rows).key("block_columns").number(map.block.columns);
  write_picture_members(json, map.picture);
}

}  // namespace

std::vector<Handler> memory_handlers() {
  return {
      {"symbols", {"kernel"}, answer_symbols},
      {"find_symbols", {"tiles", "part"}, answer_find_symbols},
      {"memory", {"symbol", "tiles", "order", "step", "time", "initial"}, answer_memory},
      {"array", {"symbol", "tiles", "order", "step", "time", "initial", "masked"}, answer_array},
      {"bytes", {"tile", "step", "time", "address", "size"}, answer_bytes},
      {"table", {"symbol", "tile", "scope", "step", "time", "down", "across"}, answer_table},
      {"heat", {"symbol", "tile", "scope", "step", "time"}, answer_heat}};
}

}  // namespace limn::protocol
