#include "debug/throw_sites.h"

#include <array>
#include <cstdlib>
#include <cstring>
#include <new>
#include <utility>

#include "debug/linux/own_code.h"
#include "debug/linux/throw_hook.h"

// A record is found by its exception's address, and is dropped by a destructor that takes the place
// of the exception's own. The table takes no lock, so neither `fork` nor a crash can leave it
// stuck.
namespace limn::debug {
namespace {

// It is never freed, only used again, so any thread may follow `next` at any time. The other
// members belong to whoever holds the exception.
struct ThrowRecord {
  std::atomic<const void*> object;  // Null while it is free.
  ThrowRecord* next = nullptr;
  Destroy destroy = nullptr;
  limn_backtrace* trace = nullptr;
};

constexpr unsigned bucket_bits = 12;
// This bounds a throw's cost while very many exceptions are alive.
constexpr size_t longest_bucket = 64;
constinit std::array<std::atomic<ThrowRecord*>, size_t{1} << bucket_bits> throw_buckets{};

std::atomic<ThrowRecord*>& bucket_of(const void* object) {
  return throw_buckets[place_of_key(reinterpret_cast<Address>(object), bucket_bits)];
}

ThrowRecord* find_record(const void* object) {
  ThrowRecord* record = bucket_of(object).load(std::memory_order_acquire);
  while (record != nullptr && record->object.load(std::memory_order_relaxed) != object) {
    record = record->next;
  }
  return record;
}

// Null if there is no room.
ThrowRecord* claim_record(const void* object) {
  std::atomic<ThrowRecord*>& bucket = bucket_of(object);
  ThrowRecord* first = bucket.load(std::memory_order_acquire);
  size_t count = 0;
  for (ThrowRecord* record = first; record != nullptr; record = record->next, ++count) {
    const void* none = nullptr;
    if (record->object.load(std::memory_order_relaxed) == nullptr &&
        record->object.compare_exchange_strong(none, object, std::memory_order_acquire)) {
      return record;
    }
  }
  // The program's `operator new` may throw.
  void* memory = count < longest_bucket ? std::malloc(sizeof(ThrowRecord)) : nullptr;
  if (memory == nullptr) {
    return nullptr;
  }
  auto* record = new (memory) ThrowRecord{.object = object, .next = first};
  while (!bucket.compare_exchange_weak(record->next, record, std::memory_order_acq_rel)) {
  }
  return record;
}

void drop_record(void* object) {
  ThrowRecord& record = *find_record(object);
  const Destroy destroy = record.destroy;
  // The first of a bucket's records keeps its room, since the next throw most often has this
  // address.
  if (&record != bucket_of(object).load(std::memory_order_relaxed)) {
    std::free(std::exchange(record.trace, nullptr));
  }
  record.object.store(nullptr, std::memory_order_release);
  if (destroy != nullptr) {
    destroy(object);
  }
}

// A throw in a dynamic program passes both hooks, and the first one records it.
[[gnu::noinline]] Destroy record_throw(void* object, Destroy destroy) {
  ThrowRecord* record = find_record(object) == nullptr ? claim_record(object) : nullptr;
  if (record == nullptr) {
    return destroy;
  }
  record->destroy = destroy;
  if (record->trace == nullptr) {
    record->trace = static_cast<limn_backtrace*>(std::malloc(sizeof(limn_backtrace)));
  }
  if (record->trace != nullptr) {
    limn_capture(record->trace);
  }
  return drop_record;
}

}  // namespace

void start_recording_throws() {
  keep_own_code_loaded();
  throw_listener = record_throw;
}

// In the Itanium ABI an `exception_ptr` points to the thrown object.
std::optional<Trace> find_throw_site(const std::exception_ptr& exception) {
  const void* object = nullptr;
  std::memcpy(static_cast<void*>(&object), static_cast<const void*>(&exception), sizeof object);
  const ThrowRecord* record = object != nullptr ? find_record(object) : nullptr;
  if (record == nullptr || record->trace == nullptr) {
    return std::nullopt;
  }
  constexpr size_t own_count = 3;  // The capture's frame, `record_throw`'s and the hook's.
  Trace trace = Trace::of(*record->trace);
  trace.addresses = trace.addresses.subspan(std::min(own_count, trace.addresses.size()));
  trace.own_count = 0;
  return trace.addresses.empty() ? std::nullopt : std::optional(trace);
}

}  // namespace limn::debug
