#include "debuginfo/locals.h"

#include <algorithm>
#include <array>

#include "debuginfo/locals_scope.h"
#include "debuginfo/locals_value.h"
#include "dwarf/locations.h"

namespace limn::debuginfo {
namespace {

using dwarf::Attribute;
using dwarf::EntryRef;
using dwarf::Field;
using State = Local::State;

constexpr uint64_t max_local_size = uint64_t{64} * 1024;

class MomentTarget final : public dwarf::Target {
 public:
  explicit MomentTarget(Moment& moment) : moment_(moment) {
    for (size_t number = 0; number < dwarf::Registers::count; ++number) {
      registers_.set(number, moment.read_register(number));
    }
  }

  const dwarf::Registers& registers() const { return registers_; }

  std::optional<uint64_t> read(Address address, uint8_t size) override {
    std::array<uint8_t, sizeof(uint64_t)> bytes{};
    if (!moment_.read_memory(address, std::span(bytes).first(size))) {
      return std::nullopt;
    }
    return Cursor(bytes, ByteOrder::little).u64();
  }

  // Only one frame is looked at, so every register counts as constant.
  std::optional<uint64_t> constant_register(uint64_t number) override {
    return moment_.read_register(number);
  }

 private:
  Moment& moment_;
  dwarf::Registers registers_;
};

// A function's first row is its prologue. Only Clang marks epilogues, and only it needs to: GCC
// counts from the CFA, which stays right to the end.
bool has_whole_frame(const symbolize::Module& module, Address pc) {
  Address limit = 0;
  const symbolize::Location location = module.locator().locate(pc, limit);
  if (location.function == nullptr || location.sequence == nullptr) {
    return true;
  }
  const dwarf::LineTable& lines = location.unit->lines();
  const Address row_start = lines.find(*location.sequence, pc, limit).start;
  const bool is_in_prologue = row_start == location.function->value->start();
  const bool is_in_epilogue = pc != row_start && lines.begins_epilogue(row_start);
  return !is_in_prologue && !is_in_epilogue;
}

class LocalReader {
 public:
  LocalReader(const symbolize::Module& module, EntryRef function, Address pc, Moment& moment)
      : module_(module),
        moment_(moment),
        target_(moment),
        frame_(module.program(), function, pc,
               {.registers = target_.registers(),
                .target = target_,
                .address_size = function.unit->encoding().address_size}),
        unit_(*function.unit),
        has_whole_frame_(has_whole_frame(module, pc)) {}

  Local read(const Declared& declared) {
    const EntryRef type = dwarf::find_inherited_field(declared.entry, Attribute::type).reference();
    Local local{.name = std::string(declared.name),
                .type = read_value_type(module_.names().scopes(), type)};
    const uint64_t size = local.type.whole_size();
    if (size == 0 || size > max_local_size) {
      local.state = State::unknown;
    } else {
      read_value(declared, local);
    }
    return local;
  }

 private:
  void read_value(const Declared& declared, Local& local) {
    const Field location = dwarf::find_inherited_field(declared.entry, Attribute::location);
    const dwarf::Storage storage =
        location.value.is_block() ? read_storage(*location.unit, location.value) : dwarf::Storage();
    const bool is_own =
        !declared.is_abstract && dwarf::find_field(declared.entry, Attribute::location);
    if (storage.kind == dwarf::Storage::Kind::fixed) {
      read_static(storage.address, local);
    } else if (is_own) {
      read_located(location.value, local);
    } else if (const Field constant =
                   dwarf::find_inherited_field(declared.entry, Attribute::const_value)) {
      read_constant_value(constant, local);
    } else if (location) {
      // It is written for another copy of the function, and perhaps in another unit's terms.
      local.state = State::unknown;
    }
  }

  void read_static(Address address, Local& local) {
    const bool was_discarded = !module_.program().sections.empty() &&
                               module_.program().loaded_section_at(address) == nullptr;
    if (was_discarded) {
      return;
    }
    local.address = address;
    local.bytes.resize(local.type.whole_size());
    local.state = State::known;
    if (!moment_.read_memory(address, local.bytes)) {
      local.bytes.clear();
      local.state = State::unknown;
    }
  }

  void read_located(const dwarf::Value& location, Local& local) {
    const std::optional<Bytes> expression = dwarf::expression_at(unit_, location, frame_.pc());
    // One expression for a whole function holds only between its prologue and its epilogue.
    const bool needs_frame =
        location.is_block() && read_storage(unit_, location).kind == dwarf::Storage::Kind::other;
    if (!expression || (needs_frame && !has_whole_frame_)) {
      local.state = State::unknown;
      return;
    }
    read_located_value(*expression, frame_, moment_, local);
  }

  const symbolize::Module& module_;
  Moment& moment_;
  MomentTarget target_;
  dwarf::FunctionFrame frame_;
  const dwarf::Unit& unit_;
  bool has_whole_frame_;
};

}  // namespace

std::vector<std::vector<Local>> read_locals(const symbolize::Module& module, Address pc,
                                            Moment& moment) {
  ScratchList<symbolize::FrameView> frames(module.arena());
  module.resolve(pc, frames);
  std::vector<std::vector<Local>> locals(frames.size());
  if (frames.empty() || !frames.back().entry) {
    return locals;
  }
  LocalReader reader(module, frames.back().entry, pc, moment);
  EntryRef callee;
  for (size_t index = 0; index < frames.size(); ++index) {
    for (const Declared& declared : find_visible(frames[index].entry, callee, pc)) {
      locals[index].push_back(reader.read(declared));
    }
    callee = frames[index].entry;
  }
  return locals;
}

}  // namespace limn::debuginfo
