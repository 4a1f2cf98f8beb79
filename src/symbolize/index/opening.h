#pragma once

#include "symbolize/module.h"

// Opens a module so that an index answers for it, where there is one.
namespace limn::symbolize::index {

// Opens the index in `bytes` in the place of its binary.
Expected<const Module*> open_alone(const object::Environment& environment, Bytes bytes,
                                   std::string_view path, Module::Options options);

// Opens `program` with the first fresh index among its places, or else without one. While it has a
// whole index, it does not use the environment's fetcher.
Expected<const Module*> open_with_any(const object::Environment& environment,
                                      const object::ObjectFile& program, Module::Options options);

}  // namespace limn::symbolize::index
