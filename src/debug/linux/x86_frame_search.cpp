#include "debug/linux/x86_frame_search.h"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "debug/image.h"
#include "debug/linux/own_memory.h"
#include "debug/linux/x86_instruction.h"

// Nothing tells where such a function starts, but the call that its return address follows does. So
// each word on the stack that follows a call is tried: the code is read from that call's target to
// the frame's instruction, counting what it pushes. If that leads to the very word, it is the
// return address. One that an earlier call has left behind is at another place, or leads to other
// code.
namespace limn::debug::x86 {
namespace {

using Kind = Instruction::Kind;

constexpr Address largest_frame = Address{16} << 10;
constexpr int most_candidates = 32;
constexpr int most_instructions = 10000;
constexpr int32_t word = sizeof(Address);

// A depth counts the bytes from the return address down to some place.
struct Path {
  Address address = 0;
  int32_t depth = 0;          // Of the stack pointer.
  int32_t saved_depth = 0;    // Of the caller's frame pointer; 0 while the register has it.
  int32_t pointer_depth = 0;  // Of the frame pointer; 0 if it is not set.
  bool knows_depth = true;
};

void pop_frame_pointer(Path& path) {
  path.depth -= word;
  path.saved_depth = 0;
  path.pointer_depth = 0;
}

// Moves the path past an instruction. Returns whether it goes on there.
bool follow(const Instruction& instruction, Path& path) {
  path.address += instruction.size;
  const bool is_on_stack =
      instruction.kind == Kind::move_stack || instruction.kind == Kind::stack_from_frame;
  if (is_on_stack && std::abs(int64_t{instruction.amount}) > int64_t{largest_frame}) {
    return false;
  }
  switch (instruction.kind) {
    case Kind::move_stack:
      path.depth -= instruction.amount;
      break;
    case Kind::push_frame_pointer:
      path.depth += word;
      path.saved_depth = path.saved_depth == 0 ? path.depth : path.saved_depth;
      break;
    case Kind::pop_frame_pointer:
      pop_frame_pointer(path);
      break;
    case Kind::set_frame_pointer:
      path.pointer_depth = path.knows_depth ? path.depth : 0;
      break;
    case Kind::stack_from_frame:
    case Kind::leave:
      path.knows_depth = path.pointer_depth != 0;
      path.depth = path.pointer_depth - instruction.amount;
      if (instruction.kind == Kind::leave) {
        pop_frame_pointer(path);
      }
      break;
    case Kind::lose_stack:
      path.knows_depth = false;
      break;
    case Kind::jump:
    case Kind::jump_to_register:
    case Kind::stop:
      return false;
    case Kind::branch:
    case Kind::take_address:
    case Kind::other:
      break;
  }
  return true;
}

// The paths that are still to be read. Each address is taken once.
class PathQueue {
 public:
  void add(const Path& path) {
    const std::span seen = std::span(seen_).first(seen_count_);
    const auto low_bits = static_cast<uint16_t>(path.address);
    if (seen_count_ < seen_.size() && count_ < paths_.size() &&
        std::ranges::find(seen, low_bits) == seen.end()) {
      seen_[seen_count_++] = low_bits;
      paths_[count_++] = path;
    }
  }

  std::optional<Path> take() {
    return count_ != 0 ? std::optional(paths_[--count_]) : std::nullopt;
  }

