// A whole trace as tables: its steps, accesses and messages in columns, and its sites.

#include <algorithm>

#include "protocol/array_reply.h"
#include "protocol/json/step_json.h"
#include "query/steps/step_columns.h"

namespace limn::protocol {
namespace {

using query::ChunkRows;

constexpr size_t site_page_size = 8192;

// Bytes are truth values here.
template <typename T>
NpyType column_type() {
  if constexpr (std::is_floating_point_v<T>) {
    return {.kind = 'f', .size = sizeof(T)};
  } else if constexpr (sizeof(T) == 1) {
    return {.kind = 'b', .size = 1};
  } else {
    return {.kind = std::is_signed_v<T> ? 'i' : 'u', .size = sizeof(T)};
  }
}

// Writes one table as an object of arrays. Each column is joined from those of the chunks.
template <typename Rows>
class TableWriter {
 public:
  TableWriter(Reply& reply, std::span<const ChunkRows> chunks, Rows ChunkRows::* table)
      : reply_(reply), chunks_(chunks), table_(table) {
    for (const ChunkRows& chunk : chunks_) {
      count_ += rows_in(chunk);
    }
  }

  void write_places() {
    write_coordinate("x", &query::TileId::x);
    write_coordinate("y", &query::TileId::y);
    write("step", &Rows::step);
    write("time", &Rows::time);
    write("site", &Rows::site);
  }

  template <typename T, typename Base>
  void write(std::string_view name, std::vector<T> Base::* column) {
    const auto write_all = [&](Sink& out) {
      for (const ChunkRows& chunk : chunks_) {
        out.write(text_of<T>(chunk.*table_.*column));
      }
    };
    attach_array(reply_, name,
                 {.type = column_type<T>(), .shape = {count_}, .write_elements = write_all});
  }

  // A column without any value is sent as an array of no elements.
  template <typename T, typename Base>
  void write(std::string_view name, query::NullableColumn<T> Base::* column) {
    const auto write_all = [&](Sink& out) {
      for (const ChunkRows& chunk : chunks_) {
        const std::vector<T>& values = (chunk.*table_.*column).values;
        out.write(text_of<T>(values));
        out.write(std::string((rows_in(chunk) - values.size()) * sizeof(T), '\0'));
      }
    };
    const auto write_mask = [&](Sink& out) {
      for (const ChunkRows& chunk : chunks_) {
        std::vector<uint8_t> mask = (chunk.*table_.*column).is_missing;
        mask.resize((chunk.*table_.*column).values.size(), 0);
        mask.resize(rows_in(chunk), 1);
        out.write(as_text(mask));
      }
    };
    bool has_any = false;
    bool has_all = true;
    for (const ChunkRows& chunk : chunks_) {
      const query::NullableColumn<T>& own = chunk.*table_.*column;
      has_any = has_any || !own.values.empty();
      has_all = has_all && own.is_missing.empty() && own.values.size() == rows_in(chunk);
    }
    const auto write_nothing = [](Sink& /*out*/) {};
    AttachedArray array{.type = column_type<T>(), .shape = {0}, .write_elements = write_nothing};
    if (has_any) {
      array.shape = {count_};
      array.write_elements = write_all;
      if (!has_all) {
        array.write_mask = write_mask;
      }
    }
    attach_array(reply_, name, array);
  }

 private:
  size_t rows_in(const ChunkRows& chunk) const { return (chunk.*table_).step.size(); }

  void write_coordinate(std::string_view name, uint16_t query::TileId::* axis) {
    const auto write_all = [&](Sink& out) {
      std::vector<int32_t> values;
      for (const ChunkRows& chunk : chunks_) {
        values.assign(rows_in(chunk), chunk.tile.*axis);
        out.write(text_of<int32_t>(values));
      }
    };
    attach_array(reply_, name,
                 {.type = column_type<int32_t>(), .shape = {count_}, .write_elements = write_all});
  }

  Reply& reply_;
  std::span<const ChunkRows> chunks_;
  Rows ChunkRows::* table_;
  uint64_t count_ = 0;
};

void write_step_table(Reply& reply, std::span<const ChunkRows> chunks) {
  using query::StepRows;
  TableWriter table(reply, chunks, &ChunkRows::steps);
  table.write_places();
  table.write("task", &StepRows::task);
  table.write("handler", &StepRows::handler);
}

void write_access_table(Reply& reply, std::span<const ChunkRows> chunks) {
  using query::AccessRows;
  TableWriter table(reply, chunks, &ChunkRows::accesses);
  table.write_places();
  table.write("is_store", &AccessRows::is_store);
  table.write("addr", &AccessRows::addr);
  table.write("size", &AccessRows::size);
  table.write("value", &AccessRows::value);
  table.write("as_float", &AccessRows::as_float);
}

void write_message_table(Reply& reply, std::span<const ChunkRows> chunks) {
  using query::MessageRows;
  TableWriter table(reply, chunks, &ChunkRows::messages);
  table.write_places();
  table.write("is_send", &MessageRows::is_send);
  table.write("peer_x", &MessageRows::peer_x);
  table.write("peer_y", &MessageRows::peer_y);
  table.write("sequence", &MessageRows::sequence);
  table.write("value", &MessageRows::value);
  table.write("as_float", &MessageRows::as_float);
}

void answer_columns(query::Session& session, const Request& request, Reply& reply) {
  const query::Run& run = session.run();
  const std::vector<TileRect> rects = request.parsed_list<TileRect>("tiles");
  query::Moment start{.step = request.number_or("step", 0)};
  if (request.has("tile")) {
    start.tile = request.tile(session);
  } else {
    start.tile = run.choose_tiles(rects)[0];
    reply.warn(run.doubts());
  }
  const query::TracePart part = query::read_trace_part(run, rects, start);
  JsonWriter& json = reply.json();
  for (const auto& [name, write] : {std::pair("steps", &write_step_table),
                                    {"accesses", write_access_table},
                                    {"messages", write_message_table}}) {
    json.key(name).begin_object();
    write(reply, part.chunks);
    json.end_object();
  }
  json.key("next");
  if (part.next) {
    write_tile_id(json.begin_object().key("tile"), part.next->tile);
    json.key("step").number(part.next->step).end_object();
  } else {
    json.null();
  }
}

void answer_sites(query::Session& session, const Request& request, Reply& reply) {
  const std::deque<trace::Site>& sites = session.run().catalog().sites();
  const Range page = request.page(sites.size(), site_page_size);
  JsonWriter& json = reply.json().key("has_more").boolean(page.end < sites.size());
  json.key("rows").begin_array();
  for (uint64_t index = page.begin; index < page.end; ++index) {
    const trace::Site& site = sites[index];
    json.begin_object().key("site").number(site.id).key("addr").hex(site.address);
    json.key("asm").string_or_null(site.text);
    json.key("line_text").string_or_null(site.place->line_text);
    json.key("trap").boolean(site.has(trace::Site::follows_trap));
    json.key("fault").boolean(site.has(trace::Site::has_faulted));
    write_source_frames(json, site.place->frames);
    json.end_object();
  }
  json.end_array();
}

}  // namespace

std::vector<Handler> table_handlers() {
  return {{"columns", {"tiles", "tile", "step"}, answer_columns},
          {"sites", {"page"}, answer_sites}};
}

}  // namespace limn::protocol
