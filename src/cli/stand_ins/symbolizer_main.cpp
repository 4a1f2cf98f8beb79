#include <algorithm>
#include <cctype>
#include <map>
#include <mutex>
#include <optional>

#include "base/core/numbers.h"
#include "base/host/error.h"
#include "base/host/text.h"
#include "cli/stand_ins/frame_locals.h"
#include "cli/stand_ins/llvm_options.h"
#include "cli/stand_ins/markup_filter.h"
#include "cli/stand_ins/nearest_line.h"
#include "cli/terminal/console.h"
#include "cli/terminal/hints.h"
#include "cli/terminal/line_input.h"
#include "cli/terminal/pasted.h"
#include "cli/terminal/responder.h"
#include "object/elf.h"
#include "symbolize/explain.h"
#include "symbolize/process/build_id_search.h"
#include "symbolize/query.h"

// Stands in for llvm-symbolizer. A sanitizer keeps it running and asks about many files, so a file
// that cannot be read gets an empty answer, and the conversation goes on.
namespace limn::cli {
namespace {

using symbolize::FrameView;
using symbolize::Module;
using symbolize::Session;

enum class Kind : uint8_t { code, data, frame };

struct Question {
  Kind kind = Kind::code;
  LlvmFormat::Request request;
  bool has_build_id = false;  // If set, the request's module is a build id and not a path.
};

bool take_prefix(std::string_view& text, std::string_view prefix) {
  const bool found = text.starts_with(prefix);
  text.remove_prefix(found ? prefix.size() : 0);
  return found;
}

std::string_view take_word(std::string_view& text) {
  text = trimmed(text);
  const bool is_quoted = text.starts_with('"') || text.starts_with('\'');
  const size_t end = std::min(is_quoted ? text.find(text[0], 1) : text.find(' '), text.size());
  const std::string_view word = text.substr(0, end).substr(is_quoted ? 1 : 0);
  text.remove_prefix(std::min(end + 1, text.size()));
  return word;
}

// LLVM repeats a build id in capitals.
std::string in_capitals(std::string_view text) {
  std::string capitals(text);
  std::ranges::transform(capitals, capitals.begin(),
                         [](unsigned char each) { return static_cast<char>(std::toupper(each)); });
  return capitals;
}

Question read_question(std::string_view text, const LlvmOptions& options) {
  Question question{.has_build_id = !options.build_id.empty()};
  std::string_view path = question.has_build_id ? options.build_id : options.path;
  text = trimmed(text);
  if (take_prefix(text, "DATA ")) {
    question.kind = Kind::data;
  } else if (take_prefix(text, "FRAME ")) {
    question.kind = Kind::frame;
  } else {
    take_prefix(text, "CODE ");
  }
  if (path.empty()) {
    text = trimmed(text);
    question.has_build_id = !take_prefix(text, "FILE:") && take_prefix(text, "BUILDID:");
    path = take_word(text);
  }
  const std::string_view word = unwrapped(take_word(text));
  question.request.address = parse_llvm_number(word);
  // No symbol starts with a digit, so this is hex that was pasted without its `0x`.
  if (!question.request.address && !word.empty() && word[0] <= '9') {
    question.request.address = parse_hex(word);
  }
  question.request.symbol = question.request.address ? "" : word;
  question.request.module_name = word.empty() ? "" : path;
  return question;
}

// Collects the answers to arguments, which LLVM prints as one JSON array.
class JsonArray final : public Sink {
 public:
  void write(std::string_view text) override { objects_ += text; }

  std::string text(bool is_pretty) const {
    std::string array = "[";
    for (std::string_view rest = objects_; !rest.empty();) {
      const std::string_view line = take_line(rest);
      array.append(line.starts_with('{') && array.size() > 1 ? "," : "");
      array.append(is_pretty ? "\n  " : "").append(line);
    }
    return array + (is_pretty ? "\n]\n" : "]\n");
  }

 private:
  std::string objects_;
};

class Symbolizer final : public Responder {
 public:
  explicit Symbolizer(LlvmOptions options) : options_(std::move(options)) {}

