#include "sim/checks/marks.h"

#include <fmt/format.h>

#include <utility>

#include "base/core/cursor.h"
#include "base/host/error.h"
#include "object/symbols.h"

namespace limn::sim {

struct Marks::Record {
  MarkKind kind = MarkKind::optimised_unit;
  uint32_t address = 0;
  Variable variable;
};

Marks::Marks(const symbolize::Module& module, const rundir::KernelFile& file, const Code& code)
    : file_(file), by_op_(code.ops().size()) {
  const object::ObjectFile& program = module.program();
  const object::Section* section = program.find_section(".limn_marks");
  if (section == nullptr) {
    return;
  }
  std::map<std::string_view, uint64_t> sizes;
  object::for_each_symbol(program, [&](const object::Symbol& symbol) {
    if (symbol.name == "limn_detail_library") {
      library_start_ = symbol.address;
    } else if (symbol.name == "limn_detail_arithmetic") {
      arithmetic_start_ = symbol.address;
    } else if (!symbol.is_local) {
      sizes[symbol.name] = symbol.size;
    }
  });
  std::map<Variable, uint32_t> numbers;
  for (Cursor cursor(section->plain_bytes(), ByteOrder::little); !cursor.at_end();) {
    if (const uint32_t version = cursor.u32(); version != mark_version) {
      throw Error(
          std::string(program.path),
          fmt::format(".limn_marks: format version {}; this Limn reads version 1", version));
    }
    const uint32_t kind = cursor.u32();
    Record record{.kind = static_cast<MarkKind>(kind), .address = cursor.u32()};
    record.variable.start = cursor.u32();
    record.variable.size = cursor.u32();
    record.variable.line = cursor.u32();
    record.variable.has_structure = cursor.u32() != 0;
    record.variable.name = cursor.c_string();
    record.variable.file = cursor.c_string();
    if (const std::string_view symbol = cursor.c_string(); !symbol.empty()) {
      record.variable.size = sizes[symbol];
    }
    if (cursor.failed() || kind > std::to_underlying(MarkKind::unset_memory)) {
      throw Error(std::string(program.path), ".limn_marks: a record is corrupt");
    }
    add(record, code, numbers);
  }
}

// The linker leaves the marks of the code that it drops, with addresses outside the rest.
void Marks::add(const Record& record, const Code& code, std::map<Variable, uint32_t>& numbers) {
  using enum MarkKind;
  if (record.kind == optimised_unit || record.kind == unoptimised_unit) {
    is_unoptimised_ = record.kind == unoptimised_unit && (is_unoptimised_ || !exist_);
    exist_ = true;
    return;
  }
  const Variable& variable = record.variable;
  const bool is_global = record.kind == global_pointer || record.kind == stored_pointer;
  const bool is_pointer = is_global || record.kind == local_pointer;
  if ((is_global && variable.size == 0) || (is_pointer && variable.size >= Shadow::size_limit) ||
      variables_.size() == Shadow::variable_limit) {
    return;
  }
  const auto [found, is_new] = numbers.try_emplace(variable, variables_.size());
  if (is_new) {
    variables_.push_back(variable);
  }
  const uint32_t op = code.index_at(record.address);
  if (record.kind == stored_pointer) {
    add_stored_pointer(record.address,
                       Shadow::pointer(found->second, variable.start, variable.size));
  } else if (op != no_op && code[op].operation == Operation::add) {
    by_op_[op] = {.kind = record.kind, .variable = found->second};
  }
}

void Marks::add_stored_pointer(uint32_t address, Shadow shadow) {
  if (address % sizeof(uint32_t) != 0) {
    return;
  }
  if (file_.writable.range.contains(address)) {
    stored_pointers_[address] = shadow;
  } else if (file_.fixed.range.contains(address)) {
    constant_shadows_.resize(file_.fixed.bytes.size() / sizeof(uint32_t));
    constant_shadows_[(address - file_.fixed.start) / sizeof(uint32_t)] = shadow;
  }
}

std::optional<Marks::Target> Marks::target_of(Shadow shadow, uint32_t near) const {
  if (shadow.is_unset() || shadow.variable() == 0 || shadow.variable() >= variables_.size()) {
    return std::nullopt;
  }
  const Variable& variable = variables_[shadow.variable()];
  uint32_t start = variable.start;
  if (start == 0) {
    // Of the addresses in the stack that have these low bits, it is the one nearest to the pointer.
    const auto middle = std::clamp<Address>(near, file_.stack.begin, file_.stack.end);
    const auto lowest = std::max<Address>(middle - (Shadow::size_limit / 2), file_.stack.begin);
    start = lowest + ((shadow.low_start() - lowest) % Shadow::size_limit);
    start -= start >= file_.stack.end ? Shadow::size_limit : 0;
  }
  const bool fits = start % Shadow::size_limit == shadow.low_start() &&
                    (variable.start != 0 || file_.stack.contains(start)) &&
                    (variable.size == 0 || variable.size == shadow.size());
  if (!fits) {
    return std::nullopt;
  }
  return Target{.variable = &variable, .range = {start, Address{start} + shadow.size()}};
}

}  // namespace limn::sim
