#include "symbolize/explain.h"

#include <algorithm>

#include "object/elf.h"

namespace limn::symbolize {
namespace {

using object::ObjectFile;

std::string hex(uint64_t value) {
  return FixedString<24>::of(Hex{value}).c_str();
}

std::string explain_outside(const ObjectFile& file, Address address) {
  if (const object::Section* section = file.loaded_section_at(address)) {
    return "the address is in " + std::string(section->name) + ", which is not code";
  }
  if (file.code_sections.empty()) {
    return "the file has no code";
  }
  if (file.placed) {
    return "the offset is past the end of the code";
  }
  const Range code{.begin = file.code_sections.front()->address,
                   .end = file.code_sections.back()->range().end};
  std::string text = "the address is outside the file's code, which is at " + hex(code.begin) +
                     " to " + hex(code.end);
  if (address >= code.end) {
    text +=
        "; if it comes from a running process, subtract the load address, which `limn symbolize "
        "--maps` does";
  }
  return text;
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

}  // namespace

std::string explain_missing_dwarf(const Module& module) {
  if (module.files().debug != nullptr) {
    return "";
  }
  const ObjectFile& file = module.program();
  const object::SymbolList symbols = object::SymbolList::best_of(file);
  const bool is_stripped = symbols.size() == 0 || symbols.is_dynamic();
  const bool had_debug_info = file.find_section(".gnu_debuglink") != nullptr;
  std::string text;
  if (file.machine == object::elf::machine::cuda) {
    return "the GPU code has no line table; build it with -lineinfo or -G";
  }
  if (is_stripped || had_debug_info) {
    text =
        "the file is stripped and its debug file is missing; install its debug package, or "
        "build with -g and do not strip";
  } else {
    text = "the file has no debug info; build it with -g";
  }
  const auto attempts = module.files().attempts;
  const bool found_wrong_file =
      std::ranges::any_of(attempts, [](const auto& attempt) { return !attempt.problem.empty(); });
  if (!attempts.empty() && (is_stripped || had_debug_info || found_wrong_file)) {
    text += "; tried " + list_attempts(attempts);
  }
  return text;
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

std::string explain_missing(const Module& module, Address address, const Frames& frames) {
  if (!frames.empty() && frames[0].line != 0) {
    return "";
  }
  const ObjectFile* debug = module.files().debug;
  const ObjectFile& file = debug != nullptr ? *debug : module.program();
  if (!file.sections.empty() && file.code_section_at(address) == nullptr) {
    return explain_outside(file, address);
  }
  if (debug == nullptr) {
    return explain_missing_dwarf(module);
  }
  Address limit = 0;
  if (module.locator().locate(address, limit).sequence != nullptr) {
    return "the compiler gave the instruction no line, as it does for code that it merged or made "
           "up";
  }
  if (frames.empty()) {
    return "the address is in no function: it is padding, or code that the linker made";
  }
  if (frames.back().entry) {
    return "the line table has no row for this part of the function";
  }
  if (file.machine == object::elf::machine::cuda) {
    return "the function has no line table; it may be one of CUDA's own, or lack -lineinfo";
  }
  return "the function has no debug info, though others do; build its source file with -g";
}

}  // namespace limn::symbolize
