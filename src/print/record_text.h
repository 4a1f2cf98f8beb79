#pragma once

#include "base/core/palette.h"
#include "base/core/sink.h"
#include "print/decoder.h"

namespace limn::print {

// Text is handed on in pieces of about this size.
constexpr size_t piece_size = size_t{64} << 10;

// Whether its text goes before its values, in its label. A format's and an assert's do not.
bool has_prefix(const PrintRecord& record);

// `kernel.c:12: n: `, which the record's values follow.
std::string label_of(const PrintRecord& record, const Palette& palette);

// What follows the label, with a newline.
void append_values(std::string& out, const PrintRecord& record, bool is_full,
                   const Palette& palette);

void write_text(Records records, const PrintFormat& format, Sink& out, CoreNames names = {});

}  // namespace limn::print
