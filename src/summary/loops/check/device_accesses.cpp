// The walk's part for reads and writes, on the host and on the device.

#include <fmt/format.h>

#include "summary/link/library_names.h"
#include "summary/loops/check/constructs.h"
#include "summary/loops/check/device_walk.h"
#include "summary/loops/scoping.h"
#include "summary/loops/spelling.h"

namespace limn::summary::loops {
namespace {

// What the directives around an access say of data. All but the last are of one function's alone.
struct DataClauses {
  bool names_it = false;
  bool names_holder = false;  // Its structure is said to be present.
  bool has_present_list = false;
  bool has_default_present = false;
  bool has_any = false;
};

DataClauses clauses_around(const History& history, const Event& access, Index function) {
  DataClauses found;
  for (Index each = access.directive; each != none; each = history.directives[each].parent) {
    const DirectiveRun& directive = history.directives[each];
    const bool is_own = directive.site.function == function;
    for (const Clause& clause : directive.clauses) {
      const bool brings_data = is_data_clause(clause) || clause.name == "firstprivate";
      found.names_it |= is_own && brings_data && names_object(clause, access.path);
      found.names_holder |= is_own && clause.name == "present" && clause.spelled != nullptr &&
                            access.spelled != nullptr &&
                            access.spelled->object->is_within(clause.spelled->object);
      found.has_present_list |= is_own && clause.name == "present";
      found.has_default_present |= is_own && clause.name == "default present";
      found.has_any |= is_data_clause(clause);
    }
  }
  return found;
}

}  // namespace

bool DeviceWalk::is_present(const Path* path) {
  const Mapped* data = find(path);
  return (data != nullptr && data->count != 0) || is_declared(path);
}

// Returns whether the data may have been put on the device under another name, or by unseen code.
bool DeviceWalk::is_uncertain(const Path* path) const {
  return !knows_all_ || is_behind_nameless_pointer(program_, path) || path->root.variable == none ||
         history_.is_cut_short || may_be_alias(path);
}

bool DeviceWalk::may_be_alias(const Path* path) const {
  return std::ranges::any_of(history_.bindings, [&](const Binding& binding) {
    return std::ranges::any_of(binding.pointers, [&](const Binding::Pointer& each) {
      return each.holder->object == path->storage->parent && each.target->storage != path->storage;
    });
  });
}

void DeviceWalk::require(const Clause& clause, const DirectiveRun& directive) {
  if (!is_present(clause.path) && !is_uncertain(clause.path)) {
    const std::string name =
        name_at(clause.spelled != nullptr ? clause.spelled : clause.path, directive.site);
    check_.findings_.add(
        directive.site, Finding::Kind::not_mapped, name,
        fmt::format("{} is said to be present, but nothing has put {} on the device", name,
                    name_at(clause.path, directive.site) == name
                        ? "it"
                        : name_at(clause.path, directive.site)));
  }
}

bool DeviceWalk::can_follow(const Event& earlier, const Event& later) const {
  Prover prover = history_.prover_for(earlier.scope);
  assume_scope(later.scope, prover);
  return !prover.is_contradictory();
}

void DeviceWalk::access(const Event& event, Index index) {
  if (event.path->step->is_bookkeeping()) {
    return;
  }
  if (is_declared(event.path) && find(event.path) == nullptr) {
    find_or_add(
        {.path = event.path->last_target != nullptr ? event.path->last_target : event.path->start})
        .count = 1;
  }
  if (compute_ != nullptr) {
    access_on_device(event);
    return;
  }
  check_lost_write(event);
  Mapped* data = find(event.path);
  const auto lends_addresses = [](const DirectiveRun& each) {
    return each.name == "acc host data";
  };
  if (data == nullptr) {
    return;
  }
  data->is_used_on_host = true;
  data->last_update = nullptr;
  if (event.is_guess &&
      (is_moving_by_call_ || find_around(history_, event.directive, lends_addresses) != nullptr)) {
    update(event.path, /*is_to_host=*/true);
    update(event.path, /*is_to_host=*/false);
  } else if (event.kind == Event::Kind::write) {
    data->host_write = data->count != 0 && !is_only_guessed(index - 1) ? &event : data->host_write;
    data->device_write = nullptr;
  } else if (data->device_write != nullptr && !is_only_guessed(index) &&
             can_follow(*data->device_write, event)) {
    const std::string name = name_in(event);
    check_.findings_.add(
        event.site, Finding::Kind::missing_update, name,
        fmt::format("the host reads {}, but what the device wrote at {} has not been copied back",
                    name, text_of(program_, std::exchange(data->device_write, nullptr)->site)));
  }
}

// Unknown code is guessed both to read and to write.
bool DeviceWalk::is_only_guessed(Index read) const {
  const std::vector<Event>& events = history_.events;
  return read + size_t{1} < events.size() && events[read].is_guess && events[read + 1].is_guess &&
         events[read].path == events[read + 1].path && events[read].kind != events[read + 1].kind;
}

// The device finds a member's data by way of its structure.
void DeviceWalk::note_use_of_holders(const Path* path) {
  for (const Path* target = path->last_target; target != nullptr;
       target = target->parent->last_target) {
    if (const Mapped* holder = find(target->parent); holder != nullptr && holder->use != nullptr) {
      holder->use->is_read = true;
    }
  }
}

// Unless a clause says otherwise, a region works on its own copy of a scalar.
void DeviceWalk::note_lost_write(const Event& event) {
  const Path* path = event.path;
  const bool copies_scalars =
      compute_->has_word("kernels") || compute_->find_clause("defaultmap") != nullptr;
  if (event.kind == Event::Kind::write && !event.is_guess && !copies_scalars &&
      event.site.function == compute_->site.function && is_whole_variable(program_, path) &&
      !is_uncertain(path)) {
    lost_writes_[path] = &event;
  }
}

void DeviceWalk::check_lost_write(const Event& event) {
  const auto found = lost_writes_.find(event.path);
  if (found == lost_writes_.end()) {
    return;
  }
  if (event.kind == Event::Kind::read && !event.is_of_aggregate && !event.is_guess) {
    const std::string name = name_in(event);
    check_.findings_.add(
        event.site, Finding::Kind::missing_update, name,
        fmt::format("the host reads {}, but no clause copies back what the device wrote at {}",
                    name, text_of(program_, found->second->site)));
  }
  lost_writes_.erase(found);
}

void DeviceWalk::access_on_device(const Event& event) {
  if (is_local_to(program_, event.path, compute_->start)) {
    return;
  }
  Mapped* data = find(event.path);
  const auto reduces = [&](const DirectiveRun& each) {
    return std::ranges::any_of(each.clauses, [&](const Clause& own) {
      return is_one_of(own.name, {"reduction", "lastprivate", "firstprivate"}) &&
             names_object(own, event.path);
    });
  };
  if (is_privatized(history_, event.directive, event.path) &&
      (data == nullptr || data->count == 0 ||
       find_around(history_, event.directive, reduces) == nullptr)) {
    return;
  }
  check_named(event);
  note_use_of_holders(event.path);
  if (data == nullptr || data->count == 0) {
    note_lost_write(event);
    return;
  }
  if (data->use != nullptr) {
    data->use->is_array |= has_elements(event.path);
    (event.kind == Event::Kind::read ? data->use->is_read : data->use->is_written) = true;
  }
  const std::string name = event.kind == Event::Kind::read ? name_in(event) : "";
  if (event.kind == Event::Kind::write) {
    lost_writes_.erase(event.path);
    const bool is_fetched = data->last_update != nullptr && copies_out(*data->last_update);
    *data = {.clause = data->clause,
             .count = data->count,
             .device_write = &event,
             .use = data->use,
             .last_update = is_fetched ? data->last_update : nullptr};
  } else if (data->host_write != nullptr && can_follow(*data->host_write, event)) {
    check_.findings_.add(
        event.site, Finding::Kind::missing_update, name,
        fmt::format("the device reads {}, but what the host wrote at {} has not been copied to it",
                    name, text_of(program_, std::exchange(data->host_write, nullptr)->site)));
  } else if (std::exchange(data->is_unset, false)) {
    check_.findings_.add(
        event.site, Finding::Kind::missing_update, name,
        fmt::format("the device reads {}, but nothing has been copied into it there", name));
  }
}

// A compiler maps by itself an array whose size it knows, but that is only meant where the
// directives name no data at all.
void DeviceWalk::check_named(const Event& event) {
  const Path* path = event.path;
  if (event.site.function != compute_->site.function && event.is_by_static_name) {
    // The compiler itself sees to it that a routine's data is declared.
    return;
  }
  const Path* target = path->last_target;
  const bool is_behind_pointer =
      target != nullptr && !target->step->is_reference && !is_fortran(compute_->site);
  const Variable* variable =
      path->root.variable != none ? &program_.variables[path->root.variable] : nullptr;
  if ((!has_elements(event.spelled != nullptr ? event.spelled : path) && !is_behind_pointer) ||
      variable == nullptr || (variable->has(Attribute::constant) && !is_behind_pointer) ||
      is_declared(path) || !checked_.emplace(compute_, path->object).second) {
    return;
  }
  const auto [is_named, is_holder_named, has_own_list, wants_present, is_in_data_region] =
      clauses_around(history_, event, compute_->site.function);
  if (is_named) {
    return;
  }
  const bool is_missing = !is_present(path) && !is_uncertain(path);
  std::string_view lack;
  if (is_missing && (is_behind_pointer || wants_present || is_holder_named)) {
    lack = "nothing has put on the device";
  } else if (is_missing && is_in_data_region) {
    lack = "no data clause names, so that each launch copies it";
  } else if (has_own_list && !wants_present && !is_holder_named) {
    lack = "its `present` clauses leave out";
  } else {
    return;
  }
  check_.findings_.add_to_list(compute_->site, Finding::Kind::not_mapped, name_in(event),
                               fmt::format("the region uses data that {}", lack));
}

}  // namespace limn::summary::loops
