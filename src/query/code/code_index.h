#pragma once

#include <map>

#include "query/code/instruction_addresses.h"
#include "query/code/outline.h"
#include "query/recent.h"

namespace limn::query {

// The rows of a kernel's listing and where its lines and functions are, so that any part can be
// shown without the rest. The instructions themselves are disassembled when they are needed. Any
// thread may use it.
class CodeIndex {
 public:
  struct File {
    std::string_view path;
    // For each line with code, where its runs of instructions start.
    std::map<uint32_t, std::vector<InstructionId>> lines;
  };

  // The kernel outlives it, and so does `module`, its ELF file, which may be null. Throws `Error`.
  CodeIndex(const debuginfo::Kernel& kernel, const symbolize::Module* module);

  size_t instruction_count() const { return addresses_.size(); }
  const RowTable& rows() const { return rows_; }
  const std::vector<File>& files() const { return files_; }  // By path.
  size_t main_file() const { return main_file_; }            // It is 0 if the kernel's has no code.

  // Returns the index of the file that `path` means, which may be spelled otherwise than in the
  // debug info. There is none if several files fit.
  std::optional<size_t> find_file(std::string_view path) const;

  // See `make_outline`.
  const std::vector<FunctionEntry>& outline() const { return outline_; }

  // Returns what the function row before an instruction shows. There must be one.
  const FunctionEntry& heading_of(InstructionId id) const;

  std::shared_ptr<const debuginfo::Instruction> instruction(InstructionId id);

  // Returns the instruction that starts there. An empty section matches any.
  std::optional<InstructionId> find(const debuginfo::Place& place);

 private:
  class Maker;

  const debuginfo::Kernel& kernel_;
  RowTable rows_;
  std::vector<Heading> headings_;
  std::vector<FunctionEntry> outline_;
  std::vector<File> files_;
  size_t main_file_ = 0;
  InstructionAddresses addresses_;
  std::map<InstructionId, size_t> batches_;  // By their first instructions.
  Recent<size_t, debuginfo::Batch> loaded_{4};
};

}  // namespace limn::query
