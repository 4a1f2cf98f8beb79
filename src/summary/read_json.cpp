#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <unordered_map>

#include "base/host/error.h"
#include "base/host/text.h"
#include "base/json/fields.h"
#include "summary/json_format.h"

namespace limn::summary {
namespace {

std::string text_of(const JsonField& object, std::string_view key) {
  const std::optional<JsonField> member = object.optional(key);
  return std::string(member ? member->string() : "");
}

uint32_t count_of(const JsonField& object, std::string_view key, uint32_t otherwise = 0) {
  const std::optional<JsonField> member = object.optional(key);
  if (!member) {
    return otherwise;
  }
  const std::string_view text = member->scalar_text();
  uint32_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end()) {
    member->refuse("is not a whole number below 2^32");
  }
  return number;
}

uint64_t size_of(const JsonField& object, std::string_view key) {
  const std::string text = text_of(object, key);
  uint64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

template <typename Visit>
void for_each_in(const JsonField& object, std::string_view key, JsonNode::Kind kind, Visit visit) {
  if (const std::optional<JsonField> member = object.optional(key)) {
    for (const JsonField& each :
         kind == JsonNode::Kind::array ? member->elements() : member->members()) {
      visit(each);
    }
  }
}

template <typename Visit>
void for_each_element(const JsonField& object, std::string_view key, Visit visit) {
  for_each_in(object, key, JsonNode::Kind::array, visit);
}

template <typename Visit>
void for_each_member(const JsonField& object, std::string_view key, Visit visit) {
  for_each_in(object, key, JsonNode::Kind::object, visit);
}

bool has_attribute(const JsonField& object, std::string_view name) {
  bool has = false;
  for_each_element(object, "attributes",
                   [&](const JsonField& each) { has = has || each.string() == name; });
  return has;
}

Attributes attributes_of(const JsonField& object) {
  Attributes attributes;
  for_each_element(object, "attributes", [&](const JsonField& each) {
    for (size_t index = 0; index < attribute_count; ++index) {
      const auto attribute = static_cast<Attribute>(index);
      attributes.add(attribute, !each.string().empty() && name_of(attribute) == each.string());
    }
  });
  return attributes;
}

std::vector<std::string> bounds_of(const JsonField& object) {
  std::vector<std::string> bounds;
  for_each_element(object, "bounds",
                   [&](const JsonField& each) { bounds.emplace_back(each.string()); });
  return bounds;
}

// Returns the one of an enumeration's values, up to `last`, whose name the key has.
template <typename Kind>
Kind kind_of(const JsonField& object, std::string_view key, Kind last) {
  const std::string name = text_of(object, key);
  for (int index = 0; index <= std::to_underlying(last); ++index) {
    if (name_of(static_cast<Kind>(index)) == name) {
      return static_cast<Kind>(index);
    }
  }
  object.required(key).refuse("is not one that this Limn knows");
}

// Returns none if the key is absent.
Index index_of(const JsonField& object, std::string_view key, size_t count) {
  const Index index = count_of(object, key, none);
  if (index != none && index >= count) {
    object.required(key).refuse("refers to nothing in the summary");
  }
  return index;
}

void read_members(const JsonField& root, Program& program) {
  for_each_element(root, "members", [&](const JsonField& each) {
    program.members.push_back({.owner = text_of(each, "of"),
                               .name = text_of(each, "name"),
                               .type = text_of(each, "type"),
                               .bounds = bounds_of(each),
                               .kind = kind_of(each, "kind", Member::Kind::whole),
                               .is_in_union = has_attribute(each, "union"),
                               .holds_pointers = has_attribute(each, "pointers"),
                               .is_reference = has_attribute(each, "reference"),
                               .is_fortran = has_attribute(each, "fortran"),
                               .escapes = has_attribute(each, "escapes")});
  });
  constexpr size_t longest_path = 128;
  std::vector<size_t> lengths;
  for_each_element(root, "member paths", [&](const JsonField& each) {
    program.steps.push_back(
        {.before = index_of(each, "after", program.steps.size()),
         .member = index_of(each, "member", program.members.size()),
         .depth = static_cast<uint8_t>(std::min<uint32_t>(count_of(each, "depth"), deepest))});
    const Index before = program.steps.back().before;
    lengths.push_back(before != none ? lengths[before] + 1 : 1);
    if (lengths.back() > longest_path) {
      each.refuse(fmt::format("ends a path of more than {} members", longest_path));
    }
  });
}

// What a reference is looked up by.
struct Scope {
  std::string file;
  std::string function;
  std::string group;  // A global variable's module, or `/` and its common block.

  std::string of(std::string_view variable) const {
    return file + '\0' + function + '\0' + group + '\0' + std::string(variable);
  }
};

// The first pass lists the entities, and the second follows the references among them.
class SummaryReader {
 public:
  Program read(const JsonField& root) && {
    const std::optional<JsonField> version = root.optional("limn summary");
    if (!version) {
      Error error = json_error(root.node().offset, "is not a summary");
      error.code = error_code::not_a_summary;
      throw Error(error);
    }
    version_ = count_of(root, "limn summary");
    if (version_ == 0 || version_ > json_version) {
      version->refuse(
          fmt::format("is a version that this Limn does not read; it reads 1 to {}", json_version));
    }
    for_each_element(root, "incomplete",
                     [&](const JsonField& each) { program_.gaps.emplace_back(each.string()); });
    for_each_element(root, "sources without a summary", [&](const JsonField& each) {
      program_.unsummarized.emplace_back(each.string());
    });
    read_members(root, program_);
    for_each_member(root, "files", [&](const JsonField& file) { add_file(file); });
    for_each_function(root, [&](const JsonField& function, const Scope& scope, Index file) {
      add_function(function, scope, file);
    });
    for_each_member(root, "external variables",
                    [&](const JsonField& each) { add_variable(each, {}, none); });
    for_each_element(root, "candidate lists", [&](const JsonField& list) {
      std::vector<Index>& functions = candidate_lists_.emplace_back();
      for_each_element(list, "functions",
                       [&](const JsonField& each) { functions.push_back(find(each, functions_)); });
    });
    Index index = 0;
    for_each_function(root, [&](const JsonField& function, const Scope& /*scope*/, Index /*file*/) {
      complete_function(function, index++);
    });
    return std::move(program_);
  }

 private:
  template <typename Visit>
  static void for_each_function(const JsonField& root, Visit visit) {
    Index index = 0;
    for_each_member(root, "files", [&](const JsonField& file) {
      const auto visit_own = [&](const JsonField& function) {
        visit(function, {.file = file.node().key, .function = function.node().key}, index);
      };
      for_each_member(file, "modules", [&](const JsonField& module) {
        std::ranges::for_each(module.members(), visit_own);
      });
      for_each_member(file, "functions", visit_own);
      ++index;
    });
    for_each_member(root, "external functions", [&](const JsonField& function) {
      visit(function, {.function = function.node().key}, none);
    });
  }

  void add_file(const JsonField& field) {
    const Index index = program_.files.size();
    File& file = program_.files.emplace_back(File{.name = text_of(field, "name"),
                                                  .source = text_of(field, "source"),
                                                  .library = text_of(field, "library")});
    file.version = std::clamp(count_of(field, "record version", version_), 1U, version_);
    for (const Language language : {Language::cxx, Language::fortran}) {
      file.language = name_of(language) == text_of(field, "language") ? language : file.language;
    }
    const std::string& key = field.node().key;
    for_each_member(field, "variables",
                    [&](const JsonField& each) { add_variable(each, {.file = key}, index); });
    for (const std::string mark : {"", "/"}) {
      for_each_member(
          field, mark.empty() ? "module variables" : "common blocks", [&](const JsonField& group) {
            for (const JsonField& each : group.members()) {
              add_variable(each, {.file = key, .group = mark + group.node().key}, index);
            }
          });
    }
  }

  void read_entity(const JsonField& field, Entity& entity) {
    entity.alias_of = text_of(field, "alias of");
    entity.module = text_of(field, "module");
    entity.type = text_of(field, "type");
    entity.line = count_of(field, "lineno");
    entity.attributes = attributes_of(field);
    entity.attributes.add(Attribute::defined, entity.has(Attribute::has_info));
    if (const std::string path = text_of(field, "source"); !path.empty()) {
      entity.path = add_path(path);
    }
  }

  Index add_path(const std::string& path) {
    const auto [found, is_new] = paths_.try_emplace(path, program_.paths.size());
    if (is_new) {
      program_.paths.push_back(path);
    }
    return found->second;
  }

  // The line is in the included file that `source` names, if there is one.
  uint32_t line_of(const JsonField& field, Body& body, std::string_view key = "lineno") {
    const uint32_t number = count_of(field, key);
    if (!field.optional("source")) {
      return number;
    }
    const Index path = add_path(text_of(field, "source"));
    const size_t slot = std::ranges::find(body.included, path) - body.included.begin() + 1;
    if (slot > UINT32_MAX >> line_bits || number >> line_bits != 0) {
      field.refuse("is beyond the included files and lines that a function may have");
    }
    if (slot > body.included.size()) {
      body.included.push_back(path);
    }
    return (slot << line_bits) + number;
  }

  Index add_variable(const JsonField& field, const Scope& scope, Index file, Index host = none) {
    ProgramVariable& variable = program_.variables.emplace_back();
    read_entity(field, variable);
    variable.name = text_of(field, "name");
    variable.linkage_name = text_of(field, "linkage name");
    variable.bounds = bounds_of(field);
    variable.block = text_of(field, "block");
    variable.offset = size_of(field, "offset");
    variable.size = size_of(field, "size");
    variable.host = host;
    variable.file = file;
    variable.key = field.node().key;
    return variables_[scope.of(variable.key)] = program_.variables.size() - 1;
  }

  void add_function(const JsonField& field, const Scope& scope, Index file) {
    const Index index = program_.functions.size();
    ProgramFunction& function = program_.functions.emplace_back();
    read_entity(field, function);
    function.name = text_of(field, "uname");
    function.linkage_name = text_of(field, "name");
    function.file = file;
    function.key = scope.function;
    functions_[scope.of("")] = index;
    for_each_member(field, "parameters", [&](const JsonField& each) {
      function.body.parameters.push_back(add_variable(each, scope, file, index));
    });
    for_each_member(field, "variables", [&](const JsonField& each) {
      function.locals.push_back(add_variable(each, scope, file, index));
    });
  }

  static Index find(const JsonField& reference,
                    const std::unordered_map<std::string, Index>& indexes) {
    Scope scope{.file = text_of(reference, "file"), .function = text_of(reference, "function")};
    if (scope.function.empty()) {
      scope.group = reference.optional("common") ? "/" + text_of(reference, "common")
                                                 : text_of(reference, "module");
    }
    const auto found = indexes.find(scope.of(text_of(reference, "variable")));
    if (found == indexes.end()) {
      reference.refuse("refers to nothing in the summary");
    }
    return found->second;
  }

  static Index find_if_any(const JsonField& object, std::string_view key,
                           const std::unordered_map<std::string, Index>& indexes) {
    const std::optional<JsonField> reference = object.optional(key);
    return reference && !reference->members().empty() ? find(*reference, indexes) : none;
  }

  static std::vector<Index> find_each(const JsonField& object, std::string_view key,
                                      const std::unordered_map<std::string, Index>& indexes) {
    std::vector<Index> found;
    for_each_element(object, key, [&](const JsonField& each) {
      found.push_back(each.members().empty() ? none : find(each, indexes));
    });
    return found;
  }

  static Index loop_of(const JsonField& field, const Body& body) {
    const Index loop = count_of(field, "loop", none);
    if (loop != none && loop >= body.loops.size()) {
      field.refuse("names a loop that is not before it in the function");
    }
    return loop;
  }

  Call read_call(const JsonField& field, Body& body) {
    Call call{.line = line_of(field, body),
              .loop = loop_of(field, body),
              .attributes = attributes_of(field)};
    if (has_attribute(field, "indirect")) {
      call.kind = has_attribute(field, "virtual") ? Call::Kind::is_virtual : Call::Kind::pointer;
    }
    if (call.kind != Call::Kind::pointer) {
      call.callee = find(field.required("function"), functions_);
    } else if (const Index pointer = find_if_any(field, "function", variables_); pointer != none) {
      call.pointer.sources.push_back({.variable = pointer, .is_pointer = true});
    }
    for_each_element(field, "candidates", [&](const JsonField& each) {
      call.candidates.push_back(find(each, functions_));
    });
    if (const Index list = index_of(field, "candidate list", candidate_lists_.size());
        list != none) {
      call.candidates = candidate_lists_[list];
    }
    return call;
  }

  Access read_access(const JsonField& field, Body& body, Index variable) {
    Access access{.variable = variable,
                  .kind = Access::Kind::mention,
                  .depth = has_attribute(field, "indirect") ? uint8_t{1} : uint8_t{0},
                  .line = line_of(field, body),
                  .loop = loop_of(field, body),
                  .members = index_of(field, "member path", program_.steps.size()),
                  .callee = find_if_any(field, "callee", functions_),
                  .pointer = find_if_any(field, "pointer", variables_),
                  .is_certain = !has_attribute(field, "guess"),
                  .is_to_pointer = has_attribute(field, "pointer")};
    access.is_beyond = access.members != none ? has_attribute(field, "beyond") : access.depth != 0;
    if (const std::string kind = text_of(field, "type"); kind != "mention") {
      access.kind = kind == "write" ? Access::Kind::write : Access::Kind::read;
    }
    return access;
  }

  void set_host(const JsonField& field, Index index) {
    const Index host = find_if_any(field, "host program", functions_);
    size_t count = 0;
    for (Index outer = host; outer != none; outer = program_.functions[outer].host) {
      if (outer == index || ++count > most_hosts) {
        field.refuse("is within itself, or within more than 256 hosts");
      }
    }
    program_.functions[index].host = host;
  }

  void complete_function(const JsonField& field, Index index) {
    set_host(field, index);
    ProgramFunction& function = program_.functions[index];
    Body& body = function.body;
    for_each_element(field, "overriders", [&](const JsonField& each) {
      function.overriders.push_back(find(each, functions_));
    });
    for_each_element(field, "loop list", [&](const JsonField& each) {
      body.loops.push_back({.line = line_of(each, body),
                            .last_line = line_of(each, body, "last lineno"),
                            .parent = loop_of(each, body),
                            .is_array_statement = has_attribute(each, "array")});
    });
    for_each_element(field, "regions", [&](const JsonField& each) {
      body.regions.push_back(
          {.line = line_of(each, body), .last_line = line_of(each, body, "last lineno")});
    });
    for_each_element(field, "unfollowed", [&](const JsonField& each) {
      body.unfollowed.emplace_back(line_of(each, body), loop_of(each, body));
    });
    for_each_element(field, "calls",
                     [&](const JsonField& each) { body.calls.push_back(read_call(each, body)); });
    for_each_element(field, "accesses", [&](const JsonField& each) {
      body.accesses.push_back(read_access(each, body, find(each.required("variable"), variables_)));
    });
    for_each_element(field, "nameless accesses", [&](const JsonField& each) {
      body.nameless_accesses.push_back(read_access(each, body, none));
    });
    for_each_element(field, "allocations", [&](const JsonField& each) {
      body.allocations.push_back({.kind = kind_of(each, "type", Allocation::Kind::reallocation),
                                  .variable = find_if_any(each, "variable", variables_),
                                  .line = line_of(each, body),
                                  .loop = loop_of(each, body)});
    });
    if (const std::optional<JsonField> outline = field.optional("outline")) {
      body.outline = {.text = text_of(*outline, "text"),
                      .variables = find_each(*outline, "variables", variables_),
                      .functions = find_each(*outline, "functions", functions_)};
    }
  }

  Program program_;
  uint32_t version_ = 0;
  std::vector<std::vector<Index>> candidate_lists_;
  std::unordered_map<std::string, Index> paths_;
  std::unordered_map<std::string, Index> functions_;
  std::unordered_map<std::string, Index> variables_;
};

// These are most of a summary, and no question needs them.
bool is_unneeded(std::span<const JsonNode> around, const JsonNode& /*element*/) {
  constexpr auto keys =
      std::to_array<std::string_view>({"bindings", "arguments", "callers", "common", "globals",
                                       "nonlocal used", "nonlocal modified"});
  return std::ranges::find(keys, around.back().key) != keys.end();
}

}  // namespace

Program read_json(std::string_view contents, const std::string& path) {
  Program program;
  with_json_text(contents, path, [&](std::string_view text) {
    TextPool pool;
    const JsonNode root = parse_json(text, is_unneeded);
    program = SummaryReader().read(JsonField(root, pool));
  });
  return program;
}

}  // namespace limn::summary
