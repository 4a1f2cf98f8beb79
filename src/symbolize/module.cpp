#include "symbolize/module.h"

#include <algorithm>

#include "dwarf/entry.h"
#include "object/elf.h"
#include "object/embedded.h"

namespace limn::symbolize {
namespace {

using object::ObjectFile;

std::span<const ObjectFile* const> files_with_symbols(Arena& arena, const Module::Files& files) {
  ScratchList<const ObjectFile*> list(arena);
  for (const ObjectFile* file : {files.debug, files.symbols, files.program}) {
    if (file != nullptr && std::ranges::find(list, file) == list.end()) {
      list.push_back(file);
    }
  }
  return list.keep();
}

void set_position(FrameView& frame, const dwarf::LineTable& lines,
                  const dwarf::SourcePosition& position) {
  frame.file = lines.file(position.file);
  frame.line = position.line;
  frame.column = position.column;
  frame.discriminator = position.discriminator;
}

}  // namespace

Module::Module(const object::Environment& environment, const Files& files, const dwarf::File& dwarf,
               const Options& options)
    : environment_(&environment),
      files_(files),
      source_(options.source),
      units_(dwarf, files.program->path, environment.arena.copy(options.package_path)),
      names_(environment.arena, options.cxx_demangler),
      symbols_(environment.arena, files_with_symbols(environment.arena, files), names_,
               options.source),
      locator_(units_, symbols_, names_) {}

Module::Files Module::find_files(const object::Environment& environment,
                                 const ObjectFile& program) {
  Files files{.program = &program};
  if (program.has_dwarf()) {
    files.debug = &program;
    return files;
  }
  const object::DebugFileSearch search = object::find_debug_file(environment, program);
  files.attempts = search.attempts;
  if (search.found != nullptr) {
    (search.found->has_dwarf() ? files.debug : files.symbols) = search.found;
  } else {
    files.symbols = object::open_mini_debug_info(environment, program);
  }
  return files;
}

Expected<const Module*> Module::open(const object::Environment& environment,
                                     const ObjectFile& program, const Options& options) {
  return open(environment,
              options.reads_dwarf ? find_files(environment, program) : Files{.program = &program},
              options);
}

Expected<const Module*> Module::open(const object::Environment& environment, const Files& files,
                                     const Options& options) {
  static constexpr ObjectFile blank;
  const ObjectFile& program = *files.program;
  const ObjectFile& debug = files.debug != nullptr ? *files.debug : program;
  const Expected<const dwarf::File*> dwarf =
      dwarf::File::open(environment, options.reads_dwarf ? debug : blank);
  if (!dwarf) {
    return &debug == &program ? fail(dwarf.error()) : fail(debug.path, ": ", dwarf.error());
  }
  const Module* module = environment.arena.make<Module>(environment, files, **dwarf, options);
  if (module == nullptr) {
    return out_of_memory();
  }
  return module;
}

// Where folded functions share the address, a symbol counts only if no other fits as well.
std::string_view Module::symbol_for(const FunctionName& function, Address start) const {
  const std::span<const Symbols::Entry> symbols = symbols_.table().starting_at(start);
  const bool is_folded = has_several_functions(symbols) || locator_.count_functions(start) > 1;
  const FunctionName* found = nullptr;
  for (const Symbols::Entry& symbol : symbols) {
    const FunctionName* name = symbols_.function_of(symbol);
    if (name == nullptr || function.name().empty()) {
      return without_clone_suffix(symbol.name);
    }
    if (!looks_mangled(symbol.name) || !is_symbol_of(symbol.name, function) ||
        (is_folded && !names_.have_same_scopes(*name, function))) {
      continue;
    }
    if (found != nullptr && names_.full(*found) != names_.full(*name)) {
      return {};
    }
    found = found != nullptr ? found : name;
  }
  return found != nullptr ? found->linkage_name() : std::string_view();
}

// A constructor has several symbols, which all demangle alike.
bool Module::has_several_functions(std::span<const Symbols::Entry> symbols) const {
  return symbols.size() > 1 && std::ranges::any_of(symbols, [&](const Symbols::Entry& symbol) {
           return symbol.kind == object::SymbolKind::function &&
                  symbols_.full_name_of(symbol) != symbols_.full_name_of(symbols[0]);
         });
}

// With no entry to tie them together, a row and a symbol may be of different functions: when
// several were folded into one, or when a cubin's last row runs on into a helper that has none.
bool Module::are_lines_of(const Symbols::Entry& symbol, const Location& location,
                          Address address) const {
  if (program().machine == object::elf::machine::cuda) {
    Address limit = 0;
    return location.unit->lines().find(*location.sequence, address, limit).start >=
           symbol.range.begin;
  }
  const dwarf::Unit* unit = location.unit->unit();
  return unit == nullptr || unit->language() == dwarf::Language::assembly ||
         !has_several_functions(symbols_.table().starting_at(symbol.range.begin)) ||
         !locator_.has_rival_sequences(location, address);
}

// The symbol table makes up for a missing linkage name: GCC leaves it out for functions local to a
// file, and `clang -g1` for all.
const FunctionName* Module::name_of(const dwarf::Function& function) const {
  return function.name().get<FunctionName>([&]() -> const FunctionName* {
    const FunctionName* name = names_.of_entry(function.entry());
    if (name == nullptr || name->linkage_name() != name->name() ||
        (!name->name().empty() && dwarf::is_c(function.entry().unit->language()))) {
      return name;
    }
    // `main` is in most backtraces and is never mangled, so it is not worth sorting all symbols.
    if (name->name() == "main" && find_field(function.entry(), dwarf::Attribute::external) &&
        names_.qualified(*name) == "main") {
      return name;
    }
    const std::string_view symbol = symbol_for(*name, function.start());
    return symbol.empty() ? name : names_.with_symbol(*name, symbol);
  });
}

// Each frame is at the position that the frame before it was called from.
void Module::add_frames(const Location& location, Address address, Frames& frames,
                        Address& limit) const {
  const dwarf::LineTable& lines = location.unit->lines();
  FrameView frame;
  const auto add_inlined = [&](const FunctionName* callee, const dwarf::SourcePosition& call) {
    frame.function = callee;
    frame.inlined = true;
    frames.push_back(frame);
    frame = {};
    set_position(frame, lines, call);
  };
  const dwarf::LineInlinedCall* line_call = nullptr;
  if (location.sequence != nullptr) {
    const dwarf::LineRow row = lines.find(*location.sequence, address, limit);
    set_position(frame, lines, row.position);
    line_call = row.inlined_call;
  }
  if (location.function == nullptr) {
    for (; line_call != nullptr; line_call = lines.outer_call(*line_call)) {
      add_inlined(names_.of_symbol(line_call->callee), line_call->position);
    }
    frames.push_back(frame);
    return;
  }
  const dwarf::Function& function = *location.function->value;
  const dwarf::Unit& unit = *function.entry().unit;
  const dwarf::InlineTree& tree = function.inline_tree();
  for (const auto* call = tree.innermost(address, limit); call != nullptr;
       call = tree.outer(*call)) {
    frame.entry = {.unit = &unit, .offset = unit.header().offset + call->entry};
    add_inlined(call->name.get<FunctionName>([&] { return names_.of_entry(frame.entry); }),
                call->position);
  }
  frame.function = name_of(function);
  frame.function_start = function.start();
  frame.entry = function.entry();
  frames.push_back(frame);
}

void Module::name_by_symbol(const Location& location, Address address, Frames& frames,
                            Address& limit) const {
  const Symbols::Entry* symbol = symbols_.table().find(address, limit);
  symbol = symbol != nullptr ? symbol : symbols_.find_plt_stub(address, limit);
  if (symbol == nullptr) {
    return;
  }
  if (location.sequence != nullptr && !are_lines_of(*symbol, location, address)) {
    frames.clear();
  }
  if (frames.empty()) {
    // Like llvm-symbolizer, this takes a symbol's file from the program, but not from a debug file.
    const bool has_debug_file = files_.debug != nullptr && files_.debug != files_.program;
    const std::string_view file = has_debug_file ? "" : symbol->source_file;
    frames.push_back({.file = {.path = file, .relative_path = file}});
  }
  if (!frames.empty()) {
    frames.back().function = names_.of_symbol(symbol->name);
    frames.back().function_start = symbol->range.begin;
  }
}

Address Module::resolve(Address address, Frames& frames) const {
  frames.clear();
  if (source_ != nullptr) {
    if (std::optional<Address> limit = source_->resolve(address, frames)) {
      // A source that was made from a debug file has not seen the program's stubs.
      if (frames.empty() && symbols_.find_plt_stub(address, *limit) != nullptr) {
        name_by_symbol({}, address, frames, *limit);
      }
      return *limit;
    }
    frames.clear();
  }
  const object::Section* code = program().code_section_at(address);
  // `sstrip` removes even the section headers, but the debug file has them.
  if (program().sections.empty() && files_.debug != nullptr) {
    code = files_.debug->code_section_at(address);
  }
  Address limit = code != nullptr ? code->range().end : address + 1;
  const Location location = code != nullptr ? locator_.locate(address, limit) : Location();
  if (location.unit != nullptr) {
    add_frames(location, address, frames, limit);
  }
  if (location.function == nullptr) {
    name_by_symbol(location, address, frames, limit);
  }
  return limit;
}

void Module::resolve(Address address, const Located& earlier, Frames& frames) const {
  if (earlier.address != address || earlier.location.function == nullptr) {
    resolve(address, frames);
    return;
  }
  Address limit = 0;
  frames.clear();
  add_frames(earlier.location, address, frames, limit);
}

FunctionStart Module::start_of(const FrameView& frame) const {
  FunctionStart start;
  if (frame.record != 0) {
    start = source_->start_of(frame);
  } else if (frame.entry) {
    const dwarf::Field low_pc = dwarf::find_field(frame.entry, dwarf::Attribute::low_pc);
    start = {.definition = definition_of(frame.entry),
             .address = frame.entry.unit->address(low_pc.value)};
  }
  if (!frame.inlined) {
    start.address = frame.function != nullptr ? std::optional(frame.function_start) : std::nullopt;
  }
  return start;
}

FrameView definition_of(dwarf::EntryRef entry) {
  const dwarf::EntryNames names = dwarf::read_names(entry);
  FrameView frame{.line = names.line, .entry = entry};
  if (names.file_unit != nullptr) {
    const auto files = names.file_unit->home().source_files();
    frame.file = names.file < files.size() ? files[names.file] : dwarf::SourceFile();
  }
  return frame;
}

}  // namespace limn::symbolize
