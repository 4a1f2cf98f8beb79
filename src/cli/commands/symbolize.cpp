#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "base/core/numbers.h"
#include "cli/arguments/binary_options.h"
#include "cli/arguments/option_values.h"
#include "cli/command.h"
#include "cli/terminal/answer_format.h"
#include "cli/terminal/console.h"
#include "cli/terminal/hints.h"
#include "cli/terminal/log_filter.h"
#include "cli/terminal/pasted.h"
#include "cli/terminal/responder.h"
#include "symbolize/process/loaded_binary.h"
#include "symbolize/process/process.h"

namespace limn::cli {
namespace {

class SymbolizeCommand final : public Command, Responder {
 public:
  Usage usage() override {
    Usage usage{
        .name = "symbolize",
        .summary = "Show the function, file, line and inlined calls at addresses",
        .examples =
            "  limn symbolize ./server 0x1139 main+0x20\n"
            "  limn symbolize --json libfoo.so < addresses.txt\n"
            "  limn symbolize --maps saved.maps 0x7f3a1c0297b4\n"
            "  limn symbolize --trace server.debug < crash.log",
        .parameters = {
            {.names = "FILE",
             .help = "A program, library, object, debug file, dSYM bundle or cubin",
             .target = &path_},
            {.names = "ADDRESS",
             .help = "In hex, or SYMBOL+OFFSET; else each line of standard input",
             .target = &queries_},
            {.names = "--json",
             .help = "Write one JSON object for each address",
             .target = &format_.is_json},
            {.names = "-s,--basenames",
             .help = "Leave the folders out of file names",
             .target = &format_.has_base_names},
            {.names = "--no-demangle",
             .help = "Show names as the linker knows them",
             .target = &format_.keeps_mangling},
            {.names = "--arch",
             .value_name = "ARCH",
             .help = "In a universal Mach-O file, the code for this processor, such as arm64",
             .target = &binary_options_.session.arch},
            {.names = "--load-address",
             .value_name = "ADDR",
             .help = "Where FILE was loaded, for addresses from a running process",
             .target = &load_address_text_},
            {.names = "--maps",
             .value_name = "FILE",
             .help = "A saved /proc/PID/maps, in place of FILE, for run-time addresses",
             .target = &maps_path_},
            {.names = "--trace",
             .help = "Resolve the backtraces in a log on standard input, with any number of FILEs",
             .target = &is_trace_},
            {.names = "--sysroot",
             .value_name = "DIR",
             .help = "With --maps or --trace: the process's files are under this folder",
             .target = &root_},
        }};
    add_binary_options(usage, binary_options_);
    return usage;
  }

  void run() override {
    check_binary_options(binary_options_);
    binaries_.emplace(binary_options_);
    if (is_trace_) {
      open_log();
    } else if (maps_path_.empty()) {
      open_binary();
    } else {
      open_process();
    }
    Output output;
    format_.palette = palette_for(output);
    respond(*this, queries_, output);
  }

 private:
  void open_binary() {
    const std::optional<Address> load_address = parse_load_address(load_address_text_);
    if (path_.empty() || !root_.empty()) {
      throw usage_error(root_.empty() ? "FILE is required; see `limn symbolize --help`"
                                      : "--sysroot goes with --maps or --trace");
    }
    binary_ = &binaries_->open(path_);
    loaded_binary_.emplace(*binary_, load_address);
  }

  void open_process() {
    if (!load_address_text_.empty() || !binary_options_.session.choice.gpu_arch.empty()) {
      throw usage_error("--maps goes with neither --load-address nor --gpu");
    }
    if (!path_.empty()) {
      queries_.insert(queries_.begin(), path_);
    }
    path_ = maps_path_;
    process_.emplace(maps_path_, root_, *binaries_);
  }

