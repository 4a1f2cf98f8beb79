// Finds the data that a loop needs on a device, and which way each part must be copied.

#include <fmt/format.h>

#include <algorithm>

#include "summary/loops/clauses.h"
#include "summary/loops/replay/indexing.h"
#include "summary/loops/replay/regions.h"
#include "summary/loops/scoping.h"
#include "summary/loops/spelling.h"

namespace limn::summary::loops {
namespace {

// What one entry of a clause names, and the loop's accesses to it.
struct Item {
  const Path* path = nullptr;
  std::vector<std::pair<const Event*, const Path*>> accesses;  // With each one's named path.
};

struct Range {
  Polynomial first;
  Polynomial last;
};

const Path* storage_path_of(const Path* path) {
  return path->last_target != nullptr ? path->last_target : path->start;
}

// Returns the subscripts that follow `array` in the path, or else null.
const Step* element_after(const Path* array, const Path* path) {
  for (; path != array && path->parent != nullptr; path = path->parent) {
    if (path->parent == array && path->is(Step::Kind::element)) {
      return path->step;
    }
  }
  return nullptr;
}

// Returns the start of a Fortran section that takes all of each dimension but the slowest.
std::string whole_rows_of(const Step* element) {
  std::string text;
  for (size_t each = 1; element != nullptr && each < element->subscripts.size(); ++each) {
    text += ":,";
  }
  return text;
}

bool has_member(const Path* path) {
  return std::ranges::any_of(path->chain(), [](const Path* each) {
    return each->is(Step::Kind::member) && !each->step->is_hidden_member();
  });
}

class TransferFinder {
 public:
  TransferFinder(const JudgingContext& context, const LoopRun& loop, Clauses& clauses)
      : program_(context.program),
        history_(context.history),
        loop_(loop),
        clauses_(clauses),
        is_fortran_(program_.is_fortran(program_.functions[history_.function])),
        speller_(program_, history_, loop) {}

  void find(const Judgement& judgement) {
    std::vector<std::pair<const Event*, const Path*>> accesses;
    for (const Event& event :
         std::span(history_.events).subspan(loop_.first, loop_.end - loop_.first)) {
      const auto is_scoped = [&](const Scoping& each) {
        return each.path->storage == event.path->storage;
      };
      if (!event.is_access() || is_local_to(program_, event.path, loop_.start) ||
          contains(loop_.inductions, event.path) ||
          std::ranges::any_of(judgement.scopings, is_scoped)) {
        continue;
      }
      const Path* named = named_path_of(program_, event, loop_.start);
      if (event.spelled == nullptr && named->root.variable != none) {
        add_callees_data(named->root.variable);
      }
      accesses.emplace_back(&event, named);
      for (const Path* target = named->last_target; target != nullptr;
           target = target->parent->last_target) {
        pointers_.insert(target->parent->object);
        holders_.insert(has_member(target) ? target->parent->storage : nullptr);
      }
    }
    std::map<Index, Item> items;
    for (const auto& [event, named] : accesses) {
      if (const Path* path = item_of(*event, named)) {
        items[path->object->id].path = path;
        items[path->object->id].accesses.emplace_back(event, named);
      }
    }
    for (const auto& [id, item] : items) {
      add(item);
    }
    std::ranges::sort(clauses_.members);
  }

 private:
  void add_callees_data(Index variable) {
    const Variable& own = program_.variables[variable];
    if (own.has(Attribute::saved) && !own.has(Attribute::on_device) &&
        !(is_fortran_ && own.has(Attribute::constant)) &&
        !contains(clauses_.callees_data, variable)) {
      clauses_.callees_data.push_back(variable);
    }
  }

  // Returns null if no clause need name it. A structure that leads to other data is named member by
  // member, since a directive cannot have both it and its members.
  const Path* item_of(const Event& event, const Path* named) const {
    const Variable* variable =
        named->root.variable != none ? &program_.variables[named->root.variable] : nullptr;
    const bool is_by_callee =
        event.spelled == nullptr && variable != nullptr && variable->has(Attribute::saved);
    const bool is_compilers = variable == nullptr && named->root.kind != Root::Kind::given;
    const bool is_declared =
        variable != nullptr && (variable->has(Attribute::on_device) ||
                                (is_fortran_ && variable->has(Attribute::constant)));
    const bool is_this = variable != nullptr && variable->name == "this";
    if (is_by_callee || is_compilers || is_declared || named->step->is_bookkeeping() ||
        (event.is_of_pointer && !has_elements(named)) || pointers_.contains(named->object)) {
      return nullptr;
    }
    const Path* storage = storage_path_of(named);
    if (named == storage && is_whole_variable(program_, storage) &&
        event.kind == Event::Kind::read) {
      return nullptr;
    }
    // Neither `this` nor a lambda's closure has a name that a clause takes.
    const bool is_own_object = (variable == nullptr || is_this) && storage->parent != nullptr &&
                               storage->parent->parent == nullptr;
    if (!holders_.contains(named->storage) && !is_own_object) {
      return storage;
    }
    return named->is(Step::Kind::element) ? named->parent : named;
  }

