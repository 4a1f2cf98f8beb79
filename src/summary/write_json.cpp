#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "summary/json_format.h"
#include "summary/json_parts.h"
#include "summary/questions/bindings.h"

namespace limn::summary {
namespace {

std::string file_key(Index file) {
  return fmt::format("file{}", file + 1);
}

void write_if_any(JsonWriter& json, std::string_view key, std::string_view text) {
  if (!text.empty()) {
    json.key(key).string(text);
  }
}

void write_attribute_names(JsonWriter& json, Attributes attributes) {
  for (size_t index = 0; index < attribute_count; ++index) {
    const auto attribute = static_cast<Attribute>(index);
    if (attributes.has(attribute) && !name_of(attribute).empty()) {
      json.string(name_of(attribute));
    }
  }
}

uint32_t deepest_nest(const std::vector<Loop>& loops) {
  std::vector<uint32_t> depths;
  depths.reserve(loops.size());
  for (const Loop& loop : loops) {
    const uint32_t around = loop.parent != none ? depths[loop.parent] : 0;
    depths.push_back(around + (loop.is_array_statement ? 0 : 1));
  }
  return depths.empty() ? 0 : std::ranges::max(depths);
}

// The functions and the variables of a file, or of none.
struct Contents {
  using Groups = std::map<std::string_view, std::vector<Index>>;

  std::vector<Index> functions;
  std::vector<Index> variables;
  Groups module_functions;
  Groups module_variables;
  Groups common_blocks;
};

class SummaryWriter {
 public:
  SummaryWriter(const Program& program, Sink& out)
      : program_(program),
        out_(out),
        lists_(program),
        bindings_(program, lists_),
        path_numbers_(number_used_paths(program)),
        call_counts_(program.functions.size()),
        contents_(program.files.size() + 1) {
    for (Index index = 0; index < program.functions.size(); ++index) {
      list_function(index);
    }
    for (Index index = 0; index < program.variables.size(); ++index) {
      list_variable(index);
    }
  }

  void write() {
    json_.begin_object();
    write_count(json_, "limn summary", json_version);
    json_.key("datatypes").begin_array();
    for (const DataType& type : program_.types) {
      json_.raw(one_line([&](JsonWriter& json) {
        write_count(json.begin_object().key("type").string(type.name), "size", type.size);
        json.key("structure").string(type.structure).end_object();
      }));
    }
    json_.end_array();
    write_member_tables(json_, program_, path_numbers_);
    write_records("candidate lists", lists_.all(),
                  [&](JsonWriter& json, const CandidateLists::List& list) {
                    json.begin_object();
                    write_references(json, "functions", *list.functions, function_references_);
                    write_references(json, "callers", list.callers, function_references_);
                    json.end_object();
                  });
    json_.key("files").begin_object();
    for (Index file = 0; file < program_.files.size(); ++file) {
      write_file(file);
    }
    json_.end_object();
    write_functions("external functions", contents_.back().functions);
    write_variables("external variables", contents_.back().variables);
    write_strings("sources without a summary", program_.unsummarized);
    write_strings("incomplete", program_.gaps);
    json_.end_object();
    out_.write(text_ + '\n');
  }

 private:
  Contents& contents_of(const Listed& entity) {
    return entity.file != none ? contents_[entity.file] : contents_.back();
  }

  void write_place_members(JsonWriter& json, const ProgramFunction& function) const {
    if (function.file != none) {
      json.key("file").string(file_key(function.file));
      write_if_any(json, "module", function.module);
    }
    if (function.host != none) {
      json.key("program").string(program_.functions[function.host].name);
    }
    json.key("function").string(function.key);
  }

  void list_function(Index index) {
    const ProgramFunction& function = program_.functions[index];
    Contents& contents = contents_of(function);
    const bool is_in_module = function.file != none && !function.module.empty();
    (is_in_module ? contents.module_functions[function.module] : contents.functions)
        .push_back(index);
    function_references_.push_back(one_line([&](JsonWriter& json) {
      write_place_members(json.begin_object(), function);
      json.end_object();
    }));
    for (const Call& call : function.body.calls) {
      if (call.kind == Call::Kind::direct) {
        ++call_counts_[call.callee].direct;
      }
      if (program_.names_abstract(call)) {
        ++call_counts_[call.callee].indirect;
      }
      for (const Index candidate : call.candidates) {
        ++call_counts_[candidate].indirect;
      }
    }
  }

