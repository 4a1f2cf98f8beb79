// The source of addresses in a binary or a process.

#include "base/core/lines.h"
#include "protocol/array_reply.h"

namespace limn::protocol {
namespace {

// A row is a structure of numbers of one type.
template <typename Number, typename Row>
void attach_rows(Reply& reply, std::string_view key, const std::vector<Row>& rows) {
  const auto write = [&](Sink& out) { out.write(text_of<Row>(rows)); };
  attach_array(reply, key,
               {.type = {.kind = 'u', .size = sizeof(Number)},
                .shape = {rows.size(), sizeof(Row) / sizeof(Number)},
                .write_elements = write});
}

void answer_symbolize(query::Session& session, const Request& request, Reply& reply) {
  std::vector<std::string_view> queries;
  for (std::string_view rest = request.text("queries"); !rest.empty();) {
    queries.push_back(take_line(rest));
  }
  const query::AddressTable table = session.addresses().look_up(
      queries,
      {.keeps_mangling = request.flag("mangled"), .takes_all_places = request.flag("all")});
  attach_rows<uint64_t>(reply, "places", table.places);
  attach_rows<uint32_t>(reply, "frames", table.frames);
  JsonWriter& json = reply.json().key("texts").begin_array();
  for (const std::string_view text : table.texts) {
    json.string(text);
  }
  json.end_array();
  reply.warn(table.warnings);
}

}  // namespace

std::vector<Handler> address_handlers() {
  return {{"symbolize", {"queries", "mangled", "all"}, answer_symbolize}};
}

}  // namespace limn::protocol
