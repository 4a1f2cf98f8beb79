#include "debuginfo/from_binary/disassembler.h"

#include "base/host/error.h"
#include "base/host/installation.h"
#include "debuginfo/from_binary/cubin_disassembler.h"
#include "object/elf.h"

namespace limn::debuginfo {

std::unique_ptr<Disassembler> open_disassembler(const object::ObjectFile& file) {
  if (file.machine == object::elf::machine::cuda) {
    return open_cubin_disassembler(file);
  }
  auto* open = reinterpret_cast<OpenDisassembler*>(find_in_module(
      "disassembler.so", open_disassembler_symbol, with_llvm_version("llvm-{0}-dev")));
  std::string error;
  std::unique_ptr<Disassembler> disassembler(open(file.bytes, error));
  if (!disassembler) {
    throw Error(std::string(file.path), error);
  }
  return disassembler;
}

std::unique_ptr<OperandReader> open_operand_reader(std::string_view processor) {
  auto* open = reinterpret_cast<OpenOperandReader*>(find_in_module(
      "disassembler.so", open_operand_reader_symbol, with_llvm_version("llvm-{0}-dev")));
  std::unique_ptr<OperandReader> reader(open(processor));
  if (!reader) {
    throw Error("LLVM has no disassembler for " + std::string(processor));
  }
  return reader;
}

}  // namespace limn::debuginfo
