#include <llvm/ADT/StringExtras.h>
#include <llvm/Object/ELFObjectFile.h>

#include <algorithm>
#include <array>

#include "debuginfo/from_binary/disassembler.h"
#include "debuginfo/from_binary/llvm_machine.h"

// The module that `limn` loads to disassemble. It is the only part of `debuginfo/` that links LLVM.
namespace limn::debuginfo {
namespace {

using Flow = Decoded::Flow;

class LlvmDecoder final : public Decoder {
 public:
  explicit LlvmDecoder(const Machine& machine)
      : is_arm_(machine.triple.isARM() || machine.triple.isThumb()),
        is_amdgpu_(machine.triple.isAMDGCN()),
        address_mask_(machine.triple.isArch64Bit() ? ~Address{0} : UINT32_MAX),
        main_(machine, "") {
    // Cortex-M has only Thumb. Other Arm cores switch between it and the older set.
    if (is_arm_ && !main_.subtarget->checkFeatures("+mclass")) {
      const bool is_thumb = main_.subtarget->checkFeatures("+thumb-mode");
      other_.emplace(machine, is_thumb ? ",-thumb-mode" : ",+thumb-mode");
    }
  }

  bool is_complete() const { return main_.disassembler && main_.printer; }

  void restart(std::string_view /*section*/, bool is_thumb) override {
    const bool switches = other_ && is_thumb != main_.subtarget->checkFeatures("+thumb-mode");
    set_ = switches ? &*other_ : &main_;
    set_->analysis->resetState();
    saved_pc_.reset();
  }

  Decoded decode(Bytes code, Address address) override {
    const llvm::ArrayRef<uint8_t> bytes(code.data(), code.size());
    uint64_t size = 0;
    instruction_.clear();
    instruction_.setFlags(0);
    address_ = address;
    is_valid_ = set_->disassembler->getInstruction(instruction_, size, bytes, address,
                                                   llvm::nulls()) != llvm::MCDisassembler::Fail;
    if (size == 0) {
      size = set_->disassembler->suggestBytesToSkip(bytes, address);
    }
    Decoded decoded{.size = static_cast<uint32_t>(std::clamp<uint64_t>(size, 1, code.size()))};
    if (!is_valid_) {
      set_->analysis->resetState();
      return decoded;
    }
    decoded.flow = flow();
    decoded.has_delay_slot = set_->descriptions->get(instruction_.getOpcode()).hasDelaySlot();
    uint64_t target = 0;
    if (decoded.flow != Flow::next &&
        set_->analysis->evaluateBranch(instruction_, address, size, target)) {
      decoded.target = target & address_mask_;
    } else if (decoded.flow != Flow::next) {
      decoded.target = unanalysed_target(address);
    } else if (is_amdgpu_) {
      decoded.target = amdgpu_callee(address + size);
    }
    set_->analysis->updateState(instruction_, address);
    size_ = size;
    return decoded;
  }

  void print(std::string& text) override {
    if (!is_valid_) {
      text += "<unknown>";
      return;
    }
    // x86 counts a branch from the end of the instruction, and leaves that to the caller.
    const bool counts_from_end = set_->subtarget->getTargetTriple().isX86();
    set_->printer->printInst(&instruction_, address_ + (counts_from_end ? size_ : 0), "",
                             *set_->subtarget, stream_);
    stream_.move_to(text);
  }

 private:
  Flow flow() const {
    const llvm::MCInstrAnalysis& analysis = *set_->analysis;
    const llvm::MCInstrDesc& description = set_->descriptions->get(instruction_.getOpcode());
    if (analysis.isCall(instruction_)) {
      return Flow::call;
    }
    if (analysis.isConditionalBranch(instruction_)) {
      return Flow::branch;
    }
    // On Arm, any instruction that writes the program counter is a jump, and any may be
    // conditional.
    if (is_arm_) {
      return description.mayAffectControlFlow(instruction_, *set_->registers) ? Flow::branch
                                                                              : Flow::next;
    }
    const bool leaves =
        analysis.isBranch(instruction_) || analysis.isReturn(instruction_) || description.isTrap();
    return leaves ? Flow::leave : Flow::next;
  }

  // LLVM does not work out targets for these machines.
  std::optional<Address> unanalysed_target(Address address) const {
    const llvm::Triple::ArchType arch = set_->subtarget->getTargetTriple().getArch();
    const llvm::StringRef name = set_->descriptions->getName(instruction_.getOpcode());
    if (instruction_.size() == 0 || !instruction_.end()[-1].isImm()) {
      return std::nullopt;
    }
    const Address last = instruction_.end()[-1].getImm();
    const bool is_systemz_jump = name.starts_with("J") || name.starts_with("BRAS") ||
                                 name.starts_with("BRCT") || name.contains("JAsm");
    if (arch == llvm::Triple::systemz && is_systemz_jump) {
      // Since LLVM 21 the operand is the distance.
      return LLVM_VERSION_MAJOR >= 21 ? address + last : last;
    }
    if (arch == llvm::Triple::avr && (name == "CALLk" || name == "JMPk")) {
      return last;
    }
    const bool is_sparc = arch == llvm::Triple::sparc || arch == llvm::Triple::sparcv9;
    return is_sparc && name == "CALL"
               ? std::optional((address + static_cast<int32_t>(last)) & address_mask_)
               : std::nullopt;
  }

