#include "summary/loops/scoping.h"

#include <algorithm>

#include "summary/loops/replay/indexing.h"
#include "summary/loops/spelling.h"

namespace limn::summary::loops {
namespace {

bool is_read_by_contained(const Program& program, Index variable, Index function) {
  const auto reads_it = [&](const Access& each) {
    return each.variable == variable && each.kind == Access::Kind::read;
  };
  return std::ranges::any_of(program.functions, [&](const Function& other) {
    return other.host == function && std::ranges::any_of(other.body.accesses, reads_it);
  });
}

// Returns from which event on a write hides the loop's own from a read that is outside the loop.
// It is none if the read cannot follow the loop.
Index hiding_start(const History& history, const LoopRun& loop, Index read, bool outlives_call) {
  if (read >= loop.end) {
    return loop.end;
  }
  for (Index outer = loop.parent; outer != none; outer = history.loops[outer].parent) {
    if (history.loops[outer].has(read)) {
      return history.loops[outer].first;
    }
  }
  return outlives_call || history.jumps_back ? 0 : none;
}

bool is_one_reduction(std::span<const Event* const> accesses) {
  return std::ranges::all_of(accesses, [&](const Event* each) {
    return each->reduction != Op::block && each->reduction == accesses[0]->reduction &&
           !each->is_revealed;
  });
}

bool is_subscripted_by(const Path* path, Symbol counter) {
  return std::ranges::any_of(path->chain(), [&](const Path* each) {
    return std::ranges::any_of(each->step->subscripts, [&](const Subscript& own) {
      return own.first.coefficient_of(counter) != 0;
    });
  });
}

bool has_known_size(const Event* access) {
  return std::ranges::all_of(access->path->chain(), [](const Path* each) {
    return std::ranges::all_of(each->step->subscripts,
                               [](const Subscript& own) { return own.extent.has_value(); });
  });
}

}  // namespace

bool reaches_own_copy(const Event& access, const LoopRun& loop) {
  return access.spelled != nullptr && access.spelled->storage == access.path->storage &&
         access.held_since >= loop.start;
}

bool has_elements(const Path* path) {
  return std::ranges::any_of(path->chain(),
                             [](const Path* each) { return each->is(Step::Kind::element); });
}

bool is_of_whole(const SureWrite& write) {
  const Path* region = write.region;
  const bool is_array = region->is(Step::Kind::element);
  if (!write.conditions.empty() ||
      (is_array ? region->parent : region)->object != region->storage ||
      (is_array ? region->parent : region)->is(Step::Kind::member)) {
    return false;
  }
  const std::optional<Subscript> all =
      is_array ? flattened(region->step->subscripts) : std::nullopt;
  return !is_array || (all && all->first == 0 && all->extent == all->last + 1);
}

std::vector<const Path*> named_inductions(const LoopRun& loop) {
  std::vector<const Path*> named;
  std::ranges::copy_if(loop.inductions, std::back_inserter(named),
                       [](const Path* each) { return each->root.variable != none; });
  return named;
}

bool is_live_after(const Program& program, const History& history, const LoopRun& loop,
                   const Path* path) {
  const Index index = path->root.variable;
  if (index == none || !is_whole_variable(program, path->storage)) {
    return index != none || path->root.kind != Root::Kind::temporary;
  }
  const Variable& variable = program.variables[index];
  if (variable.host != history.function || variable.has(Attribute::escapes) || variable.size != 0 ||
      (variable.has(Attribute::dummy) && path->last_target != nullptr) ||
      variable.has(Attribute::reference) || history.exposed.contains(path->start->id) ||
      is_read_by_contained(program, index, history.function)) {
    return true;
  }
  for (Index each = 0; each < history.events.size(); ++each) {
    const Event& event = history.events[each];
    // A descriptor's address stands for its array.
    const bool reads_it = event.kind == Event::Kind::read && !loop.has(each) &&
                          (event.path->storage == path->storage ||
                           (event.is_guess && event.path->start == path->start));
    const Index start =
        reads_it ? hiding_start(history, loop, each, variable.has(Attribute::saved)) : none;
    if (start != none && (event.covered_since == none || event.covered_since < start)) {
      return true;
    }
  }
  return false;
}

ScopingOrReason find_scoping(const Program& program, const History& history, const LoopRun& loop,
                             std::span<const Event* const> accesses) {
  const Path* path = accesses[0]->path;
  const bool is_own_temporary =
      path->root.kind == Root::Kind::temporary && path->last_target == nullptr;
  const bool is_variable =
      is_whole_variable(program, path->last_target != nullptr ? path->last_target : path->start);
  const bool is_named = is_variable && Speller(program, history, loop).text_of(path->start) &&
                        std::ranges::all_of(accesses, [&](const Event* each) {
                          return reaches_own_copy(*each, loop);
                        });
  if (is_one_reduction(accesses)) {
    const auto is_scalar = [](const Event* each) {
      return each->path->parent == nullptr || each->path->is(Step::Kind::target);
    };
    if (is_named && std::ranges::all_of(accesses, is_scalar)) {
      return {.role = Scoping::Role::reduction};
    }
    return {
        .reason =
            "it is only updated, so a scalar of the function's own or an atomic update would do"};
  }
  const auto has_own_value = [&](const Event* each) {
    return !each->is_guess && (each->kind == Event::Kind::write || loop.has(each->covered_since));
  };
  if (!std::ranges::all_of(accesses, has_own_value)) {
    return {};
  }
  if (is_own_temporary) {
    return {.role = Scoping::Role::is_private};
  }
  const bool is_read = contains(accesses, Event::Kind::read, &Event::kind);
  // An array that the loop only writes, or subscripts with its own index, is its result.
  const auto follows_index = [&](const Event* each) {
    return is_subscripted_by(each->path, loop.counter);
  };
  if ((has_elements(path) && !is_read) || std::ranges::any_of(accesses, follows_index)) {
    return {};
  }
  if (!is_named || !std::ranges::all_of(accesses, has_known_size)) {
    return {.reason = is_read
                          ? "it is only scratch space, so a variable of the function's own would do"
                          : ""};
  }
  if (!is_live_after(program, history, loop, path)) {
    return {.role = Scoping::Role::is_private};
  }
  // A write without subscripts is to an array's first element alone.
  const bool is_array = std::ranges::any_of(accesses, [](const Event* each) {
    return std::ranges::any_of(each->path->chain(), [](const Path* part) {
      return part->is(Step::Kind::element) && part->object == part->storage;
    });
  });
  const auto writes_all = [&](const SureWrite& each) {
    return each.region->storage == path->storage && is_of_whole(each) &&
           each.region->is(Step::Kind::element) == is_array;
  };
  if (std::ranges::any_of(loop.each_iteration_writes, writes_all)) {
    return {.role = Scoping::Role::last_private};
  }
  return {.reason = is_read ? "it would be private if nothing after the loop could read it" : "",
          .is_scratch = true};
}

}  // namespace limn::summary::loops
