// The replayer's part for the functions of libraries, which it knows by their names.

#include "summary/link/library.h"
#include "summary/link/library_names.h"
#include "summary/link/runtimes.h"
#include "summary/loops/replay/replayer.h"

namespace limn::summary::loops {
namespace {

// These depend on their arguments alone, apart from `errno`.
bool is_mathematical(std::string_view name) {
  static const std::set<std::string_view> names = {
      "abs",       "labs",      "llabs", "fabs",     "sqrt",    "cbrt",    "pow",       "powi",
      "exp",       "exp2",      "expm1", "log",      "log2",    "log10",   "log1p",     "sin",
      "cos",       "tan",       "asin",  "acos",     "atan",    "atan2",   "sinh",      "cosh",
      "tanh",      "asinh",     "acosh", "atanh",    "erf",     "erfc",    "floor",     "ceil",
      "round",     "trunc",     "rint",  "lround",   "lrint",   "llround", "nearbyint", "iround",
      "fmod",      "fma",       "fdim",  "hypot",    "ldexp",   "scalbn",  "tgamma",    "copysign",
      "remainder", "isnan",     "isinf", "isfinite", "signbit", "real",    "imag",      "norm",
      "arg",       "conj",      "polar", "j0",       "j1",      "jn",      "y0",        "y1",
      "yn",        "nextafter", "exp10"};
  const auto is_listed = [&](std::string_view stem) {
    return names.contains(stem) || (stem.starts_with('c') && names.contains(stem.substr(1)));
  };
  return is_listed(name) || ((name.ends_with('f') || name.ends_with('l')) &&
                             is_listed(name.substr(0, name.size() - 1)));
}

bool has_hidden_state(std::string_view name) {
  return is_one_of(name, {"rand", "srand", "random", "drand48", "lrand48", "mrand48", "strtok",
                          "time", "clock", "gettimeofday", "clock_gettime"});
}

// Returns whether a container's method is given another container, or a range.
bool takes_other_elements(const Function& method) {
  return std::ranges::any_of(Words{"vector<", "iterator", "*"},
                             [&](std::string_view word) { return method.type.contains(word); });
}

bool is_array_like(const MethodName& method) {
  return is_one_of(method.type, {"std::vector", "std::array"});
}

// The letters are a `RuntimeRoutine`'s.
std::string_view uses_of_arguments(const Function& function, std::string_view name) {
  if (const RuntimeRoutine* routine = find_runtime_routine(function)) {
    return routine->uses;
  }
  const bool only_prints =
      is_one_of(plain_name_of(function), {"printf", "fprintf", "puts", "fputs", "fwrite"}) ||
      name.ends_with("operator<<");
  return only_prints ? "r" : "";
}

std::string_view without_namespace(std::string_view name) {
  return name.substr(name.starts_with("std::") ? 5 : 0);
}

}  // namespace

// With summaries of the system's headers too, a vector still owns its elements.
bool Replayer::is_modelled(Index callee) const {
  const ProgramFunction& function = program_.functions[callee];
  return function.has(Attribute::system) && function.has(Attribute::method) &&
         (is_array_like(MethodName(function)) ||
          MethodName(function).type == "__gnu_cxx::__normal_iterator");
}

std::optional<Value> Replayer::call_mathematics(std::string_view name,
                                                std::span<const Value> arguments) {
  const bool is_extreme =
      is_one_of(name, {"min", "max", "fmin", "fmax", "fminf", "fmaxf", "fminl", "fmaxl"});
  if (is_extreme ? arguments.size() != 2 : !is_mathematical(name)) {
    return std::nullopt;
  }
  std::vector<Value> values(arguments.begin(), arguments.end());
  for (Value& value : values) {
    // Whether a reference is to an integer is not known, and an integer says more.
    value = value.kind == Value::Kind::pointer ? load(value.place, 0) : value;
  }
  if (!is_extreme) {
    return Value();
  }
  Value extreme = combine(name.contains("min") ? Op::minimum : Op::maximum, values[0], values[1]);
  if (name.starts_with('f')) {
    return extreme;
  }
  const Place result{.path = add_root(none, memory_.tick())};
  store(result, extreme);
  return Value::pointer_to(result);
}

// An iterator of a vector is a pointer.
std::optional<Value> Replayer::call_iterator(std::string_view name,
                                             std::span<const Value> arguments) {
  const auto pointer_in = [&](const Value& argument) {
    return load(target_of(argument), loaded::aggregate);
  };
  if (is_one_of(name, {"operator==", "operator!="}) && arguments.size() == 2) {
    const Value left = pointer_in(arguments[0]);
    const Value is_equal = compare(Op::equal, left, pointer_in(arguments[1]));
    return name == "operator==" ? is_equal : Value::of(1 - is_equal.number);
  }
  if (arguments.empty() || !is_one_of(name, {"operator*", "operator->", "operator++"})) {
    return std::nullopt;
  }
  const Value pointer = pointer_in(arguments[0]);
  if (name != "operator++") {
    return Value::pointer_to(target_of(pointer));
  }
  store(target_of(arguments[0]), Value::pointer_to(element_of(target_of(pointer), {.index = 1})));
  return arguments.size() == 1 ? arguments[0] : pointer;
}

std::optional<Value> Replayer::call_container(Index callee, std::span<const Value> arguments) {
  const ProgramFunction& function = program_.functions[callee];
  const MethodName method(function);
  if (method.type == "std::allocator") {
    return Value();
  }
  if (!is_array_like(method) || arguments.empty() ||
      function.name.starts_with("std::vector<bool")) {
    return std::nullopt;
  }
  const Place object = target_of(arguments[0]);
  const bool is_inline = method.type == "std::array";
  const auto element = [&](const Polynomial& index) {
    const int64_t owned = loaded::pointer | loaded::restricted | loaded::reference;
    const Place elements = is_inline ? member_of(object, ".elements")
                                     : target_of(load(member_of(object, ".vector"), owned));
    return Value::pointer_to(element_of(elements, {.index = index}));
  };
  const auto size = [&] { return load(member_of(object, ".size"), 0); };
  if (is_one_of(method.name, {"operator[]", "at"}) && arguments.size() == 2) {
    return element(number_of(arguments[1]));
  }
  if (is_one_of(method.name, {"data", "begin", "cbegin", "front"})) {
    return element(0);
  }
  if (is_one_of(method.name, {"end", "cend", "back"})) {
    return element(number_of(size()) - (method.name == "back" ? 1 : 0));
  }
  if (is_one_of(method.name, {"size", "empty"})) {
    return method.name == "size" ? size() : compare(Op::equal, size(), Value::of(0));
  }
  if (!function.calls_back.empty() ||
      is_one_of(method.name, {"swap", "insert", "assign", "operator="}) ||
      takes_other_elements(function)) {
    return std::nullopt;
  }
  // All the rest change the container as a whole.
  for (const Value& argument : arguments.subspan(1)) {
    guess(argument, /*reads=*/true, /*writes=*/false);
  }
  if (!function.has(Attribute::constructor)) {
    size();
  }
  store(object, {});
  return Value();
}

std::optional<Value> Replayer::call_known(Index callee, std::string_view name,
                                          std::span<const Value> arguments) {
  const ProgramFunction& function = program_.functions[callee];
  if (name.starts_with("__gnu_cxx::")) {
    return call_iterator(name.substr(name.rfind("::") + 2), arguments);
  }
  if (function.has(Attribute::method)) {
    return call_container(callee, arguments);
  }
  if (is_one_of(name, {"move", "forward"}) && arguments.size() == 1) {
    return arguments[0];
  }
  const LibraryWork work = work_of(function);
  if (work == LibraryWork::allocation && name.starts_with("operator ")) {
    return name.starts_with("operator new") ? memory_.allocate() : Value();
  }
  // The plugin has spelled out that it stops, or what it does to its arguments.
  const bool is_ordered = work == LibraryWork::input_output || work == LibraryWork::host_only;
  if (work == LibraryWork::exit ||
      (function.linkage_name.starts_with("_gfortran_") && !is_ordered)) {
    return Value();
  }
  return call_mathematics(name, arguments);
}

Value Replayer::call_library(Index callee, std::span<const Value> arguments) {
  const ProgramFunction& function = program_.functions[callee];
  if (!function.has(Attribute::system) && !function.has(Attribute::intrinsic)) {
    add_event(Event::Kind::unknown, callee, "which has no summary");
    lose(arguments);
    return {};
  }
  const std::string plain = without_template_arguments(function.name);
  const std::string_view name = without_namespace(plain);
  if (std::optional<Value> value = call_known(callee, name, arguments)) {
    return std::move(*value);
  }
  const LibraryWork work = work_of(function);
  if (work == LibraryWork::input_output || work == LibraryWork::host_only ||
      has_hidden_state(name)) {
    add_event(Event::Kind::ordered, callee);
  } else {
    add_event(Event::Kind::unknown, callee, "whose effects are not known");
  }
  const std::string_view uses = uses_of_arguments(function, name);
  if (uses.empty() && (work != LibraryWork::input_output || !arguments.empty())) {
    lose(arguments, /*reaches_statics=*/!function.calls_back.empty());
  }
  for (size_t index = 0; index < arguments.size() && !uses.empty(); ++index) {
    const char use = uses[std::min(index, uses.size() - 1)];
    guess(arguments[index], use == 'r' || use == 'u', use == 'w' || use == 'u');
  }
  return {};
}

}  // namespace limn::summary::loops
