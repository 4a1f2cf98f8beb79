#include "debuginfo/from_binary/tasks.h"

#include <algorithm>
#include <set>

#include "base/core/cursor.h"
#include "debuginfo/from_binary/declared_tasks.h"
#include "object/elf.h"

namespace limn::debuginfo {
namespace {

using symbolize::Module;
using Symbol = symbolize::Symbols::Entry;
namespace machine = object::elf::machine;

// A cubin flags its kernels' symbols. In AMD's code objects each kernel has a descriptor,
// `NAME.kd`.
std::set<Address> find_gpu_kernels(const Module& module) {
  constexpr std::string_view descriptor_suffix = ".kd";
  ScratchList<const Symbol*> kernels(module.arena());
  for (const Symbol& symbol : module.symbols().table().entries()) {
    if (symbol.is_cuda_kernel) {
      kernels.push_back(&symbol);
    } else if (module.program().machine == machine::amdgpu &&
               symbol.name.ends_with(descriptor_suffix)) {
      module.symbols().find_exact(
          symbol.name.substr(0, symbol.name.size() - descriptor_suffix.size()), kernels);
    }
  }
  std::set<Address> addresses;
  for (const Symbol* kernel : kernels) {
    addresses.insert(kernel->range.begin);
  }
  return addresses;
}

std::optional<Address> find_main(const Module& module) {
  std::optional<Address> address;
  for (const Symbol& symbol : module.symbols().table().entries()) {
    if (symbol.name == "main" && symbol.is_code && (!address || !symbol.is_local)) {
      address = symbol.range.begin;
    }
  }
  return address;
}

std::optional<Address> find_entry_point(const object::ObjectFile& program) {
  const Address entry =
      program.machine == machine::arm ? program.entry & ~Address{1} : program.entry;
  return !program.placed && program.code_section_at(entry) != nullptr ? std::optional(entry)
                                                                      : std::nullopt;
}

// A Cortex-M vector table holds the stack's top, the entry point, then the handlers' addresses.
// It starts a section, whatever that is called.
std::set<Address> read_vector_table(const Module& module, const CodeMap& map) {
  constexpr size_t most_vectors = 512;
  const object::ObjectFile& program = module.program();
  std::set<Address> handlers;
  for (const object::Section& section : program.sections) {
    Cursor cursor(section.stored, program.order, 4);
    if (program.machine != machine::arm || !section.is_loaded || (program.entry & 1) == 0 ||
        cursor.u32() != program.entry) {
      continue;
    }
    const Symbol* table = module.symbols().table().find(section.address);
    const uint64_t size =
        table != nullptr && table->has_size ? table->range.size() : most_vectors * 4;
    while (!cursor.at_end() && cursor.offset() < size) {
      const Address vector = cursor.u32();
      const uint32_t function = map.function_at(vector - 1);
      if (function != CodeMap::none && map.functions[function].entry == vector - 1) {
        handlers.insert(vector - 1);
      } else if (vector != 0 && (table == nullptr || !table->has_size)) {
        break;
      }
    }
  }
  return handlers;
}

// A function changes hands at most twice, from nobody to a task to several, so this is linear.
class Ownership {
 public:
  static constexpr int64_t several = -2;

  explicit Ownership(const ControlFlow& flow)
      : flow_(flow), owners_(flow.functions.size(), nobody) {}

  void claim(uint32_t root, int64_t task) {
    std::vector<std::pair<uint32_t, int64_t>> pending;
    if (root != CodeMap::none) {
      pending.emplace_back(root, task);
    }
    while (!pending.empty()) {
      const auto [function, claimant] = pending.back();
      pending.pop_back();
      int64_t& owner = owners_[function];
      if (owner == claimant || owner == several) {
        continue;
      }
      owner = owner == nobody ? claimant : several;
      for (const uint32_t callee : flow_.functions[function].callees) {
        pending.emplace_back(callee, owner);
      }
    }
  }

  std::vector<std::optional<int64_t>> owners() const {
    std::vector<std::optional<int64_t>> result;
    result.reserve(owners_.size());
    for (const int64_t owner : owners_) {
      result.push_back(owner >= 0 ? std::optional(owner) : std::nullopt);
    }
    return result;
  }

 private:
  static constexpr int64_t nobody = -1;

  const ControlFlow& flow_;
  std::vector<int64_t> owners_;
};

TaskPlan::Start start_at(const Module& module, const CodeMap& map, Address address) {
  const uint32_t function = map.function_at(address);
  return {.name = function != CodeMap::none
                      ? module.names().qualified(*map.functions[function].name)
                      : "entry",
          .address = address};
}

std::vector<TaskPlan::Start> find_tasks(const Module& module, const CodeMap& map) {
  std::vector<TaskPlan::Start> tasks;
  for (const Address kernel : find_gpu_kernels(module)) {
    tasks.push_back(start_at(module, map, kernel));
  }
  if (!tasks.empty()) {
    return tasks;
  }
  if (const std::optional<Address> main = find_main(module)) {
    return {{.name = "main", .address = *main}};
  }
  if (const std::optional<Address> entry = find_entry_point(module.program())) {
    return {start_at(module, map, *entry)};
  }
  return {};
}

}  // namespace

TaskPlan plan_tasks(const Module& module, const CodeMap& map, const ControlFlow& flow,
                    const EntrySet& mains) {
  TaskPlan plan{.tasks = find_tasks(module, map)};
  const bool has_main = plan.tasks.size() == 1 && plan.tasks[0].name == "main";
  Ownership ownership(flow);
  for (const DeclaredTask& declared : read_declared_tasks(module.program())) {
    TaskPlan::Start start = start_at(module, map, declared.entry);
    start.status = declared.status;
    if (declared.is_task) {
      plan.tasks.push_back(start);
    }
    // A handler has no id, but what it calls is no longer one task's alone.
    if (declared.directions != 0) {
      plan.handlers.push_back(start);
      ownership.claim(map.function_at(declared.entry), Ownership::several);
    }
  }
  std::set<Address> starts = {find_entry_point(module.program()).value_or(~Address{0})};
  for (size_t id = 0; id < plan.tasks.size(); ++id) {
    ownership.claim(map.function_at(plan.tasks[id].address), static_cast<int64_t>(id));
    starts.insert(plan.tasks[id].address);
  }
  const std::set<Address> vectors = read_vector_table(module, map);
  for (uint32_t index = 0; index < map.functions.size(); ++index) {
    const CodeMap::Function& function = map.functions[index];
    // Rust's `main` hands the user's own to the runtime, which calls it through a pointer.
    if (has_main && mains.contains(function.debug_entry)) {
      ownership.claim(index, 0);
      plan.users_main = function.entry;
    }
    // Start-up code may use an interrupt's return to change privilege.
    if ((flow.functions[index].is_interrupt || vectors.contains(function.entry)) &&
        !starts.contains(function.entry)) {
      plan.handlers.push_back(
          {.name = module.names().qualified(*function.name), .address = function.entry});
    }
  }
  plan.owners = ownership.owners();
  return plan;
}

}  // namespace limn::debuginfo
