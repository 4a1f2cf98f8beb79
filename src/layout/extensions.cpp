#include "layout/extensions.h"

#include <fmt/format.h>

#include <ranges>

#include "base/host/error.h"
#include "base/host/text.h"
#include "object/elf.h"

namespace limn::layout {
namespace {

// Those after Zbs are parts of the others, or are hints that do nothing.
constexpr std::string_view known_extensions =
    " i m a f d c zfh zba zbb zbs"
    " b zaamo zalrsc zca zcd zcf zfhmin zicntr zicsr zifencei zihintpause zmmul ";

// The attributes have one text such as `rv32i2p1_m2p0_zfh1p0`, in which each name has its version.
std::vector<std::string> extensions_of(const object::ObjectFile& file) {
  constexpr std::string_view start = "rv32";
  const object::Section* section = file.find_section(".riscv.attributes");
  const std::string_view attributes = section != nullptr ? as_text(section->plain_bytes()) : "";
  if (!attributes.contains(start)) {
    return {};
  }
  const std::string_view rest = attributes.substr(attributes.find(start) + start.size());
  std::vector<std::string> names;
  for (const auto part : std::views::split(rest.substr(0, rest.find('\0')), '_')) {
    std::string name(part.begin(), part.end());
    name.resize(std::min(name.size(), name.rfind('p')));
    name.resize(name.find_last_not_of("0123456789") + 1);
    names.push_back(std::move(name));
  }
  return names;
}

}  // namespace

const object::ObjectFile& open_tile_code(Arena& arena, const std::string& path,
                                         const std::string& source) {
  const auto file = object::open_object(arena, path);
  if (!file || (*file)->machine != object::elf::machine::riscv || (*file)->address_size != 4) {
    throw Error(source,
                "with these flags Clang does not make the 32-bit RISC-V code that a tile runs");
  }
  std::vector<std::string> unknown = extensions_of(**file);
  std::erase_if(
      unknown, [](const std::string& name) { return known_extensions.contains(" " + name + " "); });
  if (!unknown.empty()) {
    throw Error(error_code::cannot_compile, source,
                fmt::format("it is built for {}, which a tile lacks; a tile runs RV32IMAFDC with "
                            "Zfh, Zba, Zbb and Zbs",
                            joined(unknown, ", ")));
  }
  return **file;
}

}  // namespace limn::layout
