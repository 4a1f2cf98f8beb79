#include "cli/layout_input.h"

#include <algorithm>
#include <set>

#include "base/input_error.h"
#include "base/stream_input.h"
#include "base/text.h"
#include "cli/console.h"
#include "cli/progress_line.h"
#include "layout/build.h"
#include "layout/parse_toml.h"
#include "rundir/directory.h"
#include "rundir/values.h"

namespace limn::cli {
namespace {

namespace fs = std::filesystem;

bool is_current(const std::string& directory, const rundir::Update& update,
                const std::string& recipe) {
  const std::optional<rundir::Manifest>& earlier = update.earlier();
  return earlier && earlier->recipe == recipe && earlier->find_changed_input().empty() &&
         rundir::Directory(directory, *earlier).is_ready_to_run();
}

rundir::Manifest build_with_progress(const layout::Layout& layout, bool dumps_ir,
                                     const rundir::Update& update) {
  ProgressLine line;
  const auto show_progress = [&](size_t compiled) {
    line.update([&] {
      return "compiled " + std::to_string(compiled) + " of " +
             counted(layout.kernels.size(), "kernel");
    });
  };
  const auto pass_through = [&](const std::string& text) {
    line.clear();
    print_verbatim(text);
  };
  return layout::build(layout, dumps_ir, update, {show_progress, pass_through});
}

// A slip in a name would otherwise change nothing, and say nothing.
void warn_of_unused(const layout::Parameters& parameters, std::string_view layout_text,
                    const rundir::Manifest& manifest) {
  for (const auto& [name, value] : parameters) {
    const auto mentions = [&](const auto& input) {
      Arena arena;
      const Expected<Bytes> bytes = arena.map_file(input.first.c_str());
      return !bytes || as_text(*bytes).contains(name);
    };
    const bool is_for_a_library =
        name.starts_with("LIMN_") || name.starts_with('_') || name == "NDEBUG";
    if (!is_for_a_library && !layout_text.contains(name) &&
        std::ranges::none_of(manifest.inputs, mentions)) {
      print_warning("--set " + name + ": neither the layout nor any source has that name");
    }
  }
}

rundir::CarriedValues drop_values(const rundir::Manifest& earlier) {
  std::set<std::string> names;
  for (const rundir::Manifest::SetSymbol& symbol : earlier.set_symbols) {
    names.insert(symbol.name);
  }
  return {.dropped = {names.begin(), names.end()}};
}

}  // namespace

void LayoutInput::add_to(Usage& usage) {
  usage.parameters.insert(
      usage.parameters.end(),
      {{.names = "-o,--output",
        .value_name = "DIR",
        .help = "The run directory to build; for heat.toml it is otherwise heat.run",
        .target = &directory_},
       {.names = "--set",
        .value_name = "NAME=VALUE",
        .help = "Give every kernel this parameter; may be repeated",
        .target = &settings_},
       {.names = "--flag",
        .value_name = "FLAG",
        .help = "Add a compiler flag, as in --flag=-O0; may be repeated",
        .target = &flags_},
       {.names = "--dump-ir",
        .help = "Keep the compiler's IR after each pass",
        .target = &dumps_ir_}});
}

bool LayoutInput::has_options() const {
  return !directory_.empty() || !settings_.empty() || !flags_.empty() || dumps_ir_;
}

layout::Overrides LayoutInput::read_overrides() const {
  layout::Overrides overrides{.flags = flags_};
  for (const std::string_view setting : settings_) {
    const size_t equals = setting.find('=');
    if (equals == std::string_view::npos) {
      throw UsageError("--set: '" + std::string(setting) + "' is not NAME=VALUE");
    }
    const std::string_view name = trimmed(setting.substr(0, equals));
    const std::string_view value = trimmed(setting.substr(equals + 1));
    if (const std::string problem = layout::check_parameter(name, value); !problem.empty()) {
      throw UsageError("--set: " + problem);
    }
    overrides.parameters[std::string(name)] = value;
  }
  return overrides;
}

std::string LayoutInput::build(const std::string& path, Need need) const {
  const layout::Overrides overrides = read_overrides();
  Arena arena;
  const std::string_view text = as_text(read_input(arena, path, layout::max_layout_size));
  const layout::Layout layout = layout::read_layout(text, path, overrides);
  const std::string name = path == "-" ? "layout" : fs::path(path).stem();
  std::string directory = directory_.empty() ? name + ".run" : directory_;

  rundir::Update update(directory, rundir::Update::Target::any, [&] { note_waiting(directory); });
  if (need == Need::current_build &&
      is_current(directory, update, layout::recipe_of(layout, dumps_ir_))) {
    return directory;
  }
  rundir::Manifest manifest = build_with_progress(layout, dumps_ir_, update);
  rundir::CarriedValues values;
  if (update.earlier() && !update.earlier()->set_symbols.empty()) {
    values = need == Need::current_build ? rundir::carry_values(directory, update, manifest)
                                         : drop_values(*update.earlier());
  }
  update.commit(manifest);

  print_status(directory + ": built " + counted(layout.kernels.size(), "kernel") + " for the " +
               layout.grid.settings().describe() + " grid");
  warn_of_unused(overrides.parameters, text, manifest);
  if (!values.kept.empty()) {
    print_note_once(directory,
                    "it keeps the values that were set for " + joined(values.kept, ", "));
  }
  if (!values.dropped.empty()) {
    print_warning(directory + ": the new build does not have the values that were set for " +
                  joined(values.dropped, ", "));
  }
  return directory;
}

}  // namespace limn::cli
