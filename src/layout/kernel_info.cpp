#include "layout/kernel_info.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/host/error.h"
#include "base/host/text.h"
#include "debuginfo/from_binary/from_binary.h"
#include "rundir/kernel_file.h"

namespace limn::layout {
namespace {

constexpr uint64_t least_stack_size = 64;

void check_fits(const object::ObjectFile& file, const KernelPlan& plan, uint32_t memory) {
  if (const uint64_t size = rundir::data_size_of(file); size + least_stack_size > memory) {
    throw Error(plan.sources[0].string(),
                fmt::format("its variables take {}, and a tile has {} for "
                            "them and the stack; raise `memory` under [grid]",
                            counted(size, "byte"), memory));
  }
}

std::map<std::string_view, std::set<uint32_t>> lines_with_code(const debuginfo::Kernel& kernel) {
  std::map<std::string_view, std::set<uint32_t>> lines;
  debuginfo::Batch batch;
  for (size_t index = 0; index < kernel.instructions->batch_count(); ++index) {
    kernel.instructions->read(index, batch);
    for (const debuginfo::Instruction& instruction : batch.instructions) {
      for (const debuginfo::Frame& frame : instruction.chain.frames) {
        lines[frame.file].insert(frame.line);
      }
    }
  }
  return lines;
}

debuginfo::SourceLines read_sources(const debuginfo::Kernel& kernel,
                                    const std::vector<std::string>& inputs,
                                    debuginfo::SourceFiles& sources) {
  debuginfo::SourceLines all;
  for (const auto& [path, numbers] : lines_with_code(kernel)) {
    const bool is_input = std::ranges::any_of(inputs, [&](const std::string& input) {
      std::error_code error;
      return std::filesystem::equivalent(input, path, error);
    });
    for (const debuginfo::SourceLine& line : sources.lines_of(path)) {
      if (is_input || numbers.contains(line.number)) {
        all[path].push_back(line);
      }
    }
  }
  return all;
}

}  // namespace

KernelInfo describe_kernel(const std::string& elf, const KernelPlan& plan, uint32_t memory,
                           const std::vector<std::string>& inputs,
                           debuginfo::SourceFiles& sources) {
  auto session = symbolize::Session::open(elf, {});
  if (!session) {
    throw Error(session.error());
  }
  const symbolize::Module* module = &(*session)->module();
  check_fits(module->program(), plan, memory);
  KernelInfo info{.session = std::move(*session),
                  .debug_info = debuginfo::kernel_from_binary({&module, 1}, {}),
                  .map = rundir::map_kernel(*module, plan.sources)};
  info.debug_info.parameters.emplace(plan.parameters.begin(), plan.parameters.end());
  info.debug_info.source_lines = read_sources(info.debug_info, inputs, sources);
  return info;
}

}  // namespace limn::layout
