#include <optional>

#include "base/input_error.h"
#include "cli/binary.h"
#include "cli/command.h"
#include "cli/console.h"
#include "cli/frame_format.h"
#include "cli/pasted.h"
#include "cli/responder.h"
#include "symbolize/explain.h"
#include "symbolize/query.h"

namespace limn::cli {
namespace {

using symbolize::FrameView;
using symbolize::Module;

class SymbolizeCommand final : public Command, Responder {
 public:
  Usage usage() override {
    Usage usage{.name = "symbolize",
                .summary = "Show the function, file, line and inlined calls at addresses",
                .examples =
                    "  limn symbolize ./server 0x1139 main+0x20\n"
                    "  limn symbolize --json libfoo.so < addresses.txt",
                .parameters = {
                    {.names = "FILE",
                     .help = "An ELF executable, library, object or debug file",
                     .target = &path_,
                     .is_required = true},
                    {.names = "ADDRESS",
                     .help = "In hex, or SYMBOL+OFFSET; else each line of standard input",
                     .target = &queries_},
                    {.names = "--json",
                     .help = "Write one JSON object for each address",
                     .target = &is_json_},
                    {.names = "--load-address",
                     .value_name = "HEX",
                     .help = "Where the file was loaded, for addresses from a running process",
                     .target = &load_address_text_},
                    {.names = "-s,--basenames",
                     .help = "Leave the folders out of file names",
                     .target = &format_.has_base_names},
                    {.names = "--no-demangle",
                     .help = "Show names as the linker knows them",
                     .target = &format_.keeps_mangling},
                }};
    binary_options_.add_to(usage);
    return usage;
  }

  void run() override {
    const std::optional<Address> load_address = symbolize::parse_hex(load_address_text_);
    if (!load_address_text_.empty() && !load_address) {
      throw UsageError("--load-address: '" + load_address_text_ + "' is not a hex number");
    }
    binary_ = std::make_unique<Binary>(path_, binary_options_);
    if (load_address) {
      load_bias_ = *load_address - binary_->module().program().image_base();
    }
    Output output;
    format_.palette = palette_for(output);
    respond(*this, queries_, output);
  }

 private:
  Binary* only_binary() override { return binary_.get(); }

  void answer(const Query& query, Reply& reply) override {
    thread_local std::vector<std::string_view> words;
    split_queries(query.text, words);
    for (const std::string_view word : words) {
      if (const Expected<void> done = answer_word(word, reply); !done) {
        refuse(query, word, done.error(), reply);
      }
    }
  }

  Expected<void> answer_word(std::string_view word, Reply& reply) const {
    const Module& module = binary_->module();
    ScratchList<Address> addresses(module.arena());
    const std::optional<Address> number = symbolize::parse_hex(word);
    if (!number) {
      const Expected<void> found = symbolize::find_named(module, word, addresses);
      for (const Address address : addresses) {
        describe(address, label_of(address), reply);
      }
      return found;
    }
    const std::optional<Address> address =
        symbolize::address_from_number(module.program(), *number - load_bias_);
    // `add` and `face` are names as well as numbers.
    if (word[0] > '9' && module.symbols().has(word)) {
      if (address && module.program().code_section_at(*address) != nullptr) {
        return fail("'", word, "' is both a symbol and an address; write ", word, "+0 or 0x", word);
      }
      return answer_word(std::string(word) + "+0", reply);
    }
    if (!address) {
      return fail("no section has code at offset ", Hex{*number});
    }
    describe(*address, module.program().placed ? label_of(*address) : Label{.address = *number},
             reply);
    return {};
  }

  using Label = symbolize::ShownAddress;

  Label label_of(Address address) const {
    Label label = symbolize::show_address(binary_->module().program(), address);
    label.address += load_bias_;
    return label;
  }

  void describe(Address address, const Label& label, Reply& reply) const {
    const Module& module = binary_->module();
    ScratchList<FrameView> frames(module.arena());
    module.resolve(address, frames);
    const std::string reason = symbolize::explain_missing(module, address, frames);
    std::string name(label.section);
    name += name.empty() ? "" : "+";
    append_hex(name, label.address);
    if (is_json_) {
      write_json(label, frames, reason, reply.text);
    } else {
      write_text(name, frames, reply.text);
    }
    if (!reason.empty() && !is_json_) {
      reply.notes.push_back({.subject = path_ + ": " + name, .message = reason});
    }
  }

  void write_text(std::string_view name, const symbolize::Frames& frames, std::string& out) const {
    format_.palette.append(out, Ink::faint, name);
    if (frames.empty()) {
      out += "  ??\n";
    }
    for (const FrameView& frame : frames) {
      out.append(&frame == frames.begin() ? 2 : name.size() + 2, ' ');
      format_.append_text(out, binary_->module(), frame);
      out += '\n';
    }
  }

  void write_json(const Label& label, const symbolize::Frames& frames, std::string_view reason,
                  std::string& out) const {
    JsonWriter json(out);
    json.begin_object().key("address").hex(label.address);
    if (!label.section.empty()) {
      json.key("section").string(label.section);
    }
    json.key("frames").begin_array();
    for (const FrameView& frame : frames) {
      format_.write_json(json, binary_->module(), frame);
    }
    json.end_array();
    if (!reason.empty()) {
      json.key("reason").string(reason);
    }
    json.end_object();
    out += '\n';
  }

  // A program that waits for one line of JSON for each query still gets one.
  void refuse(const Query& query, std::string_view word, const Failure& failure,
              Reply& reply) const {
    const std::string place =
        query.line_number == 0 ? "" : "standard input:" + std::to_string(query.line_number) + ": ";
    reply.errors.push_back(place + path_ + ": " + failure.c_str());
    if (is_json_) {
      JsonWriter json(reply.text);
      json.begin_object().key("address").null().key("frames").begin_array().end_array();
      json.key("query").string(word).key("error").string(failure.view()).end_object();
      reply.text += '\n';
    }
  }

  std::string path_;
  std::vector<std::string> queries_;
  bool is_json_ = false;
  std::string load_address_text_;
  FrameFormat format_;
  BinaryOptions binary_options_;

  std::unique_ptr<Binary> binary_;
  Address load_bias_ = 0;
};

}  // namespace

std::unique_ptr<Command> make_symbolize_command() {
  return std::make_unique<SymbolizeCommand>();
}

}  // namespace limn::cli