  // AMD's GPUs call through a register: `s_getpc_b64`, then `s_add_u32` of the distance.
  std::optional<Address> amdgpu_callee(Address next) {
    const llvm::StringRef name = set_->descriptions->getName(instruction_.getOpcode());
    if (name.starts_with("S_GETPC_B64")) {
      saved_pc_ = next;
    } else if (saved_pc_ && name.starts_with("S_ADD_U32") && instruction_.getOperand(2).isImm()) {
      const Address pc = *saved_pc_;
      saved_pc_.reset();
      return pc + static_cast<int32_t>(instruction_.getOperand(2).getImm());
    }
    return std::nullopt;
  }

  bool is_arm_;
  bool is_amdgpu_;
  Address address_mask_;
  InstructionSet main_;
  std::optional<InstructionSet> other_;
  InstructionSet* set_ = &main_;
  TextStream stream_;

  llvm::MCInst instruction_;
  Address address_ = 0;
  uint64_t size_ = 0;
  bool is_valid_ = false;
  std::optional<Address> saved_pc_;
};

class LlvmDisassembler final : public Disassembler {
 public:
  explicit LlvmDisassembler(Machine machine) : machine_(std::move(machine)) {}

  std::string arch() const override {
    if (machine_.triple.isArmMClass()) {
      return machine_.triple.isLittleEndian() ? "thumb" : "thumbeb";
    }
    return llvm::Triple::getArchTypeName(machine_.triple.getArch()).str();
  }

  std::unique_ptr<Decoder> make_decoder() const override {
    return std::make_unique<LlvmDecoder>(machine_);
  }

  std::vector<std::pair<Address, Address>> find_stub_jumps(Bytes code,
                                                           Address start) const override {
    // LLVM reads whole words, and up to two past the one that it is at.
    std::vector<uint8_t> padded(code.begin(), code.end());
    padded.resize(padded.size() + 16);
    const InstructionSet set(machine_, "");
#if LLVM_VERSION_MAJOR >= 21
    return set.analysis->findPltEntries(start, padded, *set.subtarget);
#else
    return set.analysis->findPltEntries(start, padded, machine_.triple);
#endif
  }

 private:
  Machine machine_;
};

// LLVM takes the numbers in a header's flags on trust, and crashes on those that it does not know.
bool knows_flags(const llvm::object::ELFObjectFileBase& object, const llvm::Triple& triple) {
  namespace elf = llvm::ELF;
  const unsigned flags = object.getPlatformFlags();
  if (triple.isMIPS()) {
    const unsigned maker = flags & elf::EF_MIPS_MACH;
    return (flags & elf::EF_MIPS_ARCH) <= elf::EF_MIPS_ARCH_64R6 &&
           (maker == 0 || maker == elf::EF_MIPS_MACH_OCTEON);
  }
  constexpr std::array<unsigned, 8> unused_gpus = {0x27, 0x49, 0x4d, 0x4f, 0x50, 0x56, 0x57, 0x58};
  return object.getEMachine() != elf::EM_AMDGPU ||
         (triple.isAMDGCN() && std::ranges::count(unused_gpus, flags & elf::EF_AMDGPU_MACH) == 0);
}

// Where a file does not record its extensions, as many as possible are decoded.
std::string default_cpu(const llvm::Triple& triple, bool has_known_flags) {
  if (triple.isSystemZ()) {
    return "arch14";
  }
  if (triple.isMIPS() && !has_known_flags) {
    return triple.isArch64Bit() ? "mips64r5" : "mips32r5";
  }
  return triple.getArch() == llvm::Triple::avr ? "avr6" : "";
}

Machine describe_machine(const llvm::object::ELFObjectFileBase& object) {
  Machine machine{.triple = object.makeTriple()};
  const unsigned flags = object.getPlatformFlags();
  llvm::SubtargetFeatures features;
  const bool has_known_flags = knows_flags(object, machine.triple);
  machine.cpu = default_cpu(machine.triple, has_known_flags);
  if (has_known_flags) {
    features = llvm::expectedToStdOptional(object.getFeatures()).value_or(features);
    machine.cpu = object.tryGetCPUName().value_or(machine.cpu).str();
  } else if (!machine.triple.isMIPS()) {
    return machine;
  }
  if (machine.triple.isAArch64()) {
    features.AddFeature("+all");
  }
  if (machine.triple.isARM() || machine.triple.isThumb()) {
    object.setARMSubArch(machine.triple);
    // In BE8, only the data of a big-endian program is big-endian.
    if (!object.isLittleEndian() && (flags & llvm::ELF::EF_ARM_BE8) == 0) {
      features.AddFeature("+big-endian-instructions");
    }
  }
  machine.features = features.getString();
  std::string ignored;
  machine.target = llvm::TargetRegistry::lookupTarget(for_registry(machine.triple), ignored);
  return machine;
}

Disassembler* open(Bytes file, std::string& error) {
  auto object =
      llvm::object::ObjectFile::createELFObjectFile(llvm::MemoryBufferRef(as_text(file), ""));
  if (!object) {
    error = "corrupt: " + llvm::toString(object.takeError());
    return nullptr;
  }
  const auto& elf = llvm::cast<llvm::object::ELFObjectFileBase>(**object);
  Machine machine = describe_machine(elf);
  if (machine.target == nullptr || !LlvmDecoder(machine).is_complete()) {
    error = "LLVM has no disassembler for ELF machine " + llvm::utostr(elf.getEMachine()) +
            " with the flags 0x" + llvm::utohexstr(elf.getPlatformFlags(), /*LowerCase=*/true);
    return nullptr;
  }
  return new LlvmDisassembler(std::move(machine));
}

}  // namespace
}  // namespace limn::debuginfo

extern "C" [[gnu::visibility("default")]] limn::debuginfo::Disassembler* limn_open_disassembler(
    limn::Bytes file, std::string& error) {
  limn::debuginfo::register_llvm_targets();
  return limn::debuginfo::open(file, error);
}
