#pragma once

#include "symbolize/frame_source.h"
#include "symbolize/index/checked_file.h"

namespace limn::symbolize::index {

// Answers from an index. It lives in its environment's arena.
class Reader final : public FrameSource {
 public:
  // With `has_dwarf_beside`, damage is only worth a warning, since the module answers from that.
  Reader(const object::Environment& environment, const CheckedFile& file, std::string_view path,
         bool has_dwarf_beside);

  bool has_debug_info() const override { return file_->has(is_from_dwarf); }
  bool is_whole() const override { return !file_->has(is_partial); }
  std::optional<Address> resolve(Address address, Frames& frames) const override;
  void prefetch(Address address) const override;
  std::optional<std::string_view> explain(Address address) const override;
  bool find_folded(Address address, Frames& others) const override;
  FunctionStart start_of(const FrameView& frame) const override;
  std::optional<std::span<const object::SymbolTable::Entry>> symbols() const override;
  std::optional<FrameView> find_variable(Address address) const override;

 private:
  struct Row;
  struct Call;

  struct Variable {
    Address address = 0;
    uint32_t file = 0;
    uint32_t line = 0;
  };

  struct SymbolLists {
    std::span<const object::SymbolTable::Entry> symbols;
    std::span<const Variable> variables;
  };

  // For many lookups it pays to cut the code into equal stretches, and to know each one's first
  // block.
  struct Directory {
    Address start = 0;
    unsigned stretch_bits = 0;
    std::span<const uint32_t> first_blocks;
    std::span<const Address> block_starts;
  };

  Address start_of_block(uint64_t number) const;
  Directory make_directory() const;
  uint64_t find_block(Address address) const;
  Row find_row(Address address) const;
  Cursor find_extras(Address address) const;
  Call call_at(uint64_t offset) const;
  FrameView frame_of(const Call& call, const dwarf::SourcePosition& position) const;
  const FunctionName* function_numbered(uint64_t number) const;
  dwarf::SourceFile file_numbered(uint64_t number) const;
  std::string_view string_at(uint64_t offset) const;
  SymbolLists read_symbols() const;

  // Notes the damage if the cursor has failed.
  void check(const Cursor& cursor) const {
    if (cursor.failed()) [[unlikely]] {
      note_damage();
    }
  }
  void note_damage() const;
  bool is_sound() const { return !is_damaged_.load(std::memory_order_relaxed); }

  const object::Environment* environment_;
  const CheckedFile* file_;
  std::string_view path_;
  bool has_dwarf_beside_;
  mutable std::atomic<bool> is_damaged_ = false;
  std::span<const CacheSlot> functions_;  // These two have what has been read, by number.
  std::span<const CacheSlot> files_;
  Lazy<SymbolLists> symbols_;
  Lazy<Directory> directory_;
};

}  // namespace limn::symbolize::index
