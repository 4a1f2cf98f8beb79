// Summaries. The input is the fields of a record, behind a head that is right; or else the JSON, or
// an archive.

#include "base/host/error.h"
#include "base/host/string_sink.h"
#include "harness.h"
#include "object/archive.h"
#include "summary/json_format.h"
#include "summary/link/merge.h"
#include "summary/loops/check/findings.h"
#include "summary/loops/verdicts.h"
#include "summary/questions/offload.h"
#include "summary/questions/uses.h"
#include "summary/records/record_fields.h"
#include "summary/records/record_reader.h"

using namespace limn;
using namespace limn::summary;

namespace {

constexpr Index most_asked = 6;

void ask(const Program& program) {
  for (Index index = 0; index < std::min<size_t>(program.functions.size(), most_asked); ++index) {
    callers_of(program, index, /*is_transitive=*/true);
    plan_offload(program, {.function = index});
  }
  for (Index index = 0; index < std::min<size_t>(program.variables.size(), most_asked); ++index) {
    uses_of(program, {.variable = index});
  }
  for (Index index = 0; index < std::min<size_t>(program.members.size(), most_asked); ++index) {
    uses_of(program, {.steps = {{.member = index}}});
    if (!program.variables.empty()) {
      uses_of(program, {.variable = 0, .steps = {{.member = index}}});
    }
  }
  unused_functions(program, /*counts_unreachable=*/true);
  loops::Verdicts(program).survey("");
  loops::check_port(program);
}

void merge_twice(std::string_view fields) {
  const std::string record = std::string(record_mark) + std::to_string(record_version) + " " +
                             std::to_string(fields.size()) + " " +
                             std::to_string(checksum_of(fields)) + "\n" + std::string(fields) +
                             "\n";
  Inputs inputs;
  for (Unit& unit : read_records(record + record).units) {
    inputs.units.push_back({.unit = std::move(unit)});
  }
  const Program program = merge(std::move(inputs));
  ask(program);
  StringSink json;
  write_json(program, json);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text = as_text({data, size});
  if (object::is_archive({data, size})) {
    for (object::ArchiveReader archive({data, size}); archive.next();) {
    }
  } else if (!text.starts_with('{')) {
    merge_twice(text);
  } else {
    try {
      ask(read_json(text, "input"));
    } catch (const Error&) {
      return 0;
    }
  }
  return 0;
}
