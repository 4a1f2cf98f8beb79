#include "query/timeline/registers.h"

#include <algorithm>

namespace limn::query {
namespace {

using RegisterBytes = std::optional<std::vector<uint8_t>>;

void append_low_bytes(std::vector<uint8_t>& out, uint64_t bits, size_t count) {
  for (size_t byte = 0; byte < count; ++byte) {
    out.push_back(bits >> (8 * byte));
  }
}

// A float that is narrower than its register is kept without the ones above it. A write of an
// integer's low half clears the rest.
RegisterBytes read_words(const trace::Catalog& catalog, const trace::CoreState& core,
                         const arch::Register& wanted) {
  std::vector<uint8_t> bytes;
  for (size_t word = 0; bytes.size() < wanted.size; ++word) {
    const std::optional<trace::RegisterId> id = catalog.registers().find_word(wanted.name, word);
    const trace::RegisterValue value = id ? core.value_of(*id) : trace::RegisterValue();
    if (value.size == 0) {
      return std::nullopt;
    }
    const bool is_boxed = wanted.boxes_floats && value.size < trace::word_size;
    append_low_bytes(bytes, value.bits | (is_boxed ? UINT64_MAX << (8 * value.size) : 0),
                     std::min(wanted.size - bytes.size(), trace::word_size));
  }
  return bytes;
}

// A log may have only the two halves of a register.
RegisterBytes read_halves(const trace::Catalog& catalog, const trace::CoreState& core,
                          const arch::Register& wanted) {
  std::vector<uint8_t> bytes;
  for (const arch::Register* part :
       catalog.processor().registers.overlapping(wanted, 0, wanted.size)) {
    if (const RegisterBytes half =
            2 * part->size == wanted.size ? read_words(catalog, core, *part) : std::nullopt) {
      bytes.insert(bytes.end(), half->begin(), half->end());
    }
  }
  return bytes.size() == wanted.size ? RegisterBytes(bytes) : std::nullopt;
}

}  // namespace

RegisterBytes read_register(const trace::Catalog& catalog, const TileView& view,
                            const arch::Register& wanted) {
  using enum arch::Register::Kind;
  if (wanted.kind == zero || (wanted.kind == program_counter && view.address)) {
    std::vector<uint8_t> bytes;
    append_low_bytes(bytes, wanted.kind == zero ? 0 : *view.address, wanted.size);
    return bytes;
  }
  if (!view.core) {
    return std::nullopt;
  }
  const RegisterBytes whole = read_words(catalog, *view.core, wanted);
  return whole ? whole : read_halves(catalog, *view.core, wanted);
}

}  // namespace limn::query
