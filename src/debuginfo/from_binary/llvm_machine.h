#pragma once

#include <llvm/Config/llvm-config.h>
#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCDisassembler/MCDisassembler.h>
#include <llvm/MC/MCInstPrinter.h>
#include <llvm/MC/MCInstrAnalysis.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCRegisterInfo.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/MCTargetOptions.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>

#include <array>
#include <mutex>
#include <optional>

// What the two halves of the LLVM module share.
namespace limn::debuginfo {

inline void register_llvm_targets() {
  static std::once_flag registered;
  std::call_once(registered, [] {
    llvm::InitializeAllTargetInfos();
    llvm::InitializeAllTargetMCs();
    llvm::InitializeAllDisassemblers();
  });
}

// The registry takes a triple as text until LLVM 21, and then as an object.
inline const auto& for_registry(const llvm::Triple& triple) {
#if LLVM_VERSION_MAJOR >= 22
  return triple;
#else
  return triple.str();
#endif
}

// A processor, in the terms of LLVM.
struct Machine {
  const llvm::Target* target = nullptr;
  llvm::Triple triple;
  std::string cpu;
  std::string features;
  std::optional<unsigned> dialect;
};

// LLVM's objects for one instruction set. None of them may be shared between threads.
struct InstructionSet {
  InstructionSet(const Machine& machine, const std::string& more_features) {
    const llvm::Target& target = *machine.target;
    const auto& triple = for_registry(machine.triple);
    registers.reset(target.createMCRegInfo(triple));
    assembly.reset(target.createMCAsmInfo(*registers, triple, llvm::MCTargetOptions()));
    subtarget.reset(
        target.createMCSubtargetInfo(triple, machine.cpu, machine.features + more_features));
    descriptions.reset(target.createMCInstrInfo());
    context = std::make_unique<llvm::MCContext>(machine.triple, assembly.get(), registers.get(),
                                                subtarget.get());
    // Asked for a disassembler for AMD's oldest GPUs, LLVM ends the process.
    if (!machine.triple.isAMDGCN() || subtarget->checkFeatures("+gcn3-encoding") ||
        subtarget->checkFeatures("+gfx10-insts")) {
      disassembler.reset(target.createMCDisassembler(*subtarget, *context));
    }
    analysis.reset(target.createMCInstrAnalysis(descriptions.get()));
    if (!analysis) {
      analysis = std::make_unique<llvm::MCInstrAnalysis>(descriptions.get());
    }
    printer.reset(target.createMCInstPrinter(
        machine.triple, machine.dialect.value_or(assembly->getAssemblerDialect()), *assembly,
        *descriptions, *registers));
    if (printer) {
      printer->setPrintImmHex(true);
      printer->setPrintBranchImmAsAddress(true);
      printer->setMCInstrAnalysis(analysis.get());
    }
  }

  std::unique_ptr<llvm::MCRegisterInfo> registers;
  std::unique_ptr<llvm::MCAsmInfo> assembly;
  std::unique_ptr<llvm::MCSubtargetInfo> subtarget;
  std::unique_ptr<llvm::MCInstrInfo> descriptions;
  std::unique_ptr<llvm::MCContext> context;
  std::unique_ptr<llvm::MCDisassembler> disassembler;
  std::unique_ptr<llvm::MCInstrAnalysis> analysis;
  std::unique_ptr<llvm::MCInstPrinter> printer;
};

// Collects a printer's text. Its buffer saves a virtual call for each character.
class TextStream final : public llvm::raw_ostream {
 public:
  TextStream() { SetBuffer(buffer_.data(), buffer_.size()); }
  ~TextStream() override { flush(); }

  // Printers set their text off with tabs, and a bundle's parts with line ends. Each run of those
  // becomes one space.
  void move_to(std::string& out) {
    flush();
    const size_t start = out.size();
    out.resize(start + text_.size());
    size_t end = start;
    for (const char character : text_) {
      const bool is_blank = character == ' ' || (character >= '\t' && character <= '\v');
      out[end] = is_blank ? ' ' : character;
      end += is_blank && (end == start || out[end - 1] == ' ') ? 0 : 1;
    }
    out.resize(end > start && out[end - 1] == ' ' ? end - 1 : end);
    text_.clear();
  }

 private:
  void write_impl(const char* start, size_t size) override { text_.append(start, size); }
  uint64_t current_pos() const override { return text_.size(); }

  std::array<char, 256> buffer_{};
  std::string text_;
};

}  // namespace limn::debuginfo