  void list_variable(Index index) {
    const ProgramVariable& variable = program_.variables[index];
    Contents& contents = contents_of(variable);
    variable_references_.push_back(one_line([&](JsonWriter& json) {
      json.begin_object();
      if (variable.host != none) {
        write_place_members(json, program_.functions[variable.host]);
      } else if (variable.file == none) {
        contents.variables.push_back(index);
      } else if (json.key("file").string(file_key(variable.file));
                 variable.has(Attribute::common)) {
        json.key("common").string(variable.block);
        contents.common_blocks[variable.block].push_back(index);
      } else {
        write_if_any(json, "module", variable.module);
        (variable.module.empty() ? contents.variables : contents.module_variables[variable.module])
            .push_back(index);
      }
      json.key("variable").string(variable.key).end_object();
    }));
  }

  void write_strings(std::string_view key, const std::vector<std::string>& texts) {
    json_.key(key).begin_array();
    for (const std::string& text : texts) {
      json_.string(text);
    }
    json_.end_array();
  }

  static void write_references(JsonWriter& json, std::string_view key,
                               const std::vector<Index>& indexes,
                               const std::vector<std::string>& references) {
    json.key(key).begin_array();
    for (const Index index : indexes) {
      json.raw(index != none ? std::string_view(references[index]) : "{}");
    }
    json.end_array();
  }

  void write_file(Index index) {
    const File& file = program_.files[index];
    Contents& contents = contents_[index];
    json_.key(file_key(index)).begin_object().key("name").string(file.name);
    json_.key("source").string(file.source).key("newobjectname").string("");
    json_.key("library").string(file.library).key("compiler").string(file.compiler);
    if (file.version < json_version) {
      write_count(json_, "record version", file.version);
    }
    json_.key("language").string(name_of(file.language)).key("modules").begin_object();
    for (const std::string& module : file.modules) {
      contents.module_functions.try_emplace(module);
    }
    for (const auto& [module, functions] : contents.module_functions) {
      write_functions(module, functions);
    }
    json_.end_object();
    write_functions("functions", contents.functions);
    write_variables("variables", contents.variables);
    write_groups("module variables", contents.module_variables);
    write_groups("common blocks", contents.common_blocks);
    json_.end_object();
  }

  void write_groups(std::string_view key, const Contents::Groups& groups) {
    json_.key(key).begin_object();
    for (const auto& [name, variables] : groups) {
      write_variables(name, variables);
    }
    json_.end_object();
  }

  void write_entity(const Entity& entity) {
    json_.key("source").string(program_.path_of(entity));
    write_count(json_, "lineno", entity.line);
    json_.key("type").string(entity.type);
    write_if_any(json_, "alias of", entity.alias_of);
    json_.key("attributes").raw(one_line([&](JsonWriter& json) {
      write_attribute_names(json.begin_array(), entity.attributes);
      json.end_array();
    }));
  }

  void write_value(JsonWriter& json, const Value& value) const {
    switch (value.kind) {
      case Value::Kind::variable:
        json.key("variable").raw(variable_references_[value.sources[0].variable]);
        return;
      case Value::Kind::function:
        json.key("constant").string(program_.functions[value.functions[0]].name);
        json.key("function").raw(function_references_[value.functions[0]]);
        return;
      case Value::Kind::constant:
        json.key("constant").string(value.constant);
        return;
      case Value::Kind::expression:
        break;
    }
    std::vector<Index> variables;
    variables.reserve(value.sources.size());
    for (const Source& source : value.sources) {
      variables.push_back(source.variable);
    }
    std::ranges::sort(variables);
    variables.erase(std::ranges::unique(variables).begin(), variables.end());
    write_references(json.key("expr").string(""), "from", variables, variable_references_);
  }

  void write_binding(JsonWriter& json, const Binding& binding) const {
    json.begin_object().key("type").string(binding.is_argument ? "argument" : "assignment");
    if (binding.value != nullptr) {
      write_value(json, *binding.value);
    } else {
      json.key("variable").raw(variable_references_[binding.variable]);
    }
    if (binding.function != none) {
      json.key("in").raw(function_references_[binding.function]);
    }
    write_line(json, binding.function != none ? &program_.functions[binding.function] : nullptr,
               binding.line);
    if (binding.is_derived) {
      json.key("attributes").begin_array().string("derived").end_array();
    }
    json.end_object();
  }

  void write_variables(std::string_view key, const std::vector<Index>& variables) {
    json_.key(key).begin_object();
    for (const Index index : variables) {
      const ProgramVariable& variable = program_.variables[index];
      json_.key(variable.key).begin_object().key("name").string(variable.name);
      write_if_any(json_, "linkage name", variable.linkage_name);
      write_if_any(json_, "module", variable.module);
      write_entity(variable);
      write_bounds(json_, variable.bounds);
      write_if_any(json_, "default", variable.initial);
      if (variable.size != 0) {
        write_count(json_.key("block").string(variable.block), "offset", variable.offset);
        write_count(json_, "size", variable.size);
      }
      json_.key("bindings").begin_array();
      for (const Binding& binding : bindings_.of(index)) {
        json_.raw(one_line([&](JsonWriter& json) { write_binding(json, binding); }));
      }
      json_.end_array().end_object();
      flush_if_full();
    }
    json_.end_object();
  }

