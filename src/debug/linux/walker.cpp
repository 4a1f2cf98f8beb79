#include "debug/linux/walker.h"

#include <cstddef>

#include "debug/linux/quick_walk.h"
#include "debug/linux/registered_frames.h"
#include "dwarf/unwind.h"

namespace limn::debug {
namespace {

constinit Shortcuts shortcuts;

// A process has one or two such places: in the C library, or in a page from the kernel.
constinit std::array<std::atomic<Address>, 4> signal_returns{};

void note_signal_return(Address address) {
  for (std::atomic<Address>& slot : signal_returns) {
    Address held = 0;
    if (slot.compare_exchange_strong(held, address, std::memory_order_relaxed) || held == address) {
      return;
    }
  }
}

// `code` is memory that need not be checked.
bool is_signal_return_code(Address start, Range code) {
  const Address last = start + sizeof cpu::signal_return_code - 1;
  const bool can_look =
      (code.contains(start) && code.contains(last)) || (is_readable(start) && is_readable(last));
  return can_look && cpu::load<uint64_t>(start) == cpu::signal_return_code;
}

// The sections' ends are not known here, so they are taken to reach as far as their segments.
std::optional<dwarf::FrameRules> find_rules(const Image& image, Address address) {
  const Range around_index = image.segment_at(image.frame_index);
  if (around_index.empty()) {
    return std::nullopt;
  }
  const std::optional<Address> place = dwarf::search_frame_index(
      own_frame_section({.begin = image.frame_index, .end = around_index.end}), address);
  if (!place) {
    return std::nullopt;
  }
  const Range segment = image.segment_at(*place);
  const auto description =
      dwarf::read_frame_description(own_frame_section(segment), *place - segment.begin);
  if (!description || !description->code.contains(address)) {
    return std::nullopt;
  }
  return dwarf::rules_at(*description, address);
}

// Without a build id, nothing tells a library from the next one that is loaded in its place.
void learn(const Image& image, Address address, const dwarf::FrameRules& rules) {
  const std::optional<Shortcut> shortcut = Shortcut::of(rules);
  const bool is_permanent = image.is_permanent();
  const uint64_t salt = is_permanent ? 0 : image.stamp();
  Shortcut known;
  if (shortcut && (is_permanent || !image.build_id.empty()) &&
      !shortcuts.find(address + 1, salt, known)) {
    shortcuts.add(address + 1, salt, *shortcut);
  }
}

// Returns whether that part of the stack has a return address in code that has rules.
bool has_call_from_known_code(OwnStack& stack, Range part) {
  for (Address place = part.begin; place < part.end; place += sizeof(Address)) {
    const Address resume = cpu::without_signature(stack.read(place, sizeof(Address)).value_or(0));
    const std::optional<Image> caller = find_image(resume - 1);
    if (caller && find_rules(*caller, resume - 1) &&
        cpu::follows_call(resume, caller->code_at(resume - 1))) {
      return true;
    }
  }
  return false;
}

// Judges a frame whose rules are unknown. In glibc those are the loader's and `makecontext`'s first
// ones. musl mostly has no rules at all, so there the stack above must show no other caller.
bool is_first_frame(const Image& image, [[maybe_unused]] OwnStack& stack,
                    [[maybe_unused]] Address stack_pointer) {
#ifdef __GLIBC__
  return image.is_runtime();
#else
  constexpr Address reach = 2048;
  return (image.is_runtime() || is_program_static()) &&
         !has_call_from_known_code(stack, {.begin = stack_pointer, .end = stack_pointer + reach});
#endif
}

dwarf::FrameRules rules_of_first_frame() {
  dwarf::FrameRules rules = cpu::rules_on_entry();
  rules.row.registers[cpu::return_address] = {.kind = dwarf::Rule::Kind::undefined};
  return rules;
}

}  // namespace

bool is_signal_return(Address address) {
  return address != 0 && std::ranges::any_of(signal_returns, [&](const std::atomic<Address>& slot) {
           return slot.load(std::memory_order_relaxed) == address;
         });
}

size_t Walker::walk(std::span<Address> out) {
  size_t count = 0;
  while (count < out.size() && ending_ == Ending::too_deep) {
    if (pace_ != Pace::thorough && !frame_.is_interrupted) {
      count += take_shortcuts(out.subspan(count), count == 0);
    }
    if (count < out.size() && ending_ == Ending::too_deep && step(out[count])) {
      ++count;
    }
  }
  if (pace_ == Pace::quick) {
    stack_.remember();
  }
  return count;
}

size_t Walker::take_shortcuts(std::span<Address> out, bool is_at_start) {
  QuickWalk quick{.stack_pointer = stack_pointer(),
                  .frame_pointer = frame_.registers.get(cpu::frame_pointer).value_or(0),
                  .resume = frame_.address + 1,
                  .window_end = stack_.window().end,
                  .salt = salt_};
  if (!stack_.window().contains(quick.stack_pointer)) {
    return 0;
  }
  const bool may_repeat = is_at_start && pace_ == Pace::quick && salt_ == 0;
  const size_t count =
      may_repeat ? quick.repeat_or_follow(shortcuts, out) : quick.follow(shortcuts, out);
  salt_ = quick.salt;
  if (quick.is_complete) {
    ending_ = Ending::complete;
  } else if (count != 0) {
    frame_.address = quick.resume - 1;
    frame_.registers.forget_all();
    frame_.registers.set(cpu::stack_pointer, quick.stack_pointer);
    frame_.registers.set(cpu::frame_pointer, quick.frame_pointer);
  }
  return count;
}

// Leaves one frame by the full rules. Returns whether `out` is the address of a frame.
[[gnu::noinline]] bool Walker::step(Address& out) {
  const Address address = frame_.address;
  const bool is_interrupted = frame_.is_interrupted;
  if (address + 1 == 0 && !is_interrupted) {
    ending_ = Ending::complete;  // A fiber's stack ends with a null return address.
    return false;
  }
  const std::optional<Image> image = find_image(address);
  if (image && has_shortcut_in(*image)) {
    return false;
  }
  if (image && !image->is_permanent()) {
    images_.add(image->stamp());
  }
  out = address;
  const Range code = image ? image->code_at(address) : Range();
  if (cross_signal_frame(code)) {
    return true;
  }
  if (!code.empty()) {
    leave_frame_in(*image, code);
    return true;
  }
  // Outside all images, memory may hold a JIT compiler's code. Anything else is no return address.
  const bool may_be_code = !image && is_readable(address);
  if (may_be_code) {
    leave_generated_frame();
  } else {
    leave_unknown_frame(Ending::corrupt, /*trusts_frame_pointer=*/false);
  }
  return may_be_code || is_interrupted;
}

bool Walker::has_shortcut_in(const Image& image) {
  if (pace_ == Pace::thorough || frame_.is_interrupted || image.build_id.empty()) {
    return false;
  }
  const uint64_t stamp = image.stamp();
  Shortcut shortcut;
  if (stamp == salt_ || !shortcuts.find(frame_.address + 1, stamp, shortcut)) {
    return false;
  }
  salt_ = stamp;
  images_.add(stamp);
  return true;
}

// Only some systems describe this frame, and those for AArch64 and RISC-V leave the registers out.
bool Walker::cross_signal_frame(Range code) {
  const Address start = frame_.address + (frame_.is_interrupted ? 0 : 1);
  if (!is_signal_return_code(start, code)) {
    return false;
  }
  note_signal_return(start - 1);
  constexpr size_t registers_size = 280;  // The general ones come first, and fit in this on each.
  const Address context = stack_pointer() + cpu::signal_context_offset;
  const Address end = context + offsetof(ucontext_t, uc_mcontext) + registers_size;
  if (context % alignof(ucontext_t) == 0 && stack_.can_read({.begin = context, .end = end})) {
    frame_ = cpu::interrupted_frame(*own_pointer<const ucontext_t>(context));
  } else {
    ending_ = Ending::corrupt;
  }
  return true;
}

void Walker::leave_frame_in(const Image& image, Range code) {
  const Address address = frame_.address;
  const bool is_interrupted = frame_.is_interrupted;
  std::optional<dwarf::FrameRules> rules = find_rules(image, address);
  bool has_left = false;
  if (rules) {
    has_left = apply(*rules);
  } else {
    rules = cpu::rules_from_code(frame_, code, stack_);
    has_left = rules && try_guess(*rules);
  }
  if (!rules && !is_interrupted && is_first_frame(image, stack_, stack_pointer())) {
    rules = rules_of_first_frame();
    ending_ = Ending::complete;
    has_left = true;
  }
  if (has_left && !is_interrupted) {
    learn(image, address, *rules);
  } else if (!has_left && ending_ == Ending::too_deep) {
    // A JIT compiler's own stubs may lie in its file, as V8's do.
    const bool may_be_stub = !rules && !image.is_runtime() && !is_program_static();
    leave_unknown_frame(Ending::no_rules, may_be_stub && has_no_caller_below_frame_pointer());
  }
}

// If one is there, the frame pointer is that caller's.
bool Walker::has_no_caller_below_frame_pointer() {
  constexpr Address largest_frame = 4096;
  const Address record = frame_.registers.get(cpu::frame_pointer).value_or(0) +
                         cpu::frame_pointer_to_record_end - (2 * sizeof(Address));
  return record - stack_pointer() <= largest_frame &&
         !has_call_from_known_code(stack_, {.begin = stack_pointer(), .end = record});
}

// Nothing is learned about generated code, since other code may take its place at any time.
void Walker::leave_generated_frame() {
  if (const std::optional<dwarf::FrameRules> rules = find_registered_rules(frame_.address)) {
    apply(*rules);
    return;
  }
  leave_unknown_frame(Ending::no_rules, /*trusts_frame_pointer=*/true);
}

// In code that keeps no frame pointer, the register holds some caller's or any number at all. So it
// counts only if it leads to a call that can have reached generated code: one in such code itself,
// or one through a pointer.
bool Walker::follow_frame_pointer() {
  const dwarf::FrameRules rules = cpu::rules_of_frame_record();
  const Address record = frame_.registers.get(cpu::frame_pointer).value_or(0);
  if (record < stack_pointer() || record % sizeof(Address) != 0) {
    return false;
  }
  dwarf::Registers caller = frame_.registers;
  const dwarf::Computed found = dwarf::unwind(rules, cpu::stack_pointer, caller, stack_);
  const Address resume = cpu::without_signature(found.value_or(0));
  const std::optional<Image> image = find_image(resume - 1);
  if (!image) {
    const Range around{.begin = resume - sizeof(Address), .end = resume};
    return is_readable(around.begin) && is_readable(resume - 1) &&
           cpu::follows_call(resume, around) && apply(rules) && place_stack_pointer();
  }
  const Range code = image->code_at(resume - 1);
  const bool is_likely =
      !code.empty() && (cpu::follows_indirect_call(resume, code) ||
                        (cpu::follows_call(resume, code) && !find_rules(*image, resume - 1)));
  return is_likely && apply(rules) && place_stack_pointer();
}

// Where a frame record can lie anywhere in its frame, it does not tell the caller's stack pointer.
// The caller's rules do, since they say how far above that the caller's own record is.
bool Walker::place_stack_pointer() {
  if constexpr (!cpu::frame_record_ends_frame) {
    const std::optional<Image> image = find_image(frame_.address);
    const std::optional<dwarf::FrameRules> rules =
        image ? find_rules(*image, frame_.address) : find_registered_rules(frame_.address);
    if (!rules || rules->row.cfa_register != cpu::stack_pointer) {
      return true;
    }
    const dwarf::Rule saved = rules->row.registers[cpu::frame_pointer];
    const Address record = frame_.registers.get(cpu::frame_pointer).value_or(0);
    const Address placed = record - saved.value - rules->row.cfa.value;
    if (saved.kind != dwarf::Rule::Kind::saved_at_offset || placed < stack_pointer()) {
      return false;
    }
    frame_.registers.set(cpu::stack_pointer, placed);
  }
  return true;
}

// A signal in code without rules most often comes from a call to a bad address, or from a stub.
void Walker::leave_unknown_frame(Ending otherwise, bool trusts_frame_pointer) {
  const bool has_left = (frame_.is_interrupted && try_guess(cpu::rules_on_entry())) ||
                        (trusts_frame_pointer && follow_frame_pointer());
  if (!has_left && ending_ == Ending::too_deep) {
    ending_ = otherwise;
  }
}

bool Walker::apply(const dwarf::FrameRules& rules) {
  const Address before = stack_pointer();
  const Range window = stack_.window();
  const dwarf::Computed resume = dwarf::unwind(rules, cpu::stack_pointer, frame_.registers, stack_);
  if (!resume) {
    lacked_register_ =
        resume.error() == dwarf::Obstacle::unknown_register && pace_ != Pace::thorough;
    ending_ =
        resume.error() == dwarf::Obstacle::unreadable_memory ? Ending::corrupt : Ending::no_rules;
    return false;
  }
  if (*resume == 0) {
    ending_ = Ending::complete;
    return true;
  }
  // A caller's frame is above its callee's, unless it is on another stack or the callee had none.
  const Address after = stack_pointer();
  if (after < before ? window.contains(after) : after == before && !frame_.is_interrupted) {
    ending_ = Ending::corrupt;
    return false;
  }
  frame_.is_interrupted = rules.is_signal_frame;
  frame_.address = cpu::without_signature(*resume) - (frame_.is_interrupted ? 0 : 1);
  return true;
}

// A guess counts only if it leads to an instruction that follows a call, or to a signal's return.
bool Walker::try_guess(const dwarf::FrameRules& rules) {
  dwarf::Registers caller = frame_.registers;
  const dwarf::Computed found = dwarf::unwind(rules, cpu::stack_pointer, caller, stack_);
  const Address resume = cpu::without_signature(found.value_or(0));
  const std::optional<Image> image = find_image(resume - 1);
  const Range code = image ? image->code_at(resume - 1) : Range();
  const bool is_likely =
      (!code.empty() && cpu::follows_call(resume, code)) || is_signal_return_code(resume, code);
  return is_likely && apply(rules);
}

}  // namespace limn::debug
