#include "query/values/library_calls.h"

#include <algorithm>

#include "base/host/text.h"

namespace limn::query {
namespace {

// Returns a letter for each parameter of a function on doubles: `f` for a float and `i` for an int.
std::string_view parameters_of(std::string_view name) {
  constexpr auto functions = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"f",
       " acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp10 exp2 expm1 fabs "
       "floor lgamma log log10 log1p log2 logb nearbyint rint round sin sinh sqrt tan tanh tgamma "
       "trunc "},
      {"ff", " atan2 copysign fdim fmax fmin fmod hypot nextafter pow remainder "},
      {"fff", " fma "},
      {"fi", " ldexp scalbn "},
  });
  const std::string word = " " + std::string(name) + " ";
  const auto* found =
      std::ranges::find_if(functions, [&](const auto& each) { return each.second.contains(word); });
  return found != functions.end() ? found->first : "";
}

struct MathFunction {
  std::string name;
  std::string_view parameters;
  ElementType type = ElementType::f64;
};

// glibc has other names for them, such as `__ieee754_exp_fma` and `f32xsqrtf64`.
std::optional<MathFunction> math_function_called(std::string_view name) {
  for (const std::string_view prefix : {"__", "ieee754_", "f32x"}) {
    name.remove_prefix(name.starts_with(prefix) ? prefix.size() : 0);
  }
  name = name.substr(0, name.find_first_of("_@"));
  for (const auto& [suffix, type] : {std::pair{std::string_view(), ElementType::f64},
                                     {"f64", ElementType::f64},
                                     {"f32x", ElementType::f64},
                                     {"f", ElementType::f32},
                                     {"f32", ElementType::f32}}) {
    const std::string_view stem = name.substr(0, name.size() - suffix.size());
    if (name.ends_with(suffix) && !parameters_of(stem).empty()) {
      return MathFunction{.name = std::string(stem) + (type == ElementType::f32 ? "f" : ""),
                          .parameters = parameters_of(stem),
                          .type = type};
    }
  }
  return std::nullopt;
}

// The call's text names the function, unless it goes through a stub to one that a loader has
// chosen.
std::string_view name_of_callee(Rewinder& rewinder, const FoundStep& call) {
  constexpr uint64_t longest_stub = 8;
  const std::string_view text = call->site->text;
  const size_t open = text.find('<');
  if (open != std::string_view::npos && text.ends_with('>') && !text.substr(open).contains('+')) {
    return text.substr(open + 1, text.size() - open - 2);
  }
  for (uint64_t distance = 1; distance <= longest_stub; ++distance) {
    const std::optional<FoundStep> step = rewinder.step_at(call.tile, call->number + distance);
    if (step && !(*step)->site->function().empty()) {
      return (*step)->site->function();
    }
  }
  return "";
}

std::optional<std::vector<Held>> find_arguments(Run& run, const Moment& entry,
                                                const MathFunction& function,
                                                bool has_float_registers) {
  const arch::Processor& processor = run.catalog().processor();
  const TileState state = run.state_at(entry.tile, entry.step);
  std::span<const std::string_view> floats = processor.float_argument_registers;
  size_t integers = 0;
  std::vector<Held> arguments;
  for (const char letter : function.parameters) {
    const ElementType type = letter == 'f' ? function.type : ElementType::i32;
    std::optional<Value> value;
    if (letter == 'f' && has_float_registers) {
      value = value_in_registers(run.catalog(), state.core, type, floats.first(1));
      floats = floats.subspan(1);
    } else if (const size_t count = size_of(type) > processor.word_size ? 2 : 1;
               integers + count <= processor.argument_registers.size()) {
      value = value_in_registers(run.catalog(), state.core, type,
                                 std::span(processor.argument_registers).subspan(integers, count));
      integers += count;
    }
    if (!value) {
      return std::nullopt;
    }
    arguments.push_back({.moment = entry, .value = *value});
  }
  return arguments;
}

}  // namespace

LibraryCall find_library_call(Sources& sources, const Source& source) {
  Rewinder& rewinder = sources.makers().rewinder();
  const UserCode& user_code = sources.run().user_code();
  const FoundStep& last = source.maker->step;
  const std::optional<FoundStep> call = rewinder.search(
      last.tile, last->number, [](const trace::ChunkSummary& /*chunk*/) { return true; },
      [&](const Step& step) { return !user_code.is_library(*step.site); });
  const std::optional<FoundStep> entry =
      call ? rewinder.step_at(last.tile, (*call)->number + 1) : std::nullopt;
  // After a callback's return, the function is one that was called earlier.
  if (!entry || (*call)->site->flow == trace::Flow::leave) {
    return {};
  }
  const std::string_view name = name_of_callee(rewinder, *call);
  const std::optional<MathFunction> function = math_function_called(name);
  const trace::Catalog& catalog = sources.run().catalog();
  if (!function || catalog.processor().float_argument_registers.empty()) {
    return {.function = function ? function->name : std::string(name)};
  }
  // A processor that has an instruction for this type also passes it in its float registers.
  const bool has_float_registers =
      catalog.processor().word_size >= size_of(function->type) || !source.held.value.is_split();
  return {.function = function->name,
          .arguments = find_arguments(
              sources.run(), entry->moment(), *function,
              has_float_registers &&
                  catalog.registers().find(catalog.processor().float_argument_registers[0]))};
}

}  // namespace limn::query
