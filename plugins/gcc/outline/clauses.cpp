// The outliner's part for OpenMP and OpenACC.

#include <gomp-constants.h>

#include "gcc/outline/outliner.h"

namespace limn::summary::gcc {
namespace {

// The other kinds are for the pointers and descriptors that go with the data.
std::string_view name_of_mapping(tree clause) {
  switch (OMP_CLAUSE_MAP_KIND(clause)) {
    case GOMP_MAP_ALLOC:
    case GOMP_MAP_FORCE_ALLOC:
    case GOMP_MAP_DEVICE_RESIDENT:
      return "create";
    case GOMP_MAP_TO:
    case GOMP_MAP_FORCE_TO:
      return "copyin";
    case GOMP_MAP_FROM:
    case GOMP_MAP_FORCE_FROM:
      return "copyout";
    case GOMP_MAP_TOFROM:
    case GOMP_MAP_FORCE_TOFROM:
      return "copy";
    case GOMP_MAP_ALWAYS_TO:
      return "always copyin";
    case GOMP_MAP_ALWAYS_FROM:
      return "always copyout";
    case GOMP_MAP_ALWAYS_TOFROM:
      return "always copy";
    case GOMP_MAP_FORCE_PRESENT:
      return "present";
    case GOMP_MAP_FORCE_DEVICEPTR:
      return "deviceptr";
    case GOMP_MAP_DELETE:
    case GOMP_MAP_RELEASE:
      return "delete";
    default:
      return "";
  }
}

std::string_view name_of_clause(tree clause) {
  switch (OMP_CLAUSE_CODE(clause)) {
    case OMP_CLAUSE_MAP:
      return name_of_mapping(clause);
    case OMP_CLAUSE_TO:
      return "copyin";
    case OMP_CLAUSE_FROM:
      return "copyout";
    case OMP_CLAUSE_IS_DEVICE_PTR:
      return "deviceptr";
    case OMP_CLAUSE_DEFAULT:
      switch (OMP_CLAUSE_DEFAULT_KIND(clause)) {
        case OMP_CLAUSE_DEFAULT_PRESENT:
          return "default present";
        case OMP_CLAUSE_DEFAULT_PRIVATE:
        case OMP_CLAUSE_DEFAULT_FIRSTPRIVATE:
          return "default private";
        default:
          return "";
      }
    default:
      const std::string_view name = omp_clause_code_name[OMP_CLAUSE_CODE(clause)];
      return is_one_of(name, {"private", "firstprivate", "lastprivate", "reduction", "in_reduction",
                              "linear", "shared", "seq", "auto", "independent", "ordered",
                              "safelen", "defaultmap"})
                 ? name
                 : "";
  }
}

// `oacc_enter_data` is `acc enter data`.
std::string name_of_directive(tree node) {
  std::string name = get_tree_code_name(TREE_CODE(node));
  std::replace(name.begin(), name.end(), '_', ' ');
  return starts_with(name, "oacc") ? name.substr(1) : name;
}

}  // namespace

void Outliner::add_clause(tree clause) {
  const std::string_view name = name_of_clause(clause);
  // A component's descriptor is mapped along with its array.
  if (name.empty() ||
      (OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_MAP && entities_.is_fortran() &&
       !DECL_P(OMP_CLAUSE_DECL(clause)) && is_descriptor(TREE_TYPE(OMP_CLAUSE_DECL(clause))))) {
    return;
  }
  const Node node = out_.open(Op::clause, 0, name);
  if (omp_clause_num_ops[OMP_CLAUSE_CODE(clause)] == 0 ||
      OMP_CLAUSE_CODE(clause) > OMP_CLAUSE__CACHE_) {
    return;
  }
  tree named = OMP_CLAUSE_DECL(clause);
  const int64_t kind = DECL_P(named) ? kind_of(TREE_TYPE(named)) : 0;
  if ((kind & loaded::reference) != 0 ||
      (is_one_of(name, {"deviceptr", "present"}) && (kind & loaded::pointer) != 0)) {
    add_all(Op::target, {named});
  } else {
    add_place(named);
  }
}

void Outliner::add_directive_loop(tree directive, int level) {
  tree starts = OMP_FOR_INIT(directive);
  if (starts == nullptr || level == TREE_VEC_LENGTH(starts)) {
    add(OMP_FOR_BODY(directive));
    return;
  }
  // A `tile` or an `unroll` within it has this loop.
  if (TREE_VEC_ELT(starts, level) == nullptr) {
    add_directive_loop(directive, level + 1);
    return;
  }
  const Node block = out_.open(Op::block);
  add(TREE_VEC_ELT(starts, level));
  const Node loop = out_.open(Op::loop, out_.number_of_part(TREE_VEC_ELT(starts, level)));
  add(TREE_VEC_ELT(OMP_FOR_COND(directive), level));
  add_directive_loop(directive, level + 1);
  add(TREE_VEC_ELT(OMP_FOR_INCR(directive), level));
}

void Outliner::add_atomic(tree node) {
  const Node directive = out_.open(Op::directive, out_.number_of_part(node), "omp atomic");
  out_.add(Op::block);
  const auto place = [&] { add_all(Op::target, {operand(node, 0)}); };
  tree type = TREE_TYPE(TREE_TYPE(operand(node, 0)));
  const Node block = out_.open(Op::block);
  if (TREE_CODE(node) != OMP_ATOMIC_READ) {
    add_assignment(place, type, operand(node, 1));
  }
  if (TREE_CODE(node) != OMP_ATOMIC) {
    const Node opaque = out_.open(Op::opaque);
    add_access(place, type, Op::load);
    out_.add(Op::varying);
  }
}

bool Outliner::add_if_directive(tree node) {
  const tree_code code = TREE_CODE(node);
  if (code < OACC_PARALLEL || code > OMP_ATOMIC_CAPTURE_NEW) {
    return false;
  }
  if (is_structured_block(node)) {
    add(operand(node, 0));
    return true;
  }
  if (!variants_of_directive(node).empty()) {
    out_.add(Op::unknown, 0, "a metadirective");
    return true;
  }
  if (code >= OMP_ATOMIC) {
    add_atomic(node);
    return true;
  }
  const std::string name = name_of_directive(node);
  const bool has_loops = is_one_of(name, {"omp for", "omp simd", "omp distribute", "omp taskloop",
                                          "omp loop", "omp tile", "omp unroll", "acc loop"});
  tree clauses = nullptr;
  tree body = nullptr;
  for (int index = 0; index < std::min(TREE_OPERAND_LENGTH(node), 2); ++index) {
    tree part = operand(node, index);
    if (part != nullptr) {
      (TREE_CODE(part) == OMP_CLAUSE ? clauses : body) = part;
    }
  }
  const Node block = out_.open(Op::block);
  add(has_loops ? OMP_FOR_PRE_BODY(node) : nullptr);
  const Node directive = out_.open(Op::directive, out_.number_of_part(node), name);
  {
    const Node list = out_.open(Op::block);
    for (tree each = clauses; each != nullptr; each = OMP_CLAUSE_CHAIN(each)) {
      add_clause(each);
    }
    if (has_loops && OMP_FOR_INIT(node) != nullptr) {
      out_.add(Op::clause, TREE_VEC_LENGTH(OMP_FOR_INIT(node)), "collapse");
    }
  }
  if (has_loops) {
    add_directive_loop(node, 0);
  } else {
    add(body);
  }
  return true;
}

}  // namespace limn::summary::gcc
