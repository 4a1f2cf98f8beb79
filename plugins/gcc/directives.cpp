// The walker's part for OpenMP and OpenACC.

#include "gcc/walker.h"

namespace limn::summary::gcc {
namespace {

struct Directive {
  // Where its body and its clauses are.
  enum class Form : uint8_t { block, bare_block, loops, alone, atomic };

  std::string_view name;
  Form form;
};

// By the names of GCC's codes, since the versions differ in which they have.
std::optional<Directive> directive_called(std::string_view code) {
  using Form = Directive::Form;
  static const std::map<std::string_view, Directive> directives = {
      {"oacc_parallel", {"parallel", Form::block}},
      {"oacc_kernels", {"kernels", Form::block}},
      {"oacc_serial", {"serial", Form::block}},
      {"oacc_data", {"data", Form::block}},
      {"oacc_host_data", {"host_data", Form::block}},
      {"oacc_loop", {"loop", Form::loops}},
      {"oacc_cache", {"cache", Form::alone}},
      {"oacc_declare", {"declare", Form::alone}},
      {"oacc_enter_data", {"enter data", Form::alone}},
      {"oacc_exit_data", {"exit data", Form::alone}},
      {"oacc_update", {"update", Form::alone}},
      {"omp_parallel", {"parallel", Form::block}},
      {"omp_task", {"task", Form::block}},
      {"omp_for", {"for", Form::loops}},
      {"omp_simd", {"simd", Form::loops}},
      {"omp_distribute", {"distribute", Form::loops}},
      {"omp_taskloop", {"taskloop", Form::loops}},
      {"omp_loop", {"loop", Form::loops}},
      {"omp_tile", {"tile", Form::loops}},
      {"omp_unroll", {"unroll", Form::loops}},
      {"omp_teams", {"teams", Form::block}},
      {"omp_target_data", {"target data", Form::block}},
      {"omp_target", {"target", Form::block}},
      {"omp_sections", {"sections", Form::block}},
      {"omp_ordered", {"ordered", Form::block}},
      {"omp_critical", {"critical", Form::block}},
      {"omp_single", {"single", Form::block}},
      {"omp_scope", {"scope", Form::block}},
      {"omp_taskgroup", {"taskgroup", Form::block}},
      {"omp_masked", {"masked", Form::block}},
      {"omp_scan", {"scan", Form::block}},
      {"omp_section", {"section", Form::bare_block}},
      {"omp_master", {"master", Form::bare_block}},
      {"omp_target_update", {"target update", Form::alone}},
      {"omp_target_enter_data", {"target enter data", Form::alone}},
      {"omp_target_exit_data", {"target exit data", Form::alone}},
      {"omp_atomic", {"atomic", Form::atomic}},
      {"omp_atomic_read", {"atomic", Form::atomic}},
      {"omp_atomic_capture_old", {"atomic", Form::atomic}},
      {"omp_atomic_capture_new", {"atomic", Form::atomic}}};
  const auto found = directives.find(code);
  return found != directives.end() ? std::optional(found->second) : std::nullopt;
}

// Returns whether the next directive within it is a part of the same one.
bool is_combined(tree directive, Directive::Form form) {
  switch (TREE_CODE(directive)) {
    case OMP_TARGET:  // NOLINT(bugprone-branch-clone): the three macros happen to read one bit.
      return OMP_TARGET_COMBINED(directive);
    case OMP_TEAMS:
      return OMP_TEAMS_COMBINED(directive);
    case OMP_PARALLEL:
      return OMP_PARALLEL_COMBINED(directive);
    default:
      return form == Directive::Form::loops && OMP_FOR_INIT(directive) == nullptr;
  }
}

tree add_variable_to(tree* node, int* /*goes_deeper*/, void* variables) {
  if (VAR_P(*node)) {
    static_cast<std::vector<tree>*>(variables)->push_back(*node);
  }
  return nullptr;
}

}  // namespace

// The bounds of all the loops of a directive are worked out before it, into temporaries.
void Walker::read_bounds_again(tree expression) {
  std::vector<tree> variables;
  std::unordered_set<tree> seen;
  walk_tree_without_duplicates(&expression, add_variable_to, &variables);
  const bool kept_line = std::exchange(keeps_line_, true);
  while (!variables.empty()) {
    const auto found = definitions_.find(variables.back());
    variables.pop_back();
    if (found != definitions_.end() && seen.insert(found->first).second) {
      tree value = found->second;
      evaluate(value);
      walk_tree_without_duplicates(&value, add_variable_to, &variables);
    }
  }
  keeps_line_ = kept_line;
}

void Walker::walk_clauses(tree clauses) {
  for (tree clause = clauses; clause != nullptr; clause = OMP_CLAUSE_CHAIN(clause)) {
    const omp_clause_code code = OMP_CLAUSE_CODE(clause);
    tree first = omp_clause_num_ops[code] != 0 ? OMP_CLAUSE_OPERAND(clause, 0) : nullptr;
    if (first != nullptr && code <= OMP_CLAUSE__CACHE_) {
      body_.refer_to(locate(first));
    } else {
      evaluate(first);
    }
    // These are the initializer and the combiner of a `declare reduction`.
    if (code == OMP_CLAUSE_REDUCTION || code == OMP_CLAUSE_IN_REDUCTION ||
        code == OMP_CLAUSE_TASK_REDUCTION) {
      const bool kept_line = std::exchange(keeps_line_, true);
      evaluate(OMP_CLAUSE_REDUCTION_INIT(clause));
      evaluate(OMP_CLAUSE_REDUCTION_MERGE(clause));
      keeps_line_ = kept_line;
    }
  }
}

// GCC chooses among a function's variants only later, so each counts as called.
void Walker::add_variant_calls(tree callee, const Call& call) {
  constexpr const char* name = "omp declare variant base";
  for (tree each = lookup_attribute(name, DECL_ATTRIBUTES(callee)); each != nullptr;
       each = lookup_attribute(name, TREE_CHAIN(each))) {
    tree variant = TREE_PURPOSE(TREE_VALUE(each));
    if (variant != nullptr && TREE_CODE(variant) == FUNCTION_DECL) {
      Call added = call;
      added.callee = entities_.function(variant);
      body_.add_call(std::move(added));
    }
  }
}

// Of a combined directive, only the innermost part has the loops.
void Walker::walk_directive_loops(tree directive) {
  // gfortran works out the bounds before the directive.
  BodyBuilder::Mark header =
      entities_.is_fortran() ? body_.mark_before(body_.line()) : body_.mark();
  evaluate(OMP_FOR_PRE_BODY(directive));
  const int count =
      OMP_FOR_INIT(directive) != nullptr ? TREE_VEC_LENGTH(OMP_FOR_INIT(directive)) : 0;
  const uint32_t line = body_.line();
  int opened = 0;
  for (int index = 0; index < count; ++index) {
    // A `tile` or an `unroll` within it has this loop.
    if (TREE_VEC_ELT(OMP_FOR_INIT(directive), index) == nullptr) {
      continue;
    }
    ++opened;
    body_.move_to(
        line_of_directive_loop(TREE_VEC_ELT(OMP_FOR_COND(directive), index), body_.line()));
    evaluate(TREE_VEC_ELT(OMP_FOR_INIT(directive), index));
    body_.open_loop(TREE_VEC_ELT(OMP_FOR_INIT(directive), index), header);
    evaluate(TREE_VEC_ELT(OMP_FOR_COND(directive), index));
    evaluate(TREE_VEC_ELT(OMP_FOR_INCR(directive), index));
    if (index != 0) {
      for (tree part :
           {OMP_FOR_INIT(directive), OMP_FOR_COND(directive), OMP_FOR_INCR(directive)}) {
        read_bounds_again(TREE_VEC_ELT(part, index));
      }
    }
    header = body_.mark();
  }
  body_.move_to(line);
  evaluate(OMP_FOR_BODY(directive));
  for (int index = 0; index < opened; ++index) {
    close_loop();
  }
}

bool Walker::walk_directive(tree node) {
  const tree_code code = TREE_CODE(node);
  if (code < OACC_PARALLEL || code > OMP_ATOMIC_CAPTURE_NEW) {
    return false;
  }
  for (tree part : variants_of_directive(node)) {
    evaluate(part);
  }
  const std::optional<Directive> directive = directive_called(get_tree_code_name(code));
  if (!directive) {
    return false;
  }
  const bool is_do = code == OMP_FOR && entities_.is_fortran();
  // OpenACC's `atomic` has OpenMP's code.
  const bool is_acc = starts_with(get_tree_code_name(code), "oacc") ||
                      (directive->form == Directive::Form::atomic && flag_openmp == 0);
  const std::string name(is_do ? "do" : directive->name);
  const Nested nested(body_,
                      continues_directive_ ? body_.region_line() : line_of_directive(node, name));
  body_.open_region(node, is_acc, name);
  continues_directive_ = is_combined(node, directive->form);
  switch (directive->form) {
    case Directive::Form::block:
      walk_clauses(TREE_OPERAND(node, 1));
      evaluate(TREE_OPERAND(node, 0));
      break;
    case Directive::Form::bare_block:
      evaluate(TREE_OPERAND(node, 0));
      break;
    case Directive::Form::loops:
      walk_clauses(OMP_FOR_CLAUSES(node));
      walk_directive_loops(node);
      break;
    case Directive::Form::alone:
      walk_clauses(TREE_OPERAND(node, 0));
      break;
    case Directive::Form::atomic: {
      tree address = TREE_OPERAND(node, 0);
      const Place place = TREE_CODE(address) == ADDR_EXPR ? locate(TREE_OPERAND(address, 0))
                                                          : dereference(evaluate(address));
      if (code == OMP_ATOMIC_READ) {
        body_.access(place, Access::Kind::read);
      } else {
        body_.store(place, evaluate(TREE_OPERAND(node, 1)));
      }
    }
  }
  continues_directive_ = false;
  body_.close_region();
  return true;
}

// The parser has made calls of these already.
bool Walker::add_runtime_directive(std::string_view function) {
  for (const std::string_view mark : {"__builtin_GOMP_", "__builtin_GOACC_"}) {
    if (starts_with(function, mark)) {
      std::string name(function.substr(mark.size()));
      std::replace(name.begin(), name.end(), '_', ' ');
      body_.open_region(nullptr, mark == "__builtin_GOACC_", name);
      body_.close_region();
      return true;
    }
  }
  return false;
}

}  // namespace limn::summary::gcc
