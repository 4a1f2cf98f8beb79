#include "launch/lowering/lowering.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstring>

#include "base/host/error.h"
#include "base/host/text.h"
#include "launch/lowering/shapes.h"

namespace limn::engine {
namespace {

constexpr size_t max_call_depth = 32;
constexpr size_t max_call_count = 1 << 16;

constexpr auto known_attributes = std::to_array<std::string_view>(
    {// The rules read these.
     "axis", "end", "hex", "isSigned", "isVolatile", "lhs", "lhs_k_pack", "order", "pack",
     "propagateNan", "reverse", "rhs", "rhs_k_pack", "rounding", "start", "symbol",
     // These let a GPU be less exact than the engine is.
     "fastMath", "fastmath", "inputPrecision", "maxNumImpreciseAcc",
     // These change no value.
     "allow_reorder", "cacheModifier", "constraints", "efficient_layout", "evictionPolicy",
     "libname", "libpath", "llvm.loop_annotation", "overflowFlags", "packed_element", "pure",
     "tt.constancy", "tt.contiguity", "tt.disable_licm", "tt.disallow_acc_multi_buffer",
     "tt.divisibility", "tt.flatten", "tt.loop_unroll_factor", "tt.max_divisibility",
     "tt.num_stages", "tt.warp_specialize"});

using RuleTable = std::map<std::string_view, Rule>;

RuleTable make_rule_table(std::initializer_list<std::vector<Rule> (*)()> lists) {
  RuleTable table;
  for (const auto list : lists) {
    for (const Rule& rule : list()) {
      table.emplace(rule.name, rule);
    }
  }
  return table;
}

const RuleTable& lane_rules() {
  static const RuleTable table = make_rule_table({arithmetic_rules, cast_rules, libdevice_rules});
  return table;
}

const Rule* find_rule(std::string_view name) {
  static const RuleTable others = make_rule_table(
      {shape_rules, reduction_rules, dot_rules, memory_rules, control_rules, debug_rules});
  for (const RuleTable* table : {&lane_rules(), &others}) {
    if (const auto found = table->find(name); found != table->end()) {
      return &found->second;
    }
  }
  return nullptr;
}

const Op& choose_function(const Module& module, const std::string& path, const std::string& name) {
  std::vector<const Op*> found;
  std::vector<std::string_view> names;
  for (const Op& function : module.functions) {
    if (!function.has_word("private")) {
      names.push_back(function.symbol);
      if (name.empty() || function.symbol == name) {
        found.push_back(&function);
      }
    }
  }
  if (found.size() != 1) {
    throw Error(
        path, names.empty() ? "has no kernel" : "name one of its kernels: " + joined(names, ", "));
  }
  return *found[0];
}

}  // namespace

Lowering::Lowering(Kernel& kernel, const Module& module, std::string path)
    : Builder(kernel), module_(module), path_(std::move(path)) {}

// An op from Triton's library that has lost its caller stays at the place of the op before it.
void Lowering::locate(const Op& op) {
  if (const std::optional<Place> place = find_users_place(module_, op.location)) {
    set_place(*place);
  } else if (op.location.empty()) {
    set_place({.file = path_, .line = op.line});
  }
}

Type Lowering::parse_type(std::string_view text) const {
  const std::optional<Type> type = Type::parse(text);
  if (!type) {
    refuse(fmt::format("Limn cannot run values of the type '{}'", text.substr(0, 100)));
  }
  return *type;
}

Type Lowering::result_type(const Op& op) const {
  return parse_type(op.types.empty() ? "" : op.types.back());
}

Values Lowering::make_results(const Op& op) {
  require(op.first_result_type + op.results.size() <= op.types.size());
  Values results;
  for (size_t index = 0; index < op.results.size(); ++index) {
    results.push_back(make(parse_type(op.types[op.first_result_type + index])));
  }
  return results;
}

int64_t Lowering::number_attribute(const Op& op, std::string_view key) const {
  const std::string_view text = op.attribute(key);
  int64_t number = 0;
  if (std::from_chars(text.begin(), text.end(), number).ec != std::errc()) {
    refuse(fmt::format("{} has no number called '{}'", op.name, key));
  }
  return number;
}

Values Lowering::operands_of(const Op& op) {
  Values operands;
  for (const std::string_view name : op.operands) {
    const auto found = scope_.find(name);
    if (found == scope_.end()) {
      refuse(fmt::format("{} is not defined", name));
    }
    const bool needs_lanes = !lane_shape_.empty() && found->second.type.shape.empty();
    operands.push_back(needs_lanes ? broadcast(*this, found->second, lane_shape_) : found->second);
  }
  return operands;
}

void Lowering::bind(std::span<const BlockArgument> names, const Values& values) {
  require(names.size() == values.size(), "a block has another number of arguments");
  for (size_t index = 0; index < names.size(); ++index) {
    scope_[names[index].name] = values[index];
  }
}

// A loop has a value's promises under names such as `tt.divisibility_arg1`.
void Lowering::warn_of_unknown_attributes(const Op& op) {
  for (const auto& [name, value] : op.attributes) {
    if (std::ranges::count(known_attributes, name.substr(0, name.find("_arg"))) == 0 &&
        unknown_attributes_.insert(name).second) {
      kernel().warnings.push_back(printable(fmt::format(
          "{}:{}: Limn does not know the attribute {} of '{}', and runs the kernel without it",
          place().file, place().line, name, op.name)));
    }
  }
}

void Lowering::lower_op(const Op& op) {
  locate(op);
  warn_of_unknown_attributes(op);
  const Rule* rule = find_rule(op.name);
  if (rule == nullptr) {
    refuse(fmt::format("Limn cannot run the op '{}'", op.name.substr(0, 100)));
  }
  const Values operands = operands_of(op);
  require(operands.size() >= rule->least_operands, "the op has too few operands");
  const Values results = rule->lower(*this, op, operands);
  require(results.size() == op.results.size(), "the op has another number of results");
  for (size_t index = 0; index < results.size(); ++index) {
    scope_[op.results[index]] = results[index];
  }
}

// Lowers all ops but the one that ends the block, and returns that one's operands. A bare
// `scf.yield` is not printed.
Values Lowering::lower_block(const Block& block) {
  for (const Op& op : block.ops) {
    const bool ends_block = op.name.ends_with("return") || op.name.starts_with("cf.") ||
                            op.name == "scf.yield" || op.name == "scf.condition";
    if (ends_block) {
      return operands_of(op);
    }
    lower_op(op);
  }
  return {};
}

Values Lowering::lower_region(const Op& op, size_t index, const Values& arguments) {
  require(index < op.regions.size(), "the op lacks a region");
  const Region& region = op.regions[index];
  bind(index == 0 && region[0].label.empty() ? op.bindings : region[0].arguments, arguments);
  const Place own_place = place();
  Values results = region.size() == 1 ? lower_block(region[0]) : lower_blocks(region);
  set_place(own_place);
  return results;
}

bool Lowering::is_by_lanes(const Region& region) {
  return region.size() == 1 && std::ranges::all_of(region[0].ops, [](const Op& op) {
           return lane_rules().contains(op.name) || op.name.ends_with("return");
         });
}

Values Lowering::lower_lanes(const Op& op, const Values& arguments) {
  const Shape outer = std::exchange(lane_shape_, arguments[0].type.shape);
  Values results = lower_region(op, 0, arguments);
  lane_shape_ = outer;
  return results;
}

void Lowering::lower_terminator(const Op& op, const Values& operands, Targets& targets) {
  const auto go_to = [&](size_t index) {
    const auto found = targets.blocks.find(op.targets[index].text);
    require(found != targets.blocks.end(), "the function has no such block");
    const size_t end =
        index + 1 < op.targets.size() ? op.targets[index + 1].operands_before : operands.size();
    const size_t begin = op.targets[index].operands_before;
    const auto own = std::span(operands).subspan(begin, end - begin);
    assign(found->second.arguments, {own.begin(), own.end()});
    repeat(found->second.label);
  };
  if (op.name.ends_with("return")) {
    for (size_t index = targets.end.arguments.size(); index < operands.size(); ++index) {
      targets.end.arguments.push_back(make(operands[index].type));
    }
    assign(targets.end.arguments, operands);
    jump(targets.end.label);
  } else if (op.name == "cf.br" && op.targets.size() == 1) {
    go_to(0);
  } else if (op.name == "cf.cond_br" && op.targets.size() == 2 && !operands.empty()) {
    const Label otherwise = make_label();
    jump_unless(operands[0], otherwise);
    go_to(0);
    put_label(otherwise);
    go_to(1);
  } else {
    refuse(fmt::format("a function's block cannot end with '{}'", op.name));
  }
}

// The first block's arguments have been bound.
Values Lowering::lower_blocks(const Region& region) {
  Targets targets{.end = {.label = make_label()}};
  for (const Block& block : std::span(region).subspan(1)) {
    Target& target = targets.blocks[block.label] = {.label = make_label()};
    for (const BlockArgument& argument : block.arguments) {
      target.arguments.push_back(make(parse_type(argument.type)));
    }
  }
  for (const Block& block : region) {
    require(!block.ops.empty(), "a block is empty");
    if (&block != region.data()) {
      put_label(targets.blocks[block.label].label);
      bind(block.arguments, targets.blocks[block.label].arguments);
    }
    const Values operands = lower_block(block);
    lower_terminator(block.ops.back(), operands, targets);
  }
  put_label(targets.end.label);
  return targets.end.arguments;
}

Values Lowering::call(const Op& function, const Values& arguments) {
  require(++call_depth_ <= max_call_depth, "its calls are nested more than 32 deep");
  require(++call_count_ <= max_call_count, "the kernel has more than 65,536 calls");
  Scope outer = std::exchange(scope_, {});
  Values results = lower_region(function, 0, arguments);
  scope_ = std::move(outer);
  --call_depth_;
  return results;
}

const Op& Lowering::function_called(std::string_view name) const {
  const auto found = std::ranges::find(module_.functions, name, &Op::symbol);
  if (found == module_.functions.end()) {
    refuse(fmt::format("there is no function @{}", name));
  }
  return *found;
}

Kernel compile_kernel(std::string_view text, const std::string& path, const std::string& name) {
  const Module module = parse_module(text, path);
  const Op& function = choose_function(module, path, name);
  Kernel kernel{.name = std::string(function.symbol)};
  Lowering lowering(kernel, module, path);
  lowering.set_place(find_users_place(module, function.location)
                         .value_or(Place{.file = path, .line = function.line}));
  Values parameters;
  for (const BlockArgument& each : function.bindings) {
    const Value value = lowering.make(lowering.parse_type(each.type));
    lowering.require(value.type.shape.empty(), "a kernel's parameter cannot be a tensor");
    lowering.emit({}, {value}, [value, index = parameters.size()](Frame& frame) {
      std::memcpy(frame.lanes(value), &frame.job().arguments[index], value.lane_size);
    });
    kernel.parameters.push_back({.name = find_name(module, each.location),
                                 .type = value.type,
                                 .type_text = std::string(each.type)});
    parameters.push_back(value);
  }
  lowering.call(function, parameters);
  lowering.finish(parameters);
  return kernel;
}

}  // namespace limn::engine
