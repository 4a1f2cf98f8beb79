#pragma once

#include "launch/lowering/builder.h"

// Steps that move lanes, with their marks, and change no value.
namespace limn::engine {

// The value is a scalar, or has the shape's rank with 1 for the axes that are repeated.
Value broadcast(Builder& builder, const Value& value, const Shape& shape);

// The result's axis `i` is the value's axis `order[i]`.
Value transpose(Builder& builder, const Value& value, const std::vector<size_t>& order);

inline Value reshape(const Builder& builder, const Value& value, Shape shape) {
  return builder.view(value, value.type.with(std::move(shape)));
}

// Returns the lanes of the first and then those of the second, in a row.
Value concatenate(Builder& builder, const Value& first, const Value& second);

}  // namespace limn::engine
