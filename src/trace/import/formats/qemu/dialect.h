#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "arch/processor.h"

namespace limn::trace {

// How QEMU dumps the registers of one processor.
struct QemuDialect {
  const arch::Processor& (*processor)() = nullptr;
  std::string_view start;      // The dump's first line starts with this.
  size_t first_line_size = 0;  // Where two processors' dumps start alike, this tells them apart.
  std::string_view pc_label;
  bool has_equal_signs = true;  // If it has none, a blank parts a label from its value.

  // Returns the name of the register with this label, or an empty one if it is to be left out.
  std::string (*name_of)(std::string_view label) = nullptr;

  // Takes a whole dump.
  bool (*is_in_user_mode)(std::string_view dump) = nullptr;
};

// Returns the dialect whose dump starts with this line, or null if none does.
const QemuDialect* dialect_of_qemu_dump(std::string_view line);

// Returns the program counter in the first dump of `text`.
std::optional<Address> pc_of_qemu_dump(std::string_view text, const QemuDialect& dialect);

// Returns the number in a label such as `X07`, if the label has this prefix.
std::optional<uint64_t> qemu_register_number(std::string_view prefix, std::string_view label);

}  // namespace limn::trace
