#include "trace/import/fit_check.h"

#include <fmt/format.h>

#include "base/core/cursor.h"
#include "base/host/error.h"
#include "base/host/text.h"

namespace limn::trace {
namespace {

// Returns how the record contradicts the program, or an empty text if it does not.
std::string find_misfit(const Record& record, Program& program) {
  if (program.splits_instruction(record.address)) {
    return fmt::format("{:#x} is in the middle of an instruction", record.address);
  }
  if (program.is_elsewhere(record.function, record.address)) {
    return fmt::format("{:#x} is in {}, which the program has elsewhere", record.address,
                       record.function);
  }
  const debuginfo::Instruction* known = program.find(record.address);
  if (known == nullptr || !record.bits || known->bytes.empty() ||
      known->bytes.size() > sizeof(uint32_t)) {
    return "";
  }
  const auto bits =
      static_cast<uint32_t>(Cursor(known->bytes, ByteOrder::little).sized(known->bytes.size()));
  if (program.processor().is_same_instruction(program.processor(), *record.bits, bits)) {
    return "";
  }
  return fmt::format("the opcode at {:#x} is {:#x}, but the program has {:#x} ({})", record.address,
                     *record.bits, bits, known->assembly);
}

}  // namespace

void FitCheck::note_misfit(const std::string& problem) {
  if (!tolerates_) {
    throw Error(error_code::log_does_not_fit,
                fmt::format("{}; the log is of another build, or the program was loaded elsewhere",
                            problem));
  }
  first_misfit_ = first_misfit_.empty() ? problem : first_misfit_;
}

void FitCheck::check(const std::string& log, const Record& record,
                     std::span<Program* const> programs) {
  bool is_inside = false;
  for (Program* program : programs) {
    const bool is_here =
        program->find(record.address) != nullptr || program->splits_instruction(record.address);
    // A library may have a function of the same name.
    const std::string problem = is_here ? find_misfit(record, *program) : "";
    if (!problem.empty()) {
      misfits_.insert(record.address);
      note_misfit(fmt::format("{}: does not fit {}: {}", log, program->origin(), problem));
    }
    is_inside = is_inside || is_here;
  }
  if (programs.empty()) {
    return;
  }
  // A boot ROM or a loader runs before the program starts.
  if (is_inside && inside_.empty()) {
    before_start_ = std::exchange(outside_, {});
    first_outside_.clear();
  }
  if (before_start_.contains(record.address)) {
    return;
  }
  (is_inside ? inside_ : outside_).insert(record.address);
  if (!is_inside && first_outside_.empty()) {
    first_outside_ =
        fmt::format("{} has {:#x}, which is not in {}", log, record.address, programs[0]->origin());
  }
}

std::vector<std::string> FitCheck::finish() {
  if (inside_.empty() && !outside_.empty()) {
    note_misfit(fmt::format("{}, and nor is any other of its addresses", first_outside_));
    return {first_misfit_};
  }
  std::vector<std::string> warnings;
  if (!misfits_.empty()) {
    warnings.push_back(fmt::format("{}; in all, {} did not fit", first_misfit_,
                                   counted(misfits_.size(), "instruction")));
  }
  if (!outside_.empty()) {
    warnings.push_back(
        fmt::format("{}; {} of the {} addresses are outside the program: they are a library's, or "
                    "this is another build",
                    first_outside_, outside_.size(), outside_.size() + inside_.size()));
  }
  return warnings;
}

}  // namespace limn::trace
