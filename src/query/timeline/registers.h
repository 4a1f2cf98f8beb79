#pragma once

#include "query/timeline/timeline.h"

namespace limn::query {

// Returns all of a register's bytes as the processor has them, or nothing if any is unknown.
std::optional<std::vector<uint8_t>> read_register(const trace::Catalog& catalog,
                                                  const TileView& view,
                                                  const arch::Register& wanted);

}  // namespace limn::query
