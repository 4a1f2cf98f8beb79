#pragma once

#include "summary/records/record.h"

namespace limn::summary {

enum class ObjectFormat : uint8_t { elf, coff };

// One record of the section, as docs/summary-format.md describes it.
std::string write_record(Unit unit);

// Directives that add the record to an ELF object, on any processor.
std::string as_assembly(const std::string& record, ObjectFormat format);

}  // namespace limn::summary
