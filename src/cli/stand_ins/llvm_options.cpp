#include "cli/stand_ins/llvm_options.h"

#include <fmt/format.h>

#include <cstdlib>
#include <limits>

#include "base/core/numbers.h"
#include "cli/stand_ins/options.h"
#include "cli/terminal/console.h"
#include "symbolize/process/build_id_search.h"
#include "symbolize/query.h"

namespace limn::cli {
namespace {

constexpr std::string_view help = R"(Usage: limn-symbolizer [OPTION...] [QUERY...]
Shows the source at each address, in the formats of llvm-symbolizer.
A query is [CODE|DATA|FRAME] [FILE|BUILDID:ID] ADDRESS.
With none, each line of standard input is one.
An address is in hex after 0x, in decimal, or SYMBOL+OFFSET.

  -e, --obj=FILE, --exe=FILE    The program or library; else each query names one
  --build-id=ID                 The program or library that has this build id
  --filter-markup               Copy a log from standard input, and resolve its markup
  --output-style=LLVM|GNU|JSON  The format
  --no-inlines                  Show only the innermost frame
  --no-demangle                 Show names as the linker knows them
  --functions=none|short|linkage  Which names to show
  -a, --addresses               Show each address before its answer
  -p, --pretty-print            Put each frame on one line
  --verbose                     Show each detail on a line of its own
  --print-source-context-lines=N  Show N lines of source around each frame
  --skip-line-zero              For code at line 0, show the line of the code before it
  -s, --basenames               Leave the folders out of file names
  --relativenames               Leave the compiler's working folder out of them
  --adjust-vma=OFFSET           The file was moved by this much
  --relative-address            In a PE file, addresses count from its base
  --debug-file-directory=DIR    Also look for debug files here
  --dsym-hint=BUNDLE            Also try this dSYM bundle
  --default-arch=ARCH           In a universal file, the code for this processor
  --dwp=FILE                    The DWARF package, if it is not FILE.dwp
  --no-debuginfod               Ask no server, even if DEBUGINFOD_URLS is set
  -h, --help                    Show this text
  -v, --version                 Show the version
  @FILE                         Read more arguments from FILE

Example:
  limn-symbolizer --obj=./server 0x1139
)";

// Older clients, the sanitizers among them, write `-inlining=true` and `-e=FILE` with one dash.
std::string with_gnu_dashes(const std::string& word) {
  if (word.starts_with("-e=") || word.starts_with("-f=")) {
    return (word[1] == 'e' ? "--obj" : "--functions") + word.substr(2);
  }
  for (const std::string_view name : {"-demangle", "-inlining", "-obj=", "-functions", "-exe="}) {
    if (word.starts_with(name)) {
      return "-" + word;
    }
  }
  return word;
}

template <typename T>
T choose(std::string_view option, const std::string& value,
         std::initializer_list<std::pair<std::string_view, T>> choices) {
  std::string names;
  for (const auto& [name, meaning] : choices) {
    if (name == value) {
      return meaning;
    }
    names.append(names.empty() ? "" : ", ").append(name);
  }
  throw usage_error(fmt::format("{}: '{}' is not one of {}", option, value, names));
}

template <typename T>
auto set(T& target, T value) {
  return [&target, value](const std::string&) { target = value; };
}

auto store(std::string& target) {
  return [&target](const std::string& value) { target = value; };
}

auto switch_of(bool& target) {
  return [&target](const std::string& value) { target = value != "false" && value != "0"; };
}

void add_format_options(LlvmFormat& format, std::vector<Option>& table) {
  using enum Option::Value;
  using Functions = LlvmFormat::Functions;
  using Style = LlvmFormat::Style;
  const auto set_functions = [&format](const std::string& value) {
    format.functions = choose<Functions>("--functions", value.empty() ? "linkage" : value,
                                         {{"none", Functions::none},
                                          {"short", Functions::short_names},
                                          {"linkage", Functions::linkage_names}});
  };
  const auto set_style = [&format](const std::string& value) {
    format.style =
        choose<Style>("--output-style", value,
                      {{"LLVM", Style::llvm}, {"GNU", Style::gnu}, {"JSON", Style::json}});
  };
  const auto set_context = [&format](const std::string& value) {
    const std::optional<uint64_t> count = parse_llvm_number(value);
    if (!count || *count > std::numeric_limits<uint32_t>::max()) {
      throw usage_error(fmt::format("--print-source-context-lines: '{}' is not a count", value));
    }
    format.context_lines = *count;
  };
  table.insert(table.end(),
               {
                   {'a', "addresses", none, set(format.shows_addresses, true)},
                   {'\0', "print-address", none, set(format.shows_addresses, true)},
                   {'s', "basenames", none, set(format.paths, LlvmFormat::Paths::base_names)},
                   {'\0', "relativenames", none, set(format.paths, LlvmFormat::Paths::relative)},
                   {'C', "demangle", optional, switch_of(format.demangles)},
                   {'\0', "no-demangle", none, set(format.demangles, false)},
                   {'f', "functions", optional, set_functions},
                   {'\0', "output-style", required, set_style},
                   {'p', "pretty-print", none, set(format.is_pretty, true)},
                   {'\0', "print-source-context-lines", required, set_context},
                   {'\0', "verbose", none, set(format.is_verbose, true)},
               });
}

std::vector<Option> option_table(LlvmOptions& options) {
  using enum Option::Value;
  const auto ignore = [](const std::string&) {};
  const auto add_folder = [&options](const std::string& value) {
    options.binary.session.debug_folders.push_back(value);
  };
  const auto set_adjustment = [&options](const std::string& value) {
    const std::optional<uint64_t> number = parse_llvm_number(value);
    if (!number) {
      throw usage_error(fmt::format("--adjust-vma: '{}' is not a number", value));
    }
    options.adjustment = *number;
  };
  const auto set_build_id = [&options](const std::string& value) {
    if (!symbolize::is_build_id(value)) {
      throw usage_error(fmt::format("--build-id: '{}' is not a row of bytes in hex", value));
    }
    options.build_id = value;
  };
  std::vector<Option> table = {
      {'e', "obj", required, store(options.path)},
      {'\0', "exe", required, store(options.path)},
      {'\0', "build-id", required, set_build_id},
      {'\0', "filter-markup", none, set(options.filters_markup, true)},
      {'\0', "skip-line-zero", none, set(options.skips_line_zero, true)},
      {'i', "inlines", none, set(options.shows_inlines, true)},
      {'\0', "inlining", optional, switch_of(options.shows_inlines)},
      {'\0', "no-inlines", none, set(options.shows_inlines, false)},
      {'\0', "adjust-vma", required, set_adjustment},
      {'\0', "debug-file-directory", required, add_folder},
      {'\0', "fallback-debug-path", required, add_folder},
      {'\0', "dsym-hint", required, add_folder},
      {'\0', "default-arch", required, store(options.binary.default_arch)},
      {'\0', "relative-address", none, set(options.is_relative, true)},
      {'\0', "dwp", required, store(options.binary.session.package_path)},
      {'\0', "debuginfod", none, set(options.binary.avoids_servers, false)},
      {'\0', "no-debuginfod", none, set(options.binary.avoids_servers, true)},
      {'h', "help", none, set(options.information, help)},
      {'v', "version", none,
       set(options.information, std::string_view("limn-symbolizer " LIMN_VERSION "\n"))},
      // These have no bearing on the answers.
      {'\0', "cache-size", required, ignore},
      {'\0', "use-symbol-table", optional, ignore},
      {'\0', "color", optional, ignore},
      {'\0', "disable-gsym", none, ignore},
  };
  add_format_options(options.format, table);
  return table;
}

}  // namespace

std::optional<uint64_t> parse_llvm_number(std::string_view text) {
  const bool is_hex = text.starts_with('0');
  return is_hex ? parse_hex(text) : parse_decimal(text);
}

LlvmOptions parse_llvm_options(const std::vector<std::string>& words) {
  const char* preset = std::getenv("LLVM_SYMBOLIZER_OPTS");
  std::vector<std::string> all = split_words(preset != nullptr ? preset : "");
  for (const std::string& word : words) {
    all.push_back(with_gnu_dashes(word));
  }
  LlvmOptions options;
  options.binary.ignores_needless_arch = true;
  options.queries = parse_options(std::move(all), option_table(options));
  if (!options.build_id.empty() && !options.path.empty()) {
    throw usage_error("--build-id and --obj exclude each other");
  }
  return options;
}

}  // namespace limn::cli
