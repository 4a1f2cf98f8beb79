#include "cli/arguments/value_input.h"

#include <fmt/format.h>

#include <set>

#include "base/host/output.h"
#include "base/host/text.h"
#include "cli/arguments/output_guard.h"
#include "cli/terminal/console.h"

namespace limn::cli {
namespace {

void warn_of_forgotten(const std::string& directory, const rundir::Manifest& earlier,
                       const rundir::Manifest& manifest) {
  std::set<std::string> names;
  for (const rundir::Manifest::SetSymbol& symbol : earlier.set_symbols) {
    names.insert(symbol.name);
  }
  for (const rundir::Manifest::SetSymbol& symbol : manifest.set_symbols) {
    names.erase(symbol.name);
  }
  if (!names.empty()) {
    print_warning(directory + ": this run starts without the values that were set for " +
                  joined(names, ", "));
  }
}

}  // namespace

rundir::ValueFile open_values(const std::string& path, const std::string& symbol, bool is_raw) {
  using enum rundir::ValueFile::Format;
  const rundir::ValueFile::Format by_name = has_raw_name(path) ? either : npy;
  return {path, names_open_descriptor(path) ? "the input for " + symbol : path,
          is_raw ? raw : by_name};
}

void note_unused_gaps(const std::string& directory, const rundir::SymbolArray& array) {
  if (const std::string gaps = array.describe_gaps(); !gaps.empty()) {
    print_note_once(directory, gaps + ", so that part of the array is not used");
  }
}

ValueInput::Input::Input(std::string_view text) {
  const size_t equals = text.find('=');
  if (equals == std::string_view::npos || equals == 0 || equals + 1 == text.size()) {
    throw usage_error(fmt::format("--input: '{}' is not SYMBOL=FILE", text));
  }
  std::string_view target = trimmed(text.substr(0, equals));
  if (const size_t at = target.rfind('@'); at != std::string_view::npos) {
    const auto rect = TileRect::parse(target.substr(at + 1));
    if (!rect) {
      throw usage_error("--input: " + rect.error());
    }
    tiles = *rect;
    target = trimmed(target.substr(0, at));
  }
  if (const size_t open = target.rfind('['); target.ends_with(']') && open != std::string::npos) {
    order = target.substr(open + 1, target.size() - open - 2);
    target = trimmed(target.substr(0, open));
  }
  symbol = target;
  path = text.substr(equals + 1);
}

void ValueInput::add_to(Usage& usage) {
  usage.parameters.insert(
      usage.parameters.end(),
      {{.names = "--input",
        .value_name = "SYMBOL[[AXES]][@X,Y]=FILE",
        .help = "First set a symbol's values, as `limn mem set` does; may be repeated",
        .target = &texts_},
       {.names = "--reset",
        .help = "Start without the values that were set earlier",
        .target = &resets_}});
}

void ValueInput::open() {
  for (const std::string& text : texts_) {
    inputs_.emplace_back(text);
  }
  for (Input& input : inputs_) {
    input.file.emplace(open_values(input.path, input.symbol, /*is_raw=*/false));
  }
}

void ValueInput::stage(const rundir::Update& update, const rundir::Manifest& earlier) {
  if (!resets_ && inputs_.empty()) {
    return;
  }
  rundir::Manifest manifest = update.staged().manifest();
  if (resets_) {
    rundir::forget_values(manifest);
    update.stage(manifest);
  }
  if (!inputs_.empty()) {
    manifest = stage_inputs(update);
    update.stage(manifest);
  }
  if (resets_) {
    warn_of_forgotten(update.path(), earlier, manifest);
  }
}

rundir::Manifest ValueInput::stage_inputs(const rundir::Update& update) {
  const rundir::Directory directory = update.staged();
  directory.check_is_built();
  const rundir::MemoryMap map = rundir::load_memory_map(directory);
  std::list<rundir::SymbolArray> arrays;
  std::vector<rundir::GivenValues> given;
  for (Input& input : inputs_) {
    rundir::SymbolArray& array = arrays.emplace_back(directory, map, input.symbol, input.tiles);
    if (!input.order.empty()) {
      if (const auto done = array.reorder(input.order); !done) {
        throw usage_error("--input: " + done.error());
      }
    }
    note_unused_gaps(update.path(), array);
    given.push_back({.array = array, .file = *input.file});
  }
  return rundir::stage_values(directory, given, update);
}

}  // namespace limn::cli
