#include "summary/questions/names.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <map>
#include <optional>
#include <set>
#include <tuple>

#include "base/host/error.h"
#include "base/host/text.h"
#include "symbolize/name_match.h"

namespace limn::summary {
namespace {

constexpr size_t most_suggestions = 5;

struct Query {
  std::string_view file;
  std::string_view name;
};

Query parse(std::string_view text) {
  text = trimmed(text);
  const size_t colon = text.find(':');
  if (colon == std::string_view::npos || text.substr(colon).starts_with("::")) {
    return {.name = text.substr(text.starts_with("::") ? 2 : 0)};
  }
  return {.file = trimmed(text.substr(0, colon)), .name = trimmed(text.substr(colon + 1))};
}

bool is_block_name(std::string_view name) {
  return trimmed(name).starts_with('/') && !name.contains(':');
}

// Only the best matches count.
enum class Match : uint8_t { no, local, in_scope, whole };

template <typename Merged>
bool is_in_file(const Program& program, const Merged& entity, std::string_view file) {
  return file.empty() || is_same_file(program.path_of(entity), file) ||
         (entity.file != none && is_same_file(program.files[entity.file].source, file));
}

template <typename Merged>
Match match(const Program& program, const Merged& entity, std::string_view name) {
  const std::string full = program.full_name_of(entity);
  if (full == name || (entity.linkage_name == name && !entity.has(Attribute::common))) {
    return Match::whole;
  }
  // Only the linkage name has the parameters, and a function's own template arguments.
  if (name.find_first_of("(<") != std::string_view::npos &&
      entity.name.contains(symbolize::identifier_of(name)) &&
      symbolize::match_name(name, symbolize::readable_name(entity.linkage_name)) !=
          symbolize::NameMatch::none) {
    return Match::whole;
  }
  const std::string plain = without_template_arguments(full);
  if (plain == name) {
    return Match::whole;
  }
  if (!ends_with_part(full, name, "::") && !ends_with_part(plain, name, "::")) {
    return Match::no;
  }
  if (entity.host != none && std::is_same_v<Merged, ProgramVariable>) {
    return Match::local;
  }
  // What a module has is called by its plain name.
  return entity.module.empty() ? Match::in_scope : Match::whole;
}

template <typename Merged>
[[noreturn]] void refuse(const Program& program, const std::vector<Merged>& entities,
                         std::string_view text, std::string_view noun) {
  const std::string wanted = lower_case(parse(text).name);
  std::set<std::string> similar;
  for (const Merged& entity : entities) {
    if (similar.size() < most_suggestions && !wanted.empty() && !entity.has(Attribute::hidden) &&
        lower_case(entity.name).contains(wanted)) {
      similar.insert(program.full_name_of(entity));
    }
  }
  throw Error(fmt::format("the summary has no {} '{}'{}", noun, text,
                          similar.empty() ? "" : "; it has " + joined(similar, ", ")));
}

template <typename Merged>
void sort_entities(const Program& program, const std::vector<Merged>& entities,
                   std::vector<Index>& indexes) {
  std::ranges::sort(indexes, {}, [&](Index index) {
    const Merged& entity = entities[index];
    return std::tuple(entity.file == none, program.path_of(entity), entity.line,
                      std::string_view(entity.name), entity.file, std::string_view(entity.key));
  });
}

// An alias stands for its target.
template <typename Merged>
Index without_alias(const std::vector<Merged>& entities, Index index) {
  const Merged& alias = entities[index];
  if (alias.alias_of.empty()) {
    return index;
  }
  const auto target = std::ranges::find_if(entities, [&](const Merged& each) {
    return each.file == alias.file && each.linkage_name == alias.alias_of;
  });
  return target != entities.end() ? target - entities.begin() : index;
}

template <typename Merged>
std::vector<Index> match_entities(const Program& program, const std::vector<Merged>& entities,
                                  std::string_view text) {
  const Query query = parse(text);
  const std::string lower = lower_case(query.name);
  const bool has_fortran =
      std::ranges::count(program.files, Language::fortran, &File::language) != 0;
  std::vector<Index> found;
  Match best = Match::local;
  for (Index index = 0; index < entities.size() && !query.name.empty(); ++index) {
    const Merged& entity = entities[index];
    if (entity.has(Attribute::hidden) || !is_in_file(program, entity, query.file)) {
      continue;
    }
    const bool ignores_case = program.is_fortran(entity) || (has_fortran && entity.file == none);
    const Match own = std::max(match(program, entity, query.name),
                               ignores_case ? match(program, entity, lower) : Match::no);
    if (own > best) {
      best = own;
      found.clear();
    }
    if (own == best) {
      found.push_back(without_alias(entities, index));
    }
  }
  sort_entities(program, entities, found);
  return found;
}

Index loop_at(const Body& body, uint32_t line) {
  const auto starting = std::ranges::find(body.loops, line, &Loop::line);
  if (starting != body.loops.end()) {
    return starting - body.loops.begin();
  }
  // A directive's line stands for the loop that it is about.
  for (const Region& region : body.regions) {
    const auto is_inside = [&](const Loop& loop) {
      return loop.line > line && loop.line <= region.last_line;
    };
    if (const auto first = std::ranges::find_if(body.loops, is_inside);
        region.line == line && first != body.loops.end()) {
      return first - body.loops.begin();
    }
  }
  Index innermost = none;
  for (Index index = 0; index < body.loops.size(); ++index) {
    if (body.loops[index].line <= line && line <= body.loops[index].last_line) {
      innermost = index;
    }
  }
  return innermost;
}

// Returns the body's number for that line of the file, if the function has any lines there.
std::optional<uint32_t> body_line_of(const Program& program, const Function& function,
                                     std::string_view file, uint32_t line) {
  if (is_same_file(program.path_of(function), file)) {
    return line;
  }
  const std::vector<Index>& included = function.body.included;
  for (uint32_t slot = 1; slot <= included.size() && line >> line_bits == 0; ++slot) {
    if (is_same_file(program.paths[included[slot - 1]], file)) {
      return (slot << line_bits) + line;
    }
  }
  return std::nullopt;
}

std::vector<Code> find_loops(const Program& program, std::string_view file, uint32_t line) {
  std::vector<Index> functions;
  std::map<Index, Index> found;  // The loops, by function.
  std::set<uint32_t> lines;
  for (Index index = 0; index < program.functions.size(); ++index) {
    const ProgramFunction& function = program.functions[index];
    const std::optional<uint32_t> own_line = body_line_of(program, function, file, line);
    if (!own_line) {
      continue;
    }
    if (const Index loop = loop_at(function.body, *own_line); loop != none) {
      functions.push_back(index);
      found[index] = loop;
    }
    for (const Loop& loop : function.body.loops) {
      if (const SourceLine start = program.source_line(function, loop.line);
          is_same_file(start.path, file)) {
        lines.insert(start.number);
      }
    }
  }
  if (functions.empty()) {
    const auto distance = [&](uint32_t other) {
      return std::max(other, line) - std::min(other, line);
    };
    throw Error(fmt::format("the summary has no loop at {}:{}{}", file, line,
                            lines.empty() ? ", nor any in that file"
                                          : fmt::format("; the nearest is at line {}",
                                                        std::ranges::min(lines, {}, distance))));
  }
  sort_functions(program, functions);
  std::vector<Code> loops;
  loops.reserve(functions.size());
  for (const Index function : functions) {
    loops.push_back({.function = function, .loop = found[function]});
  }
  return loops;
}

}  // namespace

std::string without_template_arguments(std::string_view name) {
  constexpr std::string_view word = "operator";
  const auto is_operator_at = [&](size_t place) {
    const std::string_view rest = name.substr(place);
    return (place == 0 || name[place - 1] == ':') && rest.starts_with(word) &&
           rest.size() > word.size() && rest[word.size()] != '_' &&
           std::isalnum(static_cast<unsigned char>(rest[word.size()])) == 0;
  };
  std::string plain;
  int depth = 0;
  for (size_t place = 0; place < name.size(); ++place) {
    if (depth == 0 && is_operator_at(place) &&
        name.find("::operator", place) == std::string_view::npos) {
      return plain.append(name.substr(place));
    }
    depth += name[place] == '<' ? 1 : 0;
    if (depth == 0) {
      plain += name[place];
    }
    depth -= name[place] == '>' && depth > 0 ? 1 : 0;
  }
  return plain;
}

std::vector<std::string> plain_names_of(const Program& program, std::span<const Index> functions) {
  std::set<std::string> names;
  for (const Index function : functions) {
    names.insert(without_template_arguments(program.functions[function].name));
  }
  return {names.begin(), names.end()};
}

void sort_functions(const Program& program, std::vector<Index>& functions) {
  sort_entities(program, program.functions, functions);
}

void sort_variables(const Program& program, std::vector<Index>& variables) {
  sort_entities(program, program.variables, variables);
}

std::vector<Index> find_functions(const Program& program, std::string_view name) {
  std::vector<Index> found = match_entities(program, program.functions, name);
  if (found.empty()) {
    refuse(program, program.functions, name, "function");
  }
  return found;
}

void refuse_variable(const Program& program, std::string_view name) {
  if (is_block_name(name)) {
    throw Error(fmt::format("the summary has no common block {}", lower_case(trimmed(name))));
  }
  refuse(program, program.variables, name, "variable");
}

std::vector<Index> match_variables(const Program& program, std::string_view name) {
  if (!is_block_name(name)) {
    return match_entities(program, program.variables, name);
  }
  const std::string block = lower_case(trimmed(name));
  std::vector<Index> members;
  for (Index index = 0; index < program.variables.size(); ++index) {
    const Variable& variable = program.variables[index];
    if (variable.has(Attribute::common) && block == "/" + variable.block + "/") {
      members.push_back(index);
    }
  }
  sort_variables(program, members);
  return members;
}

std::vector<Code> find_code(const Program& program, std::string_view name) {
  const Query query = parse(name);
  uint32_t line = 0;
  const auto [end, error] = std::from_chars(query.name.begin(), query.name.end(), line);
  if (!query.file.empty() && error == std::errc() && end == query.name.end()) {
    return find_loops(program, query.file, line);
  }
  std::vector<Code> functions;
  for (const Index function : find_functions(program, name)) {
    functions.push_back({.function = function});
  }
  return functions;
}

}  // namespace limn::summary
