#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "debuginfo/value_type.h"
#include "symbolize/module.h"

namespace limn::debuginfo {

// A program at one moment, as far as it is known. Addresses are those of its file.
class Moment {
 public:
  // By its DWARF number.
  virtual std::optional<uint64_t> read_register(uint64_t number) = 0;

  // Whether all of it is known.
  virtual bool read_memory(Address address, std::span<uint8_t> out) = 0;

 protected:
  ~Moment() = default;
};

// A parameter or a local variable.
struct Local {
  enum class State : uint8_t {
    known,
    optimised_away,  // The debug info gives it no value here.
    unknown,         // It is in a register or in memory whose value is not known.
  };

  std::string name;
  ValueType type;
  State state = State::optimised_away;
  std::vector<uint8_t> bytes;  // If it is known: all of it.

  // Where it is, if it is whole in one place.
  std::optional<uint64_t> register_number;
  std::optional<Address> address;
};

// Those that are in scope before the instruction at `pc` runs: a list for each frame that
// `Module::resolve` gives, innermost first. Parameters come first, and an inner block's variable
// hides an outer one's. The module is little-endian.
std::vector<std::vector<Local>> read_locals(const symbolize::Module& module, Address pc,
                                            Moment& moment);

}  // namespace limn::debuginfo
