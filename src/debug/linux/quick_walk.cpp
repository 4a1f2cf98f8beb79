#include "debug/linux/quick_walk.h"

#include <utility>

#include "debug/linux/trail.h"

namespace limn::debug {
namespace {

struct NoTrail {
  void note_frame_pointer(Trail::Word /*word*/) {}
  void note_return_address(size_t /*frame*/, Trail::Word /*word*/) {}
};

// A frame costs two loads that wait for each other: its shortcut, then its return address. All else
// runs beside them, so the state is kept in locals.
template <typename Recorder>
size_t leave_frames(QuickWalk& walk, const Shortcuts& shortcuts, std::span<Address> out,
                    Recorder& trail) {
  const Address window_end = walk.window_end;
  Address sp = walk.stack_pointer;
  Trail::Word fp{.value = walk.frame_pointer};
  Address resume = walk.resume;
  uint64_t salt = walk.salt;
  size_t count = 0;
  while (count < out.size()) {
    Shortcut shortcut;
    if (!shortcuts.find(resume, salt, shortcut)) [[unlikely]] {
      if (std::exchange(salt, 0) != 0) {
        continue;
      }
      break;
    }
    Address slot = sp + shortcut.from_stack_pointer();
    if (!shortcut.is_plain()) [[unlikely]] {
      if (shortcut.is_outermost()) {
        out[count++] = resume - 1;
        walk.is_complete = true;
        break;
      }
      slot = fp.value + shortcut.from_frame_pointer();
      if (slot < sp || slot >= window_end || slot + shortcut.to_frame_pointer() < sp) {
        break;
      }
      trail.note_frame_pointer(fp);
    }
    if (slot + shortcut.to_caller_stack() > window_end) [[unlikely]] {
      break;
    }
    const auto word = cpu::load<Address>(slot);
    trail.note_return_address(count, {.place = slot, .value = word});
    out[count++] = resume - 1;
    resume = cpu::without_signature(word);
    sp = slot + shortcut.to_caller_stack();
    if (shortcut.to_frame_pointer() != 0) {
      fp.place = slot + shortcut.to_frame_pointer();
      fp.value = cpu::load<Address>(fp.place);
    }
  }
  walk.stack_pointer = sp;
  walk.frame_pointer = fp.value;
  walk.resume = resume;
  walk.salt = salt;
  return count;
}

}  // namespace

size_t QuickWalk::follow(const Shortcuts& shortcuts, std::span<Address> out) {
  NoTrail none;
  return leave_frames(*this, shortcuts, out, none);
}

// Without salt, all frames are in code that stays loaded, so the same words mean the same walk.
size_t QuickWalk::repeat_or_follow(const Shortcuts& shortcuts, std::span<Address> out) {
  const Trail::Lease lease;
  Trail* trail = lease.get();
  if (trail == nullptr || out.size() > Trail::capacity) {
    return follow(shortcuts, out);
  }
  const Trail::Start start{
      .stack_pointer = stack_pointer, .frame_pointer = frame_pointer, .resume = resume};
  if (const size_t count = trail->repeat(start, window_end, out); count != 0) {
    is_complete = true;
    return count;
  }
  trail->begin(start);
  const size_t count = leave_frames(*this, shortcuts, out, *trail);
  trail->end(is_complete ? count : 0, stack_pointer);
  return count;
}

}  // namespace limn::debug