  // The slowest subscript alone is given, since a section has no gaps.
  std::optional<Range> range_of(const Event& event, const Step* element) const {
    if (element == nullptr) {
      return Range();
    }
    const Subscript& slowest = element->subscripts[0];
    const Prover prover = history_.prover_for(event.scope);
    const bool may_leave_row =
        std::any_of(element->subscripts.begin() + 1, element->subscripts.end(),
                    [&](const Subscript& each) { return !stays_in_bounds(each, prover); });
    const auto can_name = [&](Symbol symbol) { return speller_.can_name(symbol); };
    const std::optional<Polynomial> first =
        prover.bound(slowest.first, Prover::Side::lower, can_name);
    const std::optional<Polynomial> last =
        prover.bound(slowest.last, Prover::Side::upper, can_name);
    return first && last && !may_leave_row ? std::optional(Range{.first = *first, .last = *last})
                                           : std::nullopt;
  }

  std::optional<Range> range_of(const Item& item) const {
    // It only matters where the loop and those within it run at all.
    Prover prover(history_.symbols);
    for (const auto& [event, named] : item.accesses) {
      for (const Scope* scope = event->scope; scope != nullptr; scope = scope->parent) {
        prover.assume_all(scope->is_branch ? Facts() : scope->facts);
      }
    }
    std::vector<Range> ranges;
    for (const auto& [event, named] : item.accesses) {
      const std::optional<Range> range = range_of(*event, element_after(item.path, named));
      if (!range || !named->is_within(item.path) || cast_in(named) != nullptr) {
        return std::nullopt;
      }
      ranges.push_back(*range);
    }
    const auto lowest = std::ranges::find_if(ranges, [&](const Range& one) {
      return std::ranges::all_of(
          ranges, [&](const Range& other) { return prover.is_at_most(one.first, other.first); });
    });
    const auto highest = std::ranges::find_if(ranges, [&](const Range& one) {
      return std::ranges::all_of(
          ranges, [&](const Range& other) { return prover.is_at_most(other.last, one.last); });
    });
    if (highest == ranges.end()) {
      return std::nullopt;
    }
    if (lowest == ranges.end()) {
      const bool are_ahead = std::ranges::all_of(
          ranges, [&](const Range& each) { return prover.is_at_most(0, each.first); });
      return are_ahead ? std::optional(Range{.last = highest->last}) : std::nullopt;
    }
    return Range{.first = lowest->first, .last = highest->last};
  }

  std::optional<std::string> text_of_section(const Range& range, const Step* element) const {
    const Polynomial lower = element != nullptr ? element->subscripts[0].lower_bound : 0;
    const auto first = speller_.text_of(range.first + lower);
    const auto second =
        speller_.text_of(is_fortran_ ? range.last + lower : range.last - range.first + 1);
    if (!first || !second) {
      return std::nullopt;
    }
    return is_fortran_ ? fmt::format("({}{}:{})", whole_rows_of(element), *first, *second)
                       : fmt::format("[{}:{}]", *first, *second);
  }

  // Sure writes are known by the paths that they have, and not by those that they are named by.
  bool is_all_written(const Item& item, const std::optional<Range>& section) const {
    const auto [event, named] = item.accesses[0];
    const Step* element = element_after(item.path, named);
    const Step* own = event->path->is(Step::Kind::element) ? event->path->step : nullptr;
    return element == named->step && own != nullptr &&
           std::ranges::any_of(loop_.all_iterations_write, [&](const SureWrite& write) {
             const Path* region = write.region;
             if (!write.conditions.empty() || region->parent != event->path->parent ||
                 !region->is(Step::Kind::element) ||
                 region->step->subscripts.size() != element->subscripts.size()) {
               return false;
             }
             const std::vector<Subscript>& ranges = region->step->subscripts;
             const auto is_whole = [](const Subscript& each) {
               return each.first == 0 && each.extent == each.last + 1;
             };
             if (!section) {
               return named == event->path && std::ranges::all_of(ranges, is_whole);
             }
             const Polynomial shift = element->subscripts[0].first - own->subscripts[0].first;
             return std::all_of(ranges.begin() + 1, ranges.end(), is_whole) &&
                    ranges[0].first + shift == section->first &&
                    ranges[0].last + shift == section->last;
           });
  }

