#pragma once

#include <map>

#include "debuginfo/from_binary/disassembler.h"
#include "trace/program.h"
#include "trace/site_meaning.h"
#include "trace/store/catalog.h"

namespace limn::trace {

constexpr size_t max_operands = 4096;

// Where a stored value is in a record.
struct Pick {
  enum class Part : uint8_t { value, address, message };

  uint16_t operand = 0;
  Part part = Part::value;
  uint8_t size = 0;
  int32_t distance = 0;  // It is added to an address.
};

struct MadeSite {
  const Site* site = nullptr;
  std::vector<Pick> picks;  // One for each of the site's columns that a slot has.
};

// Makes sites from what a record, the program and the instruction set say. Throws `Error`.
class SiteMaker {
 public:
  // The catalog outlives it.
  explicit SiteMaker(Catalog& catalog) : catalog_(catalog), boxes_floats_(result_register + 1) {}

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
  MadeSite make(const Record& record, uint32_t marks, std::span<Program* const> programs,
                uint32_t programs_id);

  // This is as in `RecordSink`.
  Exits exits_of(const Record& record, std::span<Program* const> programs);

  void note_microcontroller() { extensions_.is_microcontroller = true; }

 private:
  // What the record and the programs together say of an instruction.
  struct Described {
    std::string text;
    uint8_t size = 0;
    SourcePlace place;
    arch::Meaning meaning;
  };

  Described describe(const Record& record, std::span<Program* const> programs);
  std::optional<arch::Disassembly> disassemble(const Record& record, Bytes code);
  DraftSlot slot_of(const Operand& operand) const;
  Record::Writes place_result(std::vector<DraftSlot>& slots, const arch::Meaning& meaning);

  Catalog& catalog_;
  std::vector<uint8_t> boxes_floats_;  // It is indexed by register, for the hot path.
  arch::Extensions extensions_;
  std::unique_ptr<debuginfo::OperandReader> operand_reader_;  // It is opened when first needed.
  // By the programs' id and the function's name.
  std::map<std::pair<uint32_t, std::string>, Address> function_starts_;
};

}  // namespace limn::trace
