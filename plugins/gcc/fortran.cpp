// When it optimises, gfortran rewrites the source before there are any trees: it joins equal calls
// and turns `matmul` into loops. So a copy of the process parses the file without optimising, and
// the real one then compiles it just as it would have. The copy is made as late as it can be: after
// the front end has declared its thousands of built-in functions, and before it reads a statement.

#include "gcc/fortran.h"

#include <debug.h>
#include <diagnostic-core.h>
#include <output.h>
#include <sys/wait.h>

#include "gcc/fortran_source.h"
#include "gcc/fortran_walker.h"

namespace limn::summary::gcc {
namespace {

// What the hooks for debug info hear, since no tree has it.
struct Findings {
  Entities entities{Language::fortran};
  std::vector<tree> constants;
  std::unordered_map<tree, std::vector<std::string>> uses;  // By procedure.
};

std::unique_ptr<Findings> findings;

// For the debugger, a submodule gets its own copy of each constant and each initialised variable of
// its ancestors. They are placed at its first statement.
bool is_copy_for_submodule(tree decl) {
  return is_in_submodule_statement(DECL_SOURCE_LOCATION(decl));
}

void note_constant(tree decl) {
  findings->entities.keep(decl);
  if ((VAR_P(decl) || TREE_CODE(decl) == CONST_DECL) && DECL_INITIAL(decl) != nullptr &&
      !is_copy_for_submodule(decl)) {
    findings->constants.push_back(decl);
  }
}

void note_use(tree decl, tree /*name*/, tree user, bool /*is_child*/, bool /*is_implicit*/) {
  if (TREE_CODE(decl) == NAMESPACE_DECL) {
    findings->entities.keep(user);
    findings->uses[user].emplace_back(name_of(decl));
  }
}

// gfortran adds a C `main`, procedures that copy and free each polymorphic type, and one for all
// the entries of a procedure.
bool is_added(tree function) {
  const std::string_view name = name_of(function);
  return (name == "main" && DECL_ASSEMBLER_NAME(function) == DECL_NAME(function) &&
          DECL_ARGUMENTS(function) != nullptr) ||
         starts_with(name, "__copy_") || starts_with(name, "__deallocate_") || is_part(function);
}

void add_procedures(Entities& entities) {
  std::vector<tree> procedures;
  cgraph_node* node = nullptr;
  FOR_EACH_FUNCTION(node) {
    if (DECL_SAVED_TREE(node->decl) != nullptr && !is_added(node->decl)) {
      procedures.push_back(node->decl);
    }
  }
  const auto order_of = [](tree decl) {
    return std::pair(DECL_SOURCE_LOCATION(decl), DECL_UID(decl));
  };
  std::sort(procedures.begin(), procedures.end(),
            [&](tree left, tree right) { return order_of(left) < order_of(right); });
  for (tree procedure : procedures) {
    FortranWalker walker(entities, entities.function(procedure));
    for (const std::string& module : findings->uses[procedure]) {
      walker.body().use_module(module);
    }
    for (const std::string& module : modules_used_in_part(procedure)) {
      walker.body().use_module(module);
    }
    walker.walk_function(procedure);
  }
}

// A member of a common block has its part of the block's.
tree initial_value_of(tree variable) {
  tree block = block_of(variable);
  if (block == nullptr) {
    return DECL_INITIAL(variable);
  }
  tree all = DECL_INITIAL(block);
  for (unsigned index = 0;
       all != nullptr && TREE_CODE(all) == CONSTRUCTOR && index < CONSTRUCTOR_NELTS(all); ++index) {
    if (CONSTRUCTOR_ELT(all, index)->index == TREE_OPERAND(DECL_VALUE_EXPR(variable), 1)) {
      return CONSTRUCTOR_ELT(all, index)->value;
    }
  }
  return nullptr;
}

tree mark_pointed_to(tree* node, int* /*goes_deeper*/, void* all) {
  Entities& entities = *static_cast<Entities*>(all);
  if (TREE_CODE(*node) == FUNCTION_DECL) {
    entities.unit().function(entities.function(*node)).attributes.add(Attribute::address_taken);
  } else if (VAR_P(*node) && !entities.is_temporary(*node)) {
    entities.unit().variable(entities.variable(*node)).attributes.add(Attribute::escapes);
  }
  return nullptr;
}

void add_variables(Entities& entities) {
  std::vector<tree> variables = findings->constants;
  varpool_node* node = nullptr;
  FOR_EACH_VARIABLE(node) {
    variables.push_back(node->decl);
  }
  std::sort(variables.begin(), variables.end(),
            [](tree left, tree right) { return DECL_UID(left) < DECL_UID(right); });
  for (tree variable : variables) {
    add_bindings(entities, variable);
    // A type's default value may have pointers, and gfortran copies it as bytes.
    if (starts_with(name_of(variable), "__def_init_")) {
      walk_tree_without_duplicates(&DECL_INITIAL(variable), mark_pointed_to, &entities);
    }
    const bool is_block = DECL_CONTEXT(variable) == nullptr ||
                          TREE_CODE(DECL_CONTEXT(variable)) == TRANSLATION_UNIT_DECL;
    if (!entities.is_temporary(variable) && !DECL_EXTERNAL(variable) && !is_block) {
      entities.variable(variable);
    }
  }
  for (size_t done = 0; done < entities.static_variables().size();) {
    const auto [decl, index] = entities.static_variables()[done++];
    tree initial = initial_value_of(decl);
    if (initial != nullptr && !is_descriptor(TREE_TYPE(decl)) &&
        !is_class_container(TREE_TYPE(decl))) {
      FortranWalker(entities, none).walk_initial_value(index, initial);
    }
  }
}

void stop_optimising() {
  optimize = 0;
  optimize_size = 0;
  flag_frontend_optimize = 0;
  flag_frontend_loop_interchange = 0;
  flag_inline_arg_packing = 0;
  flag_stack_arrays = 0;
  flag_protect_parens = 1;
  // Fast arithmetic would fold comparisons and reorder sums.
  flag_finite_math_only = 0;
  flag_unsafe_math_optimizations = 0;
  flag_associative_math = 0;
  flag_reciprocal_math = 0;
  flag_trapping_math = 1;
  flag_signed_zeros = 1;
}

int pipe_from_copy = -1;  // Only the copy has it.

[[noreturn]] void finish_copy() {
  if (seen_error()) {
    _exit(EXIT_FAILURE);
  }
  add_procedures(findings->entities);
  add_variables(findings->entities);
  const std::string record = write_record(std::move(findings->entities).finish());
  FILE* out = fdopen(pipe_from_copy, "w");
  const bool is_written = fwrite(record.data(), record.size(), 1, out) == 1 && fclose(out) == 0;
  _exit(is_written ? EXIT_SUCCESS : EXIT_FAILURE);
}

void prepare_copy() {
  const int nowhere = open("/dev/null", O_WRONLY);
  for (const int descriptor : {STDOUT_FILENO, STDERR_FILENO, fileno(asm_out_file)}) {
    dup2(nowhere, descriptor);
  }
  stop_optimising();
  static gcc_debug_hooks hooks = do_nothing_debug_hooks;
  hooks.early_global_decl = note_constant;
  hooks.imported_module_or_decl = note_use;
  debug_hooks = &hooks;
  debug_info_level = DINFO_LEVEL_NONE;
  findings = std::make_unique<Findings>();
}

std::string read_to_end(int descriptor) {
  std::string text;
  std::array<char, 1 << 16> piece{};
  ssize_t size = 0;
  while ((size = ::read(descriptor, piece.data(), piece.size())) > 0 ||
         (size < 0 && errno == EINTR)) {
    text.append(piece.data(), std::max<ssize_t>(size, 0));
  }
  return text;
}

const gcc_debug_hooks* real_hooks = nullptr;
std::optional<std::string> record_from_copy;  // Only the real process gets it.

// It returns twice: first in the copy, and when that has ended, in the real process.
void make_copy() {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) {
    return;
  }
  fflush(nullptr);
  const pid_t copy = fork();
  if (copy == 0) {
    pipe_from_copy = ends[1];
    prepare_copy();
    return;
  }
  close(ends[1]);
  std::string record = read_to_end(ends[0]);
  close(ends[0]);
  int status = EXIT_FAILURE;
  while (copy > 0 && waitpid(copy, &status, 0) < 0 && errno == EINTR) {
  }
  if (status == 0) {
    record_from_copy = std::move(record);
  }
}

void start_main_file(unsigned line, const char* path) {
  debug_hooks = real_hooks;
  make_copy();
  if (debug_hooks->start_end_main_source_file != 0) {
    debug_hooks->start_source_file(line, path);
  }
}

}  // namespace

std::optional<std::string> parse_and_summarize_fortran(void (*parse_file)()) {
  // The parser's first act is to tell the hooks for debug info of the main file, if they ask.
  static gcc_debug_hooks hooks = *debug_hooks;
  hooks.start_end_main_source_file = 1;
  hooks.start_source_file = start_main_file;
  real_hooks = std::exchange(debug_hooks, &hooks);
  parse_file();
  if (pipe_from_copy >= 0) {
    finish_copy();
  }
  debug_hooks = real_hooks;
  return std::move(record_from_copy);
}

void mark_fortran_trees() {
  if (findings != nullptr) {
    findings->entities.mark_trees();
  }
}

}  // namespace limn::summary::gcc
