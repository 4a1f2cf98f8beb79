#include "query/code/outline.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <unordered_map>

#include "base/core/path.h"
#include "base/host/parallel.h"
#include "base/host/text.h"
#include "query/code/linked_names.h"
#include "query/steps/frames.h"

namespace limn::query {
namespace {

constexpr size_t names_in_a_task = 1024;

// All that goes by one name.
struct Namesakes {
  std::string_view name;
  std::vector<Heading*> headings;
  std::vector<const Sighting*> sightings;
  bool is_in_main_file = false;
};

// One of the functions that have a name.
struct Bearer {
  std::string parameters;
  std::vector<Heading*> parts;         // Empty if it exists only inlined.
  const Sighting* sighting = nullptr;  // Only then.
  std::vector<std::string> notes;
};

std::vector<Namesakes> group_by_name(std::span<Heading> headings,
                                     const std::deque<Sighting>& sightings,
                                     std::string_view main_file) {
  std::vector<Namesakes> groups;
  std::unordered_map<std::string_view, size_t> indexes;
  const auto group_of = [&](std::string_view name) -> Namesakes& {
    const auto [found, is_new] = indexes.try_emplace(name, groups.size());
    return is_new ? groups.emplace_back(Namesakes{.name = name}) : groups[found->second];
  };
  for (Heading& heading : headings) {
    if (!heading.entry.name.empty()) {
      group_of(heading.entry.name).headings.push_back(&heading);
    }
  }
  for (const Sighting& each : sightings) {
    if (!each.function.empty() && !each.file.empty() && !is_device_header(each.file) &&
        !is_device_detail(each.function)) {
      Namesakes& group = group_of(each.function);
      group.sightings.push_back(&each);
      group.is_in_main_file = group.is_in_main_file || is_same_file(each.file, main_file);
    }
  }
  std::ranges::sort(groups, {}, [](const Namesakes& each) {
    return std::tuple(!each.is_in_main_file, each.sightings.empty(), each.name);
  });
  return groups;
}

class OutlineMaker {
 public:
  explicit OutlineMaker(const LinkedNames& linked) : linked_(linked) {}

  std::vector<FunctionEntry> entries;

  void add(Namesakes group) {
    std::vector<Bearer> bearers = list_real(group.headings);
    add_inlined(group.sightings, bearers);
    const bool is_overloaded = std::ranges::any_of(
        bearers, [&](const Bearer& each) { return each.parameters != bearers[0].parameters; });
    std::ranges::sort(bearers, {}, [](const Bearer& each) {
      const InstructionId start = each.parts.empty() ? 0 : each.parts[0]->entry.instruction;
      return std::pair(std::string_view(each.parameters), start);
    });
    add_notes(bearers);
    for (const Bearer& bearer : bearers) {
      const std::string parameters = is_overloaded ? bearer.parameters : "";
      if (bearer.sighting != nullptr) {
        entries.push_back({.name = group.name,
                           .distinction = parameters,
                           .role = "inlined",
                           .instruction = bearer.sighting->instruction});
      }
      add_parts(bearer, parameters);
    }
  }

 private:
  // Each function's part with its entry comes first. Where the kernel lists no functions, nothing
  // says that two stretches belong together.
  std::vector<Bearer> list_real(std::span<Heading* const> headings) const {
    std::vector<Bearer> bearers;
    std::map<const debuginfo::Function*, size_t> indexes;
    for (Heading* heading : headings) {
      const debuginfo::Function* function = heading->function;
      const auto [found, is_new] = indexes.try_emplace(function, bearers.size());
      if (is_new || function == nullptr) {
        bearers.push_back({.parameters = parameters_for(*heading), .parts = {heading}});
        continue;
      }
      std::vector<Heading*>& parts = bearers[found->second].parts;
      const bool is_entry =
          heading->place.address == function->entry.address &&
          (function->entry.section.empty() || heading->place.section == function->entry.section);
      parts.insert(is_entry ? parts.begin() : parts.end(), heading);
    }
    return bearers;
  }

  // The module has demangled the name already, so it is asked first.
  std::string parameters_for(const Heading& heading) const {
    if (heading.function == nullptr || heading.function->linkage_name.empty()) {
      return "";
    }
    const std::string_view known =
        linked_.parameters_at(heading.place, heading.outermost_frame, heading.entry.name);
    return known.empty() ? linked_parameters_of(*heading.function) : std::string(known);
  }

