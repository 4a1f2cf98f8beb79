// `limn mem get` and `limn mem set`, which move a symbol's array to and from a file.

#include "cli/arguments/output_guard.h"
#include "cli/arguments/symbol_input.h"
#include "cli/arguments/value_input.h"
#include "cli/terminal/client.h"
#include "cli/terminal/console.h"
#include "cli/terminal/update_notes.h"
#include "rundir/npy_layout.h"
#include "rundir/values.h"

namespace limn::cli {
namespace {

using rundir::SymbolArray;

Parameter raw_option(bool& is_raw) {
  return {.names = "--raw",
          .help = "The bytes as the tiles have them, not .npy; so are files called .bin and .raw",
          .target = &is_raw};
}

class MemGetCommand final : public Command {
 public:
  Usage usage() override {
    Usage usage{.name = "mem get",
                .summary = "Save a symbol's values for NumPy, or as raw bytes",
                .examples =
                    "  limn mem get out field -o field.npy\n"
                    "  limn mem get out field --order 'y*n0,x*n1' --initial -o plate.bin",
                .parameters = {{.names = "-o,--output",
                                .value_name = "OUT",
                                .help = "Write here, not to standard output",
                                .target = &path_},
                               raw_option(is_raw_)}};
    input_.add_to(usage);
    input_.add_moment_to(usage);
    guard_.add_to(usage);
    return usage;
  }

  void run() override {
    const SymbolArray& array = input_.open();
    const bool is_raw = is_raw_ || has_raw_name(path_);
    guard_.check(path_, {&input_.path(), 1}, is_raw ? Contents::raw : Contents::formatted);
    const query::KnownBytes known = input_.read();
    input_.memory().check_is_known(array, known);
    const Bytes elements = known.bytes;
    Output output(path_);
    if (output.is_terminal()) {
      throw usage_error(
          "this would write binary data to the terminal; give -o FILE, or use `limn mem show`");
    }
    if (is_raw) {
      output.write(as_text(elements));
    } else {
      rundir::write_npy(array.type(), array.shape(), elements, output);
    }
    output.commit();
    if (input_.memory().lacks_run()) {
      print_note_once(input_.path(), "no run has left results, so these are the initial values");
    }
    if (const std::string gaps = array.describe_gaps(); !gaps.empty()) {
      print_warning(gaps + ", so the array has zeros there");
    }
  }

 private:
  SymbolInput input_;
  OutputGuard guard_;
  std::string path_;
  bool is_raw_ = false;
};

class MemSetCommand final : public Command {
 public:
  Usage usage() override {
    Usage usage{.name = "mem set",
                .summary = "Give a symbol the values that the next run starts from",
                .examples =
                    "  limn mem set out field field.npy\n"
                    "  limn mem set out field one_tile.bin --tile 2,3",
                .parameters = {{.names = "FILE",
                                .help = "A .npy file, with the type and shape that `get` gives",
                                .target = &path_,
                                .is_required = true},
                               raw_option(is_raw_)}};
    input_.add_to(usage);
    return usage;
  }

  void run() override {
    input_.check_usage();
    rundir::ValueFile file = open_values(path_, input_.symbol(), is_raw_);
    const auto update = begin_update(input_.path(), rundir::Update::Target::existing);
    const rundir::GivenValues given{.array = input_.open(), .file = file};
    update->commit(rundir::stage_values(input_.directory(), {&given, 1}, *update));
    note_unused_gaps(input_.path(), given.array);
    wait_for_client();
  }

 private:
  SymbolInput input_;
  std::string path_;
  bool is_raw_ = false;
};

}  // namespace

std::unique_ptr<Command> make_mem_get_command() {
  return std::make_unique<MemGetCommand>();
}

std::unique_ptr<Command> make_mem_set_command() {
  return std::make_unique<MemSetCommand>();
}

}  // namespace limn::cli
