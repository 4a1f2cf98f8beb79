#pragma once

#include "base/host/npy.h"
#include "protocol/handler.h"

namespace limn::protocol {

// An array whose elements go into an attachment, in row-major order.
struct AttachedArray {
  using Fill = FunctionRef<void(AttachmentSink&)>;

  NpyType type;
  std::vector<uint64_t> shape;
  Fill write_elements;
  // This writes a byte for each element, which is 1 where it has no value.
  std::optional<Fill> write_mask;
};

// Writes the member `key`, which is the schema's `Array`.
void attach_array(Reply& reply, std::string_view key, const AttachedArray& array);

}  // namespace limn::protocol