  void run() {
    Output output;
    if (!options_.information.empty()) {
      output.write(options_.information);
      return;
    }
    if (options_.filters_markup) {
      filter_llvm_markup(format(), binaries_, output);
      return;
    }
    if (!options_.path.empty()) {
      open_only_binary(output);
    }
    explains_ = !options_.queries.empty() || !serves_a_client();
    if (options_.queries.empty() || format().style != LlvmFormat::Style::json) {
      respond(*this, options_.queries, output);
      return;
    }
    JsonArray array;
    respond(*this, options_.queries, array);
    output.write(array.text(format().is_pretty));
  }

 private:
  struct Outcome {
    std::string problem;  // This says why there is no source line.
    bool is_approximate = false;
  };

  const LlvmFormat& format() const { return options_.format; }

  Address adjusted(const Module& module, Address number) const {
    const bool adds_base = options_.is_relative && module.program().format == object::Format::pe;
    return number - options_.adjustment + (adds_base ? module.program().image_base() : 0);
  }

  void open_only_binary(Output& output) {
    try {
      only_binary_ = &binaries_.open(options_.path);
    } catch (const Error& error) {
      if (format().style == LlvmFormat::Style::json && error.code != error_code::already_reported) {
        std::string text;
        format().write_json_error({.module_name = options_.path}, describe_error(error), text);
        output.write(text);
      }
      throw;
    }
  }

  std::expected<const Session*, Error> open_build(std::string_view text) {
    if (!symbolize::is_build_id(text)) {
      return std::unexpected(Error("'" + std::string(text) + "' is not a build id"));
    }
    const std::scoped_lock lock(builds_mutex_);
    const auto [build, is_new] = builds_.try_emplace(lower_case(text));
    if (is_new) {
      build->second = symbolize::find_build(binaries_, build->first);
    }
    if (build->second == nullptr) {
      return std::unexpected(Error("no file was found with the build id " + build->first +
                                   "; --debug-file-directory names a folder of debug files"));
    }
    return build->second;
  }

  std::expected<const Session*, Error> binary_for(const Question& question) {
    if (only_binary_ != nullptr) {
      return only_binary_;
    }
    if (question.has_build_id) {
      return open_build(question.request.module_name);
    }
    return binaries_.try_open(question.request.module_name);
  }

  Session* only_binary() override { return only_binary_; }
  const symbolize::BinaryCache& binaries() const override { return binaries_; }

  void answer(const Query& query, Reply& reply) override {
    Question question = read_question(query.text, options_);
    const std::string_view path = question.request.module_name;
    if (path.empty()) {
      write_nothing(question, reply.text);
      return;
    }
    const std::string build_id = question.has_build_id ? in_capitals(path) : "";
    question.request.module_name = question.has_build_id ? build_id : path;
    const auto binary = binary_for(question);
    if (!binary && format().style == LlvmFormat::Style::json) {
      format().write_json_error(question.request, describe_error(binary.error()), reply.text);
    } else if (!binary) {
      print_warning(describe_error(binary.error()));
      write_nothing(question, reply.text);
    } else if (question.kind == Kind::code) {
      answer_code(**binary, question.request, query.located, reply);
    } else if (question.kind == Kind::data) {
      answer_data(**binary, question.request, reply.text);
    } else {
      answer_frame((*binary)->module(), question.request, reply.text);
    }
  }

  void write_nothing(const Question& question, std::string& out) const {
    if (question.kind == Kind::code) {
      format().write_code(question.request, nullptr, {}, out);
    } else if (question.kind == Kind::data) {
      format().write_data(question.request, {}, out);
    } else {
      format().write_locals(question.request, {}, out);
    }
  }

