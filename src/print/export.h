#pragma once

#include <expected>

#include "base/core/sink.h"
#include "print/decoder.h"

namespace limn::print {

// What an array of some records will be: a tensor as it is, or several tensors or scalars stacked
// along a new first axis.
struct Stack {
  ElementType type = ElementType::u8;
  std::vector<uint64_t> shape;
};

// The error says why the records make no array.
std::expected<Stack, std::string> plan_stack(Records records);

// The first writes only what follows the file's header.
void write_npy_elements(Records records, Sink& out);
void write_npy(const Stack& stack, Records records, Sink& out);

}  // namespace limn::print
