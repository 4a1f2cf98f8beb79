#pragma once

#include <string>

#include "limn/print_log.hpp"

namespace limn::print {

// `f32[2, 3]`
std::string describe_tensor(const PrintRecord& tensor);

// `[1, 2]`: where the element that is `index`th in row-major order is.
std::vector<uint64_t> coordinates_of(const PrintRecord& tensor, size_t index);

// Adds its elements as `append_array` does.
void append_tensor(std::string& out, const PrintRecord& tensor, size_t indent, bool is_full);

}  // namespace limn::print
