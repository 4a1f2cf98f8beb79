#include "symbolize/explain.h"

#include <algorithm>

#include "object/elf.h"

namespace limn::symbolize {
namespace {

using object::ObjectFile;

std::string hex(uint64_t value) {
  return FixedString<24>::of(Hex{value}).c_str();
}

Error explain_outside(const ObjectFile& file, Address address) {
  if (const object::Section* section = file.loaded_section_at(address)) {
    return Error("the address is in " + std::string(section->name) + ", which is not code");
  }
  if (file.code_sections.empty()) {
    return Error("the file has no code");
  }
  if (file.placed) {
    return Error("the offset is past the end of the code");
  }
  const Range code{.begin = file.code_sections.front()->address,
                   .end = file.code_sections.back()->range().end};
  const std::string text = "the address is outside the file's code, which is at " +
                           hex(code.begin) + " to " + hex(code.end);
  if (address < code.end) {
    return Error(text);
  }
  return {error_code::past_the_code,
          text + "; if it comes from a running process, subtract the load address"};
}

std::string list_attempts(std::span<const object::Attempt> attempts) {
  std::string text;
  for (const object::Attempt& attempt : attempts) {
    text.append(text.empty() ? "" : ", ").append(attempt.path);
    if (!attempt.problem.empty()) {
      text.append(" (").append(attempt.problem).append(")");
    }
  }
  return text;
}

std::optional<Error> explain_no_entry(const Module& module, Address address) {
  Address limit = 0;
  const dwarf::CodeUnit* code = module.locator().locate(address, limit).unit;
  const dwarf::Unit* unit = code != nullptr ? code->full_unit() : nullptr;
  if (unit == nullptr || !unit->is_skeleton()) {
    return std::nullopt;
  }
  return Error(
      "split debug info is missing, so the line may be that of a function inlined into this one");
}

std::string explain_pdb(const ObjectFile& file) {
  return "the debug info is in " + std::string(file.pdb_path) +
         ", and only limn::debug reads a PDB, on Windows; build with -gdwarf";
}

// mold has symbols of its own for them.
bool is_linkers_stub(const Frames& frames) {
  const FunctionName* function = frames.empty() ? nullptr : frames.back().function;
  return function != nullptr &&
         (function->linkage_name().ends_with("@plt") || function->linkage_name().ends_with("$plt"));
}

bool is_contested_at_zero(const Module& module) {
  const auto ranges = module.units().complete().items();
  return !ranges.empty() && ranges.front().range.begin == 0;
}

// Explains an address of code that has no line, although the module has DWARF.
std::string explain_no_line(const Module& module, Address address, const Frames& frames) {
  const bool is_gpu_code = module.files().debug->machine == object::elf::machine::cuda;
  Address limit = 0;
  const Location location = module.locator().locate(address, limit);
  if (location.sequence != nullptr && !is_gpu_code) {
    if (location.function == nullptr && module.locator().has_rival_sequences(location, address)) {
      return "identical functions were folded here, and -g1 does not say which lines are whose; "
             "build with -g";
    }
    return "the compiler gave the instruction no line, as it does for code that it merged or made "
           "up";
  }
  if (location.unit == nullptr && !frames.empty() && frames.back().function_start == 0 &&
      is_contested_at_zero(module)) {
    return "the linker put discarded code at address 0 too, and none of the lines there can be "
           "shown to be live";
  }
  if (!module.program().pdb_path.empty()) {
    return explain_pdb(module.program());
  }
  if (frames.empty()) {
    return "the address is in no function: it is padding, or code that the linker made";
  }
  if (frames.back().entry) {
    return "the line table has no row for this part of the function";
  }
  if (is_gpu_code) {
    return "the function has no line table; it may be one of CUDA's own, or lack -lineinfo";
  }
  return "the function has no debug info, though others do; if it is yours, build its source file "
         "with -g";
}

}  // namespace

std::optional<Error> explain_missing_dwarf(const Module& module) {
  if (module.files().debug != nullptr || module.source() != nullptr) {
    return std::nullopt;
  }
  const ObjectFile& file = module.program();
  if (file.machine == object::elf::machine::cuda) {
    return Error("the GPU code has no line table; build it with -lineinfo or -G");
  }
  if (!file.pdb_path.empty()) {
    return Error(explain_pdb(file));
  }
  const std::span<const object::Attempt> attempts = module.files().attempts;
  const std::string tried = attempts.empty() ? "" : "; tried " + list_attempts(attempts);
  if (file.format == object::Format::mach_o && !file.is_relocatable) {
    return Error(error_code::no_dsym,
                 "the file's dSYM bundle is missing; build with -g and run dsymutil" + tried);
  }
  if (object::is_stripped(file) || file.find_section(".gnu_debuglink") != nullptr) {
    return Error(
        "the file is stripped and its debug file is missing; install its debug package, or "
        "build with -g and do not strip" +
        tried);
  }
  return Error("the file has no debug info; build it with -g" + tried);
}

std::string explain_ambiguity(const ObjectFile& file, uint64_t number) {
  const auto is_long_enough = [&](const object::Section* section) {
    return number < section->size;
  };
  if (!file.placed || std::ranges::count_if(file.code_sections, is_long_enough) < 2) {
    return "";
  }
  return "several sections have code at this offset, and the first was taken; write SYMBOL+OFFSET";
}

std::optional<Error> explain_missing(const Module& module, Address address, const Frames& frames) {
  const bool has_line = !frames.empty() && frames[0].line != 0;
  if (has_line && (frames.back().entry || frames[0].lacks_nothing)) {
    return std::nullopt;
  }
  const ObjectFile* debug = module.files().debug;
  const ObjectFile& file = debug != nullptr ? *debug : module.program();
  if (!has_line && !file.sections.empty() && file.code_section_at(address) == nullptr) {
    return explain_outside(file, address);
  }
  if (!has_line && is_linkers_stub(frames)) {
    return Error("the address is in a stub that the linker made to call this function");
  }
  const FrameSource* source = module.source();
  if (const auto reason = source != nullptr ? source->explain(address) : std::nullopt) {
    return reason->empty() ? std::nullopt : std::optional(Error(std::string(*reason)));
  }
  if (has_line) {
    return explain_no_entry(module, address);
  }
  if (debug == nullptr) {
    return explain_missing_dwarf(module);
  }
  return Error(explain_no_line(module, address, frames));
}

}  // namespace limn::symbolize
