#include "query/values/tree.h"

#include <fmt/format.h>

#include <deque>

#include "arch/assembly.h"
#include "base/host/text.h"
#include "query/steps/step_text.h"
#include "query/values/expression.h"
#include "query/values/library_calls.h"
#include "query/values/sums.h"

namespace limn::query {
namespace {

// A formula that would have more operations names the rest as variables of their own.
constexpr size_t most_operations = 32;
constexpr size_t most_nodes = 5000;

// A variable of a formula, and how to go on from it.
struct Input {
  ValueNode node;
  Held held;
};

// Makes the formula of one node.
class FormulaMaker {
 public:
  FormulaMaker(Sources& sources, const TreeLimits& limits, const Held& own)
      : sources_(sources), limits_(limits), tile_(own.moment.tile) {
    if (own.value.holder == Value::Holder::in_memory) {
      own_ = own;
    }
  }

  Expression make(Source source) {
    if (!source.doubt.empty() && doubt_.empty()) {
      doubt_ = source.doubt;
    }
    const Value value = source.held.value;
    if (source.kind == Source::Kind::number) {
      return {.text = describe_element(value.number())};
    }
    if (source.kind == Source::Kind::variable) {
      return name_variable(source.held);
    }
    // An instruction that leads to itself is in a loop, whose earlier passes get a node of their
    // own.
    const trace::Site* site = source.maker->step->site;
    const bool is_in_loop = std::ranges::count(path_, site) != 0;
    if (is_in_loop || operation_count_++ >= most_operations * limits_.terms) {
      return name_temporary(source, is_in_loop);
    }
    path_.push_back(site);
    const size_t input_count = inputs_.size();
    const std::string doubt = doubt_;
    Expression result = [&] {
      if (source.kind == Source::Kind::library) {
        return make_call(source);
      }
      return is_sum(source) ? make_sum(source) : make_operation(source);
    }();
    path_.pop_back();
    // Nobody wants to see how a loop's counter came about.
    const bool is_integer = !is_float(value.type) || is_from_integer(source);
    if (is_integer && value.bits && !result.has_variables) {
      inputs_.resize(input_count);
      doubt_ = doubt;
      return {.text = describe_element(value.number())};
    }
    return result;
  }

  std::vector<Input>& inputs() { return inputs_; }
  const std::string& doubt() const { return doubt_; }

 private:
  static bool is_from_integer(const Source& source) {
    return source.operation == arch::Operation::convert && source.terms[0] &&
           !is_float(source.terms[0]->type);
  }

  Expression make_from(const Held& held) { return make(sources_.find(held)); }

  Expression add_input(std::string name, const Held& held) {
    const bool is_elsewhere = held.moment.tile != tile_;
    const std::string text = is_elsewhere ? name + "@" + held.moment.tile.rect().describe() : name;
    const auto is_same = [&](const Input& each) {
      return each.node.name == name && each.node.tile == held.moment.tile &&
             each.node.value.bits == held.value.bits;
    };
    if (std::ranges::none_of(inputs_, is_same)) {
      inputs_.push_back(
          {.node = {.name = std::move(name), .tile = held.moment.tile, .value = held.value},
           .held = held});
    }
    return {.text = text, .has_variables = held.value.holder == Value::Holder::in_memory};
  }

  // Memory that has no name and was never stored to, such as a device's, is just its number.
  Expression name_variable(Held held) {
    const std::optional<PlaceNames::Named> named = sources_.names().find(held.moment, held.value);
    if (!held.value.bits) {
      const Address address = held.value.range().end - size_of(held.value.type);
      held.value = value_in_memory(sources_.run(), held.moment, address, held.value.type).value;
    }
    if (named && named->type && !held.value.is_split()) {
      held.value.type = *named->type;
    }
    if (!named && held.value.bits && !is_float(held.value.type) &&
        !sources_.makers().find(held.moment, held.value)) {
      return {.text = describe_element(held.value.number())};
    }
    return add_input(
        named ? named->name
              : fmt::format("[{:#x}]", held.value.range().end - size_of(held.value.type)),
        held);
  }

  Expression name_temporary(const Source& source, bool is_in_loop) {
    Held held{.moment = source.maker->step.moment(), .value = source.maker->value};
    held.moment.step =
        source.maker->call != nullptr ? source.maker->call->end_step : held.moment.step + 1;
    return add_input(fmt::format("{}{}", is_in_loop ? "earlier" : "part", ++temporary_count_),
                     held);
  }

  // The result depends on something, so the formula is not to be taken for a plain number.
  Expression make_opaque(std::string_view name, std::string doubt) {
    doubt_ = doubt_.empty() ? std::move(doubt) : doubt_;
    return {.text = std::string(name) + "(…)", .has_variables = true};
  }

