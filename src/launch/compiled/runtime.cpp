#include "launch/compiled/runtime.h"

#include <algorithm>
#include <ranges>

#include "base/host/element.h"
#include "base/host/error.h"
#include "base/host/strides.h"
#include "launch/compiled/program.h"

namespace limn::launch {
namespace {

ComputedFunction find_computed(const ComputedCall& call, const engine::Place& place) {
  ComputedFunction computed{.function = engine::LibraryFunction::find(call.name)};
  if (!computed.function && !call.name.empty()) {
    throw Error({place.file, place.line}, "Limn does not have the function " + call.name);
  }
  for (const std::string& text : call.types) {
    const std::optional<engine::Type> type = engine::Type::parse(text);
    if (!type) {
      throw Error({place.file, place.line}, "Limn cannot compute with the type " + text);
    }
    computed.operands.push_back(type->scalar);
  }
  computed.result = computed.operands.back();
  computed.operands.pop_back();
  return computed;
}

// Returns the arguments as `KernelEntry` wants them, a word for each.
std::vector<uint64_t> words_for(const Program& program) {
  using enum KernelParameter::Role;
  const engine::Job& job = program.frame.job();
  const engine::GridPoint id = engine::program_id_of(program.frame.program(), job.grid);
  std::vector<uint64_t> words;
  for (size_t index = 0; index < job.arguments.size(); ++index) {
    const KernelParameter& parameter = program.launch.kernel.parameters[index];
    const uint64_t bits = job.arguments[index];
    if (parameter.is_array) {
      const std::vector<uint64_t> shape =
          parameter.shape_for(job.tensors[engine::tensor_of(bits)].shape);
      words.insert(words.end(), {bits, bits, 0});
      std::ranges::copy(shape, std::back_inserter(words));
      std::ranges::copy(row_major_strides(shape, 1), std::back_inserter(words));
    } else if (parameter.role == grid_size || parameter.role == program_id) {
      words.push_back((parameter.role == grid_size ? job.grid : id)[parameter.axis]);
    } else {
      words.push_back(bits);
    }
  }
  return words;
}

void run_core(Program& program, KernelEntry entry, uint32_t number, std::vector<uint64_t> words) {
  std::vector<void*> addresses;
  std::ranges::transform(words, std::back_inserter(addresses),
                         [](uint64_t& word) { return &word; });
  this_core() = {.program = &program, .number = number};
  entry(addresses.data());
}

void run_program(Program& program) {
  const CompiledKernel& kernel = program.launch.kernel;
  const uint32_t number = program.frame.program();
  const std::vector<uint64_t> words = words_for(program);
  program.launch.witness.note_place(number, 0);
  if (kernel.cores_of_a_program() == 2) {
    program.pair.run([&] { run_core(program, kernel.cube, (2 * number) + cube_core, words); },
                     [&] { run_core(program, kernel.vector, (2 * number) + vector_core, words); });
  } else {
    const KernelEntry single = kernel.cube != nullptr ? kernel.cube : kernel.vector;
    run_core(program, kernel.whole != nullptr ? kernel.whole : single, number, words);
  }
  program.buffers.finish_atomic();
  program.launch.has_one_ended = true;
}

// The step is repeated for as long as its program waits.
class ProgramStep {
 public:
  explicit ProgramStep(LaunchState launch) : launch_(std::move(launch)) {}

  void run(engine::Frame& frame) {
    const auto [found, is_new] = programs_.try_emplace(frame.program(), launch_, frame);
    Program& program = found->second;
    if (!launch_.kernel.may_wait) {
      run_program(program);
    } else if (is_new) {
      program.coroutine.emplace([&] { run_program(program); });
    }
    if (program.coroutine && !program.coroutine->resume()) {
      frame.repeat(0);
    } else {
      programs_.erase(found);
    }
  }

 private:
  LaunchState launch_;
  std::map<uint32_t, Program> programs_;
};

}  // namespace

Core& this_core() {
  thread_local Core core;
  return core;
}

void act_at(engine::Site site, FunctionRef<void(Program&)> work) {
  Program& program = *this_core().program;
  Witness& witness = program.launch.witness;
  this_core().site = site;
  program.frame.set_site(site);
  witness.note_place(program.frame.program(), site);
  try {
    work(program);
  } catch (engine::Finding& finding) {
    const auto warnings = std::views::values(program.frame.worker().warnings);
    witness.end({.failure = std::move(finding), .warnings = {warnings.begin(), warnings.end()}});
  } catch (const std::bad_alloc&) {
    witness.end({.failure = program.frame.make_finding("", {}, 0, "has run out of memory")});
  }
}

engine::Kernel as_engine_kernel(const CompiledKernel& kernel, Witness& witness) {
  engine::Kernel result{.name = kernel.name,
                        .labels = {0},
                        .places = kernel.places,
                        .runs_in_order = true,
                        .writes_by_address = kernel.writes_by_address};
  for (const KernelParameter& parameter : kernel.parameters) {
    const bool is_own = parameter.role == KernelParameter::Role::own;
    result.parameters.push_back({.is_written = is_own && parameter.is_written});
    if (is_own && parameter.is_array && (parameter.is_written || kernel.writes_by_address)) {
      result.smallest_write = std::min<uint64_t>(result.smallest_write, size_of(parameter.element));
    }
  }
  LaunchState launch{.kernel = kernel, .witness = witness};
  for (const ComputedCall& call : kernel.computed_calls) {
    launch.functions.push_back(find_computed(call, kernel.places[call.site]));
  }
  const auto step = std::make_shared<ProgramStep>(std::move(launch));
  result.steps.push_back({.run = [step](engine::Frame& frame) { step->run(frame); }});
  return result;
}

void* find_runtime_function(std::string_view name) {
  name.remove_prefix(name.starts_with(interface_prefix) ? interface_prefix.size() : 0);
  void* hook = find_hook(name);
  return hook != nullptr ? hook : find_debug_function(name);
}

}  // namespace limn::launch
