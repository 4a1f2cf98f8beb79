#pragma once

#include <string_view>

#include "base/core/sink.h"
#include "summary/program.h"

// The merged summary, as docs/summary-format.md describes it.
namespace limn::summary {

constexpr uint32_t json_version = 3;

void write_json(const Program& program, Sink& out);

// It reads what the questions need: no values, bindings or arguments. Throws `Error`.
Program read_json(std::string_view contents, const std::string& path);

}  // namespace limn::summary
