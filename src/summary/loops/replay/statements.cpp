// The replayer's part for statements other than loops.

#include <algorithm>

#include "summary/loops/replay/replayer.h"

namespace limn::summary::loops {
namespace {

const Scope* common_scope(const Scope* left, const Scope* right) {
  while (left != right) {
    const Scope*& deeper = left->depth >= right->depth ? left : right;
    deeper = deeper->parent;
  }
  return left;
}

// A site may outlive the outline, so it has the program's own copy of a path.
std::string_view path_named(const Program& program, std::string_view path) {
  const auto found = std::ranges::find(program.paths, path);
  return found != program.paths.end() ? std::string_view(*found) : "";
}

}  // namespace

Replayer::Replayer(Outlines& outlines, History& history, Following following)
    : program_(outlines.program()),
      outlines_(outlines),
      history_(history),
      following_(following),
      memory_(program_, history),
      state_{.scope = &history.scopes.emplace_back()} {}

void Replayer::replay(const ParsedOutline& outline) {
  site_.function = history_.function;
  Frame& own = enter_frame(history_.function, outline);
  for (const Node& parameter : outline.parameters()) {
    if (parameter.op == Op::variable && tables().variables[parameter.number] == none) {
      own.slots[parameter.number] = memory_.add_root({.kind = Root::Kind::given});
    }
  }
  for (const Node& slot : outline.slot_names()) {
    const Index variable = slot.op == Op::renamed ? tables().variables[slot.number] : none;
    if (variable != none) {
      outer_variables_[variable] =
          memory_.add_root({.kind = Root::Kind::variable, .variable = variable, .name = slot.word});
    }
  }
  run(outline.body(), /*is_wanted=*/false);
  memory_.note_pointers(state_, site_);
}

std::unique_ptr<History> replay(Outlines& outlines, Index function, Following following) {
  const ParsedOutline* outline = outlines.of(function);
  if (outline == nullptr) {
    return nullptr;
  }
  auto history = std::make_unique<History>();
  history->function = function;
  Replayer(outlines, *history, following).replay(*outline);
  return history;
}

Event* Replayer::add_event(Event::Kind kind, Index subject, std::string_view what) {
  if (rehearsal_ != nullptr || is_muted_ || following_ == Following::small_callees) {
    return nullptr;
  }
  if (kind == Event::Kind::ordered || kind == Event::Kind::unknown || kind == Event::Kind::stop) {
    last_hindrance_ = history_.events.size();
  }
  return &history_.events.emplace_back(Event{.kind = kind,
                                             .site = site_,
                                             .scope = state_.scope,
                                             .directive = directive_,
                                             .subject = subject,
                                             .what = what});
}

Value Replayer::run(const Node& node, bool is_wanted) {
  if (state_.is_dead && !node.has_label) {
    return {};
  }
  ++work_;
  ++depth_;
  site_.line = node.line;
  Value value = run_statement(node, is_wanted);
  --depth_;
  return value;
}

Value Replayer::run_statement(const Node& node, bool is_wanted) {
  switch (node.op) {
    case Op::block:
      return run_block(node, is_wanted);
    case Op::choice:
      return run_choice(node, is_wanted);
    case Op::assign:
      return assign(node, is_wanted);
    case Op::declare: {
      const Index variable = tables().variables[node.number];
      if (variable != none && frames_.size() == 1 && rehearsal_ == nullptr) {
        declared_.push_back(variable);
      }
      frame().slots[node.number] = frame().variables[variable] = add_root(variable, memory_.tick());
      break;
    }
    case Op::loop:
      run_loop(node);
      break;
    case Op::jump:
      run_jump(node);
      break;
    case Op::label:
      run_label(node);
      break;
    case Op::cleanup:
      run_cleanup(node);
      break;
    case Op::stop:
      if (node.number == 0) {
        add_event(Event::Kind::stop);
      }
      state_.is_dead = true;
      break;
    case Op::unknown:
      run_unknown(node);
      break;
    case Op::file: {
      const std::string_view outer = std::exchange(site_.file, path_named(program_, node.word));
      Value value = run(node.parts[0], is_wanted);
      site_.file = outer;
      return value;
    }
    case Op::directive:
      run_directive(node);
      break;
    default:
      // To give a temporary's value to no one is not to use it.
      if (is_wanted || node.op != Op::load || node.parts[0].op != Op::variable ||
          tables().variables[node.parts[0].number] != none) {
        return evaluate(node);
      }
  }
  return {};
}

Value Replayer::run_block(const Node& block, bool is_wanted) {
  Value value;
  for (const Node& part : block.parts) {
    value = run(part, is_wanted && &part == &block.parts.back());
  }
  return value;
}

void Replayer::enter_scope(const Polynomial& truth) {
  Scope& scope = history_.scopes.emplace_back(state_.scope, state_.scope->depth + 1);
  history_.symbols.add_facts(truth, scope.facts);
  scope.is_branch = true;
  state_.scope = &scope;
}

Value Replayer::run_choice(const Node& choice, bool is_wanted) {
  const Polynomial truth = truth_of(run(choice.parts[0]));
  // The function's own loops all get a verdict, whether they can be reached or not.
  const bool takes_both = rehearsal_ != nullptr || (choice.has_loop && frames_.size() == 1);
  State other = state_;
  if (truth.constant() && !takes_both) {
    (truth == 0 ? state_ : other).is_dead = true;
  }
  ++branch_depth_;
  enter_scope(truth);
  const Value first = run(choice.parts[1], is_wanted);
  std::swap(state_, other);
  enter_scope(1 - truth);
  const Value second = run(choice.parts[2], is_wanted);
  --branch_depth_;
  const bool has_both = !state_.is_dead && !other.is_dead;
  Value value = state_.is_dead ? first : second;
  merge(std::move(other));
  return has_both && is_wanted ? memory_.merged(first, second) : value;
}

// One way's write is still sure where that way's condition holds again.
void Replayer::merge_sure_writes(const State& other, const Scope* common) {
  const std::vector<const SureWrite*> own = std::exchange(state_.sure_writes, {});
  const auto [own_rest, other_rest] = std::ranges::mismatch(own, other.sure_writes);
  state_.sure_writes.assign(own.begin(), own_rest);
  const auto keep = [&](const SureWrite* write, const Scope* way,
                        std::span<const SureWrite* const> others) {
    constexpr size_t most_conditions = 4;
    const auto found = std::ranges::find_if(others, [&](const SureWrite* each) {
      return each->region == write->region && each->conditions == write->conditions;
    });
    SureWrite kept = *write;
    if (found != others.end()) {
      kept.since = std::min(kept.since, (*found)->since);
      add_sure_write(kept);
    }
    const bool is_own = found == others.end() || kept.since != write->since;
    if (is_own && way->is_branch && way->parent == common && !way->facts.empty() &&
        kept.conditions.size() < most_conditions) {
      kept.since = write->since;
      // The second of two facts is the inequality that the first stands for.
      kept.conditions.push_back(way->facts.size() == 2 ? way->facts[1] : way->facts[0]);
      add_sure_write(std::move(kept));
    }
  };
  for (const SureWrite* write : std::span(own_rest, own.end())) {
    keep(write, state_.scope, {other_rest, other.sure_writes.end()});
  }
  for (const SureWrite* write : std::span(other_rest, other.sure_writes.end())) {
    keep(write, other.scope, {own_rest, own.end()});
  }
}

void Replayer::merge(State other) {
  if (other.is_dead) {
    return;
  }
  if (state_.is_dead) {
    state_ = std::move(other);
    return;
  }
  if (following_ != Following::callees_in_loops) {
    memory_.note_pointers(state_, site_);
    memory_.note_pointers(other, site_);
  }
  const Scope* common = common_scope(state_.scope, other.scope);
  merge_sure_writes(other, common);
  memory_.merge(state_, other);
  state_.scope = common;
}

void Replayer::run_jump(const Node& jump) {
  if (!frame().outline->labels_jumped_back_to.contains(jump.number) ||
      !frame().passed_labels.contains(jump.number)) {
    frame().jumps.push_back(
        {.label = jump.number, .state = state_, .site = site_, .time = memory_.now()});
  } else if (rehearsal_ == nullptr) {
    for (const Index index : open_loops_) {
      if (LoopRun& loop = history_.loops[index]; loop.start > frame().passed_labels[jump.number]) {
        loop.early_exit = site_;
      }
    }
  }
  state_.is_dead = true;
}

void Replayer::run_label(const Node& label) {
  std::vector<Jump>& jumps = frame().jumps;
  for (size_t index = jumps.size(); index-- > 0;) {
    if (jumps[index].label == label.number) {
      merge(std::move(jumps[index].state));
      jumps.erase(jumps.begin() + static_cast<ptrdiff_t>(index));
    }
  }
  if (!frame().outline->labels_jumped_back_to.contains(label.number)) {
    return;
  }
  // Nothing is known of the ways that come back here.
  frame().passed_labels[label.number] = memory_.tick();
  history_.jumps_back = true;
  add_event(Event::Kind::unknown, none, "a loop that is made of jumps");
  memory_.note_pointers(state_, site_);
  memory_.forget(state_, {.has_all = true});
  state_.sure_writes.clear();
  state_.scope = &history_.scopes.front();
  state_.is_dead = false;
}

void Replayer::run_cleanup(const Node& node) {
  const Time start = memory_.tick();
  run(node.parts[0], /*is_wanted=*/false);
  run(node.parts[1], /*is_wanted=*/false);
  std::vector<Jump> jumps = std::exchange(frame().jumps, {});
  for (Jump& jump : jumps) {
    if (jump.time >= start) {
      std::swap(state_, jump.state);
      run(node.parts[1], /*is_wanted=*/false);
      std::swap(state_, jump.state);
    }
  }
  frame().jumps = std::move(jumps);
}

void Replayer::run_directive(const Node& node) {
  if (add_event(Event::Kind::directive_start, history_.directives.size()) == nullptr) {
    run(node.parts[1], /*is_wanted=*/false);
    return;
  }
  const Index index = history_.directives.size();
  DirectiveRun& directive = history_.directives.emplace_back();
  directive.site = site_;
  if (node.number != 0) {
    directive.site = site_in_body(
        frame().function, program_.functions[frame().function].body.regions[node.number - 1].line);
  }
  directive.name = node.word;
  directive.parent = directive_;
  directive.loop = open_loops_.empty() ? none : open_loops_.back();
  is_muted_ = true;
  for (const Node& clause : node.parts[0].parts) {
    const Place place = clause.parts.empty() ? Place() : locate(clause.parts[0]);
    directive.clauses.push_back({.name = clause.word,
                                 .number = clause.number,
                                 .path = place.path,
                                 .spelled = place.spelled});
  }
  is_muted_ = false;
  directive.start = memory_.tick();
  directive.first = history_.events.size();
  directive.first_loop = history_.loops.size();
  directive_ = index;
  run(node.parts[1], /*is_wanted=*/false);
  directive_ = directive.parent;
  directive.end = history_.events.size();
  add_event(Event::Kind::directive_end, index);
}

Site Replayer::site_in_body(Index function, uint32_t line) const {
  const SourceLine source = program_.source_line(program_.functions[function], line);
  return {.function = function, .file = source.path, .line = source.number};
}

}  // namespace limn::summary::loops
