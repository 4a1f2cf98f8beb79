#include "cli/arguments/layout_input.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "base/host/error.h"
#include "base/host/stream_input.h"
#include "base/host/text.h"
#include "cli/terminal/console.h"
#include "cli/terminal/progress_line.h"
#include "cli/terminal/update_notes.h"
#include "layout/build.h"
#include "layout/parse_toml.h"
#include "rundir/directory.h"
#include "rundir/unfinished.h"
#include "rundir/values.h"

namespace limn::cli {
namespace {

namespace fs = std::filesystem;

bool is_current(const rundir::Update& update, const std::string& recipe) {
  const std::optional<rundir::Manifest>& earlier = update.earlier();
  return earlier && earlier->recipe == recipe && earlier->find_changed_input().empty() &&
         update.staged().is_ready_to_run();
}

rundir::Manifest build_with_progress(const layout::Layout& layout, bool dumps_ir,
                                     const rundir::Update& update) {
  ProgressLine line;
  const auto show_progress = [&](size_t compiled) {
    line.update([&] {
      return fmt::format("compiled {} of {}", compiled, counted(layout.kernels.size(), "kernel"));
    });
  };
  const auto pass_through = [&](const std::string& text) {
    line.clear();
    print_verbatim(text);
  };
  return layout::build(layout, dumps_ir, update, {show_progress, pass_through});
}

bool has_identifier(std::string_view text, std::string_view name) {
  const auto is_in_name = [&](size_t at) {
    return at < text.size() &&
           (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '_');
  };
  for (size_t at = text.find(name); at != std::string_view::npos; at = text.find(name, at + 1)) {
    if (!is_in_name(at - 1) && !is_in_name(at + name.size())) {
      return true;
    }
  }
  return false;
}

// A slip in a name would otherwise change nothing, and say nothing.
void warn_of_unused(const layout::Parameters& parameters, std::string_view layout_text,
                    const rundir::Manifest& manifest) {
  for (const auto& [name, value] : parameters) {
    const auto mentions = [&](const auto& input) {
      Arena arena;
      const Expected<Bytes> bytes = arena.map_file(input.first.c_str());
      return !bytes || has_identifier(as_text(*bytes), name);
    };
    const bool is_for_a_library =
        name.starts_with("LIMN_") || name.starts_with('_') || name == "NDEBUG";
    if (!is_for_a_library && !has_identifier(layout_text, name) &&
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

void keep_results(const rundir::Manifest& earlier, rundir::Manifest& manifest) {
  for (const auto& [name, file] : earlier.files) {
    if (file.is_result()) {
      manifest.files[name] = file;
    }
  }
  manifest.was_set_after_run =
      manifest.has(rundir::final_image_name) && !earlier.set_symbols.empty();
}

void report_values(const std::string& directory, const rundir::CarriedValues& values) {
  if (!values.kept.empty()) {
    print_note_once(directory,
                    "it keeps the values that were set for " + joined(values.kept, ", "));
  }
  if (!values.dropped.empty()) {
    print_warning(directory + ": the new build does not have the values that were set for " +
                  joined(values.dropped, ", "));
  }
}

// A build that would drop these waits for its run, which may yet be refused.
bool has_anything_to_lose(const rundir::Manifest& earlier) {
  return earlier.has_results() || !earlier.set_symbols.empty();
}

LayoutInput::Built begin_build(const std::string& directory) {
  LayoutInput::Built built{.update = begin_update(directory, rundir::Update::Target::any)};
  built.earlier = built.update->earlier().value_or(rundir::Manifest());
  if (built.earlier.is_imported) {
    throw Error(directory,
                "holds an imported trace, which a build would replace; name another folder");
  }
  return built;
}

rundir::Manifest stage_copy(const rundir::Directory& source, const rundir::Update& update) {
  rundir::Manifest manifest = source.manifest();
  std::erase_if(manifest.files, [](const auto& entry) { return entry.second.is_result(); });
  manifest.was_set_after_run = false;
  for (const auto& [name, file] : manifest.files) {
    rundir::link_or_copy(source.path_of(name), update.staging() / name);
  }
  return manifest;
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

layout::Overrides LayoutInput::read_overrides() const {
  layout::Overrides overrides{.flags = flags_};
  for (const std::string_view setting : settings_) {
    const size_t equals = setting.find('=');
    if (equals == std::string_view::npos) {
      throw usage_error(fmt::format("--set: '{}' is not NAME=VALUE", setting));
    }
    const std::string_view name = trimmed(setting.substr(0, equals));
    const std::string_view value = trimmed(setting.substr(equals + 1));
    if (const std::string problem = layout::check_parameter(name, value); !problem.empty()) {
      throw usage_error(fmt::format("--set: {}", problem));
    }
    overrides.parameters[std::string(name)] = value;
  }
  return overrides;
}

LayoutInput::Built LayoutInput::build(const std::string& path, Need need) const {
  const layout::Overrides overrides = read_overrides();
  Arena arena;
  const std::string_view text = as_text(read_input(arena, path, layout::max_layout_size));
  const layout::Layout layout = layout::read_layout(text, path, overrides);
  const std::string name = path == "-" ? "layout" : fs::path(path).stem();
  const std::string directory = directory_.empty() ? name + ".run" : directory_;

  auto [update, earlier] = begin_build(directory);
  const bool is_for_run = need != Need::fresh_build;
  if (is_for_run && is_current(*update, layout::recipe_of(layout, dumps_ir_))) {
    warn_of_unused(overrides.parameters, text, earlier);
    return {.update = std::move(update), .earlier = earlier};
  }
  rundir::Manifest manifest = build_with_progress(layout, dumps_ir_, *update);
  const rundir::CarriedValues values = need == Need::current_build && !earlier.set_symbols.empty()
                                           ? rundir::carry_values(*update, manifest)
                                           : drop_values(earlier);
  const bool drops_unfinished = !is_for_run && !manifest.has_program_of(earlier);
  const bool drops_unfinished_trace =
      drops_unfinished && rundir::has_manifest(update->path_of(rundir::unfinished_name));
  if (manifest.has_program_of(earlier)) {
    keep_results(earlier, manifest);
  }
  if (drops_unfinished) {
    rundir::stage_end_of_unfinished(*update);
  }
  if (need == Need::current_code ? has_anything_to_lose(earlier)
                                 : is_for_run && earlier.has_results()) {
    update->stage(manifest);
  } else {
    update->commit(manifest);
  }

  print_status(directory + ": built " + counted(layout.kernels.size(), "kernel") + " for the " +
               layout.grid.settings().describe() + " grid");
  warn_of_unused(overrides.parameters, text, manifest);
  if (need != Need::current_code) {
    report_values(directory, values);
  }
  if (!is_for_run && !manifest.has_results()) {
    note_superseded(directory, "the new build", earlier);
  }
  if (drops_unfinished_trace) {
    note_superseded_unfinished(directory, "the new build");
  }
  return {.update = std::move(update), .earlier = earlier};
}

LayoutInput::Built LayoutInput::take_built(const std::string& path) const {
  if (!settings_.empty() || !flags_.empty() || dumps_ir_) {
    throw usage_error(
        fmt::format("--set, --flag and --dump-ir go with a layout, and {} is a directory", path));
  }
  if (std::error_code error; directory_.empty() || fs::equivalent(path, directory_, error)) {
    Built built{.update = begin_update(path, rundir::Update::Target::existing)};
    built.earlier = *built.update->earlier();
    return built;
  }
  const rundir::Directory source(path);
  source.check_is_built();
  Built built = begin_build(directory_);
  const rundir::Manifest manifest = stage_copy(source, *built.update);
  if (has_anything_to_lose(built.earlier)) {
    built.update->stage(manifest);
  } else {
    built.update->commit(manifest);
  }
  if (built.earlier.set_symbols != manifest.set_symbols) {
    report_values(directory_, drop_values(built.earlier));
  }
  return built;
}

}  // namespace limn::cli
