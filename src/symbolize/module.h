#pragma once

#include <array>
#include <span>
#include <string_view>

#include "base/core/arena_list.h"
#include "object/debug_file.h"
#include "symbolize/frame_source.h"
#include "symbolize/locator.h"

namespace limn::symbolize {

// What a search for an address found, if it found a function.
struct Located {
  Address address = 0;
  Location location;
};

// An executable, library or object file with its debug info: the core of the symbolizer.
//
// It reads only what the questions need, and keeps it in the environment's arena. It uses no heap,
// no exceptions and no threads of its own, so a signal handler can open one in a fresh arena and
// ask it. Any number of threads may ask at once.
class Module {
 public:
  struct Options {
    Demangler cxx_demangler = demangle_with_runtime;
    std::string_view package_path;  // A `.dwp` file that is not beside the program.
    bool reads_dwarf = true;        // If not, the symbol tables give names alone.
    const FrameSource* source = nullptr;
  };

  // The files that describe the program. Those after the first may be null.
  struct Files {
    const object::ObjectFile* program = nullptr;
    const object::ObjectFile* debug = nullptr;    // The one with the DWARF; it may be `program`.
    const object::ObjectFile* symbols = nullptr;  // One that has only a symbol table to add.
    std::span<const object::Attempt> attempts;    // Where a debug file was looked for in vain.
  };

  Module(const object::Environment& environment, const Files& files, const dwarf::File& dwarf,
         const Options& options);

  static Files find_files(const object::Environment& environment,
                          const object::ObjectFile& program);

  static Expected<const Module*> open(const object::Environment& environment,
                                      const object::ObjectFile& program, const Options& options);
  static Expected<const Module*> open(const object::Environment& environment, const Files& files,
                                      const Options& options);

  bool has_debug_info() const {
    return files_.debug != nullptr || (source_ != nullptr && source_->has_debug_info());
  }

  // Replaces the contents of `frames` with those of `address`, innermost first; none if nothing is
  // known. Returns an address up to which the answer stays the same.
  Address resolve(Address address, Frames& frames) const;

  // Resolves likewise, but `earlier` saves the search if it is for this address.
  void resolve(Address address, const Located& earlier, Frames& frames) const;

  // The frames that `location` gives for `address`.
  void add_frames(const Location& location, Address address, Frames& frames, Address& limit) const;

  FunctionStart start_of(const FrameView& frame) const;

  const FunctionName* name_of(const dwarf::Function& function) const;

  Arena& arena() const { return environment_->arena; }
  const object::Environment& environment() const { return *environment_; }
  const Files& files() const { return files_; }
  const object::ObjectFile& program() const { return *files_.program; }
  const dwarf::UnitIndex& units() const { return units_; }
  const FunctionNames& names() const { return names_; }
  const Symbols& symbols() const { return symbols_; }
  const Locator& locator() const { return locator_; }
  const FrameSource* source() const { return source_; }

 private:
  std::string_view symbol_for(const FunctionName& function, Address start) const;
  bool has_several_functions(std::span<const Symbols::Entry> symbols) const;
  bool are_lines_of(const Symbols::Entry& symbol, const Location& location, Address address) const;
  void name_by_symbol(const Location& location, Address address, Frames& frames,
                      Address& limit) const;

  const object::Environment* environment_;
  Files files_;
  const FrameSource* source_;
  dwarf::UnitIndex units_;
  FunctionNames names_;
  Symbols symbols_;
  Locator locator_;
};

// Where the function or variable of `entry` is defined: a frame with only a file and a line.
FrameView definition_of(dwarf::EntryRef entry);

}  // namespace limn::symbolize
