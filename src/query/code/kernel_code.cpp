#include "query/code/kernel_code.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/core/path.h"
#include "base/host/free_memory.h"
#include "base/host/text.h"

namespace limn::query {
namespace {

namespace fs = std::filesystem;
using Lines = std::span<const debuginfo::SourceLine>;

// A trace keeps its lines without their indentation.
bool has_all(Lines whole, Lines part) {
  return std::ranges::all_of(part, [&](const debuginfo::SourceLine& line) {
    const auto found = debuginfo::find_line(whole, line.number);
    return found && trimmed(*found) == trimmed(line.text);
  });
}

}  // namespace

KernelCode::KernelCode(debuginfo::Kernel kernel, Setting setting)
    : kernel_(std::move(kernel)), setting_(std::move(setting)) {}

std::span<const debuginfo::IrPass> KernelCode::ir_passes() const {
  return kernel_.ir_passes ? *kernel_.ir_passes : std::span<const debuginfo::IrPass>();
}

// The ELF file only adds to functions' names, so the index does without one that cannot be read.
std::unique_ptr<CodeIndex> KernelCode::make_index() const {
  const symbolize::Module* module = nullptr;
  try {
    module = setting_.open_module ? setting_.open_module() : nullptr;
  } catch (const Error& error) {
    if (error.code == error_code::cancelled) {
      throw;
    }
  }
  auto index = std::make_unique<CodeIndex>(kernel_, module);
  return_free_memory();
  return index;
}

const SourceText& KernelCode::source(std::string_view path) {
  const std::scoped_lock lock(files_mutex_);
  const auto found = sources_.find(path);
  return found != sources_.end() ? found->second
                                 : sources_.emplace(path, read_source(path)).first->second;
}

// The debug info's own lines are those that were compiled. The file adds the rest if it still has
// them.
SourceText KernelCode::read_source(std::string_view path) {
  if (kernel_.source_lines && kernel_.source_lines->contains(path)) {
    const Lines own = kernel_.source_lines->at(path);
    const bool is_whole = !own.empty() && own.back().number == own.size();
    if (!own.empty()) {
      return {.lines =
                  !is_whole && has_all(disk_.lines_of(path), own) ? disk_.lines_of(path) : own};
    }
  }
  const Lines lines = disk_.lines_of(path);
  if (lines.empty()) {
    const ErrorCode code = setting_.takes_remaps ? error_code::no_source : ErrorCode();
    return {.doubt = Error(code, "this file cannot be read")};
  }
  if (std::ranges::count(disk_.changed(), path) != 0) {
    return {lines, Error("the file changed after the build, so lines may not match")};
  }
  return {.lines = lines};
}

// Only a plain name is looked for, so the debug info cannot lead out of its own folders.
SourceText KernelCode::ir_text(const debuginfo::IrPass& pass) {
  const std::scoped_lock lock(files_mutex_);
  std::error_code error;
  const fs::path folder = fs::absolute(setting_.origin, error).parent_path();
  const std::string stem = fs::path(base_name(kernel_.source_file)).stem();
  for (const fs::path& each :
       {folder / (stem + "_artefacts"), folder, fs::absolute(setting_.elf, error).parent_path()}) {
    const fs::path path = each / base_name(pass.file);
    if (!each.empty() && fs::is_regular_file(fs::symlink_status(path, error))) {
      return {.lines = disk_.lines_of(path.native())};
    }
  }
  return {.doubt = Error(fmt::format("{} is not beside the debug info", pass.file))};
}

// A source counts also if nobody has looked at it yet.
bool KernelCode::has_read(const fs::path& path) {
  for (const CodeIndex::File& file : index().files()) {
    source(file.path);
  }
  const std::scoped_lock lock(files_mutex_);
  std::error_code error;
  return fs::equivalent(path, setting_.origin, error) || disk_.has_read(path);
}

std::unique_ptr<Summary> KernelCode::read_summary() const {
  if (setting_.elf.empty()) {
    throw Error("a summary is in a program's ELF file, and here is only its debug info");
  }
  return Summary::merge({&setting_.elf, 1});
}

std::unique_ptr<FrameMatcher> KernelCode::make_matcher() {
  const summary::Program& program = summary().program();
  return std::make_unique<FrameMatcher>(program, *setting_.open_module());
}

}  // namespace limn::query