  bool needs_section(const Item& item) const {
    const bool is_target = item.path->is(Step::Kind::target);
    if (!is_fortran_ || !is_target || item.path->parent->step->is_hidden_member()) {
      return !is_fortran_ && is_target && !item.path->step->is_reference;
    }
    // Old programs give an argument of any length the length 1.
    return std::ranges::any_of(item.accesses, [&](const auto& access) {
      const Step* element = element_after(item.path, access.second);
      return element != nullptr && element->subscripts[0].extent.value_or(1) == 1;
    });
  }

  std::vector<std::string> holders_of(const Path* path) const {
    std::vector<std::string> holders;
    for (const Path* each : path->chain()) {
      if (each->is(Step::Kind::member) && !each->step->is_hidden_member()) {
        const std::string text = speller_.text_of(storage_path_of(each)).value_or("");
        if (!contains(holders, text)) {
          holders.push_back(text);
        }
      }
    }
    return holders;
  }

  void add(const Item& item) {
    const std::string name = name_of(program_, item.path, is_fortran_);
    if (item.path->is(Step::Kind::target) && has_member(item.path)) {
      clauses_.members.push_back(name);
    }
    std::optional<std::string> text = speller_.text_of(item.path);
    const auto is_behind_it = [&](const auto& access) {
      return access.second->is_within(item.path);
    };
    if (!text || !std::ranges::all_of(item.accesses, is_behind_it)) {
      clauses_.needs.push_back(
          fmt::format("no clause can name all of {}; copy it to the device before the loop", name));
      return;
    }
    Transfer transfer{.path = item.accesses[0].first->path, .has_section = needs_section(item)};
    const std::optional<Range> range = transfer.has_section ? range_of(item) : std::nullopt;
    const Step* element = element_after(item.path, item.accesses[0].second);
    const std::optional<std::string> section =
        range ? text_of_section(*range, element) : std::nullopt;
    if (transfer.has_section && !section) {
      clauses_.needs.push_back(fmt::format(
          "the loop does not show how long {} is; put that in the place of LENGTH", name));
    }
    const std::string placeholder =
        is_fortran_ ? "(" + whole_rows_of(element) + ":LENGTH)" : "[0:LENGTH]";
    transfer.text = *text + (transfer.has_section ? section.value_or(placeholder) : "");
    transfer.holders = holders_of(item.path);
    transfer.is_within_holder = item.path->is(Step::Kind::member);
    const auto takes_old_value = [&](const auto& access) {
      return access.first->kind == Event::Kind::read && !loop_.has(access.first->covered_since);
    };
    if (std::ranges::all_of(item.accesses, [](const auto& access) {
          return access.first->kind == Event::Kind::read;
        })) {
      transfer.direction = Transfer::Direction::in;
    } else if (std::ranges::none_of(item.accesses, takes_old_value) &&
               transfer.has_section == section.has_value() && is_all_written(item, range) &&
               !is_under_another_name(item)) {
      transfer.direction = Transfer::Direction::out;
    }
    clauses_.transfers.push_back(std::move(transfer));
  }

  bool is_under_another_name(const Item& item) const {
    const Path* storage = item.accesses[0].first->path->storage;
    const auto events = std::span(history_.events).subspan(loop_.first, loop_.end - loop_.first);
    return std::ranges::any_of(events, [&](const Event& each) {
      return each.is_access() && each.path->storage == storage &&
             named_path_of(program_, each, loop_.start)->storage != item.path->storage;
    });
  }

  const Program& program_;
  const History& history_;
  const LoopRun& loop_;
  Clauses& clauses_;
  bool is_fortran_;
  Speller speller_;
  std::set<const Path*> pointers_;  // The objects through which other data is reached.
  std::set<const Path*> holders_;   // The storages that have such an object as a member.
};

}  // namespace

void find_transfers(const JudgingContext& context, const LoopRun& loop, const Judgement& judgement,
                    Clauses& clauses) {
  TransferFinder(context, loop, clauses).find(judgement);
}

}  // namespace limn::summary::loops
