#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "limn/element.hpp"

// NumPy's `.npy` files, version 1.0: the header, then the elements in row-major order.
namespace limn {

// NumPy has no bfloat16, so those are written as float32, which holds each exactly.
std::string npy_header(ElementType type, std::span<const uint64_t> shape);
void append_npy_element(std::string& out, Element element);

}  // namespace limn
