// Makes calls of their own of those that a library makes through a pointer: `std::function` has one
// inside, and `qsort` may be given one in a variable.

#include <algorithm>

#include "summary/link/library.h"
#include "summary/link/merge.h"

namespace limn::summary {
namespace {

bool holds_a_function(const Variable& variable) {
  std::string_view type = variable.type;
  type.remove_prefix(type.starts_with('&') ? 1 : 0);
  type.remove_prefix(type.starts_with("const ") ? 6 : 0);
  return type.starts_with("*(") || type.starts_with("struct std::function<");
}

bool is_function_variable(const Program& program, const Value& value) {
  const auto is_one = [&](const Source& source) {
    return holds_a_function(program.variables[source.variable]);
  };
  return std::ranges::any_of(value.sources, &Source::is_pointer) &&
         std::ranges::any_of(value.sources, is_one);
}

void call_through_object(Call& call, Body& body) {
  call.kind = Call::Kind::pointer;
  call.callee = none;
  call.pointer = std::move(call.arguments[0].value);
  call.arguments.erase(call.arguments.begin());
  for (const Source& source : call.pointer.sources) {
    if (source.is_pointer) {
      body.accesses.push_back({.variable = source.variable,
                               .depth = source.depth,
                               .line = call.line,
                               .loop = call.loop,
                               .members = source.members});
    }
  }
}

// Appends the call, and those that its callee makes through its arguments.
void expose(Program& program, Call call, Body& body) {
  const ProgramFunction* callee = call.callee != none ? &program.functions[call.callee] : nullptr;
  if (callee == nullptr || callee->has_summary() || !callee->has(Attribute::system)) {
    body.calls.push_back(std::move(call));
    return;
  }
  if (wraps_a_function(*callee)) {
    for (const Index wrapped : callee->calls_back) {
      program.functions[wrapped].attributes.add(Attribute::address_taken);
    }
    if (callee->name.ends_with("::operator()") && !call.arguments.empty()) {
      call_through_object(call, body);
    }
  }
  const size_t at = body.calls.size();
  for (const Argument& argument : call.arguments) {
    if (is_function_variable(program, argument.value) && calls_its_arguments(*callee)) {
      body.calls.push_back({.kind = Call::Kind::pointer,
                            .pointer = argument.value,
                            .line = call.line,
                            .loop = call.loop,
                            .attributes = call.attributes,
                            .is_by_library = true});
    }
  }
  body.calls.insert(body.calls.begin() + at, std::move(call));
}

}  // namespace

void expose_pointer_calls(Program& program) {
  for (ProgramFunction& function : program.functions) {
    for (Call& call : std::exchange(function.body.calls, {})) {
      expose(program, std::move(call), function.body);
    }
  }
}

}  // namespace limn::summary
