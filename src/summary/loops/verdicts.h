#pragma once

#include "summary/loops/clauses.h"
#include "summary/questions/names.h"

// The questions about a program's loops.
namespace limn::summary::loops {

struct Verdict {
  // What a directive can take it as.
  enum class Construct : uint8_t {
    none,
    loop,    // It is a `do` or a `for` with one index and a plain limit.
    region,  // It is another Fortran statement, which OpenACC's `kernels` can enclose.
  };

  Code code;
  SourceLine line;
  uint32_t depth = 0;  // How many of its function's loops it is within.
  Construct construct = Construct::none;
  Judgement judgement;
  Clauses clauses;  // They are empty unless it is parallel.
};

// It keeps what it has worked out. The program outlives it. The paths within a verdict last only
// until the next question.
class Verdicts {
 public:
  explicit Verdicts(const Program& program) : outlines_(program), overlaps_(outlines_) {}

  const Program& program() const { return outlines_.program(); }

  Verdict of(Code loop);

  // Returns those of all loops, or of one source's, by place. Throws `Error` if the summary has no
  // such source.
  std::vector<Verdict> survey(std::string_view source);

  // Returns those of one function's loops, in the order of its statements.
  std::vector<Verdict> of_function(Index function);

 private:
  Outlines outlines_;
  Overlaps overlaps_;
  std::unique_ptr<History> history_;  // That of the function which was last asked about.
};

}  // namespace limn::summary::loops
