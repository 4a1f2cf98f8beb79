#pragma once

#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "arch/meaning.h"

// The text of an instruction, taken apart. It tells what an instruction means where Limn has no
// decoder for its bits, or the log has no bits.
namespace limn::arch {

using Words = std::initializer_list<std::string_view>;

// A word among an instruction's operands, which may be the name of a register.
struct Mention {
  std::string name;
  std::string suffix;   // The `4s` of `v0.4s`.
  size_t position = 0;  // How many commas are before it.
  bool is_in_brackets = false;
  bool is_in_braces = false;
};

// All of its texts are in lower case.
struct Assembly {
  // Drops a comment, and any of the `prefixes` that the text starts with.
  explicit Assembly(std::string_view text, Words prefixes = {});

  // These two test the mnemonic.
  bool is_one_of(Words words) const;
  bool starts_with(Words words) const;

  std::string mnemonic;  // The `vadd` of `vadd.f32`. It is empty if there is no text.
  std::string suffix;    // The `f32` of `vadd.f32`.
  std::string operands;
  std::vector<Mention> mentions;
  size_t operand_count = 0;
};

// Returns the operands, which are parted by the commas outside brackets and braces.
std::vector<std::string_view> split_operands(std::string_view operands);

// Takes a whole number in decimal or hex, with any `#`, sign and blanks before it.
std::optional<int64_t> parse_immediate(std::string_view text);

// A mnemonic and what it stands for.
struct NamedOperation {
  std::string_view name;
  Operation operation = Operation::other;
};

std::optional<Operation> operation_called(std::span<const NamedOperation> table,
                                          std::string_view name);

}  // namespace limn::arch
