#include "launch/checks/access_log.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace limn::engine {
namespace {

// How far some ranges reach, for any one program's to be left out.
class Reach {
 public:
  Address without(uint32_t program) const { return program == program_ ? others_ : end_; }

  void add(uint32_t program, Address end) {
    if (end > end_) {
      others_ = without(program);
      end_ = end;
      program_ = program;
    } else if (program != program_) {
      others_ = std::max(others_, end);
    }
  }

 private:
  Address end_ = 0;
  uint32_t program_ = 0;  // It has the farthest.
  Address others_ = 0;
};

}  // namespace

void AccessLog::note(uint32_t program, Range bytes, bool is_write) {
  if (!touches_.empty()) {
    Touch& last = touches_.back();
    if (last.program == program && last.is_write == is_write && last.bytes.end == bytes.begin) {
      last.bytes.end = bytes.end;
      return;
    }
  }
  touches_.push_back({.bytes = bytes, .program = program, .is_write = is_write});
  size_ += sizeof(Touch);
}

void AccessLog::save(Range bytes) {
  void* copy = arena_.allocate(bytes.size(), 1);
  if (copy == nullptr) {
    throw std::bad_alloc();
  }
  std::memcpy(copy, std::bit_cast<const void*>(bytes.begin), bytes.size());
  saves_.push_back({.bytes = bytes, .copy = copy});
  size_ += sizeof(Saved) + bytes.size();
}

void AccessLog::seal() {
  const uint64_t now = ++clock_;
  for (; sealed_ < saves_.size(); ++sealed_) {
    saves_[sealed_].seal = now;
  }
}

bool AccessLog::have_conflict(std::span<AccessLog* const> logs) {
  std::vector<Touch> all;
  for (const AccessLog* log : logs) {
    all.insert(all.end(), log->touches_.begin(), log->touches_.end());
  }
  std::ranges::sort(all, {}, [](const Touch& each) { return each.bytes.begin; });
  Reach touched;
  Reach written;
  for (const auto& [bytes, program, is_write] : all) {
    if (bytes.begin < (is_write ? touched : written).without(program)) {
      return true;
    }
    touched.add(program, bytes.end);
    written.add(program, is_write ? bytes.end : 0);
  }
  return false;
}

// A store that was never sealed has written nothing.
void AccessLog::undo(std::span<AccessLog* const> logs) {
  std::vector<Saved> all;
  for (const AccessLog* log : logs) {
    const auto sealed = std::span(log->saves_).first(log->sealed_);
    all.insert(all.end(), sealed.begin(), sealed.end());
  }
  std::ranges::sort(all, std::greater(), &Saved::seal);
  for (const Saved& each : all) {
    std::memcpy(std::bit_cast<void*>(each.bytes.begin), each.copy, each.bytes.size());
  }
}

}  // namespace limn::engine