  void answer_code(const Session& binary, LlvmFormat::Request request,
                   const symbolize::Located& located, Reply& reply) const {
    const Module& module = binary.module();
    if (!request.symbol.empty() && !module.symbols().has(request.symbol)) {
      request.address = parse_hex(request.symbol);
      request.symbol = request.address ? "" : request.symbol;
    }
    ScratchList<FrameView> frames(module.arena());
    const Outcome outcome =
        request.address ? resolve_number(module, *request.address, located, frames)
                        : Outcome{.problem = resolve_symbol(binary, request.symbol, frames)};
    if (explains_ && !outcome.problem.empty()) {
      const std::string name =
          request.address ? to_hex(*request.address) : std::string(request.symbol);
      reply.notes.push_back(
          {.subject = std::string(request.module_name) + ": " + name, .message = outcome.problem});
    }
    format().write_code(request, &module, frames.items(), reply.text, outcome.is_approximate);
  }

  // Without inlines, LLVM gives the real function's name with the innermost line.
  void keep_one_frame(symbolize::Frames& frames) const {
    if (frames.size() > 1 && format().functions == LlvmFormat::Functions::linkage_names) {
      frames[0].function = frames.back().function;
      frames[0].function_start = frames.back().function_start;
      frames[0].inlined = false;
    }
    frames.truncate(1);
  }

  Outcome resolve_number(const Module& module, Address number, const symbolize::Located& located,
                         symbolize::Frames& frames) const {
    const std::optional<Address> address =
        symbolize::address_from_number(module.program(), adjusted(module, number));
    if (!address) {
      return {.problem = "the offset is past the end of the code"};
    }
    module.resolve(*address, located, frames);
    Outcome outcome{.is_approximate =
                        options_.skips_line_zero && move_to_nearest_line(module, *address, frames)};
    if (!options_.shows_inlines) {
      keep_one_frame(frames);
    }
    if (explains_) {
      outcome.problem = describe_reason(symbolize::explain_missing(module, *address, frames));
    }
    return outcome;
  }

  // A symbol gets one frame for each place that it names.
  std::string resolve_symbol(const Session& binary, std::string_view symbol,
                             symbolize::Frames& places) const {
    const auto found = binary.find(symbol);
    if (!found) {
      return describe_error(found.error());
    }
    ScratchList<FrameView> frames(places.arena());
    for (const symbolize::ModuleAddress& place : *found) {
      place.module->resolve(place.address, frames);
      // LLVM cannot read a cubin, so no client expects its habit there.
      if (!options_.shows_inlines ||
          place.module->program().machine != object::elf::machine::cuda) {
        keep_one_frame(frames);
      }
      places.append(frames.items());
    }
    return "";
  }

  void answer_data(const Session& binary, const LlvmFormat::Request& request,
                   std::string& out) const {
    const Module& module = binary.module();
    const symbolize::Symbols::Entry* symbol =
        request.address ? module.symbols().table().find(adjusted(module, *request.address))
                        : nullptr;
    const symbolize::FunctionName* name =
        symbol != nullptr ? module.names().of_symbol(symbol->name) : nullptr;
    LlvmFormat::Data data;
    if (name != nullptr) {
      data.name = format().demangles ? module.names().demangled(*name) : symbol->name;
      data.range = {.begin = symbol->range.begin,
                    .end = symbol->has_size ? symbol->range.end : symbol->range.begin};
      data.definition.file.path = symbol->source_file;
      if (const FrameView place = binary.variables().find(symbol->range.begin); place.line != 0) {
        data.definition = place;
      }
    }
    format().write_data(request, data, out);
  }

  void answer_frame(const Module& module, const LlvmFormat::Request& request,
                    std::string& out) const {
    const std::optional<Address> address =
        request.address
            ? symbolize::address_from_number(module.program(), adjusted(module, *request.address))
            : std::nullopt;
    format().write_locals(
        request, address ? find_frame_locals(module, *address) : std::vector<FrameLocal>(), out);
  }

  LlvmOptions options_;
  symbolize::BinaryCache binaries_{options_.binary};
  Session* only_binary_ = nullptr;
  std::mutex builds_mutex_;
  std::map<std::string, const Session*> builds_;  // By build id. A file that is missing is null.
  bool explains_ = false;
};

}  // namespace
}  // namespace limn::cli

int main(int argc, char** argv) {
  return limn::cli::run_program("limn-symbolizer", [&] {
    limn::cli::Symbolizer(limn::cli::parse_llvm_options({argv + 1, argv + argc})).run();
  });
}