  Expression make_call(const Source& source) {
    const LibraryCall call = find_library_call(sources_, source);
    const std::string name = call.function.empty() ? "library" : call.function;
    if (!call.arguments) {
      return make_opaque(name, "the arguments of " + name + " are not known");
    }
    std::vector<Expression> arguments;
    for (const Held& argument : *call.arguments) {
      arguments.push_back(make_from(argument));
    }
    return apply_function(name, arguments);
  }

  // A mask turns a float's sign, or clears it. Returns that operation and its term.
  static std::optional<std::pair<arch::Operation, Value>> as_change_of_sign(const Source& source) {
    using enum arch::Operation;
    const Value& result = source.held.value;
    if (!is_float(result.type) ||
        (source.operation != bitwise_xor && source.operation != bitwise_and)) {
      return std::nullopt;
    }
    const uint64_t sign = uint64_t{1} << ((8 * result.size) - 1);
    const uint64_t mask = source.operation == bitwise_xor ? sign : sign - 1;
    for (const size_t index : {1, 0}) {
      const std::optional<Value>& own = source.terms[index];
      const std::optional<uint64_t> bits =
          own ? own->followed_bits() : source.maker->step->site->constant;
      if (bits && trace::low_bytes(*bits, result.size) == mask && source.terms[1 - index]) {
        Value term = *source.terms[1 - index];
        if (!is_float(term.type) && term.size >= result.size) {
          const size_t shift = 8 * (size_of(result.type) - result.size);
          const uint64_t change =
              (term.bits.value_or(0) ^ result.followed_bits().value_or(0)) & sign;
          term.bits = term.bits && result.bits ? std::optional(*result.bits ^ (change << shift))
                                               : std::nullopt;
          term.type = result.type;
          term.size = result.size;
        }
        return std::pair(source.operation == bitwise_xor ? negate : absolute, term);
      }
    }
    return std::nullopt;
  }

  Expression make_operation(const Source& source) {
    constexpr size_t most_terms = 4;
    const trace::Site& site = *source.maker->step->site;
    const Moment moment = source.maker->step.moment();
    const arch::Assembly assembly(site.text);
    const std::string mnemonic = assembly.mnemonic.empty() ? "instruction" : assembly.mnemonic;
    if (source.terms.size() > most_terms) {
      return make_opaque(mnemonic, "it is not known which lanes " + mnemonic + " takes");
    }
    if (const auto change = as_change_of_sign(source)) {
      return apply_operation(change->first, {make_from({moment, change->second})});
    }
    std::vector<Expression> terms;
    terms.reserve(source.terms.size());
    for (const std::optional<Value>& term : source.terms) {
      terms.push_back(term ? make_from({moment, *term}) : make_constant(site.constant));
    }
    if (source.operation == arch::Operation::convert && source.terms[0] &&
        is_float(source.terms[0]->type) && !is_float(source.maker->value.type)) {
      return apply_function("int", terms);
    }
    if (source.operation != arch::Operation::other) {
      return apply_operation(source.operation, std::move(terms));
    }
    // Its text may have a shift, a scale or a number, which its inputs do not show.
    const bool has_more =
        assembly.operands.find_first_of("#$(") != std::string::npos ||
        std::ranges::any_of(arch::split_operands(assembly.operands),
                            [](auto each) { return arch::parse_immediate(each).has_value(); });
    return apply_function(has_more ? "`" + std::string(site.text) + "`" : mnemonic, terms);
  }

  static Expression make_constant(int64_t constant) {
    return {.text = describe_element(
                Element{.type = ElementType::u64, .bits = static_cast<uint64_t>(constant)})};
  }

  Expression make_summand(const Summand& summand) {
    if (summand.factors.empty()) {
      return make_constant(summand.constant);
    }
    if (summand.factors.size() == 1) {
      return make(sources_.find(summand.factors[0], own_));
    }
    return apply_operation(arch::Operation::multiply,
                           {make_from(summand.factors[0]), make_from(summand.factors[1])});
  }

  // Where each term has a loop of its own, one of them shows the pattern.
  Expression make_sum(const Source& source) {
    Expression sum;
    for (const SummandGroup& group : take_sum_apart(sources_, source, own_, limits_.terms + 1)) {
      const uint64_t most = group.count <= limits_.terms + 1 ? group.count : limits_.terms;
      uint64_t shown = 0;
      for (bool is_large = false; shown < most && !is_large; ++shown) {
        const Expression term = make_summand(group.first[shown]);
        add_term(sum, term, group.first[shown].is_negative);
        is_large = term.is_folded && limits_.terms <= TreeLimits().terms;
      }
      if (shown < group.count) {
        const std::string rest =
            group.has_sums ? "more terms" : counted(group.count - shown, "more term");
        add_term(sum, {.text = "… " + rest, .is_folded = true}, false);
      }
    }
    return sum.text.empty() ? Expression{.text = describe_element(source.held.value.number())}
                            : sum;
  }

