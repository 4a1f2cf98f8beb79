#pragma once

#include <vector>

#include "symbolize/session.h"

// Works out all of a module's answers, a slice of its addresses at a time.
namespace limn::symbolize::index {

struct SurveyedPosition {
  dwarf::SourceFile file;
  uint32_t line = 0;
  uint32_t column = 0;
  uint32_t discriminator = 0;
};

// A real function, or a call that is inlined into another call.
struct SurveyedCall {
  const FunctionName* function = nullptr;
  uint32_t caller = 0;        // 1 more than its index, or 0.
  SurveyedPosition position;  // In the caller.
  dwarf::SourceFile defining_file;
  uint32_t defining_line = 0;
  std::optional<uint64_t> start;  // An inlined call's counts from the real function's.
};

struct SurveyedFrame {
  uint32_t call = 0;  // 1 more than its index, or 0 where nothing is known.
  SurveyedPosition position;
};

// Addresses in a row that have one answer.
struct SurveyedRow {
  uint64_t length = 0;
  SurveyedFrame innermost;
  uint32_t extras = 0;  // 1 more than their index, or 0.
};

struct RowExtras {
  std::string reason;
  std::vector<SurveyedFrame> folded;
};

struct Survey {
  std::vector<SurveyedCall> calls;  // Each comes after its caller.
  std::vector<SurveyedRow> rows;
  std::vector<RowExtras> extras;
};

// Returns where slices start that are each a little work. The first starts at 0, and each reaches
// to the next.
std::vector<Address> cut_into_slices(const Module& module);

// Replaces the contents of `survey`. An `end` of 0 stands for the end of all addresses.
void survey_slice(const Session& session, Address first, Address end, Survey& survey);

}  // namespace limn::symbolize::index
