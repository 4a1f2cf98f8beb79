#include "debuginfo/from_binary/disassembler.h"
#include "debuginfo/from_binary/llvm_machine.h"

namespace limn::debuginfo {
namespace {

class LlvmOperandReader final : public OperandReader {
 public:
  explicit LlvmOperandReader(const Machine& machine) : set_(machine, "") {}

  // LLVM takes some of x86's prefixes, such as `lock`, for instructions of their own.
  std::optional<arch::Disassembly> read(Bytes code, Address address) override {
    arch::Disassembly result;
    llvm::MCInst instruction;
    do {
      const llvm::ArrayRef<uint8_t> rest(code.data() + result.size, code.size() - result.size);
      uint64_t size = 0;
      instruction = {};
      if (rest.empty() ||
          set_.disassembler->getInstruction(instruction, size, rest, address + result.size,
                                            llvm::nulls()) == llvm::MCDisassembler::Fail) {
        return std::nullopt;
      }
      result.size += size;
      const bool counts_from_end = set_.subtarget->getTargetTriple().isX86();
      set_.printer->printInst(&instruction, address + (counts_from_end ? result.size : 0), "",
                              *set_.subtarget, stream_);
      stream_ << ' ';
    } while (set_.descriptions->getName(instruction.getOpcode()).ends_with("_PREFIX"));
    stream_.move_to(result.text);
    add_effects(instruction, result);
    return result;
  }

 private:
  std::string name_of(unsigned number) const {
    return llvm::StringRef(set_.registers->getName(number)).lower();
  }

  void add_effects(const llvm::MCInst& instruction, arch::Disassembly& result) const {
    const llvm::MCInstrDesc& description = set_.descriptions->get(instruction.getOpcode());
    result.may_load = description.mayLoad();
    result.may_store = description.mayStore();
    for (unsigned index = 0; index < instruction.size(); ++index) {
      const llvm::MCOperand& operand = instruction.getOperand(index);
      if (operand.isReg() && operand.getReg() != 0) {
        (index < description.getNumDefs() ? result.writes : result.reads)
            .push_back(name_of(operand.getReg()));
      }
    }
    for (const unsigned number : description.implicit_uses()) {
      result.reads.push_back(name_of(number));
    }
    for (const unsigned number : description.implicit_defs()) {
      result.writes.push_back(name_of(number));
    }
  }

  InstructionSet set_;
  TextStream stream_;
};

OperandReader* open_reader(std::string_view processor) {
  constexpr unsigned intel_dialect = 1;
  Machine machine{.triple = llvm::Triple(std::string(processor))};
  machine.features = machine.triple.isAArch64() ? "+all" : "";
  if (machine.triple.isX86()) {
    machine.dialect = intel_dialect;
  }
  std::string ignored;
  machine.target = llvm::TargetRegistry::lookupTarget(for_registry(machine.triple), ignored);
  return machine.target != nullptr ? new LlvmOperandReader(machine) : nullptr;
}

}  // namespace
}  // namespace limn::debuginfo

extern "C" [[gnu::visibility("default")]] limn::debuginfo::OperandReader* limn_open_operand_reader(
    std::string_view processor) {
  limn::debuginfo::register_llvm_targets();
  return limn::debuginfo::open_reader(processor);
}
