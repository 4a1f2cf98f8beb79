#include "cli/arguments/kernel_input.h"

#include <fmt/format.h>

#include <filesystem>

#include "base/host/error.h"
#include "base/host/stream_input.h"
#include "base/host/text.h"
#include "cli/terminal/console.h"
#include "cli/terminal/hints.h"
#include "debuginfo/from_binary/from_binary.h"
#include "debuginfo/model/read_json.h"
#include "object/mach_o.h"
#include "rundir/directory.h"
#include "rundir/manifest.h"
#include "symbolize/explain.h"

namespace limn::cli {
namespace {

namespace fs = std::filesystem;

constexpr size_t max_piped_json_size = size_t{2047} << 20;

debuginfo::PathMap read_remaps(const std::vector<std::string>& remaps) {
  debuginfo::PathMap paths;
  for (const std::string_view remap : remaps) {
    const size_t equals = remap.find('=');
    if (equals == std::string_view::npos) {
      throw usage_error(fmt::format("--remap: '{}' is not OLD=NEW", remap));
    }
    paths.add(remap.substr(0, equals), remap.substr(equals + 1));
  }
  return paths;
}

// A file is mapped. A pipe, which can only carry JSON, is read into `storage`.
std::string_view read_contents(const std::string& path, Arena& arena, std::string& storage) {
  std::error_code error;
  if (path == "-" || fs::is_fifo(path, error)) {
    storage = read_stream(path, max_piped_json_size);
    if (!debuginfo::looks_like_json(storage)) {
      throw Error(path, "not JSON; a binary must be a file, not a pipe");
    }
    return storage;
  }
  return as_text(map_input(arena, path));
}

// The file that stands for a run directory. Any other path is itself.
std::string program_at(const std::string& path) {
  if (!rundir::has_manifest(path)) {
    const std::string layout = fs::path(path) / rundir::debuginfo_name;
    return is_there(layout) ? layout : path;
  }
  const rundir::Directory directory = rundir::Directory::open_unchecked(path);
  const rundir::Manifest& manifest = directory.manifest();
  if (manifest.has(rundir::debuginfo_name)) {
    return directory.path_of(rundir::debuginfo_name);
  }
  std::vector<std::string> programs;
  for (const auto& [name, file] : manifest.files) {
    if (file.writer == rundir::Writer::import && !name.ends_with(object::debug_file_suffix)) {
      programs.push_back(directory.path_of(name));
    }
  }
  if (programs.size() > 1) {
    throw Error(path, fmt::format("has several programs; name one: {}", joined(programs, ", ")));
  }
  if (programs.empty()) {
    throw Error(path, "was imported without --program, so it has only a trace");
  }
  return programs[0];
}

std::string with_count(const std::vector<std::string>& paths) {
  return paths[0] + (paths.size() == 1 ? "" : fmt::format(" and {} more", paths.size() - 1));
}

}  // namespace

void KernelInput::add_to(Usage& usage) {
  usage.parameters.insert(usage.parameters.begin(),
                          {
                              {.names = "FILE",
                               .help = "An ELF file, a debuginfo.json, or a run directory",
                               .target = &path_,
                               .is_required = true},
                              {.names = "-o,--output",
                               .value_name = "OUT",
                               .help = "Write here, not to standard output",
                               .target = &output_path_},
                          });
  guard_.add_to(usage);
  add_choices_to(usage);
}

void KernelInput::add_choices_to(Usage& usage) {
  usage.parameters.push_back({.names = "--function",
                              .value_name = "NAME",
                              .help = "Only this function; may be repeated",
                              .target = &functions_});
  usage.parameters.push_back({.names = "--remap",
                              .value_name = "OLD=NEW",
                              .help = "Replace the start of source paths; may be repeated",
                              .target = &remaps_});
  add_binary_options(usage, binary_options_);
}

void KernelInput::read_file(const std::string& path) {
  path_ = program_at(path);
  const debuginfo::Selection selection{.functions = functions_, .paths = read_remaps(remaps_)};
  check_is_no_layout(path_);
  modules_.clear();
  binary_.reset();
  Arena arena;
  std::string storage;
  const std::string_view contents = read_contents(path_, arena, storage);
  if (debuginfo::looks_like_json(contents)) {
    document_ = debuginfo::read_json(contents, path_);
    debuginfo::apply_selection(selection, path_, document_);
  } else if (!contents.empty() && !object::is_known_format(as_bytes(contents))) {
    throw Error(path_, "not an ELF file, nor JSON, which would start with '{'");
  } else if (object::mach_o::is_universal(as_bytes(contents))) {
    throw Error(path_, "is a universal Mach-O file, which only `limn symbolize` reads");
  } else {
    read_binary(selection);
  }
}

query::DebugInfoFile KernelInput::read_for_session(const std::string& path) {
  std::error_code error;
  const auto stamp = fs::is_regular_file(path, error)
                         ? std::optional(system::stamp_of(path.c_str()))
                         : std::nullopt;
  read_file(path);
  return {.document = std::move(document_), .path = path, .stamp = stamp, .modules = modules_};
}

debuginfo::Document& KernelInput::read(bool may_replace_input) {
  read_file(path_);
  guard_.check(output_path_, {&path_, may_replace_input ? 0U : 1U});
  sources_ = std::make_unique<debuginfo::SourceFiles>(path_);
  output_ = std::make_unique<Output>(output_path_);
  return document_;
}

void KernelInput::read_binary(const debuginfo::Selection& selection) {
  check_binary_options(binary_options_);
  binary_options_.session.takes_index = false;
  binary_ = symbolize::open_binary(path_, binary_options_);
  modules_ = choose_modules();
  document_ = debuginfo::kernel_from_binary(modules_, selection);
  binary_->check_sound();
  for (const symbolize::Module* module : modules_) {
    if (const std::optional<Error> reason = symbolize::explain_missing_dwarf(*module)) {
      print_warning(path_ + ": instructions have no source: " + describe_error(*reason));
    }
  }
}

// In a CUDA program it is the kernels that people want; its own code is mostly CUDA's runtime.
std::vector<const symbolize::Module*> KernelInput::choose_modules() const {
  const symbolize::CodeChoice& choice = binary_->choice();
  const symbolize::GpuCode& gpu_code = binary_->gpu_code();
  if (choice.is_host_only || gpu_code.cubins().empty()) {
    return {&binary_->module()};
  }
  const std::string& arch =
      choice.gpu_arch.empty() ? gpu_code.cubins().front().arch : choice.gpu_arch;
  if (choice.gpu_arch.empty()) {
    const bool has_others = gpu_code.list_archs() != arch;
    print_note_once(path_,
                    "this is its code for " + arch + "; --host gives the host's" +
                        (has_others ? ", and --gpu chooses among " + gpu_code.list_archs() : ""));
  }
  std::vector<const symbolize::Module*> modules;
  for (const symbolize::GpuCode::Cubin& cubin : gpu_code.cubins()) {
    if (cubin.arch == arch) {
      modules.push_back(cubin.module);
    }
  }
  return modules;
}

void KernelInput::warn_of_sources() const {
  if (!sources_->missing().empty()) {
    print_warning("cannot read the source of " + with_count(sources_->missing()) +
                  "; --remap OLD=NEW says where sources are now");
  }
  if (is_binary() && !sources_->changed().empty()) {
    print_warning(with_count(sources_->changed()) + " changed after " + path_ +
                  " was built, so lines may not match");
  }
}

void KernelInput::finish() {
  if (binary_) {
    binary_->check_sound();
    binary_->check_not_overwritten();
  }
  if (sources_->has_read(output_path_)) {
    guard_.refuse_unless_forced(output_path_, "a source file");
  }
  output_->commit();
  warn_of_sources();
}

}  // namespace limn::cli
