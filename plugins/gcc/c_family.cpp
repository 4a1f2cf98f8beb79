#include "gcc/c_family.h"

#include "gcc/cxx.h"
#include "gcc/walker.h"

namespace limn::summary::gcc {

void CFamily::add_function(tree function) {
  const std::string_view name = name_of(function);
  if (tree coroutine = coroutine_of_part(function); waiting_coroutines_.erase(coroutine) != 0) {
    Walker(entities_, entities_.function(coroutine)).walk_function(coroutine);
    return;
  }
  if (original_of(function) != function || starts_with(name, "_GLOBAL__") ||
      thread_variable_of(function) != nullptr || is_instantiated_elsewhere(function) ||
      lambda_converted_by(function) != nullptr || is_part(function)) {
    return;
  }
  if (starts_with(name, "__static_initialization_and_destruction_") || name == "__tls_init") {
    Walker(entities_, entities_.unit().add_initializers_function()).walk_function(function);
  } else if (is_wanted(function)) {
    const Index index = entities_.define(function);
    if (lacks_its_coroutine_parts(function)) {
      waiting_coroutines_.insert(function);
    } else {
      Walker(entities_, index).walk_function(function);
    }
  } else {
    system_.note_references(function);
  }
}

// From GCC 15 on a top-level `asm` may have operands, and it uses what they name.
void CFamily::add_assembly(tree assembly) {
  if (TREE_CODE(assembly) == STRING_CST) {
    entities_.unit().add_assembly(TREE_STRING_POINTER(assembly));
    return;
  }
  add_assembly(ASM_STRING(assembly));
  for (tree input = ASM_INPUTS(assembly); input != nullptr; input = TREE_CHAIN(input)) {
    tree value = without_conversions(TREE_VALUE(input));
    tree named = get_base_address(TREE_CODE(value) == ADDR_EXPR ? operand(value, 0) : value);
    if (named != nullptr && VAR_OR_FUNCTION_DECL_P(named)) {
      entities_.unit().add_unlisted(IDENTIFIER_POINTER(DECL_ASSEMBLER_NAME(named)));
    }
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
  for (asm_node* each = symtab->first_asm_symbol(); each != nullptr; each = next_assembly(each)) {
    add_assembly(each->asm_str);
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
    system_.add_calls_back(decl, index);
  }
  system_.mark_kept_functions();
  system_.add_unreached_uses();
  return std::move(entities_).finish();
}

}  // namespace limn::summary::gcc
