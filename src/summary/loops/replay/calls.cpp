// The replayer's part for calls of functions with summaries, and for code that is unknown.

#include <algorithm>

#include "summary/loops/replay/replayer.h"

namespace limn::summary::loops {
namespace {

// These bound a replay's time and its stack. A call beyond them is not followed.
constexpr size_t most_work_for_a_loop = 2'000'000;
constexpr size_t most_work_for_a_program = 12'000'000;
constexpr size_t deepest_replay = 600;
constexpr size_t largest_small_callee = 80;  // Nodes.

}  // namespace

Replayer::Frame& Replayer::enter_frame(Index function, const ParsedOutline& outline) {
  const ProgramFunction& own = program_.functions[function];
  Frame& added = frames_.emplace_back();
  added.function = function;
  added.outline = &outline;
  added.start = frames_.size() > 1 ? memory_.tick() : 0;
  added.slots.resize(own.body.outline.variables.size());
  added.result = add_root(none, added.start);
  for (const Node& slot : outline.slot_names()) {
    if (slot.op != Op::shared_slot) {
      continue;
    }
    const Path*& root = shared_slots_[{own.host != none ? own.host : function, slot.word}];
    if (own.host == none) {
      root = add_root(none, added.start);
    } else if (root == nullptr) {
      root = memory_.add_root(
          {.kind = Root::Kind::given, .variable = host_array_named(own, slot.word)});
    }
    added.slots[slot.number] = root;
  }
  return added;
}

// gfortran keeps the address of the argument `a` in a temporary `a.0`.
Index Replayer::host_array_named(const Function& function, std::string_view word) const {
  const std::vector<Index>& parameters = program_.functions[function.host].body.parameters;
  const auto found = std::ranges::find_if(parameters, [&](Index each) {
    return word.starts_with(program_.variables[each].name + ".0.");
  });
  return found != parameters.end() ? *found : none;
}

// Returns why a call is not followed, or nothing if it is.
std::optional<std::string_view> Replayer::reason_to_skip(Index callee,
                                                         const ParsedOutline* outline) {
  if (outline == nullptr) {
    return "whose summary is too old to have its statements";
  }
  if (contains(frames_, callee, &Frame::function)) {
    return "which is recursive";
  }
  const size_t most_work =
      following_ == Following::all_callees ? most_work_for_a_program : most_work_for_a_loop;
  if (work_ > most_work || depth_ > deepest_replay) {
    history_.is_cut_short = true;
    return "which is beyond the limit on the code that is followed";
  }
  if (outline->node_count <= largest_small_callee) {
    return std::nullopt;
  }
  if (following_ == Following::all_callees) {
    // A loop forgets more than it must, which costs the data's names nothing, and halves the work.
    return rehearsal_ != nullptr ? std::optional("which is not followed") : std::nullopt;
  }
  // Once a loop's verdict is settled, it takes no more to know.
  const bool is_settled =
      rehearsal_ != nullptr
          ? rehearsal_->has_statics
          : open_loops_.empty() || (last_hindrance_ != none &&
                                    last_hindrance_ >= history_.loops[innermost_own_loop()].first);
  if (following_ == Following::small_callees || is_settled) {
    return "which is not followed";
  }
  return std::nullopt;
}

Index Replayer::innermost_own_loop() const {
  Index found = open_loops_.front();
  for (const Index each : open_loops_) {
    found = history_.loops[each].is_own ? each : found;
  }
  return found;
}

Value Replayer::call(const Node& node) {
  std::vector<Value> arguments;
  arguments.reserve(node.parts.size());
  for (const Node& part : node.parts) {
    arguments.push_back(run(part));
  }
  site_.line = node.line;
  const Index callee = tables().functions[node.number];
  if (callee == none || state_.is_dead) {
    return {};
  }
  if (!program_.functions[callee].has_summary() || is_modelled(callee)) {
    return call_library(callee, arguments);
  }
  add_event(Event::Kind::call, callee);
  const ParsedOutline* outline = outlines_.of(callee);
  note_arguments(callee, outline, arguments);
  if (const std::optional<std::string_view> reason = reason_to_skip(callee, outline)) {
    add_event(Event::Kind::unknown, callee, *reason);
    skip_callee(callee, arguments);
    return {};
  }
  return run_callee(callee, *outline, std::move(arguments));
}

void Replayer::note_arguments(Index callee, const ParsedOutline* outline,
                              std::span<const Value> arguments) {
  if (following_ != Following::small_callees || frames_.size() > 1 || rehearsal_ != nullptr ||
      outline == nullptr) {
    return;
  }
  Binding binding{.site = site_, .callee = callee};
  const std::vector<Index>& variables = program_.functions[callee].body.outline.variables;
  for (size_t index = 0; index < std::min(arguments.size(), outline->parameters().size());
       ++index) {
    const Node& parameter = outline->parameters()[index];
    if (arguments[index].place.path == nullptr || parameter.op != Op::variable) {
      continue;
    }
    const Path* target = arguments[index].place.path;
    Binding::Pointer pointer{.parameter = variables[parameter.number], .target = target};
    // A section is passed as a descriptor that is made for the call.
    const Cell* data = target->root.kind == Root::Kind::temporary
                           ? Memory::find(state_, history_.paths.member(target, ".data"))
                           : nullptr;
    if (data != nullptr && data->value.kind == Value::Kind::pointer) {
      pointer.target = data->value.place.path;
      pointer.is_in_descriptor = true;
    }
    pointer.is_copy = arguments[index].kind == Value::Kind::aggregate;
    binding.pointers.push_back(pointer);
  }
  history_.bindings.push_back(std::move(binding));
}

Value Replayer::run_callee(Index callee, const ParsedOutline& outline,
                           std::vector<Value> arguments) {
  const Site caller = std::exchange(site_, {.function = callee, .line = site_.line});
  Frame& own = enter_frame(callee, outline);
  for (size_t index = 0; index < std::min(arguments.size(), outline.parameters().size()); ++index) {
    Value& argument = arguments[index];
    argument.place.is_by_static_name = false;
    // The callee has its own idea of an array's shape.
    if (argument.place.shape != nullptr && !argument.place.shape->is_scattered) {
      argument.place.shape = nullptr;
    }
    memory_.store(state_, locate(outline.parameters()[index]).path, std::move(argument));
  }
  run(outline.body(), /*is_wanted=*/false);
  if (!own.jumps.empty()) {
    add_event(Event::Kind::unknown, none, "a jump into a loop");
    state_.is_dead = false;
    memory_.forget(state_, {.has_all = true});
  }
  const Cell* cell = Memory::find(state_, own.result);
  Value result = cell != nullptr ? cell->value : Value();
  const Path* const returned = own.result;
  const Time start = own.start;
  frames_.pop_back();
  site_ = caller;
  if (cell == nullptr || result.kind == Value::Kind::aggregate) {
    result = Memory::has_cells(state_, returned)
                 ? memory_.unknown_value_at(returned, loaded::aggregate)
                 : Value();
  }
  Memory::drop_since(state_, start, result.place.path);
  std::erase_if(state_.sure_writes,
                [&](const SureWrite* each) { return each->region->root.birth >= start; });
  return result;
}

// The access is to any part of what the argument points to.
void Replayer::guess(const Value& argument, bool reads, bool writes) {
  if (argument.kind != Value::Kind::pointer && argument.kind != Value::Kind::allocation) {
    return;
  }
  Place place = target_of(argument);
  const Cell* data = Memory::find(state_, history_.paths.member(place.path, ".data"));
  if (data != nullptr && place.path->root.kind == Root::Kind::temporary) {
    place = target_of(data->value);
  }
  if (place.path->is(Step::Kind::element)) {
    place = element_of(place, {.is_lost = true});
  }
  for (const auto& [kind, is_so] :
       {std::pair(Event::Kind::read, reads), {Event::Kind::write, writes}}) {
    if (Event* event = is_so ? add_access(kind, place) : nullptr) {
      event->is_guess = true;
    }
  }
  if (writes) {
    memory_.forget(state_, {.paths = {place.path}});
  }
}

void Replayer::skip_callee(Index callee, std::span<const Value> arguments) {
  memory_.note_pointers(state_, site_);
  const Body& body = program_.functions[frame().function].body;
  for (const Value& argument : arguments) {
    // The merged summary knows which of the caller's variables any of its calls writes.
    const Path* path = argument.place.path;
    const bool is_own = path != nullptr && path->root.variable != none && !path->root.is_callees &&
                        frames_.size() == 1;
    const bool is_written = !is_own || std::ranges::any_of(body.accesses, [&](const Access& each) {
      return each.variable == path->root.variable && each.kind == Access::Kind::write;
    });
    guess(argument, /*reads=*/true, is_written);
    if (!program_.is_fortran(program_.functions[frame().function])) {
      memory_.expose(argument);
    }
  }
  const Outlines::Writes& writes = outlines_.writes_of(callee);
  Changes changes{.has_heap = true, .has_statics = writes.reaches_unknown_code};
  for (const Index variable : writes.variables) {
    changes.paths.push_back(root_of_variable(variable));
  }
  memory_.forget(state_, changes);
}

void Replayer::run_unknown(const Node& node) {
  std::vector<Value> parts;
  parts.reserve(node.parts.size());
  for (const Node& part : node.parts) {
    parts.push_back(run(part));
  }
  site_.line = node.line;
  add_event(Event::Kind::unknown, none, node.word);
  lose(parts);
}

void Replayer::lose(std::span<const Value> arguments, bool reaches_statics) {
  memory_.note_pointers(state_, site_);
  for (const Value& argument : arguments) {
    guess(argument, /*reads=*/true, /*writes=*/true);
    if (!program_.is_fortran(program_.functions[frame().function])) {
      memory_.expose(argument);
    }
  }
  memory_.forget(state_, {.has_heap = true, .has_statics = reaches_statics});
}

}  // namespace limn::summary::loops
