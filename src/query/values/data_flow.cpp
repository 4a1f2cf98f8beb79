#include "query/values/data_flow.h"

#include <bit>
#include <functional>

#include "arch/shuffle.h"
#include "query/steps/frames.h"

namespace limn::query {
namespace {

using arch::Operation;
using trace::Site;
using trace::Step;
using trace::Use;
using Kind = trace::Operand::Kind;

bool is_data_read(const Use& use) {
  return use.kind() == Kind::read && !use.slot->is_address && use.slot->unused_bytes != UINT8_MAX;
}

bool is_arrival(const Use& use) {
  return use.slot->comes_in();
}

bool is_input(const Use& use) {
  return is_data_read(use) || is_arrival(use);
}

// Without optimisation, the functions of Limn's device headers pass a value on by such means as an
// `or` with 0.
bool is_in_device_header(const Site& site) {
  return !site.place->frames.empty() && is_device_header(site.place->frames[0].file);
}

bool is_bitwise(Operation operation) {
  return operation == Operation::bitwise_and || operation == Operation::bitwise_or ||
         operation == Operation::bitwise_xor;
}

// Returns the value as an input has it from `byte` on. A narrower input has been extended.
Value as_in(const Value& value, const Use& input, size_t byte) {
  const size_t rest = input.slot->size - byte;
  return (value.size <= rest ? value : value.narrowed(0, rest)).moved_to(input, byte);
}

// The instruction set tells which register an access goes with.
std::optional<Value> find_linked(const Output& output) {
  const trace::Slot& out = *output.use.slot;
  if (out.kind != Kind::write) {
    if (out.name == trace::zero_register) {
      return std::nullopt;
    }
    Value source = output.value;
    source.holder = Value::Holder::in_register;
    source.name = out.name;
    source.first_byte = out.first_byte + output.byte;
    return source;
  }
  const Use* load = find_use(output.step, [&](const Use& use) {
    return is_arrival(use) && use.slot->name == out.name &&
           output.byte - use.slot->first_byte < use.slot->size;
  });
  return load != nullptr
             ? std::optional(as_in(output.value, *load, output.byte - load->slot->first_byte))
             : std::nullopt;
}

// Returns whether the step leaves the input's bytes in their places, and chooses among no inputs.
// Of the instructions on vectors, only a plain move is sure to.
bool keeps_place(const Output& output, const Use& input) {
  const std::string_view text = output.step.site->text;
  const bool is_vector = input.slot->format.is_vector || output.use.slot->format.is_vector;
  const bool is_plain = text.contains("mov") && !text.contains("dup");
  return (!is_vector || is_plain) && !text.contains("cmov") && !text.contains("sel");
}

// Returns the candidate with the same bits, or the only one if they cannot be compared.
std::optional<Copy> find_same(const Output& output, bool (*is_candidate)(const Use&)) {
  const std::optional<uint64_t> wanted = output.value.followed_bits();
  const size_t size = output.value.size;
  std::optional<Copy> found;
  size_t count = 0;
  const Use* only = nullptr;
  for (const Use& use : output.step.uses) {
    if (!is_candidate(use)) {
      continue;
    }
    only = count++ == 0 ? &use : nullptr;
    const size_t common = std::min<size_t>(size, use.slot->size);
    for (size_t byte = 0; wanted && byte + common <= use.slot->size; byte += size) {
      if ((use.slot->unused_bytes >> byte & 1) != 0 ||
          bits_in(use, byte, common) != trace::low_bytes(*wanted, common)) {
        continue;
      }
      const bool is_in_place =
          byte == output.byte && use.slot->position == output.use.slot->position;
      if (is_in_place && keeps_place(output, use)) {
        return Copy{as_in(output.value, use, byte)};
      }
      const bool is_ambiguous = found.has_value();
      found = !found || is_in_place ? Copy{as_in(output.value, use, byte)} : found;
      found->is_ambiguous = is_ambiguous;
    }
  }
  if (found || only == nullptr || (only->has_value && wanted)) {
    return found;
  }
  return Copy{as_in(output.value, *only, output.byte < only->slot->size ? output.byte : 0)};
}

size_t first_used_byte(const Use& use) {
  return std::countr_one(use.slot->unused_bytes);
}

void append_lanes(const Step& step, const Use& use, std::vector<std::optional<Value>>& lanes) {
  for (unsigned starts = use.lane_starts(); starts != 0; starts &= starts - 1) {
    lanes.emplace_back(Value::of_lane(step, use, std::countr_zero(starts)));
  }
}

// Returns where in the use its term has the byte at `place`, if it has that.
std::optional<size_t> byte_of_term(const Use& use, size_t place) {
  const size_t byte = place - use.slot->position + first_used_byte(use);
  const bool has_it = place >= use.slot->position && byte < use.slot->size &&
                      (use.slot->unused_bytes >> byte & 1) == 0;
  return has_it ? std::optional(byte) : std::nullopt;
}

size_t place_of(const Output& output) {
  return output.use.slot->position + output.byte - first_used_byte(output.use);
}

// A value that has more than 4 bytes may have been put together from two places.
std::optional<Copy> find_shuffled(const Output& output) {
  const arch::Shuffle shuffle(output.step.site->constant);
  const size_t size = output.value.size;
  const arch::Shuffle::Source first = shuffle.source_of(place_of(output));
  const arch::Shuffle::Source last = shuffle.source_of(place_of(output) + size - 1);
  for (const Use& use : output.step.uses) {
    const bool is_term = is_input(use) && (use.slot->terms & arch::term_bit(first.term)) != 0;
    const std::optional<size_t> byte = is_term ? byte_of_term(use, first.byte) : std::nullopt;
    if (byte && last.term == first.term && last.byte + 1 == first.byte + size) {
      return Copy{as_in(output.value, use, *byte)};
    }
  }
  return std::nullopt;
}

// A term that is one number goes into every lane. A conversion pairs lanes by their index, and any
// other operation by their place.
std::optional<Value> find_term(const Output& output, size_t index) {
  const auto is_part = [&](const Use& use) {
    return is_input(use) && (use.slot->terms & arch::term_bit(index)) != 0;
  };
  const Operation operation = output.step.site->operation;
  const size_t place = place_of(output);
  std::optional<Value> found;
  for (const Use& use : output.step.uses) {
    if (!is_part(use) || use.lane_starts() == 0) {
      continue;
    }
    const Value first = Value::of_lane(output.step, use, std::countr_zero(use.lane_starts()));
    const size_t wanted =
        operation == Operation::convert ? place / size_of(output.value.type) * first.size : place;
    const bool has_it = byte_of_term(use, wanted).has_value();
    const size_t byte = byte_of_term(use, wanted).value_or(0);
    if (has_it && is_bitwise(operation) && is_float(output.value.type) &&
        byte + output.value.size <= use.slot->size && !output.value.is_split()) {
      found = output.value.moved_to(use, byte);
      found->bits = bits_in(use, byte, found->size);
    } else if (has_it && use.slot->format.is_vector) {
      found = Value::of_lane(output.step, use, byte - (byte % first.size));
    } else if (!found || first.is_split()) {
      found = first;
    }
  }
  return found;
}

// Integer code changes a float's sign, boxes it, or rounds it to bfloat16 or widens that again.
// Returns the input, taken as the float that it was.
std::optional<Value> as_earlier_float(const Value& result, const Value& input, bool may_round) {
  const std::optional<uint64_t> bits = input.followed_bits();
  if (!bits || input.is_split()) {
    return std::nullopt;
  }
  constexpr size_t half_bits = 16;
  Value earlier = input;
  const auto take_as = [&](ElementType type, uint64_t whole, size_t size) {
    earlier.type = type;
    earlier.bits = whole;
    earlier.size = size;
    return earlier;
  };
  const uint64_t own = result.followed_bits().value_or(0);
  const uint64_t sign = uint64_t{1} << ((8 * result.size) - 1);
  const uint64_t changed = trace::low_bytes(*bits, result.size) ^ own;
  const size_t shift = 8 * (size_of(result.type) - result.size);
  if (input.size >= result.size &&
      ((changed & ~sign) == 0 ||
       (may_round && result.type == ElementType::f32 && changed >> half_bits == 0))) {
    return take_as(result.type, *result.bits ^ (changed << shift), result.size);
  }
  const bool is_widened = result.type == ElementType::f32 && !result.is_split() &&
                          trace::low_bytes(*bits, 2) << half_bits == own;
  if (may_round && is_widened) {
    return take_as(ElementType::bf16, own >> half_bits, 2);
  }
  const bool is_cut = result.type == ElementType::bf16 && input.size >= sizeof(float) &&
                      trace::low_bytes(*bits >> half_bits, 2) == own;
  if (may_round && is_cut) {
    return take_as(ElementType::f32, trace::low_bytes(*bits, sizeof(float)), sizeof(float));
  }
  return std::nullopt;
}

}  // namespace

bool have_same_bits(const Use& left, const Use& right) {
  const size_t size = std::min(left.slot->size, right.slot->size);
  return left.has_value && right.has_value && trace::low_bytes(left.value ^ right.value, size) == 0;
}

std::optional<Copy> find_copy(const Output& output) {
  if (const std::optional<Value> linked = find_linked(output)) {
    return Copy{*linked};
  }
  const Site& site = *output.step.site;
  if (site.operation == Operation::shuffle) {
    return find_shuffled(output);
  }
  const bool is_write = output.use.kind() == Kind::write;
  const bool only_moves = site.has(Site::is_copy) || is_in_device_header(site);
  if (output.use.slot->source == trace::Slot::Source::constant ||
      site.operation == Operation::constant ||
      (site.operation != Operation::other && !only_moves)) {
    return std::nullopt;
  }
  if (only_moves) {
    return find_same(output, is_input);
  }
  const std::optional<Copy> arrived = find_same(output, is_arrival);
  const bool has_reads = find_use(output.step, is_data_read) != nullptr;
  // An instruction that computes from memory and a register is no copy of a value that is unknown.
  // Nor is one whose access Limn has worked out, and has not found to be a plain load.
  const Use* arrival = find_use(output.step, is_arrival);
  const bool is_sure = arrived && (arrival->has_value || (!has_reads && !arrival->slot->base));
  if (is_write || is_sure) {
    return is_sure ? arrived : std::nullopt;
  }
  return arrival == nullptr || output.value.bits ? find_same(output, is_data_read) : std::nullopt;
}

std::vector<std::optional<Value>> find_terms(const Output& output) {
  std::vector<std::optional<Value>> terms;
  const Operation operation = output.step.site->operation;
  if (operation != Operation::other && operation != Operation::shuffle) {
    for (size_t index = 0; index < arch::term_count(operation); ++index) {
      terms.push_back(find_term(output, index));
    }
    return terms;
  }
  // The lane in the same place comes first, since it is the likeliest.
  for (const Use& use : output.step.uses) {
    if (is_input(use)) {
      append_lanes(output.step, use, terms);
      const bool is_aligned =
          use.slot->position == output.use.slot->position && use.slot->format.is_vector;
      const auto lanes = std::span(terms).last(std::popcount(use.lane_starts()));
      const size_t index = output.byte / std::max<size_t>(output.value.size, 1);
      if (is_aligned && index < lanes.size()) {
        std::swap(lanes[index], terms[0]);
      }
    }
  }
  return terms;
}

bool computes_floats(const Step& step, const Use& use) {
  const Site& site = *step.site;
  if (use.kind() != Kind::write || site.has(Site::is_copy) || is_bitwise(site.operation) ||
      site.operation == Operation::constant) {
    return false;
  }
  // An instruction that only loads has no register among its data.
  return site.operation != Operation::other || find_use(step, is_data_read) != nullptr;
}

std::optional<Value> find_non_finite_input(const Output& output) {
  std::vector<std::optional<Value>> inputs = find_terms(output);
  std::erase_if(inputs, std::logical_not());
  if (is_float(output.use.slot->format.type) || output.use.slot->position != 0) {
    for (const auto test : {&Value::is_nan, &Value::is_non_finite}) {
      for (const std::optional<Value>& input : inputs) {
        if (computes_floats(output.step, output.use) && (*input.*test)()) {
          return input;
        }
      }
    }
  }
  for (const bool may_round : {false, true}) {
    for (const std::optional<Value>& input : inputs) {
      const bool has_bits = !is_float(input->type) || !computes_floats(output.step, output.use);
      const auto earlier =
          has_bits ? as_earlier_float(output.value, *input, may_round) : std::nullopt;
      if (earlier && output.step.site->operation != Operation::convert) {
        return earlier;
      }
    }
  }
  return std::nullopt;
}

std::string explain_making(const Output& output) {
  const Step& step = output.step;
  const auto has = [&](auto matches) { return find_use(step, matches) != nullptr; };
  if (step.site->has(Site::is_system_call)) {
    return "this system call returned it";
  }
  if (step.site->operation == Operation::constant ||
      output.use.slot->source == trace::Slot::Source::constant) {
    return "it is a constant in this instruction";
  }
  if (!has(is_input)) {
    const bool has_address = has([](const Use& use) { return use.slot->is_address; });
    if (has_address && output.use.kind() == Kind::write && !has(is_arrival)) {
      return "this instruction may have loaded it; the log does not have its accesses";
    }
    const bool lacks_reads = step.site->flow == trace::Flow::unknown ||
                             step.site->has(Site::hides_equal_writes) ||
                             (output.use.kind() == Kind::store && !output.use.has_value);
    return lacks_reads ? "the trace does not say what this instruction reads"
                       : "this instruction made it; the trace has no input for it";
  }
  std::vector<std::optional<Value>> inputs = find_terms(output);
  std::erase_if(inputs, std::logical_not());
  if (std::ranges::any_of(inputs, [](const auto& input) { return !input->bits; })) {
    return "the trace lacks the value of an input of this instruction";
  }
  const bool has_only_floats =
      std::ranges::all_of(inputs, [](const auto& input) { return is_float(input->type); });
  return output.value.is_non_finite() && has_only_floats && computes_floats(step, output.use)
             ? "this instruction made it from finite numbers"
             : "this instruction computed it";
}

}  // namespace limn::query
