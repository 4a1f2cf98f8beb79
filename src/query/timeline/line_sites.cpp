// Debug info does not say that a loop was unrolled. It shows in the instructions: the same kind
// comes again and again for one column of the line. But a 32-bit processor also takes two loads for
// a long number, a structure is copied by many, and all of a macro has one column.

#include "query/timeline/line_sites.h"

#include <algorithm>
#include <cctype>
#include <map>

#include "base/host/stable_sort.h"
#include "query/timeline/searcher.h"

namespace limn::query {
namespace {

using trace::Site;
using Kind = trace::Operand::Kind;

// The instructions of one kind for one column.
struct Column {
  std::string_view mnemonic;
  uint32_t number = 0;
  std::vector<const Site*> sites;
};

bool has_slot(const Site& site, Kind kind) {
  return std::ranges::count(site.slots, kind, &trace::Slot::kind) != 0;
}

// A compiler makes just one such instruction for an operator or a call.
bool is_indivisible(const Site& site) {
  using enum arch::Operation;
  const bool is_arithmetic = site.operation >= add && site.operation <= negated_multiply_subtract;
  return site.flow == trace::Flow::call || has_slot(site, Kind::send) ||
         has_slot(site, Kind::receive) ||
         (is_arithmetic && std::ranges::any_of(site.slots, &trace::Slot::gives_float));
}

bool calls_macro(std::string_view text) {
  size_t capitals = 0;
  for (const unsigned char each : text) {
    if (each == '(' && capitals > 1) {
      return true;
    }
    capitals = std::isupper(each) != 0 || (capitals != 0 && each == '_') ? capitals + 1 : 0;
  }
  return false;
}

// An instruction that the compiler has merged from two has no column, and goes with its kind.
std::vector<Column> sort_into_columns(std::vector<const Site*> sites) {
  const auto column_of = [](const Site* site) { return own_frames(*site)[0].column; };
  sort_stably(sites, [&](const Site* site) { return column_of(site) == 0; });
  std::vector<Column> columns;
  for (const Site* site : sites) {
    const std::string_view mnemonic = site->text.substr(0, site->text.find(' '));
    auto found = std::ranges::find_if(columns, [&](const Column& each) {
      return each.mnemonic == mnemonic && (each.number == column_of(site) || column_of(site) == 0);
    });
    if (found == columns.end()) {
      found = columns.insert(found, {.mnemonic = mnemonic, .number = column_of(site)});
    }
    found->sites.push_back(site);
  }
  return columns;
}

const trace::Slot* find_slot(const Site& site, Kind kind) {
  const auto found = std::ranges::find(site.slots, kind, &trace::Slot::kind);
  return found != site.slots.end() ? &*found : nullptr;
}

// Unoptimised code goes to its stack many times for one column, so that does not count. Such a
// place is found from the stack pointer, or below the frame pointer.
std::vector<const Site*> list_accesses(const trace::Catalog& catalog, const Column& column,
                                       Kind kind) {
  std::vector<const Site*> accesses;
  std::ranges::copy_if(column.sites, std::back_inserter(accesses), [&](const Site* site) {
    const trace::Slot* slot = find_slot(*site, kind);
    return slot != nullptr && slot->base && slot->offset >= 0 &&
           catalog.registers().name_of(*slot->base) != catalog.processor().stack_pointer;
  });
  return accesses;
}

// One execution has no reason to access a place twice for one column.
bool have_one_address(std::span<const Site* const> sites, Kind kind) {
  const trace::Slot& first = *find_slot(*sites[0], kind);
  return std::ranges::all_of(sites, [&](const Site* site) {
    const trace::Slot& slot = *find_slot(*site, kind);
    return slot.base == first.base && slot.offset == first.offset && slot.index == first.index;
  });
}

// Takes the instructions of one copy of a line, and returns one for each iteration that it has.
std::vector<const Site*> find_marks(const trace::Catalog& catalog, std::vector<const Site*> sites) {
  std::string_view text;
  for (const Site* site : sites) {
    text = own_frames(*site).size() == site->place->frames.size() ? site->place->line_text : text;
  }
  const bool is_loop = is_whole_loop(text);
  if (calls_macro(text) && !is_loop) {
    return {};
  }
  const std::vector<Column> columns = sort_into_columns(std::move(sites));
  const Column* fewest = nullptr;
  for (const Column& column : columns) {
    const bool counts = is_indivisible(*column.sites[0]) && (!is_loop || column.sites.size() > 1);
    if (counts && (fewest == nullptr || column.sites.size() < fewest->sites.size())) {
      fewest = &column;
    }
  }
  if (fewest != nullptr) {
    return fewest->sites;
  }
  for (const Kind kind : {Kind::store, Kind::load}) {
    for (const Column& column : columns) {
      const auto is_as_many = [&](const Column& other) {
        return other.number != column.number && other.sites.size() + 1 >= column.sites.size();
      };
      const std::vector<const Site*> accesses = list_accesses(catalog, column, kind);
      const bool is_many =
          accesses.size() > 2 && (is_loop || std::ranges::any_of(columns, is_as_many));
      if (is_many || (accesses.size() > 1 && have_one_address(accesses, kind))) {
        return accesses;
      }
    }
  }
  return {};
}

}  // namespace

bool is_whole_loop(std::string_view text) {
  text = text.substr(0, std::min(text.find("//"), text.find("/*")));
  text = text.substr(0, text.find_last_not_of(' ') + 1);
  const std::string_view word = text.substr(0, text.find_first_of(" ({"));
  return (word == "for" || word == "while" || word == "do") &&
         (text.ends_with(';') || text.ends_with('}'));
}

LineSites find_line_sites(Run& run, TileId tile, std::string_view file, uint32_t line) {
  const auto is_wanted = [&](const SourceLocation& frame) {
    return frame.line == line && frame.file == file;
  };
  const auto is_same_call = [](const SourceLocation& left, const SourceLocation& right) {
    return left.same_place(right);
  };
  LineSites found;
  std::vector<std::span<const SourceLocation>> copies;  // Each has the frames from the line's on.
  std::map<uint32_t, std::vector<const Site*>> own_sites;
  std::map<Address, uint32_t> ranks;  // An instruction may have several sites.
  for (const Site* site : run.site_index().in_order_of_running(*run.trace_of(tile))) {
    const std::span<const SourceLocation> all = site->place->frames;
    const std::span frames(std::ranges::find_if(all, is_wanted), all.end());
    if (frames.empty()) {
      continue;
    }
    auto copy = std::ranges::find_if(copies, [&](std::span<const SourceLocation> each) {
      return each[0].function == frames[0].function &&
             std::ranges::equal(each.subspan(1), frames.subspan(1), is_same_call);
    });
    copy = copy != copies.end() ? copy : copies.insert(copy, frames);
    const auto [rank, is_new] = ranks.try_emplace(site->address, ranks.size());
    found[site] = {.copy = static_cast<uint32_t>(copy - copies.begin()),
                   .rank = rank->second,
                   .is_in_inlined_call = frames.size() != all.size()};
    if (is_new && own_frames(*site).size() == frames.size()) {
      own_sites[found[site].copy].push_back(site);
    }
  }
  for (auto& [copy, sites] : own_sites) {
    const std::vector<const Site*> marks = find_marks(run.catalog(), sites);
    if (marks.size() < 2) {
      continue;
    }
    uint32_t first_rank = UINT32_MAX;
    for (const Site* site : marks) {
      found[site].marks_iteration = true;
      first_rank = std::min(first_rank, found[site].rank);
    }
    for (const Site* site : sites) {
      found[site].precedes_marks = found[site].rank < first_rank;
    }
  }
  return found;
}

}  // namespace limn::query
