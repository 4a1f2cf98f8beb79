#include "summary/loops/replay/nodes.h"

#include <algorithm>
#include <charconv>

namespace limn::summary::loops {
namespace {

struct PartCount {
  size_t least = 0;
  size_t most = SIZE_MAX;
};

std::optional<PartCount> part_count_of(Op op) {
  using enum Op;
  const auto is_among = [&](std::initializer_list<Op> all) { return contains(all, op); };
  if (is_among(
          {shared_slot, renamed, variable, result, integer, varying, declare, jump, label, stop})) {
    return PartCount{.most = 0};
  }
  if (is_among({target, member, described, owned, load, address, widen, cast, negation, file})) {
    return PartCount{.least = 1, .most = 1};
  }
  if (is_among({subtract, multiply, divide, remainder, minimum, maximum, bit_and, bit_or, bit_xor,
                both, either, less, at_most, equal, assign, cleanup, directive})) {
    return PartCount{.least = 2, .most = 2};
  }
  if (is_among({function, element, dimension, choice, loop})) {
    return PartCount{.least = 3, .most = 3};
  }
  if (op == shaped || op == add) {
    return PartCount{.least = op == shaped ? 4U : 1U};
  }
  return is_among({opaque, call, allocation, block, unknown, clause}) ? std::optional(PartCount())
                                                                      : std::nullopt;
}

bool is_same_node(const Node& left, const Node& right) {
  return left.op == right.op && left.number == right.number && left.word == right.word &&
         std::ranges::equal(left.parts, right.parts, is_same_node);
}

// `a < b ? a : b` is a minimum, and `if (x < e) x = e` takes a maximum, as a reduction does.
void recognize_extreme(Node& choice) {
  Node& test = choice.parts[0];
  if (test.op != Op::less && test.op != Op::at_most) {
    return;
  }
  Node& first = choice.parts[1];
  const bool has_address_last =
      first.op == Op::block && first.parts.size() == 2 && first.parts[1].op == Op::address;
  Node& assignment = has_address_last ? first.parts[0] : first;
  const bool is_update = assignment.op == Op::assign && choice.parts[2].op == Op::block &&
                         choice.parts[2].parts.empty();
  for (const size_t chosen : {0, 1}) {
    const Node& other = test.parts[1 - chosen];
    const bool keeps_other =
        is_update ? other.op == Op::load && is_same_node(other.parts[0], assignment.parts[0])
                  : is_same_node(other, choice.parts[2]);
    if (!keeps_other ||
        !is_same_node(test.parts[chosen], is_update ? assignment.parts[1] : first)) {
      continue;
    }
    test.op = chosen == 0 ? Op::minimum : Op::maximum;
    Node extreme = std::move(test);
    if (is_update) {
      assignment.parts[1] = std::move(extreme);
      choice = Node(std::move(assignment));
    } else {
      choice = std::move(extreme);
    }
    return;
  }
}

void simplify(Node& node) {
  if (node.op == Op::choice) {
    recognize_extreme(node);
  } else if (node.op == Op::block) {
    std::erase_if(node.parts,
                  [](const Node& part) { return part.op == Op::block && part.parts.empty(); });
    if (node.parts.size() == 1) {
      node = Node(std::move(node.parts[0]));
    }
  }
}

class Parser {
 public:
  Parser(const Body& body, std::set<std::string, std::less<>>& words)
      : body_(body), rest_(body.outline.text), words_(words) {}

  std::optional<ParsedOutline> parse() && {
    const bool is_sound =
        take_node(parsed_.function, 0) && rest_.empty() && parsed_.function.op == Op::function;
    return is_sound ? std::optional(std::move(parsed_)) : std::nullopt;
  }

 private:
  bool take(char mark) {
    const bool is_there = rest_.starts_with(mark);
    rest_.remove_prefix(is_there ? 1 : 0);
    return is_there;
  }

  template <typename Number>
  void take_number(Number& number) {
    const auto [end, error] = std::from_chars(rest_.begin(), rest_.end(), number);
    rest_ = {error == std::errc() ? end : rest_.begin(), rest_.end()};
  }

  std::string_view take_word() {
    std::string word;
    while (!rest_.empty() && !take('\'')) {
      auto byte = static_cast<uint8_t>(rest_[0]);
      const size_t size = byte == '%' && rest_.size() >= 3 ? 3 : 1;
      std::from_chars(rest_.begin() + 1, rest_.begin() + size, byte, 16);
      word += static_cast<char>(byte);
      rest_.remove_prefix(size);
    }
    return *words_.insert(std::move(word)).first;
  }