  // A line of an included file comes with that file's name.
  void write_line(JsonWriter& json, const Function* function, uint32_t line) const {
    const SourceLine found =
        function != nullptr ? program_.source_line(*function, line) : SourceLine{.number = line};
    write_count(json, "lineno", found.number);
    if (found.number != line) {
      json.key("source").string(found.path);
    }
  }

  void write_last_line(JsonWriter& json, uint32_t line) const {
    write_count(json, "last lineno", program_.source_line(*function_, line).number);
  }

  void write_position(JsonWriter& json, uint32_t line, Index loop) const {
    write_line(json, function_, line);
    if (loop != none) {
      write_count(json, "loop", loop);
    }
  }

  void write_call(JsonWriter& json, const Call& call) const {
    json.begin_object().key("function");
    if (call.callee != none) {
      json.raw(function_references_[call.callee]);
    } else {
      const auto pointer = std::ranges::find_if(call.pointer.sources, &Source::is_pointer);
      json.raw(pointer != call.pointer.sources.end() ? variable_references_[pointer->variable]
                                                     : "{}");
    }
    write_position(json, call.line, call.loop);
    json.key("arguments").begin_array();
    for (const Argument& argument : call.arguments) {
      write_value(json.begin_object().key("type").string("argument"), argument.value);
      json.end_object();
    }
    json.end_array().key("attributes").begin_array();
    Attributes attributes = call.attributes;
    attributes.add(Attribute::is_virtual, call.kind == Call::Kind::is_virtual);
    attributes.add(Attribute::intrinsic, call.callee != none && program_.functions[call.callee].has(
                                                                    Attribute::intrinsic));
    write_attribute_names(json, attributes);
    if (call.kind != Call::Kind::direct) {
      json.string("indirect");
    }
    json.end_array();
    if (const Index list = lists_.list_of(call); list != none) {
      write_count(json, "candidate list", list);
    } else if (call.kind != Call::Kind::direct || !call.candidates.empty()) {
      write_references(json, "candidates", call.candidates, function_references_);
    }
    json.end_object();
  }

  void write_access(JsonWriter& json, const Access& access) const {
    constexpr std::array kinds = {"read", "write", "mention"};
    json.begin_object().key("type").string(kinds[std::to_underlying(access.kind)]);
    if (access.variable != none) {
      json.key("variable").raw(variable_references_[access.variable]);
    }
    if (access.members != none) {
      write_count(json, "member path", path_numbers_[access.members]);
    }
    write_position(json, access.line, access.loop);
    if (access.callee != none) {
      json.key("callee").raw(function_references_[access.callee]);
    }
    if (access.pointer != none) {
      json.key("pointer").raw(variable_references_[access.pointer]);
    }
    write_flags(json, {{access.depth != 0, "indirect"},
                       {!access.is_certain, "guess"},
                       {access.is_beyond && access.members != none, "beyond"},
                       {access.is_to_pointer, "pointer"}});
    json.end_object();
  }

  void write_allocation(JsonWriter& json, const Allocation& allocation) const {
    json.begin_object().key("type").string(name_of(allocation.kind));
    if (allocation.variable != none) {
      json.key("variable").raw(variable_references_[allocation.variable]);
    }
    write_position(json, allocation.line, allocation.loop);
    json.end_object();
  }

  void write_loop(JsonWriter& json, const Loop& loop) const {
    write_position(json.begin_object(), loop.line, loop.parent);
    write_last_line(json, loop.last_line);
    if (loop.is_array_statement) {
      json.key("attributes").begin_array().string("array").end_array();
    }
    json.end_object();
  }

  void write_region(JsonWriter& json, const Region& region) const {
    json.begin_object().key("type").string(region.is_acc ? "acc" : "omp");
    write_line(json.key("directive").string(region.directive), function_, region.line);
    write_last_line(json, region.last_line);
    json.end_object();
  }

  template <typename Record, typename Write>
  void write_records(std::string_view key, const std::vector<Record>& records, Write write) {
    json_.key(key).begin_array();
    for (const Record& record : records) {
      json_.raw(one_line([&](JsonWriter& json) { write(json, record); }));
    }
    json_.end_array();
  }

  template <typename Wants>
  void write_nonlocals(std::string_view key, Index function, Wants wants) {
    std::vector<Index> variables;
    for (const Access& access : program_.functions[function].body.accesses) {
      if (program_.is_nonlocal(access.variable, function) &&
          wants(access, program_.variables[access.variable])) {
        variables.push_back(access.variable);
      }
    }
    std::ranges::sort(variables);
    variables.erase(std::ranges::unique(variables).begin(), variables.end());
    write_references(json_, key, variables, variable_references_);
  }