 private:
  std::array<uint16_t, 512> seen_{};
  size_t seen_count_ = 0;
  std::array<Path, 96> paths_;
  size_t count_ = 0;
};

// Nothing unless the path puts the return address at `slot`. The rules must hold for every call
// from here, so they go by the frame pointer if there is one: the function may push in a loop.
std::optional<dwarf::FrameRules> rules_of(const Path& path, const cpu::Frame& frame, Address slot) {
  const bool uses_pointer = path.pointer_depth == word || !path.knows_depth;
  const size_t base = uses_pointer ? cpu::frame_pointer : cpu::stack_pointer;
  const int32_t depth = uses_pointer ? path.pointer_depth : path.depth;
  if (frame.registers.get(base).value_or(0) + depth != slot) {
    return std::nullopt;
  }
  dwarf::FrameRules rules = cpu::rules_on_entry();
  rules.row.cfa_register = base;
  rules.row.cfa.value += depth;
  if (path.saved_depth != 0) {
    rules.row.registers[cpu::frame_pointer] = {.kind = dwarf::Rule::Kind::saved_at_offset,
                                               .value = -word - path.saved_depth};
  }
  // Where the others are saved is not followed.
  for (const size_t number : {3, 12, 13, 14, 15}) {
    rules.row.registers[number].kind = dwarf::Rule::Kind::undefined;
  }
  return rules;
}

// In position-independent code a `switch` takes the address of a table, which has each case's
// distance from that, and jumps. The table is taken to end at the first entry that leads far away.
void add_cases(Address table, Path path, PathQueue& queue) {
  constexpr Address reach = Address{32} << 10;
  constexpr size_t most_cases = 256;
  const Address jump = path.address;
  const std::optional<Image> image = find_image(jump);
  const Range data = image ? image->segment_at(table) : Range();
  for (Address entry = table;
       entry < table + (most_cases * sizeof(int32_t)) && data.contains(entry + sizeof(int32_t) - 1);
       entry += sizeof(int32_t)) {
    path.address = table + cpu::load<int32_t>(entry);
    if (path.address - (jump - reach) > 2 * reach) {
      break;
    }
    queue.add(path);
  }
}

std::optional<dwarf::FrameRules> try_function(Address start, const cpu::Frame& frame, Range code,
                                              Address slot) {
  const Address goal = frame.address + (frame.is_interrupted ? 0 : 1);
  PathQueue queue;
  Address last_taken = 0;
  std::optional<Path> path = Path{.address = start};
  for (int count = 0; path && count < most_instructions; ++count) {
    if (const auto rules = path->address == goal ? rules_of(*path, frame, slot) : std::nullopt) {
      return rules;
    }
    const Bytes rest = code.contains(path->address)
                           ? own_bytes({.begin = path->address, .end = code.end})
                           : Bytes();
    const Instruction instruction = decode(rest).value_or(Instruction{.kind = Kind::stop});
    const bool goes_on = follow(instruction, *path);
    Path other = *path;
    other.address += instruction.amount;
    if (instruction.kind == Kind::branch || instruction.kind == Kind::jump) {
      queue.add(other);
    } else if (instruction.kind == Kind::take_address) {
      last_taken = other.address;
    } else if (instruction.kind == Kind::jump_to_register) {
      add_cases(last_taken, *path, queue);
    }
    path = goes_on ? path : queue.take();
  }
  return std::nullopt;
}

bool has_bytes(Range code, Address address, std::string_view bytes) {
  return code.contains(address) &&
         as_text(own_bytes({.begin = address, .end = code.end})).starts_with(bytes);
}

// `end` is that of an instruction whose last 4 bytes are the distance to a pointer; 0 if there is
// none.
Address pointer_of(const Image& image, Address end) {
  const Address place = end + cpu::load<int32_t>(end - sizeof(int32_t));
  return image.segment_at(place).contains(place + word - 1) ? cpu::load<Address>(place) : 0;
}

// Where the call that ends at `resume` goes, through any stub; 0 if that cannot be told.
Address target_of_call(Address resume) {
  constexpr size_t direct_size = 5;
  constexpr size_t indirect_size = 6;
  constexpr std::string_view landing_pad = "\xf3\x0f\x1e\xfa";
  const std::optional<Image> image = find_image(resume - 1);
  const Range code = image ? image->code_at(resume - 1) : Range();
  if (image && has_bytes(code, resume - indirect_size, "\xff\x15")) {
    return pointer_of(*image, resume);
  }
  if (!image || !has_bytes(code, resume - direct_size, "\xe8")) {
    return 0;
  }
  const Address target = resume + cpu::load<int32_t>(resume - sizeof(int32_t));
  const Address jump = target + (has_bytes(code, target, landing_pad) ? landing_pad.size() : 0);
  const bool is_stub = has_bytes(code, jump, "\xff\x25") && code.contains(jump + indirect_size - 1);
  return is_stub ? pointer_of(*image, jump + indirect_size) : target;
}

}  // namespace

std::optional<dwarf::FrameRules> search_for_rules(const cpu::Frame& frame, Range code,
                                                  dwarf::Target& stack) {
  const Address first = frame.registers.get(cpu::stack_pointer).value_or(0);
  int candidates = 0;
  for (Address slot = first; slot - first < largest_frame && candidates < most_candidates;
       slot += word) {
    const std::optional<Address> resume = stack.read(slot, word);
    if (!resume) {
      break;
    }
    if (const Address start = target_of_call(*resume); code.contains(start)) {
      ++candidates;
      if (const auto rules = try_function(start, frame, code, slot)) {
        return rules;
      }
    }
  }
  return std::nullopt;
}

}  // namespace limn::debug::x86
