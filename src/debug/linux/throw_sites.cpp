#include "debug/throw_sites.h"

#include <array>
#include <cstdlib>
#include <cstring>
#include <new>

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
  Address* addresses = nullptr;
  Trace trace;
};

constexpr unsigned bucket_bits = 12;
// This bounds a throw's cost while very many exceptions are alive.
constexpr size_t longest_bucket = 64;
constinit std::array<std::atomic<ThrowRecord*>, size_t{1} << bucket_bits> throw_buckets{};

std::atomic<ThrowRecord*>& bucket_of(const void* object) {
  return throw_buckets[(reinterpret_cast<Address>(object) * golden_ratio) >> (64 - bucket_bits)];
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
  std::free(record.addresses);
  record.object.store(nullptr, std::memory_order_release);
  if (destroy != nullptr) {
    destroy(object);
  }
}

// A throw in a dynamic program passes both hooks, and the first one records it.
[[gnu::noinline]] Destroy record_throw(void* object, Destroy destroy) {
  constexpr size_t own_count = 3;  // The capture's frame, this function's and the hook's.
  if (find_record(object) != nullptr) {
    return destroy;
  }
  limn_backtrace raw;
  limn_capture(&raw);
  const Trace whole = Trace::of(raw);
  if (whole.addresses.size() <= own_count) {
    return destroy;
  }
  const std::span<const Address> site = whole.addresses.subspan(own_count);
  auto* copy = static_cast<Address*>(std::malloc(site.size_bytes()));
  ThrowRecord* record = copy != nullptr ? claim_record(object) : nullptr;
  if (record == nullptr) {
    std::free(copy);
    return destroy;
  }
  std::ranges::copy(site, copy);
  record->destroy = destroy;
  record->addresses = copy;
  record->trace = {
      .addresses = {copy, site.size()}, .ending = whole.ending, .images = whole.images};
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
  return record != nullptr ? std::optional(record->trace) : std::nullopt;
}

}  // namespace limn::debug
