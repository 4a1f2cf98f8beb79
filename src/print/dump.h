#pragma once

#include <string>

#include "base/core/sink.h"
#include "print/buffer_image.h"

// Saved buffers, and raw dumps of a device's memory. docs/print-format.md describes both.
namespace limn::print {

// `ending` is as in `Snapshot`.
void write_dump(std::span<const BufferImage> buffers, std::string_view ending, Sink& out);

// Adds a dump's buffers to `snapshot`. Throws `Error`, which starts with `name`.
void read_dump(Bytes bytes, const std::string& name, Snapshot& snapshot);

// The same for a file; `-` is standard input.
void load_dump(const std::string& path, Snapshot& snapshot);

// Reads several files as one run. Throws `Error` if they have no buffer.
Snapshot load_dumps(std::span<const std::string> paths);

}  // namespace limn::print
