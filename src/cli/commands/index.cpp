#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "base/host/text.h"
#include "base/json/writer.h"
#include "cli/arguments/binary_options.h"
#include "cli/arguments/output_guard.h"
#include "cli/terminal/console.h"
#include "cli/terminal/hints.h"
#include "symbolize/explain.h"
#include "symbolize/index/description.h"
#include "symbolize/index/places.h"
#include "symbolize/index/writer.h"

namespace limn::cli {
namespace {

namespace fs = std::filesystem;
namespace indexes = symbolize::index;

// What is said of an index that was made or listed.
struct IndexFacts {
  std::string path;
  uint64_t size = 0;
  std::string build_id;
  std::string binary;
  std::string problem;  // Why it cannot be read; empty if it can.
  bool is_whole = false;
};

enum class Reading : uint8_t { first_page, all_pages };

IndexFacts read_index_facts(const std::string& path, Reading reading) {
  Arena arena;
  const Expected<Bytes> bytes = arena.map_file(path.c_str());
  const auto file =
      bytes ? indexes::CheckedFile::open(arena, *bytes) : std::unexpected(bytes.error());
  const auto binary =
      file ? indexes::read_description(arena, **file) : std::unexpected(file.error());
  IndexFacts facts{.path = path, .size = bytes.value_or(Bytes()).size()};
  if (binary) {
    facts.build_id = Failure::of(HexBytes{(*binary)->build_id}).c_str();
    facts.binary = (*binary)->path;
    const bool is_sound = reading == Reading::first_page || (*file)->are_all_pages_sound();
    facts.problem = is_sound ? "" : indexes::damage_message;
    facts.is_whole =
        is_sound && (*file)->has(indexes::is_from_dwarf) && !(*file)->has(indexes::is_partial);
  } else {
    facts.problem = binary.error().view();
  }
  return facts;
}

std::string required_cache_folder() {
  const std::string folder = indexes::cache_folder();
  if (folder.empty()) {
    throw Error("there is no cache for indexes; set XDG_CACHE_HOME or HOME");
  }
  return folder;
}

std::vector<std::string> list_cached_indexes() {
  std::vector<std::string> paths;
  std::error_code missing;
  for (const auto& entry : fs::recursive_directory_iterator(required_cache_folder(), missing)) {
    if (entry.path().native().ends_with(indexes::file_suffix)) {
      paths.push_back(entry.path());
    }
  }
  std::ranges::sort(paths);
  return paths;
}

class IndexCommand final : public Command {
 public:
  Usage usage() override {
    Usage usage{
        .name = "index",
        .summary = "Make the index that later lookups of addresses use by themselves",
        .examples =
            "  limn index ./server libgrid.so\n"
            "  limn index ./server -o /srv/symbols/\n"
            "  limn index --list",
        .parameters = {
            {.names = "FILE",
             .help = "Programs, libraries or their debug files",
             .target = &paths_},
            {.names = "-o,--output",
             .value_name = "OUT",
             .help = "Write this file, or into this folder by build id; else into the user's cache",
             .target = &output_},
            {.names = "--list", .help = "List the indexes in the cache", .target = &lists_},
            {.names = "--clear", .help = "Remove all indexes from the cache", .target = &clears_},
            {.names = "--json",
             .help = "Write one JSON object for each index",
             .target = &is_json_},
            {.names = "--arch",
             .value_name = "ARCH",
             .help = "In a universal Mach-O file, the code for this processor, such as arm64",
             .target = &options_.session.arch},
        }};
    add_debug_file_options(usage, options_);
    guard_.add_to(usage);
    return usage;
  }