  void write_body(Index index) {
    const ProgramFunction& function = program_.functions[index];
    const Body& body = function.body;
    function_ = &function;
    write_variables("parameters", body.parameters);
    write_variables("variables", function.locals);
    write_nonlocals("common", index, [](const Access& /*access*/, const Variable& variable) {
      return variable.has(Attribute::common);
    });
    write_nonlocals("globals", index, [](const Access& /*access*/, const Variable& variable) {
      return variable.host == none && !variable.has(Attribute::common);
    });
    write_nonlocals("nonlocal used", index, [](const Access& access, const Variable& /*variable*/) {
      return access.kind == Access::Kind::read;
    });
    write_nonlocals("nonlocal modified", index,
                    [&](const Access& access, const Variable& /*variable*/) {
                      return program_.modifies(access);
                    });
    write_records("calls", body.calls,
                  [&](JsonWriter& json, const Call& call) { write_call(json, call); });
    write_strings("modules used", body.modules_used);
    write_records("accesses", body.accesses,
                  [&](JsonWriter& json, const Access& access) { write_access(json, access); });
    if (!body.nameless_accesses.empty()) {
      write_records("nameless accesses", body.nameless_accesses,
                    [&](JsonWriter& json, const Access& access) { write_access(json, access); });
    }
    if (!body.allocations.empty()) {
      write_records("allocations", body.allocations, [&](JsonWriter& json, const Allocation& each) {
        write_allocation(json, each);
      });
    }
    write_records("unfollowed", body.unfollowed, [&](JsonWriter& json, const Position& position) {
      write_position(json.begin_object(), position.first, position.second);
      json.end_object();
    });
    write_records("loop list", body.loops,
                  [&](JsonWriter& json, const Loop& loop) { write_loop(json, loop); });
    write_records("regions", body.regions,
                  [&](JsonWriter& json, const Region& region) { write_region(json, region); });
    if (!body.outline.text.empty()) {
      json_.key("outline").raw(
          one_line([&](JsonWriter& json) { write_outline(json, body.outline); }));
    }
  }

  void write_outline(JsonWriter& json, const Outline& outline) const {
    json.begin_object().key("text").string(outline.text);
    write_references(json, "variables", outline.variables, variable_references_);
    write_references(json, "functions", outline.functions, function_references_);
    json.end_object();
  }

  void write_lists_with(Index function) {
    if (lists_.lists_with(function).empty()) {
      return;
    }
    json_.key("candidate lists").raw(one_line([&](JsonWriter& json) {
      json.begin_array();
      for (const Index list : lists_.lists_with(function)) {
        json.string(fmt::to_string(list));
      }
      json.end_array();
    }));
  }

  void write_functions(std::string_view key, const std::vector<Index>& functions) {
    json_.key(key).begin_object();
    for (const Index index : functions) {
      const ProgramFunction& function = program_.functions[index];
      json_.key(function.key).begin_object().key("name").string(function.linkage_name);
      json_.key("uname").string(function.name).key("module").string(function.module);
      json_.key("host program")
          .raw(function.host != none ? function_references_[function.host] : "{}");
      write_entity(function);
      write_count(json_, "direct calls", call_counts_[index].direct);
      write_count(json_, "indirect calls", call_counts_[index].indirect);
      write_references(json_, "callers", lists_.other_callers_of(index), function_references_);
      write_lists_with(index);
      if (!function.overriders.empty()) {
        write_references(json_, "overriders", function.overriders, function_references_);
      }
      if (function.file != none) {
        write_count(json_, "size", function.body.size);
        write_count(json_, "loops",
                    std::ranges::count(function.body.loops, false, &Loop::is_array_statement));
        write_count(json_, "max loop nest", deepest_nest(function.body.loops));
        write_body(index);
      }
      json_.end_object();
      flush_if_full();
    }
    json_.end_object();
  }

  void flush_if_full() {
    if (text_.size() >= Sink::piece_size) {
      out_.write(text_);
      text_.clear();
    }
  }

  struct CallCounts {
    uint64_t direct = 0;
    uint64_t indirect = 0;
  };

  const Program& program_;
  Sink& out_;
  std::string text_;
  JsonWriter json_{text_, JsonStyle::indented};
  CandidateLists lists_;
  Bindings bindings_;
  std::vector<Index> path_numbers_;
  const Function* function_ = nullptr;  // Whose body is being written.
  std::vector<CallCounts> call_counts_;
  std::vector<Contents> contents_;  // By file; the last has what no file defines.
  std::vector<std::string> function_references_;
  std::vector<std::string> variable_references_;
};

}  // namespace

void write_json(const Program& program, Sink& out) {
  SummaryWriter(program, out).write();
}

}  // namespace limn::summary
