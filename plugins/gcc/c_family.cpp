#include "gcc/c_family.h"

#include "gcc/cxx.h"
#include "gcc/walker.h"
#include "shared/calls_back.h"

namespace limn::summary::gcc {
namespace {

tree add_reference(tree* node, int* goes_deeper, void* list) {
  tree function = TREE_CODE(*node) == OBJ_TYPE_REF ? method_called_by(*node) : *node;
  if (function != nullptr && TREE_CODE(function) == FUNCTION_DECL) {
    static_cast<std::vector<tree>*>(list)->push_back(original_of(function));
  }
  *goes_deeper = TYPE_P(*node) ? 0 : 1;
  return nullptr;
}

}  // namespace

bool CFamily::is_wanted(tree decl) const {
  return wants_system_functions_ || !is_systems(decl);
}

void CFamily::note_references(tree function) {
  std::vector<tree>& references = references_[function];
  walk_tree_without_duplicates(&DECL_SAVED_TREE(function), add_reference, &references);
  entities_.keep(function);
  for (tree each : references) {
    entities_.keep(each);
  }
}

void CFamily::add_function(tree function) {
  const std::string_view name = name_of(function);
  if (original_of(function) != function || starts_with(name, "_GLOBAL__") ||
      thread_variable_of(function) != nullptr || is_instantiated_elsewhere(function) ||
      lambda_converted_by(function) != nullptr || is_part(function)) {
    return;
  }
  if (starts_with(name, "__static_initialization_and_destruction_") || name == "__tls_init") {
    Walker(entities_, entities_.unit().add_initializers_function()).walk_function(function);
  } else if (is_wanted(function)) {
    const Index index = entities_.define(function);
    Walker(entities_, index).walk_function(function);
  } else if (entities_.unit().language() == Language::cxx) {
    note_references(function);
  }
}

void CFamily::add_calls_back(tree function, Index index) {
  const std::vector<tree> nothing;
  const auto references_of = [&](tree each) -> const std::vector<tree>& {
    const auto found = references_.find(each);
    return found != references_.end() ? found->second : nothing;
  };
  const auto is_users = [&](tree each) { return is_wanted(each); };
  for (tree each : find_calls_back(function, references_of, is_users)) {
    const Index callee = entities_.function(each);
    entities_.unit().function(index).calls_back.push_back(callee);
  }
}

// What no function uses is known only to GCC's own tables.
void CFamily::add_file_scope() {
  std::vector<tree> variables;
  varpool_node* node = nullptr;
  FOR_EACH_VARIABLE(node) {
    if (!entities_.is_temporary(node->decl) && !DECL_EXTERNAL(node->decl) &&
        is_wanted(node->decl) && decl_function_context(node->decl) == nullptr) {
      variables.push_back(node->decl);
    }
  }
  std::sort(variables.begin(), variables.end(),
            [](tree left, tree right) { return DECL_UID(left) < DECL_UID(right); });
  for (tree variable : variables) {
    entities_.variable(variable);
  }
  for (unsigned index = 0; index < vec_safe_length(alias_pairs); ++index) {
    tree alias = (*alias_pairs)[index].decl;
    if (VAR_P(alias)) {
      entities_.variable(alias);
    } else {
      entities_.function(alias);
    }
  }
}

Unit CFamily::finish() && {
  add_file_scope();
  // Each of these may add to the others.
  size_t variables_done = 0;
  size_t functions_done = 0;
  while (variables_done < entities_.static_variables().size() ||
         functions_done < entities_.functions().size()) {
    if (variables_done < entities_.static_variables().size()) {
      const auto [decl, index] = entities_.static_variables()[variables_done++];
      if (DECL_INITIAL(decl) != nullptr && DECL_INITIAL(decl) != error_mark_node &&
          is_wanted(decl)) {
        Walker(entities_, none).walk_initial_value(index, DECL_INITIAL(decl));
      }
      continue;
    }
    const auto [decl, index] = entities_.functions()[functions_done++];
    // A precompiled header's function was parsed by another process.
    if (!entities_.unit().function(index).has(Attribute::defined) && is_wanted(decl) &&
        DECL_SAVED_TREE(decl) != nullptr) {
      add_function(decl);
    }
    add_calls_back(decl, index);
  }
  return std::move(entities_).finish();
}

}  // namespace limn::summary::gcc
