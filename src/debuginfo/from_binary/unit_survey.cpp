#include "debuginfo/from_binary/unit_survey.h"

#include <algorithm>
#include <map>

#include "base/host/parallel.h"
#include "dwarf/entry.h"

// Memory can be given up only while no thread reads, so the units are taken in waves. Each wave is
// decompressed while the one before it is read.
namespace limn::debuginfo {
namespace {

using dwarf::SectionId;
using symbolize::FunctionRange;

constexpr uint64_t wave_size_per_worker = uint64_t{4} << 20;
constexpr size_t functions_in_a_task = 16;
constexpr std::array released_sections = {SectionId::info, SectionId::line, SectionId::loc,
                                          SectionId::loclists};

class UnitSurvey {
 public:
  UnitSurvey(const symbolize::Module& module, const Selection& selection,
             DeclarationReader& declarations)
      : module_(module),
        file_(module.units().file()),
        selection_(selection),
        declarations_(declarations) {}

  EntrySet run() {
    for (Wave wave = next_wave(); !wave.units.empty();) {
      run_in_parallel(wave.units.size(), [&](size_t index, size_t /*worker*/) {
        wave.units[index].code->functions();
        wave.units[index].code->lines();
      });
      std::ranges::for_each(wave.units, [&](Visit& visit) { claim_functions(visit); });
      Wave next;
      const std::vector<std::function<void()>> tasks = list_tasks(wave, next);
      run_in_parallel(tasks.size(), [&](size_t index, size_t /*worker*/) { tasks[index](); });
      for (const Visit& visit : wave.units) {
        mains_.insert(visit.mains.begin(), visit.mains.end());
      }
      release(wave);
      wave = std::move(next);
    }
    return std::move(mains_);
  }

 private:
  struct Visit {
    const dwarf::CodeUnit* code = nullptr;
    std::vector<const FunctionRange*> claimed;
    EntrySet mains;
  };

  struct Wave {
    std::vector<Visit> units;
    uint64_t end = 0;  // In the section of the entries.
  };

  // Finding a unit's end decompresses it.
  Wave next_wave() {
    Wave wave;
    uint64_t size = 0;
    while (size < wave_size_per_worker * worker_count()) {
      const dwarf::UnitList::Slot* slot = file_.units().at(next_slot_++);
      if (slot == nullptr) {
        break;
      }
      if (const dwarf::CodeUnit* code = module_.units().code_unit_of(slot->header())) {
        wave.units.push_back({.code = code});
        size += slot->header().end - slot->header().offset;
      }
      wave.end = slot->header().end;
    }
    return wave;
  }

  // Each unit that has a copy of an inline function may claim the first unit's copy, and the
  // locator nearly always takes the first claim. Asking it here would have it look at units that
  // are still compressed. A wrong guess costs only time and memory.
  void claim_functions(Visit& visit) {
    for (const FunctionRange& range : visit.code->functions().items()) {
      if (claim(range.range)) {
        visit.claimed.push_back(&range);
      }
    }
    // Lines alone hold code for a unit too, as they do a thunk's.
    for (const symbolize::Sequence& sequence : visit.code->lines().sequences().items()) {
      claim(sequence.range);
    }
  }

  // Returns whether the range's start was free. Discarded code is said to be at 0, and holds
  // nothing.
  bool claim(Range range) {
    const auto after = claimed_.upper_bound(range.begin);
    if (after != claimed_.begin() && range.begin < std::prev(after)->second) {
      return false;
    }
    claimed_.emplace_hint(after, range.begin, range.begin == 0 ? 1 : range.end);
    return true;
  }

  // One unit can be most of a wave, so its work is divided. The long tasks come first.
  std::vector<std::function<void()>> list_tasks(Wave& wave, Wave& next) {
    std::vector<std::function<void()>> tasks = {[this, &next] { next = next_wave(); }};
    for (Visit& visit : wave.units) {
      tasks.emplace_back([this, &visit] { read_entries(visit); });
    }
    for (const Visit& visit : wave.units) {
      for (size_t first = 0; first < visit.claimed.size(); first += functions_in_a_task) {
        tasks.emplace_back([this, &visit, first] {
          const size_t end = std::min(visit.claimed.size(), first + functions_in_a_task);
          for (size_t index = first; index < end; ++index) {
            work_out_names(*visit.code, *visit.claimed[index]);
          }
        });
      }
    }
    return tasks;
  }

  bool is_selected(const dwarf::Function& function) const {
    const symbolize::FunctionName* name = module_.name_of(function);
    return name != nullptr &&
           selection_.wants(module_.names().qualified(*name), name->linkage_name());
  }

  void read_entries(Visit& visit) const {
    const dwarf::Unit* unit = visit.code->full_unit();
    if (unit == nullptr) {
      return;
    }
    for (const FunctionRange& range : visit.code->functions().items()) {
      const dwarf::EntryRef entry = range.value->entry();
      if (dwarf::find_inherited_field(entry, dwarf::Attribute::main_subprogram)) {
        visit.mains.insert(entry);
      }
    }
    EntrySet shown;
    for (const FunctionRange* range : visit.claimed) {
      if (selection_.functions.empty() || is_selected(*range->value)) {
        shown.insert(range->value->entry());
      }
    }
    declarations_.read_early(*unit, std::move(shown));
  }

  // The module remembers the function's name, and those of the calls that are inlined into it.
  void work_out_names(const dwarf::CodeUnit& code, const FunctionRange& range) const {
    if (!is_selected(*range.value)) {
      return;
    }
    ScratchList<symbolize::FrameView> frames(module_.arena());
    for (Address address = range.range.begin; address < range.range.end;) {
      Address limit = range.range.end;
      frames.clear();
      module_.add_frames({.unit = &code, .function = &range}, address, frames, limit);
      for (const symbolize::FrameView& frame : frames) {
        if (frame.function != nullptr) {
          module_.names().qualified(*frame.function);
        }
      }
      address = limit;
    }
  }

  // The other sections are in the units' order too. Location lists are decompressed only a little
  // further than they have been read.
  void release(const Wave& wave) const {
    file_.section(SectionId::info).data().release_before(wave.end);
    if (const dwarf::Unit* last = wave.units.back().code->unit()) {
      file_.section(SectionId::line).data().release_before(last->line_table_offset().value_or(0));
    }
    for (const SectionId id : {SectionId::loc, SectionId::loclists}) {
      object::SectionData& lists = file_.section(id).data();
      const uint64_t ready = lists.size() - lists.pending();
      lists.release_before(ready - std::min(ready, 2 * object::piece_size));
    }
  }

  const symbolize::Module& module_;
  const dwarf::File& file_;
  const Selection& selection_;
  DeclarationReader& declarations_;
  size_t next_slot_ = 0;
  std::map<Address, Address> claimed_;  // The ends of ranges, by their starts.
  EntrySet mains_;
};

}  // namespace

ReleasingSections::ReleasingSections(const symbolize::Module& module)
    : file_(module.units().file()) {
  // Whoever has read a unit before may have kept some of its text.
  const object::SectionData& entries = file_.section(SectionId::info).data();
  if (entries.pending() != entries.size()) {
    return;
  }
  for (const SectionId id : released_sections) {
    file_.section(id).data().begin_releasing();
  }
}

ReleasingSections::~ReleasingSections() {
  for (const SectionId id : released_sections) {
    file_.section(id).data().end_releasing();
  }
}

EntrySet survey_units(const symbolize::Module& module, const Selection& selection,
                      DeclarationReader& declarations) {
  return UnitSurvey(module, selection, declarations).run();
}

}  // namespace limn::debuginfo
