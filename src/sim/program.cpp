#include "sim/program.h"

#include "base/host/text.h"

namespace limn::sim {
namespace {

std::vector<Address> function_starts(const symbolize::Module& module) {
  std::vector<Address> starts;
  for (const symbolize::Symbols::Entry& symbol : module.symbols().table().entries()) {
    if (symbol.is_code) {
      starts.push_back(symbol.range.begin);
    }
  }
  return starts;
}

}  // namespace

Program::Program(std::unique_ptr<symbolize::Session> session, rundir::KernelMap map)
    : session_(std::move(session)),
      file_(module().program()),
      map_(std::move(map)),
      tasks_(debuginfo::read_declared_tasks(module().program())),
      code_(file_, function_starts(module())),
      marks_(module(), file_, code_),
      quick_code_(code_, marks_),
      maths_functions_(module(), marks_) {}

std::string Program::name_at(Address address) const {
  ScratchList<symbolize::FrameView> frames(module().arena());
  module().resolve(address, frames);
  return frames.empty() || frames.back().function == nullptr
             ? to_hex(address)
             : std::string(module().names().qualified(*frames.back().function));
}

}  // namespace limn::sim