  // A function whose parameters are not known is taken for any of the others.
  void add_inlined(std::vector<const Sighting*>& sightings, std::vector<Bearer>& bearers) const {
    std::ranges::sort(sightings, {}, [](const Sighting* each) {
      return std::pair(each->file, each->instruction);
    });
    for (const Sighting* sighting : sightings) {
      const std::string_view parameters =
          linked_.parameters_at(sighting->place, sighting->frame, sighting->function);
      const auto same = std::ranges::find_if(bearers, [&](const Bearer& each) {
        return parameters.empty() || each.parameters.empty() || each.parameters == parameters;
      });
      if (same == bearers.end()) {
        bearers.push_back({.parameters = std::string(parameters), .sighting = sighting});
      } else if (same->sighting != nullptr && same->parameters.empty()) {
        same->parameters = parameters;
      }
    }
  }

  // Functions with the same parameters are copies that the compiler has made, or are local to
  // different files, or else are numbered. None of them exists only inlined.
  void add_notes(std::span<Bearer> bearers) const {
    tell_apart(bearers, [&](const Bearer& each, size_t /*index*/) {
      return std::string(linked_.suffix_at(each.parts[0]->place));
    });
    tell_apart(bearers, [](const Bearer& each, size_t /*index*/) {
      return std::string(base_name(each.parts[0]->file));
    });
    tell_apart(bearers, [](const Bearer& /*each*/, size_t index) {
      return index == 0 ? "" : fmt::to_string(index + 1);
    });
  }

  // Gives a note to each of the functions that are still alike, unless they all get the same.
  template <typename NoteOf>
  static void tell_apart(std::span<Bearer> bearers, NoteOf note_of) {
    if (bearers.size() == 1) {
      return;
    }
    std::map<std::pair<std::string_view, std::vector<std::string>>, std::vector<Bearer*>> alike;
    for (Bearer& bearer : bearers) {
      alike[{bearer.parameters, bearer.notes}].push_back(&bearer);
    }
    for (const auto& [likeness, members] : alike) {
      std::vector<std::string> notes;
      for (size_t index = 0; members.size() > 1 && index < members.size(); ++index) {
        notes.push_back(note_of(*members[index], index));
      }
      const bool differ = std::ranges::adjacent_find(notes, std::not_equal_to()) != notes.end();
      for (size_t index = 0; differ && index < members.size(); ++index) {
        if (!notes[index].empty()) {
          members[index]->notes.push_back(std::move(notes[index]));
        }
      }
    }
  }

  void add_parts(const Bearer& bearer, const std::string& parameters) {
    bool has_cold_part = false;
    for (size_t index = 0; index < bearer.parts.size(); ++index) {
      Heading& part = *bearer.parts[index];
      std::vector<std::string> notes = bearer.notes;
      if (index > 0) {
        const bool is_cold = linked_.suffix_at(part.place).contains("cold");
        const std::string numbered = fmt::format("{}part {}", is_cold ? "cold " : "", index + 1);
        notes.push_back(is_cold && !std::exchange(has_cold_part, true) ? "cold" : numbered);
      }
      part.entry.distinction = parameters + (notes.empty() ? "" : " [" + joined(notes, ", ") + "]");
      entries.push_back(part.entry);
    }
  }

  const LinkedNames& linked_;
};

}  // namespace

std::vector<FunctionEntry> make_outline(std::span<Heading> headings,
                                        const std::deque<Sighting>& sightings,
                                        std::string_view main_file,
                                        const symbolize::Module* module) {
  const LinkedNames linked(module);
  std::vector<Namesakes> groups = group_by_name(headings, sightings, main_file);
  std::vector<OutlineMaker> makers((groups.size() + names_in_a_task - 1) / names_in_a_task,
                                   OutlineMaker(linked));
  run_in_parallel(makers.size(), [&](size_t task, size_t /*worker*/) {
    const size_t end = std::min(groups.size(), (task + 1) * names_in_a_task);
    for (size_t index = task * names_in_a_task; index < end; ++index) {
      makers[task].add(std::move(groups[index]));
    }
  });
  groups = std::vector<Namesakes>();
  std::vector<FunctionEntry> entries;
  entries.reserve(
      std::transform_reduce(makers.begin(), makers.end(), size_t{0}, std::plus(),
                            [](const OutlineMaker& each) { return each.entries.size(); }));
  for (OutlineMaker& maker : makers) {
    std::ranges::move(std::exchange(maker.entries, {}), std::back_inserter(entries));
  }
  return entries;
}

}  // namespace limn::query
