#include "cli/terminal/hints.h"

#include <algorithm>
#include <array>

namespace limn::cli {
namespace {

struct Hint {
  ErrorCode code;
  std::string_view text;
};

constexpr auto hints = std::to_array<Hint>({
    {error_code::cannot_listen, "--port chooses another"},
    {error_code::output_in_the_way, "--force allows that"},
    {error_code::several_archs, "write FILE:ARCH, or use --arch"},
    {error_code::needless_arch, "leave out --arch"},
    {error_code::only_ptx, "--host asks for its stub"},
    {error_code::no_dsym, "--debug-dir names another place to look"},
    {error_code::past_the_code, "`limn symbolize --maps` does that"},
    {error_code::no_such_build, "--debug-dir names a folder of debug files"},
    {error_code::mapped_file_unreadable,
     "--sysroot names a folder with copies of the process's files"},
    {error_code::mapped_file_deleted,
     "put a copy of the old file at that path under a folder, and name the folder with --sysroot"},
    {error_code::mapped_file_replaced,
     "name a folder with the old file with --sysroot, or / if this is the same build"},
    {error_code::no_run_directory, "`limn build`, `limn run` and `limn trace import` make one"},
    {error_code::file_for_run_directory, "`limn build` or `limn run` makes one from a layout"},
    {error_code::not_a_run_directory, "`limn build` makes one"},
    {error_code::not_a_run, "`limn run --trace` and `limn trace import` make one"},
    {error_code::not_run_yet, "`limn run` runs it"},
    {error_code::damaged_results, "`limn run` writes it again"},
    {error_code::no_trace, "`limn run --trace` records one"},
    {error_code::no_prints, "`limn print` reads a dump of the buffers"},
    {error_code::no_source, "`--remap OLD=NEW` says where sources are now"},
    {error_code::no_symbols, "import the log with an ELF file as --program"},
    {error_code::no_such_symbol,
     "`limn mem list` has the globals, and the statics that the compiler kept"},
    {error_code::no_such_variable,
     "`limn mem list` has the globals, and a local one needs a --step within its function"},
    {error_code::symbol_elsewhere, "`limn mem list` says where it is"},
    {error_code::symbol_differs, "choose tiles with --tile"},
    {error_code::too_many_tiles, "choose fewer tiles with --tile"},
    {error_code::unknown_values, "`limn mem show` has what it does tell"},
    {error_code::prints_make_no_array, "choose with --prefix, --line, --core or --nth"},
    {error_code::log_does_not_fit,
     "give another --load-address, or import it anyway with --ignore-mismatch"},
    {error_code::misplaced_cores, "--offset and --width move the cores"},
    {error_code::no_cycles, "leave out --cycles"},
    {error_code::unordered_tiles, "ask about a step of one tile, with --tile"},
    {error_code::not_summarized,
     "`$(limn summary flags gcc)` or `$(limn summary flags clang)` gives the -fplugin"},
    {error_code::not_a_summary, "`limn summary extract` writes one"},
    {error_code::clang_for_gcc, "use `limn summary flags clang`"},
    {error_code::library_not_summarized,
     "`limn summary flags --system-headers` summarizes those of its headers"},
    {error_code::export_too_large, "raise --size-limit"},
});

}  // namespace

std::string_view hint_for(ErrorCode code) {
  const auto* found = std::ranges::find(hints, code, &Hint::code);
  return found != hints.end() ? found->text : "";
}

std::string describe_error(Error error) {
  error.hint = hint_for(error.code);
  return with_hint(error);
}

}  // namespace limn::cli