  Sources& sources_;
  const TreeLimits& limits_;
  TileId tile_;
  std::optional<Held> own_;
  std::vector<const trace::Site*> path_;  // The operations that the current one is a term of.
  size_t operation_count_ = 0;
  size_t temporary_count_ = 0;
  std::vector<Input> inputs_;
  std::string doubt_;
};

class TreeMaker {
 public:
  TreeMaker(Session& session, const TreeLimits& limits) : sources_(session), limits_(limits) {}

  // It goes level by level, so that the limit on nodes cuts the deepest.
  ValueNode make(const AskedValue& asked) {
    const auto named = asked.name.empty() && asked.value.holder == Value::Holder::in_memory
                           ? sources_.names().find(asked.moment, asked.value)
                           : std::nullopt;
    const std::string given = asked.name.empty() ? "the value" : asked.name;
    ValueNode root{
        .name = named ? named->name : given, .tile = asked.moment.tile, .value = asked.value};
    open_.push_back({.node = &root, .held = {asked.moment, asked.value}, .depth = limits_.depth});
    for (size_t count = 0; !open_.empty(); ++count, open_.pop_front()) {
      if (count < most_nodes) {
        explain(open_.front());
      } else {
        open_.front().node->remark = fmt::format("a tree explains at most {} values", most_nodes);
      }
    }
    return root;
  }

 private:
  struct Open {
    ValueNode* node = nullptr;
    Held held;
    uint64_t depth = 0;
  };

  // A value may be handed from variable to variable and from tile to tile. Its first variable says
  // the most, so the others are passed over.
  Source pass_copies(Source source) {
    while (source.kind == Source::Kind::variable && source.doubt.empty()) {
      std::optional<Maker> store = sources_.makers().find(source.held.moment, source.held.value);
      Source earlier = store ? sources_.find_from(std::move(*store)) : Source();
      if (earlier.kind != Source::Kind::variable) {
        break;
      }
      source = std::move(earlier);
    }
    return source;
  }

  // A 32-bit processor makes the halves of a long integer one by one.
  std::optional<Expression> make_halves(FormulaMaker& formula, const Held& held) {
    constexpr size_t half = sizeof(uint32_t);
    std::optional<Maker> high =
        sources_.makers().find(held.moment, held.value.narrowed(half, half));
    std::optional<Maker> low = sources_.makers().find(held.moment, held.value.narrowed(0, half));
    if (!high || !low) {
      return std::nullopt;
    }
    const Expression top = formula.make(sources_.find_from(std::move(*high)));
    const Expression bottom = formula.make(sources_.find_from(std::move(*low)));
    return apply_operation(
        arch::Operation::bitwise_or,
        {apply_operation(arch::Operation::shift_left, {top, {.text = "32"}}), bottom});
  }

  void explain(const Open& open) {
    ValueNode& node = *open.node;
    std::optional<Maker> maker = sources_.makers().find(open.held.moment, open.held.value);
    if (!maker) {
      const DeadEnd& end = sources_.makers().dead_end();
      node.remark = end.kind == DeadEnd::Kind::initial ? "no step stores to it" : end.why;
      return;
    }
    node.step = maker->step.keep();
    if (!is_float(node.value.type) && is_float(maker->value.type) &&
        maker->value.size == node.value.size) {
      node.value.type = maker->value.type;
    }
    FormulaMaker formula(sources_, limits_, open.held);
    const bool is_half = !is_float(node.value.type) && 2 * maker->value.size == node.value.size &&
                         node.value.size == sizeof(uint64_t);
    const std::optional<Expression> halves =
        is_half ? make_halves(formula, open.held) : std::nullopt;
    node.formula =
        (halves ? *halves : formula.make(pass_copies(sources_.find_from(std::move(*maker))))).text;
    node.remark = formula.doubt();
    node.inputs.reserve(formula.inputs().size());
    for (Input& input : formula.inputs()) {
      node.inputs.push_back(std::move(input.node));
      if (open.depth > 1) {
        open_.push_back({.node = &node.inputs.back(), .held = input.held, .depth = open.depth - 1});
      }
    }
  }

  Sources sources_;
  const TreeLimits& limits_;
  std::deque<Open> open_;
};

}  // namespace

ValueNode tree_of(Session& session, const AskedValue& asked, const TreeLimits& limits) {
  if (limits.depth == 0 || limits.depth > TreeLimits::most_depth || limits.terms == 0 ||
      limits.terms > TreeLimits::most_terms) {
    throw Error(error_code::wrong_usage,
                fmt::format("a tree has a depth of 1 to {}, and 1 to {} terms in a sum",
                            TreeLimits::most_depth, TreeLimits::most_terms));
  }
  return TreeMaker(session, limits).make(asked);
}

}  // namespace limn::query
