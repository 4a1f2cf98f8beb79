#pragma once

#include <map>
#include <memory>

#include "debuginfo/model/model.h"
#include "debuginfo/model/selection.h"
#include "debuginfo/model/source_files.h"
#include "symbolize/module.h"
#include "trace/store/site.h"

namespace limn::trace {

// A kernel's debug info, by the addresses at which it runs.
class Program {
 public:
  // `origin` is the file that the debug info is from, and `module` is that file if it is an ELF.
  // Its instructions are then made only when they are needed. `load_offset` is added to its
  // addresses. Without one, the program has no instruction until a log shows where it is.
  Program(debuginfo::Kernel kernel, const std::string& origin, std::optional<Address> load_offset,
          const symbolize::Module* module = nullptr);

  const std::string& origin() const { return origin_; }
  Address load_offset() const { return load_offset_.value_or(0); }
  const arch::Processor& processor() const { return processor_; }

  bool is_for_microcontroller() const { return kernel_.arch == "thumb"; }

  // These two place a program that is not yet placed, if they can tell where it is.
  void place_by(const Record& record);
  void place_by_start_of_code(Address address);

  // Returns the instruction that starts at the address, or null if none does.
  const debuginfo::Instruction* find(Address address);

  // Returns the bytes of the instruction at the address, and of enough that follow for the longest.
  std::vector<uint8_t> code_at(Address address);

  // Returns where the ELF file's one symbol with this name is.
  std::optional<Address> address_of(std::string_view symbol) const;

  // Returns whether the address is in the middle of an instruction.
  bool splits_instruction(Address address);

  // Returns whether the ELF file has symbols with this name, and the address is in none of them.
  bool is_elsewhere(std::string_view function, Address address) const;

  SourcePlace place_of(const debuginfo::Instruction& instruction);

 private:
  const debuginfo::Batch& load(size_t index);
  const debuginfo::Instruction* find_in_file(Address address);
  bool has_code_of(const Record& record, Address in_file);

  debuginfo::Kernel kernel_;
  const arch::Processor& processor_ = arch::processor_called(kernel_.arch);
  std::string origin_;
  std::optional<Address> load_offset_;
  const symbolize::Module* module_;
  debuginfo::FunctionFinder finder_{kernel_};
  debuginfo::SourceFiles disk_;
  std::vector<std::unique_ptr<debuginfo::Batch>> batches_;
  std::map<Address, const debuginfo::Instruction*> by_address_;
};

}  // namespace limn::trace
