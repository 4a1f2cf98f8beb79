#include "debug/linux/registered_frames.h"

#include <array>
#include <cstdlib>
#include <new>
#include <utility>

#include "base/core/lock.h"
#include "debug/linux/cpu.h"
#include "debug/linux/next_definition.h"
#include "debug/linux/own_memory.h"

// The C++ runtime's own lookup takes a lock and the heap, so a capture cannot use it. Limn stands
// in front of `__register_frame` instead, and keeps a list of its own. Where the runtime is linked
// statically, its definitions win over these weak ones.
namespace limn::debug {
namespace {

// It is never freed, only used again, so a walk may follow `next` at any time.
struct RegisteredFunction {
  std::atomic<Address> begin = 0;
  std::atomic<Address> end = 0;  // It is written last, and is 0 while this is free.
  std::atomic<Address> description = 0;
  RegisteredFunction* next = nullptr;

  // These are guarded by the lock.
  const void* table = nullptr;
  RegisteredFunction* next_in_bucket = nullptr;
};

constexpr unsigned table_bucket_bits = 10;

constinit std::atomic<RegisteredFunction*> registered_functions = nullptr;
constinit Lock registration_lock;
constinit std::array<RegisteredFunction*, size_t{1} << table_bucket_bits> functions_by_table{};
constinit RegisteredFunction* free_functions = nullptr;

RegisteredFunction*& bucket_of_table(const void* table) {
  return functions_by_table[place_of_key(reinterpret_cast<Address>(table), table_bucket_bits)];
}

// A record of `.eh_frame` starts with its length, and then the distance back to its common part,
// which is 0 in a common part itself.
Address end_of_record(Address record) {
  return record + sizeof(uint32_t) + cpu::load<uint32_t>(record);
}

uint32_t distance_to_common_part(Address record) {
  return cpu::load<uint32_t>(record + sizeof(uint32_t));
}

std::optional<dwarf::FrameDescription> read_description(Address record) {
  const Address start = record + sizeof(uint32_t) - distance_to_common_part(record);
  if (start >= record) {
    return std::nullopt;
  }
  return dwarf::read_frame_description(
      own_frame_section({.begin = start, .end = end_of_record(record)}), record - start);
}

RegisteredFunction* take_free_function() {
  if (RegisteredFunction* function = free_functions) {
    free_functions = function->next_in_bucket;
    return function;
  }
  void* memory = std::malloc(sizeof(RegisteredFunction));
  if (memory == nullptr) {
    return nullptr;
  }
  auto* function = new (memory) RegisteredFunction{.next = registered_functions};
  registered_functions = function;
  return function;
}

void add_function(const void* table, Address record) {
  const std::optional<dwarf::FrameDescription> description = read_description(record);
  RegisteredFunction* function = description ? take_free_function() : nullptr;
  if (description && function != nullptr) {
    function->table = table;
    function->next_in_bucket = std::exchange(bucket_of_table(table), function);
    function->description = record;
    function->begin = description->code.begin;
    function->end = description->code.end;
  }
}

// GCC's runtime takes a whole section, which ends with a length of 0. LLVM's takes one description.
void add_table(const void* table) {
  constexpr uint32_t long_format = 0xffffffff;
  const Locked locked(registration_lock);
  const auto first = reinterpret_cast<Address>(table);
  for (Address record = first;; record = end_of_record(record)) {
    const auto length = cpu::load<uint32_t>(record);
    if (length == 0 || length == long_format) {
      return;
    }
    add_function(table, record);
    if (record == first && distance_to_common_part(record) != 0) {
      return;
    }
  }
}

void remove_table(const void* table) {
  const Locked locked(registration_lock);
  for (RegisteredFunction** link = &bucket_of_table(table); *link != nullptr;) {
    RegisteredFunction& function = **link;
    if (function.table == table) {
      function.end = 0;
      *link = std::exchange(function.next_in_bucket, free_functions);
      free_functions = &function;
    } else {
      link = &function.next_in_bucket;
    }
  }
}

using TableFunction = NextDefinition<void(void*)>;
constinit TableFunction runtimes_register("__register_frame", "GCC_3.0");
constinit TableFunction runtimes_deregister("__deregister_frame", "GCC_3.0");

[[gnu::constructor(101)]] void find_runtimes_table_functions() {
  runtimes_register.prepare();
  runtimes_deregister.prepare();
}

void call_runtime(TableFunction& function, void* table) {
  if (auto* next = function.get()) {
    next(table);
  }
}

}  // namespace

std::optional<dwarf::FrameRules> find_registered_rules(Address address) {
  for (const RegisteredFunction* each = registered_functions; each != nullptr; each = each->next) {
    const Address end = each->end;
    if (address >= end || address < each->begin) {
      continue;
    }
    // Another thread may have used the entry again between those two loads.
    const Address record = each->description;
    const auto description = each->end == end ? read_description(record) : std::nullopt;
    if (description && description->code.contains(address)) {
      return dwarf::rules_at(*description, address);
    }
  }
  return std::nullopt;
}

}  // namespace limn::debug

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" [[gnu::weak, gnu::visibility("default")]] void __register_frame(void* table) {
  limn::debug::call_runtime(limn::debug::runtimes_register, table);
  if (table != nullptr) {
    limn::debug::add_table(table);
  }
}

extern "C" [[gnu::weak, gnu::visibility("default")]] void __deregister_frame(void* table) {
  limn::debug::remove_table(table);
  limn::debug::call_runtime(limn::debug::runtimes_deregister, table);
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
