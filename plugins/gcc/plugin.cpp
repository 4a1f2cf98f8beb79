// Hooks the summary into the compiler. loader.cpp has checked that it is the right one.

#include "gcc/c_family.h"
#include "gcc/embed.h"
#include "gcc/fortran.h"

// clang-format off
#include <diagnostic-core.h>
#include <output.h>
// clang-format on

namespace limn::summary::gcc {
namespace {

bool wants_system_functions = false;
void (*parse_file)() = nullptr;
std::unique_ptr<CFamily> c_family;

void add_function(void* function, void* /*nothing*/) {
  if (c_family != nullptr && !seen_error()) {
    c_family->add_function(static_cast<tree>(function));
  }
}

void mark_trees(void* /*nothing*/, void* /*nothing_either*/) {
  if (c_family != nullptr) {
    c_family->mark_trees();
  }
  mark_fortran_trees();
}

std::optional<std::string> parse_c_family() {
  const Language language = starts_with(lang_hooks.name, "GNU C++") ? Language::cxx : Language::c;
  c_family = std::make_unique<CFamily>(language, wants_system_functions);
  parse_file();
  std::optional<std::string> record;
  if (!seen_error()) {
    record = write_record(std::move(*c_family).finish());
  }
  c_family = nullptr;
  return record;
}

void parse_and_summarize() {
  if (flag_syntax_only != 0 || asm_out_file == nullptr) {
    parse_file();
    return;
  }
  const std::optional<std::string> record = starts_with(lang_hooks.name, "GNU Fortran")
                                                ? parse_and_summarize_fortran(parse_file)
                                                : parse_c_family();
  if (seen_error()) {
    return;
  }
  if (record) {
    embed(*record);
  } else {
    // It is no warning, which `-Werror` would make fatal.
    fprintf(stderr, "limn: %s: could not be summarized, and is compiled without\n",
            main_input_filename);
  }
}

}  // namespace
}  // namespace limn::summary::gcc

extern "C" [[gnu::visibility("default")]] int limn_start_plugin(plugin_name_args* arguments) {
  using namespace limn::summary::gcc;
  for (int index = 0; index < arguments->argc; ++index) {
    if (std::string_view(arguments->argv[index].key) != "system-headers") {
      fprintf(stderr, "limn: the plugin has no argument '%s'\n", arguments->argv[index].key);
      return 1;
    }
    wants_system_functions = true;
  }
  if (!starts_with(lang_hooks.name, "GNU C") && !starts_with(lang_hooks.name, "GNU Fortran")) {
    return 0;
  }
  parse_file = std::exchange(lang_hooks.parse_file, parse_and_summarize);
  register_callback(arguments->base_name, PLUGIN_PRE_GENERICIZE, add_function, nullptr);
  register_callback(arguments->base_name, PLUGIN_GGC_MARKING, mark_trees, nullptr);
  return 0;
}
