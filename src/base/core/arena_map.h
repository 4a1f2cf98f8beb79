#pragma once

#include <array>
#include <memory>
#include <span>

#include "base/core/arena.h"
#include "base/core/lock.h"
#include "base/core/system.h"

namespace limn {

// A cache from numbers to objects in an arena, which any thread may use.
template <typename T>
class ArenaMap {
 public:
  explicit ArenaMap(Arena& arena) : arena_(&arena) {}

  // The object stored for `key`; else the one that `make` returns, which is stored unless null.
  // `make` runs outside the lock, so two threads may both run it; they then get the same object.
  template <typename Make>
  T* get(uint64_t key, Make&& make) {
    Shard& shard = shards_[mix(key) >> (64 - shard_bits)];
    {
      const Locked locked(shard.lock);
      if (T* found = shard.slots.empty() ? nullptr : find_slot(shard.slots, key).value) {
        return found;
      }
    }
    T* made = make();
    return made == nullptr ? nullptr : insert(shard, key, made);
  }

 private:
  struct Slot {
    uint64_t key = 0;
    T* value = nullptr;
  };

  // Each shard has a cache line to itself, so that threads in different shards do not meet.
  struct Shard {
    Lock lock;
    size_t count = 0;
    std::span<Slot> slots;
    std::array<std::byte, 32> padding{};
  };

  static constexpr unsigned shard_bits = 4;
  static constexpr size_t least_discarded_size = size_t{64} << 10;

  static uint64_t mix(uint64_t key) { return (key ^ (key >> 32)) * golden_ratio; }

  static Slot& find_slot(std::span<Slot> slots, uint64_t key) {
    const size_t mask = slots.size() - 1;
    size_t index = (mix(key) >> 24) & mask;
    while (slots[index].value != nullptr && slots[index].key != key) {
      index = (index + 1) & mask;
    }
    return slots[index];
  }

  T* insert(Shard& shard, uint64_t key, T* value) {
    const Locked locked(shard.lock);
    if (shard.count * 2 >= shard.slots.size() && !grow(shard)) {
      return value;
    }
    Slot& slot = find_slot(shard.slots, key);
    if (slot.value == nullptr) {
      slot = {.key = key, .value = value};
      ++shard.count;
    }
    return slot.value;
  }

  bool grow(Shard& shard) {
    const std::span<std::byte> block = arena_->borrow(shard.slots.size_bytes() * 2);
    if (block.empty()) {
      return false;
    }
    const std::span<Slot> slots(reinterpret_cast<Slot*>(block.data()), block.size() / sizeof(Slot));
    std::uninitialized_fill(slots.begin(), slots.end(), Slot());
    for (const Slot& slot : shard.slots) {
      if (slot.value != nullptr) {
        find_slot(slots, slot.key) = slot;
      }
    }
    // The shards grow at about the same time, so nobody may want this block for long.
    if (shard.slots.size_bytes() >= least_discarded_size) {
      system::discard_pages(
          Bytes(reinterpret_cast<const uint8_t*>(shard.slots.data()), shard.slots.size_bytes()));
    }
    arena_->give_back(std::as_writable_bytes(shard.slots));
    shard.slots = slots;
    return true;
  }

  Arena* arena_;
  std::array<Shard, size_t{1} << shard_bits> shards_;
};

}  // namespace limn
