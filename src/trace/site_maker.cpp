#include "trace/site_maker.h"

#include <algorithm>

#include "base/host/error.h"
#include "trace/import/log_words.h"

namespace limn::trace {
namespace {

using Kind = Operand::Kind;

constexpr size_t longest_text = 1000;

// A disassembler has no text for an instruction that a chip adds of its own.
bool is_unknown(std::string_view text) {
  return text.empty() || text.starts_with('<') || text.starts_with('.');
}

// Returns the first program that has the instruction.
Program* program_with(std::span<Program* const> programs, Address address) {
  const auto found = std::ranges::find_if(
      programs, [&](Program* program) { return program->find(address) != nullptr; });
  return found != programs.end() ? *found : nullptr;
}

int rank_of(const Slot& slot) {
  return slot.kind == Kind::write ? INT32_MAX : std::to_underlying(slot.kind);
}

// Gives the site its slots in their order. Returns where their stored values are.
std::vector<Pick> order_slots(std::vector<DraftSlot> slots, Site& site) {
  std::vector<std::pair<int, size_t>> order;
  order.reserve(slots.size());
  for (size_t index = 0; index < slots.size(); ++index) {
    order.emplace_back(rank_of(slots[index]), index);
  }
  std::ranges::sort(order);
  std::vector<Pick> picks;
  for (const auto& [rank, index] : order) {
    const DraftSlot& slot = slots[index];
    if (slot.is_register() && slot.name == zero_register) {
      continue;
    }
    site.slots.push_back(slot);
    if (slot.stores_address()) {
      picks.push_back({.operand = slot.operand,
                       .part = slot.is_memory() ? Pick::Part::address : Pick::Part::message,
                       .distance = slot.distance});
    }
    if (slot.source == Slot::Source::stored) {
      picks.push_back({.operand = slot.operand, .size = slot.size});
    }
  }
  return picks;
}

}  // namespace

RegisterId SiteMaker::register_called(std::string_view name, size_t word) {
  WordName wanted{.name = name.substr(0, longest_text), .word = word};
  // A log may give the words of a vector register one by one, as `v0.0` and `v0.1`.
  if (const std::optional<WordName> part = split_word_name(name); part && word == 0) {
    const arch::Register* whole = catalog_.processor().registers.find(part->name);
    wanted = whole != nullptr && whole->kind == arch::Register::Kind::vector ? *part : wanted;
  }
  const RegisterId id =
      catalog_.add_register(catalog_.processor().usual_register_name(wanted.name), wanted.word);
  boxes_floats_[id] = catalog_.registers().boxes_floats(id) ? 1 : 0;
  return id;
}

DraftSlot SiteMaker::slot_of(const Operand& operand) const {
  const RegisterCatalog& registers = catalog_.registers();
  const bool is_named = operand.is_register() && operand.name != result_register;
  const bool is_float =
      operand.is_float || (is_named && registers.word_of(operand.name) == 0 &&
                           registers.register_of(operand.name).is(arch::Register::Kind::floating));
  return {{.kind = operand.kind,
           .source = operand.has_value ? Slot::Source::stored : Slot::Source::unknown,
           .size = size_of(operand),
           .format = is_float ? arch::Format{arch::float_type(size_of(operand))} : arch::Format(),
           .name = is_named ? operand.name : zero_register}};
}

// A result is of use only if the instruction writes one register, of one word. Returns which writes
// the slots then have.
Record::Writes SiteMaker::place_result(std::vector<DraftSlot>& slots,
                                       const arch::Meaning& meaning) {
  if (meaning.certainty == arch::Meaning::Writes::uncertain || meaning.is_system_call) {
    return Record::Writes::none;
  }
  if (meaning.writes.empty()) {
    return Record::Writes::all;
  }
  const auto result = std::ranges::find(slots, Kind::write, &Slot::kind);
  const arch::RegisterOperand& write = meaning.writes[0];
  if (result == slots.end() || meaning.writes.size() != 1 || write.target->size > word_size) {
    return Record::Writes::none;
  }
  result->name = catalog_.add_register(write.target->name);
  result->size = write.target->kind == arch::Register::Kind::floating
                     ? std::max<size_t>(write.size, sizeof(float))
                     : write.target->size;
  return Record::Writes::all;
}

// `code` is the program's, if that has the instruction.
std::optional<arch::Disassembly> SiteMaker::disassemble(const Record& record, Bytes code) {
  const arch::Processor& processor = catalog_.processor();
  const uint32_t bits = record.bits.value_or(0);
  code = code.empty() ? record.bytes : code;
  if (code.empty() && record.bits && processor.size_of_instruction(bits) == sizeof bits) {
    code = as_bytes(text_of<uint32_t>({&bits, 1}));
  }
  if (!processor.needs_disassembly || record.is_of_other_set || code.empty()) {
    return std::nullopt;
  }
  if (operand_reader_ == nullptr) {
    operand_reader_ = debuginfo::open_operand_reader(processor.name);
  }
  // An instruction that LLVM does not know has no text, and so no meaning.
  return operand_reader_->read(code, record.address).value_or(arch::Disassembly());
}

SiteMaker::Described SiteMaker::describe(const Record& record, std::span<Program* const> programs) {
  const arch::Processor& processor = catalog_.processor();
  Described result{.text = std::string(record.text.substr(0, longest_text)), .size = record.size};
  if (record.is_text_padded) {
    assign_words(result.text, record.text.substr(0, longest_text));
  }
  arch::Instruction instruction{.address = record.address,
                                .bits = record.bits,
                                .may_lack_condition = record.accesses != Record::Accesses::all};
  std::vector<uint8_t> code;
  if (Program* program = program_with(programs, record.address)) {
    const debuginfo::Instruction& known = *program->find(record.address);
    result.place = program->place_of(known);
    code = processor.needs_disassembly ? program->code_at(record.address) : code;
    extensions_.is_microcontroller |= program->is_for_microcontroller();
    if (result.text.empty() || !is_unknown(known.assembly)) {
      result.text = known.assembly;
      instruction.may_lack_condition = false;
    }
    // The addresses of an unknown processor may count words, where a size counts bytes.
    if (program->processor().is_known() && known.size != 0) {
      result.size = known.size;
    }
    if (!instruction.bits && !known.bytes.empty() && known.bytes.size() <= sizeof(uint32_t)) {
      instruction.bits = Cursor(known.bytes, ByteOrder::little).sized(known.bytes.size());
    }
  }
  const std::optional<arch::Disassembly> disassembly = disassemble(record, code);
  // A program's listing has an x86 prefix such as `lock` on a line of its own.
  if (disassembly && (result.text.empty() || (!code.empty() && result.size < disassembly->size))) {
    result.text = record.text.empty() ? disassembly->text : record.text.substr(0, longest_text);
    result.size = disassembly->size;
  }
  instruction.text = result.text;
  instruction.disassembly = disassembly ? &*disassembly : nullptr;
  std::vector<const arch::Register*> written;
  for (const Operand& operand : record.operands) {
    if (operand.kind == Kind::write && operand.name != result_register) {
      written.push_back(catalog_.registers().register_of(operand.name).description);
    }
  }
  processor.note_extensions(processor, instruction, written, extensions_);
  instruction.extensions = extensions_;
  result.meaning = (record.is_of_other_set ? arch::unknown() : processor).meaning_of(instruction);
  return result;
}

Exits SiteMaker::exits_of(const Record& record, std::span<Program* const> programs) {
  const auto [text, size, place, meaning] = describe(record, programs);
  const Address next = record.address + (size != 0 ? size : meaning.size);
  const bool is_plain = meaning.flow == Flow::plain && !meaning.is_system_call;
  return {.are_known = next != record.address && (is_plain || meaning.target),
          .may_fault = is_plain,
          .next = next,
          .target = meaning.is_counted ? record.address : meaning.target.value_or(next)};
}

MadeSite SiteMaker::make(const Record& record, uint32_t marks, std::span<Program* const> programs,
                         uint32_t programs_id) {
  if (record.operands.size() > max_operands) {
    throw Error("an instruction has more than the limit of 4096 operands");
  }
  auto [text, size, place, meaning] = describe(record, programs);
  // A call of the system is a trap that the instruction was meant to cause.
  const bool has_faulted = record.outcome == Record::Outcome::faulted && !meaning.is_system_call;
  Site site{.address = record.address,
            .size = size,
            .address_size = catalog_.processor().address_size,
            .marks = marks | Site::mark_if(has_faulted, Site::has_faulted),
            .bits = record.bits,
            .text = text,
            .cause = record.trap.cause.substr(0, longest_text)};
  if (place.frames.empty() && !record.function.empty()) {
    place.frames.push_back({.function = record.function.substr(0, longest_text)});
  }
  if (!place.frames.empty()) {
    const std::pair function(programs_id, std::string(place.frames.back().function));
    const Address start = function_starts_.try_emplace(function, site.address).first->second;
    site.marks |= Site::mark_if(start == site.address, Site::starts_function);
  }
  std::vector<DraftSlot> slots;
  for (const Operand& operand : record.operands) {
    slots.push_back(slot_of(operand));
    slots.back().operand = slots.size() - 1;
  }
  const Record::Writes logged =
      record.writes == Record::Writes::result ? place_result(slots, meaning) : record.writes;
  add_meaning(site, slots, meaning, record, logged, catalog_);
  MadeSite made{.picks = order_slots(std::move(slots), site)};
  made.site = &catalog_.add_site(site, place);
  return made;
}

}  // namespace limn::trace
