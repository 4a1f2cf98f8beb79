#pragma once

#include "gcc/gcc.h"

// What only the C++ front end's trees have. They are safe to ask of any language's.
namespace limn::summary::gcc {

// GCC clones a constructor or a destructor for whole objects and for bases. This gives the one that
// the source has.
tree original_of(tree function);

// The clone for whole objects, whose linkage name stands for all.
tree whole_object_clone_of(tree function);

bool is_constructor(tree function);
bool is_destructor(tree function);
bool is_pure_virtual(tree function);
bool is_lambda(tree type);

// A lambda without captures has two more functions, which turn it into a pointer. This gives its
// body for those, and null for any other.
tree lambda_converted_by(tree function);

// An `extern template`, which is instantiated only when GCC optimises.
bool is_instantiated_elsewhere(tree function);

// The variable that a lambda's stands for; any other is itself.
tree captured_variable_of(tree variable);

// Whether it is a lambda's field for a capture with its own initial value, as in `[p = &x]`.
bool is_init_capture(tree field);

// A `thread_local` variable is reached through a function. Null for any other function.
tree thread_variable_of(tree function);

// GCC moves a coroutine's statements into one function of its own, and adds one that destroys it.
bool is_coroutine_part(tree function);

// From version 15 on, GCC makes those two only after it has finished the coroutine itself.
bool lacks_its_coroutine_parts(tree function);

// Returns the coroutine that a function is such a later part of; null for any other function.
tree coroutine_of_part(tree function);

// Whether it is a coroutine's variable, or its copy of a parameter.
bool is_in_coroutine_frame(tree variable);

// Whether the program needs the function's code, or its value while it is compiled.
bool is_used(tree function);

// Whether it is made from a template, and so has default arguments that are not yet compiled.
bool is_template_instance(tree function);

// These three return null for a node that is no such thing. The first two return a TREE_VEC.
tree template_arguments_of(tree instance);
tree elements_of_pack(tree argument);
tree function_type_of_member_pointer(tree type);

// Whether its source says `constexpr` or `consteval`.
bool is_declared_constexpr(tree function);

// Returns those that a VEC_INIT_EXPR may call for each element; GCC chooses one only later.
std::vector<tree> constructors_called_by(tree initializer);

// Of a PTRMEM_CST.
tree member_pointed_to_by(tree constant);

// Of an OBJ_TYPE_REF: the method as the object's static type has it. Null if it is not found.
tree method_called_by(tree reference);

std::vector<tree> methods_overridden_by(tree method);

}  // namespace limn::summary::gcc
