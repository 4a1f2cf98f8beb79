#pragma once

#include <string_view>

#include "trace/store/record.h"

// Tarmac's lines about memory. `text` is what follows the line's type.
namespace limn::trace {

// Returns whether the type is one such as `MR4`, `MW8X`, `R04`, `MR4_I` or `MNW4___D`.
bool is_tarmac_access(std::string_view type);

struct TarmacAccess {
  Operand::Kind kind = Operand::Kind::load;
  uint64_t size = 0;
  bool is_of_data = true;  // It is not a fetch, nor a transfer to a coprocessor or on another bus.
  bool is_in_memory_order = false;
  bool is_aborted = false;
  std::optional<uint64_t> tag;  // That of its instruction.
  Address address = 0;
  std::string_view value;  // It is the rest of the line.
};

// `[X] [(PC:TAG)] ADDRESS[:PHYSICAL] VALUE`. Returns nothing if the line is not of this form.
std::optional<TarmacAccess> parse_tarmac_access(std::string_view type, std::string_view text);

void append_tarmac_access(const TarmacAccess& access, Record& record);

// `ADDRESS` and a picture of the 16 bytes there, as `LD` and `ST` have. The picture does not show
// where one access ends, so it is cut into pieces of at most `like.size`.
bool append_tarmac_picture(Operand like, std::string_view text, Record& record);

}  // namespace limn::trace
