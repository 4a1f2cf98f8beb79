#include "debuginfo/from_binary/from_binary.h"

#include <algorithm>

#include "base/core/path.h"
#include "base/host/error.h"
#include "base/host/free_memory.h"
#include "base/host/parallel.h"
#include "debuginfo/from_binary/binary_instructions.h"
#include "debuginfo/from_binary/declarations.h"
#include "debuginfo/from_binary/stubs.h"
#include "debuginfo/from_binary/unit_survey.h"
#include "debuginfo/model/join_kernels.h"

namespace limn::debuginfo {
namespace {

using symbolize::Module;

void check_has_code(const object::ObjectFile& file) {
  const std::string path(file.path);
  if (file.sections.empty()) {
    throw Error(path, "the section headers are gone, so its code cannot be told from data");
  }
  const auto is_stored = [](const object::Section* section) { return !section->stored.empty(); };
  if (!file.code_sections.empty() && std::ranges::none_of(file.code_sections, is_stored)) {
    throw Error(path, "this is a debug file, which has no code; name the program itself");
  }
}

// Loading LLVM and reading the units need nothing from each other. Returns what the survey does.
EntrySet prepare(Analysis& analysis, DeclarationReader& declarations) {
  const Module& module = *analysis.module;
  EntrySet mains;
  run_in_parallel(2, [&](size_t index, size_t /*worker*/) {
    if (index == 0) {
      analysis.disassembler = open_disassembler(module.program());
      analysis.stubs = name_stubs(module.program(), *analysis.disassembler);
      module.symbols().table();
    } else {
      mains = survey_units(module, analysis.selection, declarations);
    }
  });
  return mains;
}

std::vector<Function> list_functions(const Module& module, const CodeMap& map) {
  std::vector<Function> functions(map.functions.size());
  run_in_parallel(functions.size(), [&](size_t index, size_t /*worker*/) {
    const CodeMap::Function& source = map.functions[index];
    Function& function = functions[index];
    function.name = module.names().qualified(*source.name);
    if (source.name->linkage_name() != function.name) {
      function.linkage_name = source.name->linkage_name();
    }
    function.entry = place_of(module.program(), source.entry);
    for (const uint32_t piece : source.pieces) {
      const Range range = map.pieces[piece].range;
      const Place begin = place_of(module.program(), range.begin);
      function.ranges.push_back({.begin = begin, .end = begin.address + range.size()});
    }
  });
  return functions;
}

std::string path_of_unit(const dwarf::CodeUnit& code) {
  const dwarf::Unit* unit = code.full_unit();
  // LTO's units have no source of their own.
  if (unit == nullptr || unit->name().empty() || unit->name().ends_with('>')) {
    return "";
  }
  const std::string_view folder =
      is_absolute_path(unit->name()) ? "" : unit->home().compile_folder();
  // rustc appends `/@/` and the name of its own piece of the crate.
  const std::string_view name = unit->name().substr(0, unit->name().find("/@/"));
  return std::string(folder) + (folder.empty() || folder.ends_with('/') ? "" : "/") +
         std::string(name);
}

// The unit that holds the first task, or else the first function that has a source.
std::string find_source_file(const Analysis& analysis) {
  const Module& module = *analysis.module;
  std::vector<Address> candidates;
  if (analysis.plan.users_main) {
    candidates.push_back(*analysis.plan.users_main);
  }
  if (!analysis.plan.tasks.empty()) {
    candidates.push_back(analysis.plan.tasks[0].address);
  }
  for (const CodeMap::Function& function : analysis.map.functions) {
    candidates.push_back(function.entry);
  }
  ScratchList<symbolize::FrameView> frames(module.arena());
  for (const Address address : candidates) {
    Address limit = 0;
    if (const dwarf::CodeUnit* unit = module.locator().locate(address, limit).unit) {
      const std::string path = path_of_unit(*unit);
      module.resolve(address, frames);
      return path.empty() && !frames.empty() ? std::string(frames.back().file.path) : path;
    }
  }
  return "";
}

void add_starts(const Analysis& analysis, Kernel& kernel) {
  const object::ObjectFile& program = analysis.module->program();
  for (const TaskPlan::Start& task : analysis.plan.tasks) {
    kernel.tasks.push_back({.id = static_cast<int64_t>(kernel.tasks.size()),
                            .name = task.name,
                            .entry = place_of(program, task.address),
                            .status = task.status});
  }
  for (const TaskPlan::Start& handler : analysis.plan.handlers) {
    kernel.handlers.push_back({.name = handler.name, .entry = place_of(program, handler.address)});
  }
}

// The selected functions whose names only the symbol table has: `malloc`, an alias of
// `__libc_malloc`, or an overload named with its parameters.
std::set<uint32_t> find_by_symbol(const Analysis& analysis, std::vector<Function>& candidates) {
  std::set<uint32_t> functions;
  for (const std::string& wanted : analysis.selection.functions) {
    ScratchList<const symbolize::Symbols::Entry*> symbols(analysis.module->arena());
    analysis.module->symbols().find(wanted, symbols);
    for (const symbolize::Symbols::Entry* symbol : symbols) {
      if (const uint32_t function = analysis.map.function_at(symbol->range.begin);
          function != CodeMap::none) {
        functions.insert(function);
        candidates.push_back({.linkage_name = wanted});
      }
    }
  }
  return functions;
}

// Returns the selected functions, and notes which they are.
std::vector<Function> select_functions(std::vector<Function> all,
                                       const std::set<uint32_t>& by_symbol, Analysis& analysis,
                                       EntrySet& shown) {
  std::vector<Function> selected;
  for (size_t index = 0; index < all.size(); ++index) {
    const bool is_selected = by_symbol.contains(index) ||
                             analysis.selection.wants(all[index].name, all[index].linkage_name);
    analysis.is_selected.push_back(is_selected);
    if (is_selected) {
      shown.insert(analysis.map.functions[index].debug_entry);
      selected.push_back(std::move(all[index]));
    }
  }
  return selected;
}

// Adds the functions that the selection had to choose from to `candidates`.
Kernel analyse(const Module& module, const Selection& selection,
               std::vector<Function>& candidates) {
  check_has_code(module.program());
  const auto analysis = std::make_shared<Analysis>();
  analysis->module = &module;
  analysis->selection = selection;
  const ReleasingSections releasing(module);
  DeclarationReader declarations(module, analysis->pool, selection.functions.empty());
  const EntrySet mains = prepare(*analysis, declarations);
  if (const std::string shortfall = analysis->disassembler->shortfall(); !shortfall.empty()) {
    module.environment().reporter.report(Severity::warning, module.program().path, shortfall);
  }
  analysis->map = map_code(module);

  Kernel kernel{.storage = analysis,
                .ucid = "0",
                .parameters = Parameters(),
                .ir_passes = std::vector<IrPass>()};
  EntrySet shown;
  std::vector<Function> all = list_functions(module, analysis->map);
  if (!selection.functions.empty()) {
    candidates.insert(candidates.end(), all.begin(), all.end());
  }
  kernel.functions =
      select_functions(std::move(all), find_by_symbol(*analysis, candidates), *analysis, shown);
  const CodeReader& reader = analysis->reader.emplace(module.program(), *analysis->disassembler);
  run_in_parallel(2, [&](size_t index, size_t /*worker*/) {
    if (index == 0) {
      kernel.declarations = declarations.finish(shown);
    } else {
      analysis->flow = trace_control_flow(analysis->map, reader, module.program().machine);
    }
  });
  analysis->plan = plan_tasks(module, analysis->map, analysis->flow, mains);
  add_starts(*analysis, kernel);
  kernel.arch = analysis->pool.keep(analysis->disassembler->arch());
  kernel.source_file = analysis->pool.keep(selection.paths.apply(find_source_file(*analysis)));
  kernel.instructions = make_binary_instructions(analysis);
  return kernel;
}

}  // namespace

Kernel kernel_from_binary(std::span<const Module* const> modules, const Selection& selection) {
  std::vector<Kernel> kernels;
  std::vector<Function> candidates;
  for (const Module* module : modules) {
    if (const Expected<void> is_elf = object::require_elf(module->program()); !is_elf) {
      throw error_in(std::string(module->program().path), is_elf.error());
    }
    kernels.push_back(analyse(*module, selection, candidates));
  }
  return_free_memory();
  selection.check_against(candidates, modules.front()->program().path);
  return join_kernels(std::move(kernels));
}

}  // namespace limn::debuginfo
