#include "protocol/array_reply.h"

#include "base/host/array_text.h"

namespace limn::protocol {
namespace {

void write_dtype(JsonWriter& json, const NpyType& type) {
  if (type.fields.empty()) {
    json.string(type.code());
    return;
  }
  json.begin_array();
  for (const NpyField& field : type.fields) {
    write_dtype(json.begin_array().string(field.name), field.type);
    write_numbers(json, field.shape);
    json.end_array();
  }
  json.end_array();
}

}  // namespace

void attach_array(Reply& reply, std::string_view key, const AttachedArray& array) {
  const uint64_t count = element_count(array.shape);
  JsonWriter& json = reply.json().key(key).begin_object();
  write_dtype(json.key("dtype"), array.type);
  write_numbers(json.key("shape"), array.shape);
  json.key("elements").number(reply.attach(count * array.type.size, array.write_elements));
  if (array.write_mask) {
    json.key("mask").number(reply.attach(count, *array.write_mask));
  }
  json.end_object();
}

}  // namespace limn::protocol
