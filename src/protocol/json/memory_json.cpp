#include "protocol/json/memory_json.h"

#include "base/host/array_text.h"
#include "debuginfo/values/value_text.h"

namespace limn::protocol {

void write_symbol_members(JsonWriter& json, const rundir::MapSymbol& symbol) {
  json.key("name").string(symbol.name).key("type").string(symbol.type.name);
  write_numbers(json.key("shape"), symbol.type.shape);
  json.key("size").number(symbol.type.whole_size()).key("addr").hex(symbol.address);
  json.key("is_constant").boolean(symbol.is_constant);
}

void write_bytes(JsonWriter& json, const query::KnownBytes& known) {
  json.key("bytes").begin_array();
  for (size_t index = 0; index < known.bytes.size(); ++index) {
    known.knows(index, 1) ? json.number(known.bytes[index]) : json.null();
  }
  json.end_array();
}

void write_values_members(JsonWriter& json, const rundir::SymbolArray& array,
                          const query::MemoryReader& memory, const query::KnownBytes& elements,
                          FunctionRef<void()> after_element) {
  constexpr std::array<std::string_view, 3> moments = {"initial", "final", "trace"};
  const TileRect& rect = array.rect();
  json.key("name").string(array.name()).key("type").string(array.type().name);
  json.key("moment").string(moments[static_cast<size_t>(memory.source())]);
  json.key("ending").string_or_null(memory.ending() != nullptr ? memory.ending()->name() : "");
  write_numbers(json.key("rect"), std::array{rect.x, rect.y, rect.width, rect.height});
  write_strings(json.key("axes"), array.axes());
  write_numbers(json.key("shape"), array.shape());
  write_array(json.key("values"), array.shape(), [&](size_t index) {
    const size_t offset = index * array.type().size;
    if (array.is_in_gap(index) || !elements.knows_value(array.type(), offset)) {
      json.null();
    } else {
      write_value(json, array.type(), Bytes(elements.bytes).subspan(offset));
    }
    after_element();
  });
}

}  // namespace limn::protocol
