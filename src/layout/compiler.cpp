#include "layout/compiler.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/host/error.h"
#include "base/host/installation.h"
#include "base/host/stream_input.h"
#include "base/host/subprocess.h"
#include "layout/extensions.h"

namespace limn::layout {
namespace {

using Words = std::vector<std::string>;

// So that a fault is reported where the source has it. The optimiser would otherwise remove a null
// access or an endless loop, merge like instructions of two lines into one of neither, and make
// frames that cannot be unwound. It would also keep a variable in a register for a whole loop, so
// that the memory of a stopped tile had an old value, and lend a declared variable's stack slot to
// a temporary until its first use. And it would test a value ahead of the loop that guards its use,
// and move repeated code into functions that the source does not have.
constexpr std::array faithful_flags = {"-fno-delete-null-pointer-checks",
                                       "-fno-finite-loops",
                                       "-funwind-tables",
                                       "-mno-outline",
                                       "-mllvm=-trap-unreachable",
                                       "-mllvm=-disable-licm-promotion",
                                       "-mllvm=-simplifycfg-hoist-common=false",
                                       "-mllvm=-simplifycfg-sink-common=false",
                                       "-mllvm=-enable-tail-merge=false",
                                       "-mllvm=-enable-shrink-wrap=false",
                                       "-mllvm=-unswitch-threshold=0",
                                       "-mllvm=-stackcoloring-lifetime-start-on-first-use=false"};

constexpr std::array cxx_flags = {"-fno-exceptions", "-fno-rtti", "-fno-threadsafe-statics",
                                  "-fno-c++-static-destructors"};

void append(Words& words, const auto& more) {
  words.insert(words.end(), std::begin(more), std::end(more));
}

Finished run_in(const std::filesystem::path& folder, const Words& words) {
  auto finished = run_process(words, folder);
  if (!finished) {
    throw Error(finished.error());
  }
  return std::move(*finished);
}

// The file is a rule for Make: `target: one two\ words \`, and so on.
Words read_dependencies(const std::string& path) {
  Arena arena;
  std::string_view rest = as_text(map_input(arena, path));
  rest.remove_prefix(rest.find(':') + 1);
  Words paths(1);
  while (!rest.empty()) {
    const bool is_escape =
        rest.starts_with("\\ ") || rest.starts_with("\\#") || rest.starts_with("$$");
    const bool is_blank = rest[0] == ' ' || rest[0] == '\n' || rest.starts_with("\\\n");
    if (is_escape || !is_blank) {
      paths.back() += rest[is_escape ? 1 : 0];
    } else if (!paths.back().empty()) {
      paths.emplace_back();
    }
    rest.remove_prefix(is_escape ? 2 : 1);
  }
  std::erase(paths, "");
  return paths;
}

bool is_cxx(const std::filesystem::path& source) {
  return source.extension() != ".c";
}

// The names of these functions have the types that they convert: `hf` and `bf` are the short ones.
bool converts_short_floats(const object::ObjectFile& object) {
  const object::Section* section = object.find_section(".strtab");
  const std::string_view names = section != nullptr ? as_text(section->plain_bytes()) : "";
  constexpr std::array parts = {"__extendhf", "fhf2", "fbf2", "dihf", "hfdi"};
  return std::ranges::any_of(parts, [&](const char* part) { return names.contains(part); });
}

}  // namespace

// The user's flags go to both steps, and each ignores those that are for the other.
Words Compiler::start_command() const {
  return {toolchain_.clang(), "--target=riscv32-unknown-elf", "-march=rv32imafc_zfh", "-O2",
          "-Qunused-arguments"};
}

Words Compiler::compile_command(size_t source) const {
  constexpr size_t orders_of_a_source = 1 << 20;
  const bool is_in_cxx = is_cxx(kernel_.sources[source]);
  Words words = start_command();
  append(words, faithful_flags);
  if (is_in_cxx) {
    append(words, cxx_flags);
  }
  append(words, kernel_.flags);
  // Clang 22 is pedantic about the `__COUNTER__` in Limn's own macros.
  words.emplace_back("-Wno-c2y-extensions");
  append(words, toolchain_.check_flags());
  append(words, Words{"-g", "-gno-split-dwarf", "-fno-lto", "-fno-pic", "-nostdlibinc",
                      "-DLIMN_TILE=1", "-DLIMN_DEVICE_SINGLE_LANE=1",
                      "-DLIMN_DEVICE_ON_FAILED_ASSERT()=__builtin_debugtrap()",
                      fmt::format("-DLIMN_DETAIL_FIRST_ORDER={}", source * orders_of_a_source)});
  for (const std::string& folder : toolchain_.header_folders(is_in_cxx)) {
    append(words, Words{"-isystem", folder});
  }
  for (const auto& [name, text] : kernel_.parameters) {
    words.push_back(("-D" + name).append("=").append(text));
  }
  append(words, Words{"-c", kernel_.sources[source]});
  return words;
}

bool Compiler::run(const Words& words) {
  const Finished finished = run_in(layout_.folder, words);
  messages_.append(finished.output).append(finished.errors);
  return finished.has_succeeded;
}

void Compiler::add_headers(const Words& headers, bool is_cxx) {
  const Words own_folders = toolchain_.header_folders(is_cxx);
  for (const std::string& header : headers) {
    const auto holds = [&](const std::string& folder) { return header.starts_with(folder + "/"); };
    if (std::ranges::none_of(own_folders, holds) && !header.contains("/lib/clang/")) {
      inputs_.push_back(layout_.folder / header);
    }
  }
}

bool Compiler::compile(size_t source, const std::string& object) {
  const std::string dependencies = object + ".d";
  Words words = compile_command(source);
  append(words, toolchain_.summary_flags());
  append(words, Words{"-o", object, "-MD", "-MT", "kernel", "-MF", dependencies});
  if (!run(words)) {
    return false;
  }
  inputs_.push_back(kernel_.sources[source]);
  if (is_there(dependencies)) {
    add_headers(read_dependencies(dependencies), is_cxx(kernel_.sources[source]));
  }
  return true;
}

// Of the user's flags, only those that choose the machine are for this file.
bool Compiler::compile_short_floats(const std::string& object) {
  Words words = start_command();
  std::ranges::copy_if(kernel_.flags, std::back_inserter(words), [](const std::string& flag) {
    return flag.starts_with("-march=") || flag.starts_with("-mabi=") || flag.starts_with("-mcpu=");
  });
  append(words,
         Words{"-funwind-tables", "-c", toolchain_.runtime() / "short_floats.c", "-o", object});
  return run(words);
}

bool Compiler::link(const Words& objects, const std::string& elf) {
  Arena arena;
  Words libraries;
  bool needs_short_floats = false;
  for (size_t source = 0; source < objects.size(); ++source) {
    const object::ObjectFile& object =
        open_tile_code(arena, objects[source], kernel_.sources[source]);
    needs_short_floats = needs_short_floats || converts_short_floats(object);
    libraries = toolchain_.libraries_for(object);
  }
  Words words = start_command();
  append(words,
         Words{"-nostdlib", "-static", "-fuse-ld=lld", "-T", toolchain_.runtime() / "tile.ld",
               fmt::format("-Wl,--defsym=limn_detail_memory={}", layout_.grid.settings().memory),
               toolchain_.runtime() / "start.s"});
  append(words, objects);
  if (needs_short_floats && !compile_short_floats(words.emplace_back(elf + ".short_floats.o"))) {
    return false;
  }
  append(words, kernel_.flags);
  // People write `-lm` from habit, and the maths functions are always there.
  std::erase(words, "-lm");
  append(words, Words{"-g0", "-x", "none"});
  append(words, libraries);
  append(words, Words{"-o", elf});
  if (!run(words)) {
    return false;
  }
  open_tile_code(arena, elf, kernel_.sources[0]);
  return true;
}

bool Compiler::build(const std::filesystem::path& elf) {
  Words objects;
  for (size_t source = 0; source < kernel_.sources.size(); ++source) {
    if (!compile(source, objects.emplace_back(fmt::format("{}.{}.o", elf.string(), source)))) {
      return false;
    }
  }
  // A flag may name an object file or a library.
  for (const std::string& flag : kernel_.flags) {
    if (std::error_code error; std::filesystem::is_regular_file(layout_.folder / flag, error)) {
      inputs_.push_back(layout_.folder / flag);
    }
  }
  return link(objects, elf);
}

// A run of its own keeps the IR apart from the warnings, which go to the same stream.
std::string Compiler::dump_ir() const {
  std::string text;
  for (size_t source = 0; source < kernel_.sources.size(); ++source) {
    Words words = compile_command(source);
    append(words, Words{"-w", "-mllvm=-print-changed=quiet", "-o", "-"});
    text += run_in(layout_.folder, words).errors;
  }
  return text;
}

std::string Compiler::advice() const {
  const auto lacks = [&](const std::string& symbol) {
    return messages_.contains("undefined symbol: " + symbol);
  };
  if (messages_.contains("generating multiple output files")) {
    return R"(further sources go in the layout, as in source = ["a.c", "b.c"])";
  }
  if (lacks("stdout") || lacks("stderr") || lacks("stdin")) {
    return "a tile has no standard streams; print with LIMN_PRINTF(limn_tile_output(), ...)";
  }
  if (lacks("__heap_") || lacks("operator new")) {
    return "a tile has no heap; use global arrays";
  }
  if (lacks("main\n")) {
    return "every kernel needs a `main`, which is its task 0";
  }
  if (messages_.contains("invalid linker name")) {
    return with_llvm_version("kernels are linked with lld; install lld-{0}");
  }
  if (std::ranges::any_of(kernel_.sources, is_cxx) && !toolchain_.has_cxx_headers() &&
      messages_.contains("file not found")) {
    return "for the C++ library's headers, install libc++-19-dev-wasm32 or set LIMN_LIBCXX";
  }
  return "";
}

}  // namespace limn::layout