  bool has_sound_number(const Node& node) const {
    const auto is_below = [&](size_t count) { return static_cast<uint64_t>(node.number) < count; };
    switch (node.op) {
      case Op::variable:
      case Op::declare:
      case Op::shared_slot:
      case Op::renamed:
        return is_below(body_.outline.variables.size());
      case Op::call:
        return is_below(body_.outline.functions.size());
      case Op::loop:
        return is_below(body_.loops.size() + 1);
      case Op::directive:
        return is_below(body_.regions.size() + 1);
      case Op::described:
      case Op::owned:
        return is_below(highest_rank + 1);
      case Op::shaped:
        return std::all_of(node.parts.begin() + 3, node.parts.end(),
                           [](const Node& part) { return part.op == Op::dimension; });
      default:
        return true;
    }
  }

  void note(Node& node) {
    ++parsed_.node_count;
    if (node.op == Op::label) {
      labels_.insert(node.number);
    } else if (node.op == Op::jump && labels_.contains(node.number)) {
      parsed_.labels_jumped_back_to.insert(node.number);
    }
    node.has_label = node.op == Op::label || std::ranges::any_of(node.parts, &Node::has_label);
    node.has_effects = node.op == Op::assign || node.op == Op::call || node.op == Op::unknown ||
                       std::ranges::any_of(node.parts, &Node::has_effects);
    node.has_loop = (node.op == Op::loop && node.number != 0) || node.op == Op::directive ||
                    std::ranges::any_of(node.parts, &Node::has_loop);
  }

  // The lists of parameters, slots and clauses stay blocks, however few parts they have.
  bool take_node(Node& node, size_t depth, bool is_list = false) {
    if (rest_.empty() || depth > deepest_outline) {
      return false;
    }
    node.op = static_cast<Op>(rest_[0]);
    rest_.remove_prefix(1);
    take_number(node.number);
    node.word = take('\'') ? take_word() : "";
    if (take('@')) {
      take_number(line_);
    }
    node.line = line_;
    for (bool is_open = take('('); is_open && !take(')');) {
      const bool has_list =
          node.op == Op::function || (node.op == Op::directive && node.parts.empty());
      if (!take_node(node.parts.emplace_back(), depth + 1, has_list)) {
        return false;
      }
    }
    const std::optional<PartCount> count = part_count_of(node.op);
    if (!count || node.parts.size() < count->least || node.parts.size() > count->most ||
        !has_sound_number(node)) {
      return false;
    }
    note(node);
    if (!is_list) {
      simplify(node);
    }
    return true;
  }

  const Body& body_;
  std::string_view rest_;
  std::set<std::string, std::less<>>& words_;
  ParsedOutline parsed_;
  std::set<int64_t> labels_;
  uint32_t line_ = 0;
};

Outlines::Writes find_own_writes(const Program& program, Index index) {
  const ProgramFunction& function = program.functions[index];
  Outlines::Writes writes{.reaches_unknown_code = function.has_summary()
                                                      ? function.has(Attribute::partial) ||
                                                            !function.body.unfollowed.empty()
                                                      : !function.has(Attribute::system) &&
                                                            !function.has(Attribute::intrinsic)};
  for (const Access& access : function.body.accesses) {
    const Variable& variable = program.variables[access.variable];
    if (access.kind == Access::Kind::write &&
        (variable.host != index || variable.has(Attribute::saved))) {
      writes.variables.insert(access.variable);
    }
  }
  writes.reaches_unknown_code |= contains(function.body.calls, Call::Kind::pointer, &Call::kind);
  return writes;
}

}  // namespace

const ParsedOutline* Outlines::of(Index function) {
  const auto [found, is_new] = parsed_.try_emplace(function);
  if (is_new) {
    found->second = Parser(program_.functions[function].body, words_).parse();
  }
  return found->second ? &*found->second : nullptr;
}

const Outlines::Writes& Outlines::writes_of(Index function) {
  const auto [found, is_new] = writes_.try_emplace(function);
  Writes& all = found->second;
  std::set<Index> seen = {function};
  for (std::vector<Index> open(is_new ? 1 : 0, function);
       !open.empty() && !all.reaches_unknown_code;) {
    const Index next = open.back();
    open.pop_back();
    if (!own_writes_.contains(next)) {
      own_writes_[next] = find_own_writes(program_, next);
    }
    all.variables.insert(own_writes_[next].variables.begin(), own_writes_[next].variables.end());
    all.reaches_unknown_code = own_writes_[next].reaches_unknown_code;
    for (const Call& call : program_.functions[next].body.calls) {
      for_each_target(call, [&](Index target) {
        if (seen.insert(target).second) {
          open.push_back(target);
        }
      });
    }
  }
  return all;
}

}  // namespace limn::summary::loops
