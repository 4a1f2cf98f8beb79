#include "cli/terminal/print_view.h"

#include <fmt/format.h>

#include "base/host/element.h"
#include "base/host/error.h"
#include "base/host/npy.h"
#include "base/host/text.h"
#include "cli/terminal/client.h"
#include "cli/terminal/console.h"
#include "cli/terminal/print_findings.h"
#include "print/export.h"
#include "print/record_json.h"
#include "print/record_text.h"
#include "query/prints/print_search.h"

namespace limn::cli {
namespace {

bool is_failed_assert(const PrintRecord& record) {
  return record.kind() == PrintRecord::Kind::failed_assert;
}

// For one that the output does not show.
std::string describe_first_assert(print::Records records) {
  const auto first = std::ranges::find_if(records, is_failed_assert);
  if (first == records.end()) {
    return "";
  }
  return fmt::format("; the first is at {}:{}: {}", first->file(), first->line(), first->prefix());
}

}  // namespace

void PrintView::add_to(Usage& usage) {
  usage.parameters.insert(
      usage.parameters.end(),
      {
          {.names = "--json",
           .help = "Write one JSON object for each record",
           .target = &format_.json},
          {.names = "--fold",
           .help = "Show cores and lanes that printed the same only once",
           .target = &format_.fold},
          {.names = "--full", .help = "Show all of large tensors", .target = &format_.full},
          {.names = "-o,--output,--npy",
           .value_name = "OUT",
           .help = "Save the chosen tensor for NumPy; several are stacked",
           .target = &npy_path_},
          {.names = "--first-nan",
           .help = "Show only the first NaN or infinity",
           .target = &finds_non_finite_},
      });
  filter_.add_to(usage);
}

void PrintView::check_usage() const {
  if (finds_non_finite_ && !npy_path_.empty()) {
    throw usage_error("--first-nan and --npy exclude each other");
  }
  filter_.check_usage();
}

PrintRun PrintView::choose(std::string name, print::Snapshot snapshot) const {
  PrintRun run{.name = std::move(name), .decoded = print::decode(std::move(snapshot))};
  run.records = filter_.apply(run.decoded->records, run.names());
  return run;
}

void PrintView::present(const PrintRun& run) {
  if (finds_non_finite_) {
    find_non_finite(run);
  } else if (!npy_path_.empty()) {
    save_array(run);
  } else {
    show(run);
  }
}

void PrintView::conclude(const PrintRun& run, bool names_run) const {
  const print::Decoded& all = *run.decoded;
  for (const std::string& warning : all.warnings) {
    print_warning(
        (names_run && !warning.starts_with(run.name) ? run.name + ": " : "").append(warning));
  }
  if (format_.json && npy_path_.empty()) {
    Output output;
    print::write_json({}, all.warnings, /*folds=*/false, output);
  }
  const size_t failures =
      std::ranges::count_if(all.records, is_failed_assert) + all.losses.dropped_asserts;
  if (failures != 0) {
    const bool is_shown =
        !has_goal() && !has_client() && std::ranges::any_of(run.records, is_failed_assert);
    report_error({error_code::kernel_failed, run.name,
                  "the kernel has " + counted(failures, "failed assert") +
                      (is_shown ? "" : describe_first_assert(all.records))});
  } else if (!all.snapshot.ending.empty()) {
    print_error(run.name + ": the prints end early");
  }
}

void PrintView::report_none_found(const std::string& what,
                                  std::initializer_list<const PrintRun*> runs) {
  const PrintRun& first = **runs.begin();
  std::vector<query::ChosenPrints> searched;
  for (const PrintRun* run : runs) {
    searched.push_back({.name = run->name, .all = run->decoded.get(), .records = run->records});
  }
  if (const std::optional<Error> doubt = query::doubt_empty_search(what, searched)) {
    report_error(*doubt);
    return;
  }
  print_note_once(first.name,
                  "there is " + what + " in " + counted(first.records.size(), "record"));
}

void PrintView::show(const PrintRun& run) {
  Output output;
  format_.color = wants_colour(output);
  if (format_.json) {
    print::write_json(run.records, {}, format_.fold, output, run.names());
  } else {
    print::write_text(run.records, format_, output, run.names());
  }
  if (run.records.empty()) {
    print_note_once(run.name, query::explain_no_records(*run.decoded));
  }
  conclude(run);
}

void PrintView::save_array(const PrintRun& run) const {
  conclude(run);
  const auto stack = print::plan_stack(run.records);
  if (!stack) {
    throw Error(error_code::prints_make_no_array, run.name, stack.error());
  }
  Output file(npy_path_);
  if (file.is_terminal()) {
    throw usage_error("--npy would write binary data to the terminal");
  }
  print::write_npy(*stack, run.records, file);
  file.commit();
  if (NpyType::of(stack->type).size != size_of(stack->type)) {
    print_note_once(npy_path_, "NumPy has no " + std::string(name_of(stack->type)) +
                                   ", so it holds the same values as float32");
  }
}

void PrintView::find_non_finite(const PrintRun& run) const {
  const auto place = print::first_non_finite(run.records);
  if (place) {
    Output output;
    output.write(describe_non_finite(*place, {format_.json, palette_for(output), run.names()}));
  }
  conclude(run);
  if (place) {
    throw already_reported();
  }
  report_none_found("no NaN or infinity", {&run});
}

}  // namespace limn::cli
