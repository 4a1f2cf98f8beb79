// A read that meets damage goes on with zeros and notes it. Each question tests that note last, so
// nothing that it has made from them gets out.

#include "symbolize/index/reader.h"

#include <algorithm>
#include <bit>

#include "base/core/search.h"
#include "symbolize/index/row_block.h"

namespace limn::symbolize::index {
namespace {

constexpr uint64_t longest_call = 64;

[[gnu::always_inline]] inline uint32_t take_small(Cursor& cursor) {
  return static_cast<uint32_t>(cursor.uleb());
}

dwarf::SourcePosition take_position(Cursor& cursor) {
  return {.file = take_small(cursor),
          .line = take_small(cursor),
          .column = take_small(cursor),
          .discriminator = take_small(cursor)};
}

// The arena's memory is zeroed, and a slot is only a pointer, so no page is touched before its use.
std::span<const CacheSlot> make_slots(Arena& arena, uint64_t count) {
  const void* memory = arena.allocate((count + 1) * sizeof(CacheSlot));
  return {static_cast<const CacheSlot*>(memory),
          memory != nullptr ? static_cast<size_t>(count) : 0};
}

}  // namespace

struct Reader::Row {
  Address end = 0;
  uint64_t call = 0;  // The innermost one's offset; 0 if there are no frames.
  dwarf::SourcePosition position;
  uint64_t extras = 0;  // Their offset; 0 if there are none.
};

struct Reader::Call {
  uint64_t offset = 0;
  uint64_t function = 0;
  uint64_t caller = 0;             // Its offset; 0 unless this call is inlined.
  dwarf::SourcePosition position;  // Where in the caller it is.
  std::optional<uint64_t> start;   // An inlined call's counts from the real function's.
};

Reader::Reader(const object::Environment& environment, const CheckedFile& file,
               std::string_view path, bool has_dwarf_beside)
    : environment_(&environment),
      file_(&file),
      path_(environment.arena.copy(path)),
      has_dwarf_beside_(has_dwarf_beside),
      functions_(make_slots(environment.arena, file.size_of(functions_part) / function_size)),
      files_(make_slots(environment.arena, file.size_of(files_part) / file_size)) {}

void Reader::note_damage() const {
  if (!is_damaged_.exchange(true)) {
    environment_->reporter.report(
        has_dwarf_beside_ ? Severity::warning : Severity::error, path_,
        has_dwarf_beside_ ? "the index is damaged, so the debug info answers; make it again"
                          : damage_message);
  }
}

std::string_view Reader::string_at(uint64_t offset) const {
  const std::optional<std::string_view> text = file_->string_at(strings_part, offset);
  if (!text) {
    note_damage();
  }
  return text.value_or("");
}

Address Reader::start_of_block(uint64_t number) const {
  Cursor entry = file_->read(blocks_part, number * block_size, sizeof(Address));
  const Address start = entry.u64();
  check(entry);
  return start;
}

// The first block starts at 0, which may be far below the code.
Reader::Directory Reader::make_directory() const {
  const uint64_t count = file_->size_of(blocks_part) / block_size;
  const std::span<uint32_t> first_blocks = environment_->arena.make_array<uint32_t>(count + 1);
  const std::span<Address> starts = environment_->arena.make_array<Address>(count);
  if (count < 3 || first_blocks.empty() || starts.empty()) {
    return {};
  }
  for (uint64_t block = 0; block < count; ++block) {
    starts[block] = start_of_block(block);
  }
  const Address start = starts[1];
  const auto bits = static_cast<unsigned>(std::bit_width((starts.back() - start) / count));
  uint32_t block = 1;
  for (uint64_t stretch = 0; stretch < first_blocks.size(); ++stretch) {
    while (block + 1 < count && (starts[block + 1] - start) >> bits < stretch) {
      ++block;
    }
    first_blocks[stretch] = block;
  }
  return {
      .start = start, .stretch_bits = bits, .first_blocks = first_blocks, .block_starts = starts};
}

// Returns the last block that starts at or below `address`.
uint64_t Reader::find_block(Address address) const {
  if (const Directory* directory = directory_.peek()) {
    const uint64_t stretch = (address - directory->start) >> directory->stretch_bits;
    const std::span<const uint32_t> firsts = directory->first_blocks;
    if (address >= directory->start && !firsts.empty() && stretch < firsts.size() - 1) {
      const uint32_t first = firsts[stretch];
      const auto later = directory->block_starts.subspan(first + 1, firsts[stretch + 1] - first);
      return first + count_up_to(later, address);
    }
  }
  uint64_t low = 0;
  for (uint64_t count = file_->size_of(blocks_part) / block_size; count > 1; count -= count / 2) {
    low += start_of_block(low + (count / 2)) <= address ? count / 2 : 0;
  }
  return low;
}

void Reader::prefetch(Address address) const {
  constexpr size_t usual_size = 256;
  directory_.get([&] { return make_directory(); });
  Cursor entry = file_->read(blocks_part, find_block(address) * block_size, block_size);
  entry.skip(sizeof(Address));
  Cursor rows = file_->read(rows_part, entry.u32(), usual_size);
  prefetch_bytes(rows.bytes(rows.remaining()), /*most_lines=*/4);
}

// The rows cover all addresses. The last one's end wraps around to 0.
Reader::Row Reader::find_row(Address address) const {
  const uint64_t low = find_block(address);
  Cursor entries = file_->read(blocks_part, low * block_size, block_size + sizeof(Address));
  const Address start = entries.u64();
  Cursor bytes = file_->read(rows_part, entries.u32(), RowBlock::largest_size);
  const Address end = entries.at_end() ? 0 : entries.u64();
  const RowBlock rows(bytes);
  if (entries.failed() || bytes.failed()) [[unlikely]] {
    note_damage();
    return {};
  }
  const size_t row = rows.find(address - start);
  return {.end = row + 1 < rows.count() ? start + rows.get(row + 1, start_field) : end,
          .call = rows.get(row, call_field),
          .position = {.file = rows.get(row, file_field),
                       .line = rows.get(row, line_field),
                       .column = rows.get(row, column_field),
                       .discriminator = rows.get(row, discriminator_field)},
          .extras = rows.get(row, extras_field)};
}

// Returns a cursor for the reason and the folded functions, which is empty for most rows.
Cursor Reader::find_extras(Address address) const {
  const uint64_t offset = find_row(address).extras;
  if (offset == 0) {
    return {};
  }
  const std::optional<std::string_view> bytes = file_->string_at(extras_part, offset);
  if (!bytes) {
    note_damage();
  }
  return {as_bytes(bytes.value_or("")), ByteOrder::little};
}

Reader::Call Reader::call_at(uint64_t offset) const {
  Cursor cursor = file_->read(calls_part, offset, longest_call);
  const uint64_t head = cursor.uleb();
  Call call{.offset = offset, .function = head >> call_flag_count};
  if ((head & is_inlined) != 0) {
    // A caller comes before its calls, so no chain has a cycle.
    const uint64_t distance = cursor.uleb();
    call.position = take_position(cursor);
    if (distance == 0 || distance >= offset) {
      cursor.fail();
    } else {
      call.caller = offset - distance;
    }
  }
  if ((head & has_start) != 0) {
    call.start = unfold_sign(cursor.uleb());
  }
  check(cursor);
  return call;
}

const FunctionName* Reader::function_numbered(uint64_t number) const {
  if (number >= functions_.size()) {
    note_damage();
    return nullptr;
  }
  const auto read = [&] {
    Cursor cursor = file_->read(functions_part, number * function_size, function_size);
    const std::string_view name = string_at(cursor.u32());
    const std::string_view linkage_name = string_at(cursor.u32());
    const std::string_view scoped = string_at(cursor.u32());
    file_numbered(cursor.u32());  // The DWARF can take over now, but not in `start_of`.
    check(cursor);
    return environment_->arena.make<FunctionName>(name, linkage_name,
                                                  scoped.empty() ? linkage_name : scoped);
  };
  return number != 0 ? functions_[number].get<FunctionName>(read) : nullptr;
}

dwarf::SourceFile Reader::file_numbered(uint64_t number) const {
  if (number >= files_.size()) {
    note_damage();
    return {};
  }
  const auto* file = files_[number].get<dwarf::SourceFile>([&] {
    Cursor cursor = file_->read(files_part, number * file_size, file_size);
    const dwarf::SourceFile own{.path = string_at(cursor.u32()),
                                .relative_path = string_at(cursor.u32())};
    check(cursor);
    return environment_->arena.make<dwarf::SourceFile>(own);
  });
  return file != nullptr ? *file : dwarf::SourceFile();
}

FrameView Reader::frame_of(const Call& call, const dwarf::SourcePosition& position) const {
  return {.function = function_numbered(call.function),
          .file = file_numbered(position.file),
          .line = position.line,
          .column = position.column,
          .discriminator = position.discriminator,
          .inlined = call.caller != 0,
          .function_start = call.caller == 0 ? call.start.value_or(0) : 0,
          .record = static_cast<uint32_t>(call.offset)};
}

std::optional<Address> Reader::resolve(Address address, Frames& frames) const {
  const Row row = find_row(address);
  dwarf::SourcePosition position = row.position;
  for (uint64_t offset = row.call; offset != 0;) {
    const Call call = call_at(offset);
    FrameView frame = frame_of(call, position);
    frame.lacks_nothing = row.extras == 0;
    frames.push_back(frame);
    if (frame.function != nullptr) {
      frame.function->prefetch();
    }
    position = call.position;
    offset = call.caller;
  }
  for (const FrameView& frame : frames) {
    if (frame.function != nullptr) {
      frame.function->prefetch_text();
    }
  }
  return is_sound() ? std::optional(row.end) : std::nullopt;
}

std::optional<std::string_view> Reader::explain(Address address) const {
  Cursor extras = find_extras(address);
  const std::string_view reason = extras.at_end() ? "" : string_at(extras.uleb());
  return is_sound() ? std::optional(reason) : std::nullopt;
}

bool Reader::find_folded(Address address, Frames& others) const {
  Cursor extras = find_extras(address);
  if (!extras.at_end()) {
    extras.uleb();  // The reason.
  }
  while (!extras.at_end()) {
    const Call call = call_at(extras.uleb());
    others.push_back(frame_of(call, take_position(extras)));
  }
  check(extras);
  return is_sound();
}

// All that this reads was found sound when the frame was made.
FunctionStart Reader::start_of(const FrameView& frame) const {
  const Call call = call_at(frame.record);
  Cursor cursor = file_->read(functions_part, call.function * function_size, function_size);
  cursor.skip(3 * sizeof(uint32_t));
  FunctionStart start{.definition = {.file = file_numbered(cursor.u32()), .line = cursor.u32()},
                      .address = call.start};
  check(cursor);
  if (start.address && call.caller != 0) {
    Call outermost = call;
    while (outermost.caller != 0) {
      outermost = call_at(outermost.caller);
    }
    *start.address += outermost.start.value_or(0);
  }
  return start;
}

Reader::SymbolLists Reader::read_symbols() const {
  ScratchList<object::SymbolTable::Entry> symbols(environment_->arena);
  ScratchList<Variable> variables(environment_->arena);
  Cursor cursor = file_->read(symbols_part, 0, UINT64_MAX);
  for (Address start = 0; !cursor.at_end();) {
    start += cursor.uleb();
    object::SymbolTable::Entry symbol{.range = {start, start + cursor.uleb()}};
    symbol.name = string_at(cursor.uleb());
    symbol.source_file = string_at(cursor.uleb());
    symbol.kind = std::min(static_cast<object::SymbolKind>(cursor.u8()), object::SymbolKind::other);
    unsigned flags = cursor.u8();
    for (bool* flag : {&symbol.has_size, &symbol.is_local, &symbol.is_weak, &symbol.is_code,
                       &symbol.is_cuda_kernel}) {
      *flag = (std::exchange(flags, flags >> 1) & 1) != 0;
    }
    symbols.push_back(symbol);
    if (const uint32_t line = take_small(cursor); line != 0) {
      variables.push_back({.address = start, .file = take_small(cursor), .line = line});
    }
  }
  check(cursor);
  return {.symbols = symbols.keep(), .variables = variables.keep()};
}

std::optional<std::span<const object::SymbolTable::Entry>> Reader::symbols() const {
  const SymbolLists& lists = symbols_.get([&] { return read_symbols(); });
  return is_sound() ? std::optional(lists.symbols) : std::nullopt;
}

std::optional<FrameView> Reader::find_variable(Address address) const {
  const std::span<const Variable> variables =
      symbols_.get([&] { return read_symbols(); }).variables;
  const auto found = std::ranges::lower_bound(variables, address, {}, &Variable::address);
  FrameView definition;
  if (found != variables.end() && found->address == address) {
    definition = {.file = file_numbered(found->file), .line = found->line};
  }
  return is_sound() ? std::optional(definition) : std::nullopt;
}

}  // namespace limn::symbolize::index
