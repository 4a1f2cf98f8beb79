#include "summary/loops/spelling.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/host/text.h"

namespace limn::summary::loops {
namespace {

using SubscriptText = FunctionRef<std::optional<std::string>(const Step&)>;

// C++ leaves `this` out, and a lambda its closure.
std::string name_of_root(const Program& program, const Path* path) {
  if (path->root.variable == none) {
    return path->root.kind == Root::Kind::given ? "" : "(a temporary)";
  }
  if (!path->root.name.empty()) {
    return std::string(path->root.name);
  }
  const std::string& name = program.variables[path->root.variable].name;
  return name == "this" && path->parent != nullptr && path->object->parent->parent != nullptr
             ? ""
             : name;
}

const char* mark_of_member(bool is_fortran, bool is_behind_pointer) {
  if (is_fortran) {
    return "%";
  }
  return is_behind_pointer ? "->" : ".";
}

std::optional<std::string> spell(const Program& program, const Path* path, bool is_fortran,
                                 SubscriptText subscripts) {
  std::string text = name_of_root(program, path);
  bool is_behind_pointer = false;
  for (const Path* each : path->chain()) {
    const Step& step = *each->step;
    is_behind_pointer |= step.kind == Step::Kind::target && !step.is_reference;
    if (step.kind == Step::Kind::element && each != path) {
      const std::optional<std::string> own = subscripts(step);
      if (!own) {
        return std::nullopt;
      }
      text += *own;
      is_behind_pointer &= own->empty();
    } else if (!step.is_hidden_member() && !step.name.empty()) {
      text.append(text.empty() ? "" : mark_of_member(is_fortran, is_behind_pointer))
          .append(step.name);
      is_behind_pointer = false;
    }
  }
  return text.empty() ? std::nullopt : std::optional(text);
}

bool needs_parentheses(std::string_view text) {
  return text.contains('+') || (text.contains('-') && !text.contains("->"));
}

}  // namespace

SourceLine line_of(const Program& program, const Site& site) {
  if (site.function == none) {
    return {};
  }
  return {.path = site.file.empty() ? program.path_of(program.functions[site.function]) : site.file,
          .number = site.line};
}

std::string text_of(const Program& program, const Site& site) {
  const SourceLine line = line_of(program, site);
  return line.path.empty() ? "a static variable's initial value"
                           : fmt::format("{}:{}", from_working_folder(line.path), line.number);
}

std::string name_of(const Program& program, const Path* path, bool is_fortran) {
  const auto no_subscripts = [](const Step& /*element*/) { return std::optional<std::string>(""); };
  return spell(program, path, is_fortran, no_subscripts)
      .value_or(is_fortran ? "the function's result" : "(a hidden argument)");
}

const Path* named_path_of(const Program& program, const Event& event, Time loop_start) {
  const Path* spelled = event.spelled;
  const bool is_usable =
      spelled != nullptr && !is_local_to(program, spelled->start, loop_start) &&
      (spelled->last_target == nullptr || spelled->last_target->step->version < loop_start);
  return is_usable ? spelled : event.path;
}

bool is_whole_variable(const Program& program, const Path* path) {
  if (path->root.variable == none ||
      (program.variables[path->root.variable].has(Attribute::fortran_pointer) &&
       path->last_target != nullptr)) {
    return false;
  }
  const bool is_fortran = program.is_fortran(program.variables[path->root.variable]);
  return std::ranges::all_of(path->chain(), [&](const Path* each) {
    const Step& step = *each->step;
    return each->parent == nullptr ||
           (step.kind == Step::Kind::target && (step.is_reference || is_fortran)) ||
           step.name == ".data";
  });
}

std::string_view name_of_reduction(Op operation, bool is_fortran) {
  switch (operation) {
    case Op::add:
      return "+";
    case Op::multiply:
      return "*";
    case Op::minimum:
      return "min";
    case Op::maximum:
      return "max";
    case Op::bit_and:
      return is_fortran ? "iand" : "&";
    case Op::bit_or:
      return is_fortran ? "ior" : "|";
    case Op::bit_xor:
      return is_fortran ? "ieor" : "^";
    case Op::both:
      return is_fortran ? ".and." : "&&";
    default:
      return is_fortran ? ".or." : "||";
  }
}

Speller::Speller(const Program& program, const History& history, const LoopRun& loop)
    : program_(program),
      history_(history),
      loop_(loop),
      is_fortran_(program.is_fortran(program.functions[history.function])) {}

std::optional<std::string> Speller::text_of_symbol(Symbol symbol) const {
  if (birth_of(symbol) >= loop_.start) {
    return std::nullopt;
  }
  for (const auto& [path, value] : loop_.known_values) {
    if (const std::optional<int64_t> more = (Polynomial(symbol) - value).constant();
        more && is_whole_variable(program_, path) && !contains(loop_.inductions, path)) {
      if (const std::optional<std::string> name = text_of(path)) {
        return *more == 0 ? *name : fmt::format("{}{:+}", *name, *more);
      }
    }
  }
  const Definition& definition = history_.symbols.definition_of(symbol);
  if (definition.kind != Definition::Kind::loaded) {
    return std::nullopt;
  }
  const Path* path = &history_.paths[definition.origin];
  if (path->step->is_hidden_member() || contains(loop_.outdated, symbol)) {
    return std::nullopt;
  }
  const std::optional<std::string> name = text_of(path);
  if (!name || !path->is(Step::Kind::element)) {
    const bool is_behind_pointer =
        !is_fortran_ && path->is(Step::Kind::target) && !path->step->is_reference;
    return name && is_behind_pointer ? *name + "[0]" : name;
  }
  const std::optional<std::string> subscripts = text_of_subscripts(*path->step);
  return subscripts ? std::optional(*name + *subscripts) : std::nullopt;
}

// It has no sign.
std::optional<std::string> Speller::text_of_term(const Polynomial::Term& term) const {
  std::vector<std::string> factors;
  if (std::abs(term.coefficient) != 1 || term.is_constant()) {
    factors.push_back(std::to_string(std::abs(term.coefficient)));
  }
  for (const Symbol symbol : term.factors | std::views::reverse) {
    if (symbol == Symbol::absent) {
      continue;
    }
    const std::optional<std::string> name = text_of_symbol(symbol);
    if (!name) {
      return std::nullopt;
    }
    factors.push_back(needs_parentheses(*name) ? "(" + *name + ")" : *name);
  }
  return joined(factors, "*");
}

std::optional<std::string> Speller::text_of(const Polynomial& value) const {
  // A variable that the loop reads is a better name than what it was worked out from.
  for (const auto& [path, known] : loop_.known_values) {
    const auto reads_it = [&](const Event& event) { return event.path == path; };
    if (known == value && value != 0 && value != 1 && is_whole_variable(program_, path) &&
        std::ranges::any_of(
            std::span(history_.events).subspan(loop_.first, loop_.end - loop_.first), reads_it) &&
        !contains(loop_.inductions, path)) {
      return text_of(path);
    }
  }
  std::string text;
  for (const Polynomial::Term& term : value.terms()) {
    const std::optional<std::string> product = text_of_term(term);
    if (!product) {
      return std::nullopt;
    }
    const char* plus = text.empty() ? "" : "+";
    text.append(term.coefficient < 0 ? "-" : plus).append(*product);
  }
  if (value.is_lost()) {
    return std::nullopt;
  }
  return text.empty() ? "0" : text;
}

std::optional<std::string> Speller::text_of_subscripts(const Step& element) const {
  std::vector<std::string> texts;
  for (const Subscript& each : element.subscripts) {
    const std::optional<std::string> text = text_of(each.first + each.lower_bound);
    if (!text) {
      return std::nullopt;
    }
    texts.push_back(*text);
  }
  return is_fortran_ ? "(" + joined(texts | std::views::reverse, ",") + ")"
                     : "[" + joined(texts, "][") + "]";
}

std::optional<std::string> Speller::text_of(const Path* path) const {
  const Root& root = path->root;
  const Variable* variable = root.variable != none ? &program_.variables[root.variable] : nullptr;
  const bool is_declared_later = variable != nullptr && !is_fortran_ &&
                                 variable->host == history_.function &&
                                 variable->line > loop_.site.line;
  if (root.is_callees || is_declared_later || root.kind == Root::Kind::temporary ||
      root.kind == Root::Kind::heap || std::ranges::any_of(path->chain(), [](const Path* each) {
        return each->step->name == ".vector";
      })) {
    return std::nullopt;
  }
  const auto subscripts = [&](const Step& element) { return text_of_subscripts(element); };
  return spell(program_, path, is_fortran_, subscripts);
}

}  // namespace limn::summary::loops
