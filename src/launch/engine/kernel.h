#pragma once

#include <functional>

#include "launch/checks/finding.h"
#include "launch/ttir/type.h"

// A Triton kernel works on whole blocks of lanes, so it needs no code generator to be fast. Each op
// becomes a step that calls a loop which was compiled with Limn, for the processor's vectors.
namespace limn::engine {

class Frame;

// Some lanes in a program's frame. Values that differ only in their shapes share a storage.
struct Value {
  Type type;
  uint32_t storage = 0;
  uint64_t first = 0;  // Where its lanes start in the storage.
  uint64_t lanes = 1;
  uint64_t lane_size = 1;

  uint64_t size() const { return lanes * lane_size; }
};

struct Step {
  std::function<void(Frame&)> run;
  Site site = 0;
  std::vector<uint32_t> results;  // The storages that it fills anew.
};

struct Kernel {
  struct Parameter {
    std::string name;  // It is empty unless the IR's locations have it.
    Type type;
    std::string type_text;
    bool is_written = false;  // A store may go through it.
  };

  struct Storage {
    uint64_t lanes = 0;  // This and the next are offsets in a frame.
    uint64_t marks = 0;
    uint64_t count = 0;
  };

  std::string name;
  std::vector<Parameter> parameters;
  std::vector<Step> steps;
  std::vector<size_t> labels;  // The step that each leads to.
  std::vector<Storage> storages;
  uint64_t frame_size = 0;
  std::vector<Place> places;  // By site.
  std::vector<std::string> warnings;

  bool has_loops = false;
  bool has_prints = false;
  bool runs_in_order = false;      // It has atomics or volatile loads, or MLIR has compiled it.
  bool observes_atomics = false;   // It uses the result of one, or has a volatile load.
  bool follows_addresses = false;  // It makes pointers from numbers, or loads them.
  bool writes_by_address = false;
  uint64_t smallest_write = 8;  // In bytes.
};

// `name` may be empty if the text has only one kernel. Throws `Error`.
Kernel compile_kernel(std::string_view text, const std::string& path, const std::string& name);

}  // namespace limn::engine
