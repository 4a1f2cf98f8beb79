// The walk's part for directives and calls.

#include "summary/loops/check/device_walk.h"

#include <fmt/format.h>

#include "summary/link/library_names.h"
#include "summary/loops/check/constructs.h"
#include "summary/loops/scoping.h"
#include "summary/loops/spelling.h"
#include "summary/questions/questions.h"

namespace limn::summary::loops {

void DeviceWalk::run(Index first, Index end, bool is_repeat) {
  for (Index index = first; index < end; ++index) {
    const Event& event = history_.events[index];
    if (event.is_access()) {
      access(event, index);
    } else if (event.kind == Event::Kind::directive_start) {
      enter(history_.directives[event.subject]);
    } else if (event.kind == Event::Kind::directive_end) {
      leave(history_.directives[event.subject]);
    } else if (event.kind == Event::Kind::loop_end) {
      repeat(history_.loops[event.subject], is_repeat);
    } else if (event.kind != Event::Kind::loop_start) {
      call(event);
    }
  }
}

void DeviceWalk::repeat(const LoopRun& loop, bool is_repeat) {
  if (!is_repeat && compute_ == nullptr && last_directive_ != none &&
      last_directive_ >= loop.first) {
    repeated_ = &loop;
    run(loop.first, loop.end, /*is_repeat=*/true);
    repeated_ = nullptr;
  }
}

bool DeviceWalk::is_fortran(const Site& site) const {
  return program_.is_fortran(program_.functions[site.function]);
}

std::string DeviceWalk::name_at(const Path* path, const Site& site) const {
  return name_of(program_, path, is_fortran(site));
}

// Within a callee, data is best known by the callee's own name for it.
std::string DeviceWalk::name_in(const Event& event) const {
  return name_at(event.spelled != nullptr ? event.spelled : event.path, event.site);
}

DeviceWalk::Mapped* DeviceWalk::find(const Path* path) {
  const auto own = mapped_.find(path->start->id);
  if (own == mapped_.end()) {
    return nullptr;
  }
  const auto found = std::ranges::find_if(
      own->second, [&](const Mapped& each) { return names_object(each.clause, path); });
  return found != own->second.end() ? &*found : nullptr;
}

DeviceWalk::Mapped& DeviceWalk::find_or_add(const Clause& clause) {
  std::deque<Mapped>& own = mapped_[clause.path->start->id];
  const auto found = std::ranges::find(own, clause.path->object,
                                       [](const Mapped& each) { return each.clause.path->object; });
  return found != own.end() ? *found : own.emplace_back(clause);
}

void DeviceWalk::map(const Clause& clause, const DirectiveRun& directive) {
  Mapped& data = find_or_add(clause);
  const bool is_new = data.count++ == 0 && !is_declared(clause.path);
  if (is_new || (clause.name.starts_with("always") && copies_in(clause))) {
    data.host_write = nullptr;
    data.is_unset = !copies_in(clause);
  }
  if (!is_new) {
    return;
  }
  CopyUse& use = check_.copies_[{
      directive.site,
      name_at(clause.spelled != nullptr ? clause.spelled : clause.path, directive.site)}];
  use.clause = clause.name;
  use.is_acc = is_acc(directive);
  use.is_unknown |= clause.path->root.variable == none;
  use.is_unknown |= !knows_all_ && clause.path->root.birth == 0 && directive.has_word("enter");
  use.is_repeated |= data.use != nullptr && !data.is_used_on_host && repeated_ != nullptr &&
                     !is_local_to(program_, clause.path, repeated_->start);
  data.use = &use;
  // What a caller that is not seen has put there may be there still.
  data.is_unset &= knows_all_ || is_local_to(program_, clause.path, 0);
}

void DeviceWalk::unmap(const Clause& clause) {
  Mapped& data = find_or_add(clause);
  data.count -= data.count != 0 ? 1 : 0;
  if (copies_out(clause) && (data.count == 0 || clause.name.starts_with("always"))) {
    data.device_write = nullptr;
  }
  if (data.count == 0) {
    data.host_write = nullptr;
    data.is_used_on_host = false;
  }
}

void DeviceWalk::update(const Path* path, bool is_to_host) {
  if (Mapped* data = find(path)) {
    (is_to_host ? data->device_write : data->host_write) = nullptr;
    data->is_unset &= is_to_host;
    if (data->use != nullptr) {
      data->use->is_read |= is_to_host;
      data->use->is_written |= !is_to_host;
    }
  }
}

// Only an update that each turn of a loop makes of the same elements is known to be needless.
void DeviceWalk::check_update(const Clause& clause, const DirectiveRun& directive) {
  Mapped* data = find(clause.path);
  if (data == nullptr || std::exchange(data->last_update, &clause) != &clause ||
      repeated_ == nullptr || clause.path->birth >= repeated_->start ||
      history_.events[directive.first - 1].scope != repeated_->scope || may_be_alias(clause.path)) {
    return;
  }
  const std::string name =
      name_at(clause.spelled != nullptr ? clause.spelled : clause.path, directive.site);
  check_.findings_.add(
      directive.site, Finding::Kind::needless_copy, name,
      fmt::format("{} is updated in each turn of the loop at {}, though the host does not use it "
                  "in between",
                  name, text_of(program_, repeated_->site)));
}

void DeviceWalk::enter(const DirectiveRun& directive) {
  last_directive_ = directive.first;
  check_.visited_.insert(directive.site.function);
  for (const Clause& clause : directive.clauses) {
    if (clause.path == nullptr) {
      continue;
    }
    if (directive.has_word("update")) {
      check_update(clause, directive);
      update(clause.path, copies_out(clause));
    } else if (directive.has_word("exit")) {
      unmap(clause);
    } else if (is_mapping(clause)) {
      map(clause, directive);
    } else if (clause.name == "present") {
      require(clause, directive);
    }
  }
  if (compute_ == nullptr && is_compute_construct(directive)) {
    compute_ = &directive;
  }
}

void DeviceWalk::leave(const DirectiveRun& directive) {
  compute_ = compute_ != &directive ? compute_ : nullptr;
  if (is_one_of(directive.name.substr(directive.name.find(' ') + 1),
                {"update", "target update", "declare"}) ||
      directive.has_word("enter") || directive.has_word("exit")) {
    return;
  }
  for (const Clause& clause : directive.clauses) {
    if (is_mapping(clause)) {
      unmap(clause);
    }
  }
}

bool DeviceWalk::is_declared(const Path* path) const {
  return path->root.variable != none &&
         program_.variables[path->root.variable].has(Attribute::on_device) &&
         is_whole_variable(program_,
                           path->last_target != nullptr ? path->last_target : path->start);
}

void DeviceWalk::call(const Event& event) {
  is_moving_by_call_ = event.subject != none && moves_data(program_.functions[event.subject]);
  if (event.kind == Event::Kind::call) {
    check_.visited_.insert(event.subject);
  }
  if (event.kind == Event::Kind::unknown &&
      (event.subject == none || !program_.functions[event.subject].has(Attribute::system))) {
    note_unknown(event);
  }
  if (compute_ == nullptr || event.kind != Event::Kind::call) {
    return;
  }
  // OpenMP's compilers, and OpenACC's for inline functions, compile what they see for the device
  // too.
  const ProgramFunction& callee = program_.functions[event.subject];
  const bool is_in_sight = callee.file == program_.functions[event.site.function].file ||
                           callee.linkage == Linkage::weak;
  const bool is_implicit = is_acc(*compute_) ? callee.has(Attribute::declared_inline) : is_in_sight;
  if (!callee.has(Attribute::on_device) && !callee.has(Attribute::system) && !is_implicit) {
    check_.findings_.add(
        event.site, Finding::Kind::missing_routine, callee.name,
        fmt::format("{} is called on the device, but has no `{}` at {}", callee.name,
                    is_acc(*compute_) ? "acc routine" : "declare target",
                    place_text(program_, callee, callee.line)));
  }
}

// Code that is not followed may use whatever is on the device.
void DeviceWalk::note_unknown(const Event& event) {
  const bool may_have_directives =
      event.subject == none || program_.functions[event.subject].has_summary();
  for (auto& [root, all] : mapped_) {
    for (Mapped& data : all) {
      data.last_update = nullptr;
      if (data.count != 0 && data.use != nullptr && (compute_ != nullptr || may_have_directives)) {
        data.use->is_unknown = true;
        check_.unfollowed_.insert(text_of(program_, event.site));
      }
    }
  }
}

}  // namespace limn::summary::loops
