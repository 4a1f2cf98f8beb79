// Loads, stores and atomics.

#include <algorithm>
#include <bit>

#include "launch/engine/memory.h"
#include "launch/lowering/casts.h"
#include "launch/lowering/lanes.h"
#include "launch/lowering/lowering.h"

namespace limn::engine {
namespace {

// Returns the type that memory has: a pointer is there as an address, and a truth value as a byte.
Type stored_type(const Value& pointers) {
  const Scalar pointee = pointers.type.pointee;
  return pointers.type.with(pointee == Scalar::pointer ? Scalar::i64
                                                       : std::max(pointee, Scalar::i8));
}

AccessOperands access_operands(const Lowering& lowering, const Values& operands,
                               size_t mask_index) {
  AccessOperands access{.pointers = operands[0]};
  lowering.require(access.pointers.type.scalar == Scalar::pointer);
  if (mask_index < operands.size()) {
    access.mask = operands[mask_index];
    lowering.require(access.mask->type.scalar == Scalar::i1 &&
                     access.mask->lanes == access.pointers.lanes);
  }
  return access;
}

Value as_stored(Lowering& lowering, const Value& value, const Value& pointers) {
  lowering.require(value.type.scalar == pointers.type.pointee && value.lanes == pointers.lanes);
  return value.type.scalar == Scalar::pointer ? to_addresses(lowering, value) : value;
}

// The type `!tt.ptr<!tt.ptr<f32>>` has what a loaded pointer points to.
Value as_loaded(Lowering& lowering, const Op& op, const Value& value, Scalar scalar) {
  if (scalar == Scalar::pointer) {
    const std::string_view type = op.types.empty() ? "" : op.types[0];
    const size_t inner = type.find("!tt.ptr", type.find("!tt.ptr") + 1);
    return to_pointers(lowering, value,
                       lowering.parse_type(type.substr(std::min(inner, type.size()))));
  }
  return scalar == Scalar::i1 ? resize_integer(lowering, value, scalar, {}) : value;
}

Values lower_load(Lowering& lowering, const Op& op, const Values& given) {
  Values operands = given;
  Load load{access_operands(lowering, operands, 1)};
  load.result = lowering.make(stored_type(load.pointers));
  load.is_volatile = op.attribute("isVolatile") == "true";
  if (operands.size() > 2) {
    load.other = operands[2] = as_stored(lowering, operands[2], load.pointers);
  }
  lowering.kernel().runs_in_order |= load.is_volatile;
  lowering.kernel().observes_atomics |= load.is_volatile;
  lowering.emit(operands, {load.result}, load);
  return {as_loaded(lowering, op, load.result, load.pointers.type.pointee)};
}

Values lower_store(Lowering& lowering, const Op& /*op*/, const Values& given) {
  Values operands = given;
  Store store{access_operands(lowering, operands, 2)};
  store.values = operands[1] = as_stored(lowering, operands[1], store.pointers);
  const Scalar scalar = store.values.type.scalar;
  store.find_nans = is_float(scalar) ? nan_loop(scalar) : nullptr;
  lowering.note_written(store.pointers);
  lowering.emit(operands, {}, store);
  return {};
}

Atomic::Change change_called(const Lowering& lowering, std::string_view name) {
  using Bits = uint64_t;
  static const std::map<std::string_view, Atomic::Change> changes = {
      {"exch", nullptr},
      {"and", [](Scalar, Bits old, Bits given) { return old & given; }},
      {"or", [](Scalar, Bits old, Bits given) { return old | given; }},
      {"xor", [](Scalar, Bits old, Bits given) { return old ^ given; }},
      {"add", [](Scalar, Bits old, Bits given) { return old + given; }},
      {"umin", [](Scalar, Bits old, Bits given) { return std::min(old, given); }},
      {"umax", [](Scalar, Bits old, Bits given) { return std::max(old, given); }},
      {"min",
       [](Scalar type, Bits old, Bits given) {
         return with_sign(type, given) < with_sign(type, old) ? given : old;
       }},
      {"max",
       [](Scalar type, Bits old, Bits given) {
         return with_sign(type, given) > with_sign(type, old) ? given : old;
       }},
      {"fadd", [](Scalar type, Bits old, Bits given) {
         const double sum = decode_float(type, old) + decode_float(type, given);
         return type == Scalar::f32 ? Bits{std::bit_cast<uint32_t>(static_cast<float>(sum))}
                                    : encode_float(type, sum);
       }}};
  const auto found = changes.find(name);
  lowering.require(found != changes.end(), "it is an unknown kind of atomic");
  return found->second;
}

Values finish_atomic(Lowering& lowering, const Op& op, const Values& operands, Atomic atomic) {
  lowering.require(atomic.values.type.scalar != Scalar::pointer);
  atomic.result = lowering.make(as_stored(lowering, atomic.values, atomic.pointers).type);
  atomic.acquires = op.has_word("acquire") || op.has_word("acq_rel");
  atomic.releases = op.has_word("release") || op.has_word("acq_rel");
  lowering.kernel().runs_in_order = true;
  lowering.note_written(atomic.pointers);
  lowering.note_atomic(atomic.result);
  lowering.emit(operands, {atomic.result}, atomic);
  return {atomic.result};
}

Values lower_atomic_change(Lowering& lowering, const Op& op, const Values& operands) {
  Atomic atomic{access_operands(lowering, operands, 2)};
  atomic.change = change_called(lowering, op.words.empty() ? "" : op.words[0].text);
  atomic.values = operands[1];
  lowering.require(!op.has_word("fadd") || is_float(atomic.values.type.scalar));
  return finish_atomic(lowering, op, operands, atomic);
}

Values lower_atomic_swap(Lowering& lowering, const Op& op, const Values& operands) {
  Atomic atomic{access_operands(lowering, operands, 3)};
  atomic.expected = as_stored(lowering, operands[1], atomic.pointers);
  atomic.values = operands[2];
  return finish_atomic(lowering, op, operands, atomic);
}

}  // namespace

std::vector<Rule> memory_rules() {
  return {{"tt.load", 1, lower_load},
          {"tt.store", 2, lower_store},
          {"tt.atomic_rmw", 2, lower_atomic_change},
          {"tt.atomic_cas", 3, lower_atomic_swap}};
}

}  // namespace limn::engine
