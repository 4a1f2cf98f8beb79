#include <limn/debug.hpp>

#include <cstdio>

struct Parser {
  limn::debug::Backtrace where() {
    return limn::debug::capture();  // where
  }
};

int main() {
  Parser parser;
  const auto trace = parser.where();  // main
  const auto frames = trace.frames();
  for (const auto& frame : frames) {
    std::puts(frame.to_string().c_str());
  }
  if (!frames.empty()) {
    LIMN_ASSERT(frames.back().function == "main", "the outermost call");
  }
  LIMN_ASSERT(!trace.truncated());
  limn::debug::output("done");
  if (limn::debug::is_debugger_attached()) {
    limn::debug::output("\u00e9\U0001f600" + std::string(5000, 'x'));
    limn::debug::breakpoint();
  }
}
