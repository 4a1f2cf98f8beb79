#pragma once

#include <span>

#include "symbolize/module.h"

namespace limn::symbolize {

// Finds the other functions that an address belongs to, where identical ones were folded into one.
//
// Their symbols all survive, but so do those of mere aliases. A symbol counts only if the debug
// info has a function of that name: with the shared address (gold, mold), or with none (lld, GCC).
class FoldedFunctions {
 public:
  explicit FoldedFunctions(const Module& module) : module_(&module) {}

  // Replaces the contents of `others` with one frame for each other function: where `address` is in
  // its source, or, if the debug info no longer tells, where it is defined.
  // `frames` is the answer for `address`.
  void find(Address address, const Frames& frames, Frames& others) const;

  // Reads now what `find` would read at the first folded function.
  void prepare() const { definitions(); }

 private:
  struct Definition {
    std::string_view key;  // Its linkage name, or else its name.
    const dwarf::CodeUnit* unit = nullptr;
    dwarf::EntryRef entry;
  };

  std::span<const Definition> list_definitions() const;
  std::span<const Definition> definitions() const {
    return definitions_.get([&] { return list_definitions(); });
  }
  const Definition* find_definition(const Symbols::Entry& symbol, const FunctionName& name) const;
  bool is_listed(const FrameView& frame, const FrameView& answer, const Frames& others) const;
  void add_from_unit(const Location& location, Address address, const Frames& frames,
                     Frames& others) const;
  void add_from_symbol(const Symbols::Entry& symbol, Address address, const Frames& frames,
                       Frames& others) const;
  FrameView frame_in(const Definition& definition, Address address, bool is_in_inlined_code) const;

  const Module* module_;
  Lazy<std::span<const Definition>> definitions_;
};

}  // namespace limn::symbolize
