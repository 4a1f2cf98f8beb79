#pragma once

#include <optional>

#include "base/core/arena_list.h"
#include "object/symbol_table.h"
#include "symbolize/function_names.h"

namespace limn::symbolize {

// One frame of an answer. What it refers to lives as long as the module's arena.
struct FrameView {
  const FunctionName* function = nullptr;  // Null if unknown.
  dwarf::SourceFile file;
  uint32_t line = 0;
  uint32_t column = 0;
  uint32_t discriminator = 0;
  bool inlined = false;
  bool lacks_nothing = false;  // A `FrameSource` sets this where it has nothing to explain.
  Address function_start = 0;  // For the frame that is not inlined.
  dwarf::EntryRef entry;       // The function's or the inlined call's entry, where there is one.
  uint32_t record = 0;         // A frame from a `FrameSource` has that source's number instead.
};

using Frames = ArenaList<FrameView>;

// Where a frame's function is defined, and the address at which it, or its inlined copy, starts.
struct FunctionStart {
  FrameView definition;  // It has only a file and a line.
  std::optional<Address> address;
};

// Has the answers that a module would work out from its DWARF. A module that has a source asks it
// first, so the layers above never know where their frames come from. A source that finds itself
// damaged reports that, and returns nothing from then on. Any thread may ask.
class FrameSource {
 public:
  // Returns whether its answers come from DWARF, and not only from symbols.
  virtual bool has_debug_info() const = 0;

  // Returns whether none of the debug info was missing when they were worked out.
  virtual bool is_whole() const = 0;

  // Adds to `frames`, and returns an address up to which they stay the same.
  virtual std::optional<Address> resolve(Address address, Frames& frames) const = 0;

  // Says that many addresses are coming, and this one soon.
  virtual void prefetch(Address address) const = 0;

  // Returns why the answer for an address of code is incomplete; an empty text if it is not.
  virtual std::optional<std::string_view> explain(Address address) const = 0;

  // Adds a frame for each function that was folded into the one at `address`. Returns whether it
  // could tell.
  virtual bool find_folded(Address address, Frames& others) const = 0;

  // `frame` is one of its own.
  virtual FunctionStart start_of(const FrameView& frame) const = 0;

  virtual std::optional<std::span<const object::SymbolTable::Entry>> symbols() const = 0;

  // Returns the definition of the variable that starts at `address`, with the line 0 if there is
  // none.
  virtual std::optional<FrameView> find_variable(Address address) const = 0;

 protected:
  ~FrameSource() = default;
};

}  // namespace limn::symbolize
