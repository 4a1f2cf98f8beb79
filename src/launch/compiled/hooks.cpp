// The functions that a compiled kernel calls, but for its prints. launch/library.h names them.

#include <fmt/format.h>

#include <cstring>

#include "launch/compiled/program.h"
#include "launch/engine/floats.h"

namespace limn::launch {
namespace {

// No tensor has this address. To the detector of races, a barrier is an atomic on it.
constexpr Range barrier_bytes = {.begin = 0, .end = 1};

void note_place(uint64_t site) {
  act_at(site, [](Program& program) {
    program.buffers.finish_atomic();
    if (program.coroutine && program.frame.has_synchronised()) {
      program.coroutine->yield();
    }
  });
}

uint64_t load_element(uint8_t* base, int64_t index, uint64_t size, uint64_t is_atomic,
                      uint64_t site) {
  uint64_t bits = 0;
  act_at(site, [&](Program& program) {
    const MemRef::Head element{.data = base, .offset = index};
    std::memcpy(&bits, program.buffers.read({&element, 0}, size, is_atomic != 0).values.data(),
                size);
  });
  return bits;
}

void store_element(uint8_t* base, int64_t index, uint64_t size, uint64_t is_atomic, uint64_t site,
                   uint64_t bits, uint64_t mark) {
  act_at(site, [&](Program& program) {
    const MemRef::Head element{.data = base, .offset = index};
    program.buffers.store({&element, 0}, size, is_atomic != 0, bits, mark);
  });
}

void copy_block(const void* from, const void* to, uint64_t rank, uint64_t size, uint64_t is_atomic,
                uint64_t site) {
  act_at(site, [&](Program& program) {
    program.buffers.copy({from, rank}, {to, rank}, size, is_atomic != 0);
  });
}

void* allocate_buffer(uint64_t size) {
  void* base = nullptr;
  act_at(this_core().site, [&](Program& program) { base = program.buffers.allocate(size); });
  return base;
}

void release_buffer(void* base) {
  this_core().program->buffers.release(base);
}

void mark_buffer(void* base, uint64_t count, uint64_t mark) {
  Buffers::set_marks(base, count, mark);
}

void refuse_use(uint64_t given, uint64_t site) {
  const engine::Mark mark = given;
  act_at(site,
         [&](Program& program) { program.frame.check_use({.marks = &mark}, nullptr, "uses"); });
}

void refuse_index(int64_t index, int64_t length, uint64_t axis, uint64_t site) {
  act_at(site, [&](Program& program) {
    throw program.frame.make_finding(
        "bounds", {}, 0,
        fmt::format("reaches index {} on axis {} of a local tensor, which has {} there", index,
                    axis, length));
  });
}

uint64_t address_of(uint64_t base) {
  const engine::Tensors& tensors = this_core().program->frame.job().tensors;
  return engine::tensor_of(base) != 0 ? tensors.address_of(base) : base;
}

uint64_t pointer_to(uint64_t address) {
  return this_core().program->frame.job().tensors.pointer_to(address);
}

uint64_t compute(uint64_t number, uint64_t first, uint64_t second, uint64_t third,
                 uint64_t fourth) {
  const auto& [function, operands, result] = this_core().program->launch.functions[number];
  return function ? (*function)(operands, {first, second, third, fourth}, result)
                  : engine::encode_float(result, engine::decode_float(operands[0], first));
}

void pass_barrier(uint64_t site) {
  act_at(site, [](Program& program) {
    program.buffers.finish_atomic();
    program.frame.synchronise({&barrier_bytes, 1}, /*acquires=*/false, /*releases=*/true,
                              /*has_changed=*/true);
    const auto look = [&] {
      program.frame.synchronise({&barrier_bytes, 1}, /*acquires=*/true, /*releases=*/false,
                                /*has_changed=*/false);
    };
    LaunchState& launch = program.launch;
    ++launch.arrivals;
    const uint64_t needed = ++program.barriers * engine::program_count(program.frame.job().grid);
    while (launch.arrivals < needed) {
      if (launch.has_one_ended) {
        program.frame.set_site(this_core().site);
        throw program.frame.make_finding("", {}, 0, "waits for all programs, but one has ended");
      }
      look();
      program.coroutine->yield();
    }
    look();
  });
}

void set_flag(uint32_t core, uint32_t flag) {
  this_core().program->pair.set(core, flag);
}

void wait_for_flag(uint32_t core, uint32_t flag) {
  const bool has_come = this_core().program->pair.wait(core, flag);
  act_at(this_core().site, [&](Program& program) {
    if (!has_come) {
      throw program.frame.make_finding(
          "", {}, 0,
          fmt::format("the {} core waits for flag {}, which nothing can set now",
                      core == cube_core ? "cube" : "vector", flag));
    }
  });
}

void do_nothing() {}

// A bfloat16 is returned in the low bits of a float's register.
template <typename Wide>
float narrow_to_bfloat(Wide number) {
  return std::bit_cast<float>(
      static_cast<uint32_t>(engine::encode_float(engine::Scalar::bf16, number)));
}

template <typename Function>
void* untyped(Function* function) {
  return reinterpret_cast<void*>(function);
}

}  // namespace

// A name may end with a dot and anything, which tells its declarations apart.
void* find_hook(std::string_view name) {
  static const std::map<std::string_view, void*> functions = {
      {hook::at_place, untyped(note_place)},
      {hook::load, untyped(load_element)},
      {hook::store, untyped(store_element)},
      {hook::copy, untyped(copy_block)},
      {hook::allocate, untyped(allocate_buffer)},
      {hook::release, untyped(release_buffer)},
      {hook::mark_buffer, untyped(mark_buffer)},
      {hook::refuse_use, untyped(refuse_use)},
      {hook::refuse_index, untyped(refuse_index)},
      {hook::address_of, untyped(address_of)},
      {hook::pointer_to, untyped(pointer_to)},
      {hook::compute, untyped(compute)},
      {hook::barrier, untyped(pass_barrier)},
      {"init_debug", untyped(do_nothing)},
      {"finish_debug", untyped(do_nothing)},
      {"sync_block_set", untyped(set_flag)},
      {"sync_block_wait", untyped(wait_for_flag)},
      {"__truncsfbf2", untyped(narrow_to_bfloat<float>)},
      {"__truncdfbf2", untyped(narrow_to_bfloat<double>)},
  };
  const auto found = functions.find(name.substr(0, name.find('.')));
  return found != functions.end() ? found->second : nullptr;
}

}  // namespace limn::launch
