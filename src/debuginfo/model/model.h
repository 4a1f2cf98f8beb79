#pragma once

#include <map>
#include <memory>
#include <memory_resource>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/core/bytes.h"
#include "base/core/source_location.h"

// What `debuginfo.json` holds; docs/debuginfo.md describes the format. Listings, traces and the
// viewer work from this model, so a file from another compiler serves as well as an ELF.
//
// Each `extra` is the members that Limn does not know, as JSON text, so that rewriting loses
// nothing.
namespace limn::debuginfo {

constexpr uint64_t format_version = 1;
constexpr size_t least_address_digits = 4;

// An address as the file has it: in 16-bit words for `sdr`, else in bytes. In an object file or a
// cubin it is an offset in the section. Elsewhere only instructions name their section.
struct Place {
  std::string_view section;
  Address address = 0;

  auto operator<=>(const Place&) const = default;
};

// A location with the JSON members that Limn does not know. Its text lives as long as the kernel,
// not only as long as the batch.
struct Frame : SourceLocation {
  std::string_view extra;
};

// An instruction's frames, innermost first. Neighbours at one place share the same span.
struct Chain {
  std::span<const Frame> frames;
  bool has_source = false;  // The last frame is the real function's.

  const Frame* source() const { return has_source ? &frames.back() : nullptr; }
  std::span<const Frame> inline_stack() const {
    return frames.first(frames.size() - (has_source ? 1 : 0));
  }
};

struct Instruction {
  Place place;
  std::string_view assembly;
  Chain chain;
  std::optional<int64_t> task_id;
  std::optional<std::string_view> block;
  uint64_t size = 0;  // In bytes; 0 if unknown.
  Bytes bytes;
  std::string_view extra;
};

// Some instructions in a row, and the memory for whatever only they refer to.
class Batch {
 public:
  std::vector<Instruction> instructions;
  bool wants_assembly = true;  // If not, the instructions' text may be left empty, to save time.

  void clear() {
    instructions.clear();
    memory_.release();
  }

  template <typename T>
  std::span<const T> keep(std::span<const T> items) {
    T* copy = std::pmr::polymorphic_allocator<T>(&memory_).allocate(items.size());
    std::uninitialized_copy(items.begin(), items.end(), copy);
    return {copy, items.size()};
  }

  std::string_view keep(std::string_view text) { return as_text(keep(as_bytes(text))); }

 private:
  std::pmr::monotonic_buffer_resource memory_;
};

// A kernel's instructions, a batch at a time: a large program's do not fit in memory at once.
class Instructions {
 public:
  virtual ~Instructions() = default;
  virtual size_t batch_count() const = 0;
  // Returns whether frames share the place of a name's text only if they are of one function.
  virtual bool has_a_text_for_each_function() const { return false; }
  // Replaces the contents of `batch`. Any number of threads may call it.
  virtual void read(size_t index, Batch& batch) const = 0;
};

enum class TaskStatus : uint8_t { idle, active, block, active_block };

struct Task {
  int64_t id = 0;
  std::string_view name;
  Place entry;
  TaskStatus status = TaskStatus::active;
  std::string_view extra;
};

struct Handler {
  std::string_view name;
  Place entry;
  std::string_view extra;
};

struct Dimension {
  std::string_view name;
  uint64_t extent = 0;
  std::string_view extra;
};

enum class MemorySection : uint8_t { data, cache, load, void_section };

struct Declaration {
  std::string_view name;
  std::string_view type;
  std::string_view source_type;  // A number's, as `float` for `sp`. Only a binary tells it.
  std::optional<Place> place;
  std::vector<Dimension> dimensions;  // The slowest first.
  std::optional<MemorySection> section;
  bool is_register = false;
  std::string_view function;  // For a local variable.
  std::string_view extra;
};

struct CodeRange {
  Place begin;
  Address end = 0;
};

struct Function {
  std::string_view name;
  std::string_view linkage_name;  // Empty if it is the same.
  Place entry;
  std::vector<CodeRange> ranges;
  std::string_view extra;
};

struct IrPass {
  int64_t id = 0;
  std::string_view name;
  std::string_view file;
  std::string_view extra;
};

struct SourceLine {
  uint32_t number = 0;
  std::string_view text;
};

// Each file's lines are in order, and may have gaps.
using SourceLines = std::map<std::string_view, std::vector<SourceLine>>;
using Parameters = std::vector<std::pair<std::string_view, std::string_view>>;

struct Kernel {
  // Owns what the text of this kernel's records points into.
  std::shared_ptr<const void> storage;

  std::string_view arch;
  std::string_view source_file;
  std::string_view ucid;
  std::optional<Parameters> parameters;
  std::vector<Task> tasks;
  std::vector<Handler> handlers;
  std::vector<Declaration> declarations;
  std::optional<std::vector<Function>> functions;
  std::shared_ptr<const Instructions> instructions;
  std::optional<std::vector<IrPass>> ir_passes;
  std::optional<SourceLines> source_lines;
  std::string_view extra;

  // Returns how many bytes one step of an address stands for.
  unsigned address_unit() const { return arch == "sdr" ? 2 : 1; }
};

// The compile ids on each tile. A grid has up to a million tiles but few kinds of them.
struct TileMap {
  struct Kind {
    std::vector<std::string> compile_ids;
    std::string json;  // The kind as the file wrote it: one id, a list of them, or null.
  };

  std::vector<Kind> kinds;
  std::vector<std::vector<uint32_t>> columns;  // Indexes of kinds, by x and then y.

  // Empty for a tile that is off the grid.
  std::span<const std::string> compile_ids(size_t x, size_t y) const {
    if (x >= columns.size() || y >= columns[x].size()) {
      return {};
    }
    return kinds[columns[x][y]].compile_ids;
  }
};

struct Layout {
  std::vector<std::pair<std::string, Kernel>> kernels;  // With their compile ids.
  TileMap map;
  std::string extra;
};

// What one `debuginfo.json` holds.
using Document = std::variant<Kernel, Layout>;

std::vector<Kernel*> kernels_of(Document& document);

std::string_view name_of(TaskStatus status);
std::string_view name_of(MemorySection section);

}  // namespace limn::debuginfo