  void run() override {
    if (int{lists_} + int{clears_} + int{!paths_.empty()} != 1 ||
        (paths_.empty() && !output_.empty())) {
      throw usage_error("give FILEs, --list or --clear; see `limn index --help`");
    }
    if (paths_.size() > 1 && !writes_into_folder()) {
      throw usage_error("with several FILEs, -o takes a folder; end it with a slash");
    }
    if (lists_) {
      for (const std::string& path : list_cached_indexes()) {
        show(read_index_facts(path, Reading::all_pages));
      }
    } else if (clears_) {
      clear();
    }
    options_.session.takes_index = false;
    for (const std::string& path : paths_) {
      try {
        make(path);
      } catch (const Error& error) {
        report_error(error);
      }
    }
  }

 private:
  bool writes_into_folder() const {
    std::error_code missing;
    return output_.empty() || output_.ends_with('/') || fs::is_directory(output_, missing);
  }

  static void clear() {
    const std::vector<std::string> paths = list_cached_indexes();
    for (const std::string& path : paths) {
      if (std::error_code error; !fs::remove(path, error) && error) {
        throw Error(path, "cannot be removed: " + error.message());
      }
    }
    print_status(fmt::format("removed {} from the cache", counted(paths.size(), "file")));
  }

  std::string prepare_path(const symbolize::Session& binary) const {
    if (!writes_into_folder()) {
      guard_.check(output_, paths_);
      return output_;
    }
    const Bytes build_id = binary.module().program().build_id;
    if (build_id.size() < 2) {
      throw Error(binary.path(),
                  "has no build id to find its index by; link it with -Wl,--build-id, or give -o a "
                  "file, and name that in the binary's place");
    }
    const fs::path path =
        fs::path(
            indexes::path_within(output_.empty() ? required_cache_folder() : output_, build_id))
            .lexically_normal();
    if (std::error_code error; !fs::create_directories(path.parent_path(), error) && error) {
      throw Error(path.parent_path().native(), "cannot be made: " + error.message());
    }
    return path;
  }

  void make(const std::string& name) const {
    const std::unique_ptr<symbolize::Session> binary = symbolize::open_binary(name, options_);
    // In a folder it could replace an index that has lines.
    if (const std::optional<Error> lack = symbolize::explain_missing_dwarf(binary->module())) {
      if (writes_into_folder()) {
        throw Error(lack->code, name, lack->message);
      }
      print_warning(name + ": the index has only symbols: " + describe_error(*lack));
    }
    const std::string path = prepare_path(*binary);
    Output output(path);
    const std::string index = indexes::make_index(*binary);
    if (binary->has_warned() && writes_into_folder() &&
        read_index_facts(path, Reading::all_pages).is_whole) {
      throw Error(name, "lacks a part of its debug info, so the whole index " + path + " is kept");
    }
    output.write(index);
    output.commit();
    if (binary->has_warned()) {
      print_warning(name +
                    ": the index lacks that part, so it answers only where there is no debug info");
    }
    if (path != "-" && !names_open_descriptor(path)) {
      show(read_index_facts(path, Reading::first_page));
    }
  }

  void show(const IndexFacts& facts) const {
    std::string text;
    if (is_json_) {
      JsonWriter json(text);
      json.begin_object().key("path").string(facts.path).key("size").number(facts.size);
      json.key("build_id")
          .string_or_null(facts.build_id)
          .key("binary")
          .string_or_null(facts.binary);
      json.key("error").string_or_null(facts.problem).end_object();
    } else {
      text =
          fmt::format("{}  {:.2f} MB  {}", printable(facts.path),
                      std::max(0.01, static_cast<double>(facts.size) / 1e6),
                      printable(facts.problem.empty() ? facts.binary : "(" + facts.problem + ")"));
    }
    Output().write(text + '\n');
  }

  std::vector<std::string> paths_;
  std::string output_;
  bool lists_ = false;
  bool clears_ = false;
  bool is_json_ = false;
  symbolize::BinaryOptions options_ = console_binary_options();
  OutputGuard guard_;
};

}  // namespace

std::unique_ptr<Command> make_index_command() {
  return std::make_unique<IndexCommand>();
}

}  // namespace limn::cli
