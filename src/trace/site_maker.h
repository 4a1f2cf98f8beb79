#pragma once

#include <map>

#include "trace/program.h"
#include "trace/store/catalog.h"

namespace limn::trace {

constexpr size_t max_operands = 4096;

// Where a stored value is in a record.
struct Pick {
  enum class Part : uint8_t { value, address, message };

  uint16_t operand = 0;
  Part part = Part::value;
  uint8_t size = 0;
};

struct MadeSite {
  const Site* site = nullptr;
  std::vector<Pick> picks;  // One for each of the site's columns but that of a task.
};

// Makes sites from what a record, the program and the instruction set say. Throws `Error`.
class SiteMaker {
 public:
  // The catalog outlives it.
  explicit SiteMaker(Catalog& catalog) : catalog_(catalog), boxes_floats_(max_registers) {}

  // This is as in `RecordSink`.
  RegisterId register_called(std::string_view name, size_t word = 0);

  // A boxed single is stored without its box.
  uint8_t size_of(const Operand& operand) const {
    const bool is_boxed = operand.size == 8 && arch::is_boxed_single(operand.value) &&
                          operand.is_register() && boxes_floats_[operand.name] != 0;
    return is_boxed ? 4 : operand.size;
  }

  // Adds a site to the catalog. The same programs always come with the same id, and a function
  // starts at the first of its addresses that gets a site.
  MadeSite make(const Record& record, uint16_t marks, std::span<Program* const> programs,
                uint32_t programs_id);

 private:
  Slot slot_of(const Operand& operand) const;
  static std::vector<Pick> order_slots(Site& site);

  Catalog& catalog_;
  std::vector<uint8_t> boxes_floats_;  // It is indexed by register, for the hot path.
  // By the programs' id and the function's name.
  std::map<std::pair<uint32_t, std::string>, Address> function_starts_;
};

}  // namespace limn::trace