  void open_log() {
    if (!maps_path_.empty() || !load_address_text_.empty()) {
      throw usage_error("--trace goes with neither --maps nor --load-address");
    }
    std::vector<std::string> paths = std::exchange(queries_, {});
    if (!path_.empty()) {
      paths.insert(paths.begin(), path_);
    }
    format_.has_parameters = false;
    log_.emplace(format_, paths, root_, *binaries_);
  }

  // A log is no list of queries, so --trace may be left out if the first lines show that it is one.
  void preview(std::span<const std::string_view> lines) override {
    if (binary_ != nullptr && load_address_text_.empty() &&
        std::ranges::any_of(lines, LogFilter::shows_a_log)) {
      open_log();
    }
  }

  void take_overlong(std::string_view piece, Reply& reply) override {
    if (log_) {
      log_->copy_piece(piece, reply);
    } else {
      Responder::take_overlong(piece, reply);
    }
  }

  bool is_sequential() const override { return log_.has_value(); }
  symbolize::Session* only_binary() override { return binary_; }
  const symbolize::BinaryCache& binaries() const override { return *binaries_; }

  void answer(const Query& query, Reply& reply) override {
    if (log_) {
      log_->filter(query.text, reply);
      return;
    }
    thread_local std::vector<std::string_view> words;
    split_queries(query.text, words);
    for (const std::string_view word : words) {
      const std::expected<void, Error> answered =
          process_ ? answer_in_process(word, reply)
                   : loaded_binary_->find(word, [&](const symbolize::Target& target) {
                       describe(target, query.located, reply);
                     });
      if (!answered) {
        const std::string cause = describe_error(answered.error());
        const std::string line =
            query.line_number == 0 ? "" : fmt::format("standard input:{}: ", query.line_number);
        reply.errors.push_back(fmt::format("{}{}: {}", line, path_, cause));
        format_.write_refusal(word, cause, reply.text);
      }
    }
  }

  std::expected<void, Error> answer_in_process(std::string_view word, Reply& reply) {
    const std::optional<Address> address = parse_hex(word);
    if (!address) {
      return std::unexpected(Error(
          fmt::format("not an address: '{}'; --maps takes only addresses, and no FILE", word)));
    }
    describe(process_->find(*address), {}, reply);
    return {};
  }

  // Returns the name by which a note refers to the target's file.
  std::string_view file_of(const symbolize::Target& target) const {
    return target.binary != nullptr && target.binary != binary_ ? target.binary->path() : path_;
  }

  // Fills `frames`. Returns why they have no source line, and leaves a note of that.
  std::string resolve(const symbolize::Target& target, const symbolize::Located& located,
                      symbolize::Frames& frames, Reply& reply) const {
    std::string reason = describe_reason(target.resolve(located, frames));
    for (const std::string_view note : {std::string_view(reason), std::string_view(target.doubt)}) {
      if (!note.empty()) {
        reply.notes.push_back({.subject = fmt::format("{}: {}", file_of(target), target.label()),
                               .message = std::string(note)});
      }
    }
    return reason;
  }

  void describe(const symbolize::Target& target, const symbolize::Located& located, Reply& reply) {
    ScratchList<symbolize::FrameView> frames(arena_);
    const std::string reason = resolve(target, located, frames, reply);
    format_.write(target, frames, reason, reply.text);
  }

  std::string path_;
  std::vector<std::string> queries_;
  std::string load_address_text_;
  std::string maps_path_;
  std::string root_;
  bool is_trace_ = false;
  AnswerFormat format_;
  symbolize::BinaryOptions binary_options_ = console_binary_options();

  Arena arena_;
  std::optional<symbolize::BinaryCache> binaries_;
  symbolize::Session* binary_ = nullptr;  // This is FILE, unless --maps or --trace was given.
  // The last of these three that is open finds the targets.
  std::optional<symbolize::LoadedBinary> loaded_binary_;
  std::optional<symbolize::Process> process_;
  std::optional<LogFilter> log_;
};

}  // namespace

std::unique_ptr<Command> make_symbolize_command() {
  return std::make_unique<SymbolizeCommand>();
}

}  // namespace limn::cli
