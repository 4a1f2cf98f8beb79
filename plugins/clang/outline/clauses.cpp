// The outliner's part for OpenMP.

#include <clang/AST/OpenMPClause.h>
#include <clang/AST/StmtOpenMP.h>

#include "clang/outline/outliner.h"

namespace limn::summary::clang_plugin {
namespace {

using clang::dyn_cast;

std::string name_of_mapping(const clang::OMPMapClause& clause) {
  const std::string always =
      llvm::is_contained(clause.getMapTypeModifiers(), clang::OMPC_MAP_MODIFIER_always) ? "always "
                                                                                        : "";
  switch (clause.getMapType()) {
    case clang::OMPC_MAP_alloc:
      return "create";
    case clang::OMPC_MAP_to:
      return always + "copyin";
    case clang::OMPC_MAP_from:
      return always + "copyout";
    case clang::OMPC_MAP_delete:
    case clang::OMPC_MAP_release:
      return "delete";
    default:
      return always + "copy";
  }
}

std::string name_of_clause(const clang::OMPClause& clause) {
  if (const auto* map = dyn_cast<clang::OMPMapClause>(&clause)) {
    return name_of_mapping(*map);
  }
  const std::string name = llvm::omp::getOpenMPClauseName(clause.getClauseKind()).str();
  if (name == "to" || name == "from") {
    return name == "to" ? "copyin" : "copyout";
  }
  if (name == "is_device_ptr") {
    return "deviceptr";
  }
  return llvm::is_contained({"private", "firstprivate", "lastprivate", "reduction", "in_reduction",
                             "linear", "shared", "ordered", "safelen", "defaultmap"},
                            name)
             ? name
             : "";
}

}  // namespace

// It writes a node for each variable.
void Outliner::add_clauses(const clang::OMPClause& clause) {
  const std::string name = name_of_clause(clause);
  if (name == "ordered" || name == "safelen" || name == "defaultmap") {
    out_.add(Op::clause, 0, name);
    return;
  }
  for (const clang::Stmt* child : clause.children()) {
    const auto* named = clang::dyn_cast_or_null<clang::Expr>(child);
    if (name.empty() || named == nullptr) {
      continue;
    }
    bool is_section = name == "deviceptr";
    while (const auto* section = dyn_cast<clang::ArraySectionExpr>(named->IgnoreParenImpCasts())) {
      named = section->getBase();
      is_section = true;
    }
    named = named->IgnoreParenImpCasts();
    const Node node = out_.open(Op::clause, 0, name);
    if (is_section && named->getType()->isPointerType()) {
      const Node target = out_.open(Op::target);
      add_load([&] { add_place(*named); }, named->getType());
    } else {
      add_place(*named);
    }
  }
}

void Outliner::add_directive(const clang::OMPExecutableDirective& directive) {
  const std::string name = "omp " + name_of_directive(directive);
  const Node node = out_.open(Op::directive, out_.number_of_part(&directive), name);
  {
    const Node list = out_.open(Op::block);
    for (const clang::OMPClause* clause : directive.clauses()) {
      if (!clause->isImplicit()) {
        add_clauses(*clause);
      }
    }
    if (const auto* loops = dyn_cast<clang::OMPLoopDirective>(&directive)) {
      out_.add(Op::clause, loops->getLoopsNumber(), "collapse");
    }
  }
  const bool has_body = directive.hasAssociatedStmt() && !directive.isStandaloneDirective();
  add(has_body ? directive.getRawStmt() : nullptr);
}

}  // namespace limn::summary::clang_plugin
