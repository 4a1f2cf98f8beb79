#include "query/compare/value_diff.h"

#include <fmt/format.h>

#include <ranges>
#include <set>

#include "debuginfo/values/type_parts.h"
#include "query/inquiry.h"
#include "query/memory/addresses.h"
#include "query/memory/element_writes.h"
#include "query/memory/memory_history.h"

namespace limn::query {
namespace {

// The values that one number of a variable takes in turn, or the words that go to one tile.
struct Series {
  struct Item {
    uint64_t bits = 0;
    uint64_t step = 0;
    std::string_view function;
  };

  ElementType type = ElementType::u32;
  std::optional<uint64_t> start;  // A variable's value before its first write.
  bool has_unknown = false;
  std::vector<Item> items;
};

bool has_overlay(const debuginfo::ValueType& type) {
  return type.kind == debuginfo::ValueType::Kind::overlay ||
         std::ranges::any_of(type.members, has_overlay, &debuginfo::Member::type);
}

std::string_view function_of(const trace::Site& site) {
  return site.place->frames.empty() ? "" : site.place->frames[0].function;
}

// Returns the index of the first write, from `first` on, by a function that makes none of the
// others. An overrun is such a write.
std::optional<size_t> find_foreign_write(std::span<const Series::Item> own, size_t first,
                                         std::span<const Series::Item> others) {
  std::set<std::string_view> functions;
  for (const Series::Item& item : others) {
    functions.insert(item.function);
  }
  const auto found = std::ranges::find_if(own.subspan(first), [&](const Series::Item& item) {
    return !functions.contains(item.function);
  });
  return found != own.end() ? std::optional<size_t>(found - own.begin()) : std::nullopt;
}

void drop_writes_that_change_nothing(Series& series) {
  std::optional<uint64_t> last = series.start;
  std::erase_if(series.items, [&](const Series::Item& item) {
    return std::exchange(last, item.bits) == item.bits;
  });
}

// A variable is its index among those that both builds have, and a link is `links` with its peer.
using SeriesKey = std::pair<size_t, uint64_t>;
constexpr size_t links = SIZE_MAX;

// Where two series part. Each index is empty if that side has no counterpart.
struct Parting {
  std::array<std::optional<size_t>, 2> index;
  uint64_t step = UINT64_MAX;  // About where that is in the first trace.
};

class TileComparison {
 public:
  TileComparison(std::array<Session*, 2> sessions, TileId tile, Tolerance tolerance)
      : sessions_(sessions), tolerance_(tolerance), result_{.tile = tile} {}

  TileValueDiff compare() {
    find_common_variables();
    std::set<SeriesKey> keys;
    for (size_t side = 0; side < sessions_.size(); ++side) {
      read_side(side);
      for (const auto& [key, series] : series_[side]) {
        keys.insert(key);
      }
    }
    std::optional<std::pair<SeriesKey, Parting>> first;
    for (const SeriesKey& key : keys) {
      if (series_[0][key].has_unknown || series_[1][key].has_unknown) {
        note_unknown(key);
        continue;
      }
      const std::optional<Parting> parting =
          key.first == links || are_equally_long(key) ? compare_in_step(key) : compare_writes(key);
      if (parting && (!first || parting->step < first->second.step)) {
        first.emplace(key, *parting);
      }
    }
    if (find_other_start(keys)) {
      result_.time = 0;
    } else if (first) {
      describe(first->first, first->second);
    } else if (is_partial_[0] || is_partial_[1]) {
      result_.kind = TileValueDiff::Kind::cut;
    } else if (has_unknown_) {
      result_.kind = TileValueDiff::Kind::unknown;
    }
    result_.not_compared.assign(not_compared_.begin(), not_compared_.end());
    return std::move(result_);
  }

 private:
  void note_unknown(SeriesKey key) {
    has_unknown_ = true;
    not_compared_.insert(key.first == links
                             ? "the words to " + TileId::of(key.second).rect().describe()
                             : variables_[key.first][0]->name);
  }

  // Looks for a number that neither build writes, and that they start with other values of. One
  // that is written may have been worked out by the compiler in only one of them.
  bool find_other_start(const std::set<SeriesKey>& written) {
    if (is_partial_[0] || is_partial_[1]) {
      return false;
    }
    std::array memories = {MemoryHistory(sessions_[0]->run()), MemoryHistory(sessions_[1]->run())};
    for (size_t index = 0; index < variables_.size(); ++index) {
      const debuginfo::ValueType& type = variables_[index][0]->type;
      const auto read = [&](size_t side) {
        const Address address = variables_[index][side]->address;
        return memories[side].read_at_start(result_.tile, {address, address + type.whole_size()});
      };
      const std::array starts = {read(0), read(1)};
      for (size_t offset = 0; starts[0] && starts[1] && offset < type.whole_size(); ++offset) {
        if ((*starts[0])[offset] == (*starts[1])[offset]) {
          continue;
        }
        const debuginfo::TypePart part = debuginfo::part_at(type, offset);
        const auto value_in = [&](size_t side) {
          Cursor cursor(*starts[side], ByteOrder::little, part.offset);
          return Element{.type = part.type, .bits = cursor.sized(size_of(part.type))};
        };
        if (!part.is_raw && !is_pointer(part.type) && !written.contains({index, part.offset}) &&
            !are_alike(value_in(0), value_in(1), tolerance_)) {
          result_.kind = TileValueDiff::Kind::variable;
          result_.what = variables_[index][0]->name;
          debuginfo::part_at(type, part.offset, &result_.what);
          result_.sides = {{{.value = value_in(0)}, {.value = value_in(1)}}};
          return true;
        }
      }
    }
    return false;
  }

  void find_common_variables() {
    const rundir::KernelMap* first = find_kernel_map(*sessions_[0], result_.tile);
    const rundir::KernelMap* second = find_kernel_map(*sessions_[1], result_.tile);
    if (first == nullptr || second == nullptr) {
      return;
    }
    std::map<std::string_view, const rundir::MapSymbol*> by_name;
    for (const rundir::MapSymbol& symbol : second->symbols) {
      by_name.emplace(symbol.name, &symbol);
    }
    for (const rundir::MapSymbol& symbol : first->symbols) {
      const auto other = by_name.find(symbol.name);
      if (other != by_name.end() && other->second->type == symbol.type) {
        variables_.push_back({&symbol, other->second});
      } else if (other != by_name.end()) {
        not_compared_.insert(symbol.name);
      }
    }
  }

  void read_side(size_t side) {
    Run& run = sessions_[side]->run();
    if (run.trace_of(result_.tile) == nullptr) {
      is_partial_[side] = true;
      return;
    }
    std::vector<size_t> order(variables_.size());
    std::ranges::copy(std::views::iota(size_t{0}, order.size()), order.begin());
    std::ranges::sort(order, {}, [&](size_t index) { return variables_[index][side]->address; });
    std::vector<Watched> watched;
    for (const size_t index : order) {
      const rundir::MapSymbol& symbol = *variables_[index][side];
      watched.push_back(
          {{symbol.address, symbol.address + symbol.type.whole_size()}, &symbol.type});
    }
    for_each_element_write(
        run, result_.tile, watched, {0, UINT64_MAX}, [&](const ElementWrite& write) {
          // Addresses differ from build to build, and so does the order in which bit-fields are
          // set.
          if (!is_pointer(write.type) && !write.is_raw) {
            add_write(series_[side], {order[write.watched], write.offset}, write);
          } else if (write.is_raw && has_overlay(*watched[write.watched].type)) {
            not_compared_.insert(variables_[order[write.watched]][side]->name);
          }
          return true;
        });
    read_words(run, series_[side]);
    is_partial_[side] = run.is_cut(result_.tile) || run.has_gaps(result_.tile);
  }

  static void add_write(std::map<SeriesKey, Series>& all, SeriesKey key,
                        const ElementWrite& write) {
    Series& series =
        all.try_emplace(key, Series{.type = write.type, .start = write.before}).first->second;
    series.has_unknown = series.has_unknown || !write.after;
    if (write.after) {
      series.items.push_back(
          {.bits = *write.after, .step = write.step, .function = function_of(*write.site)});
    }
  }

  // Without optimisation a float is sent from an integer register, so either side may tell its
  // type.
  void read_words(Run& run, std::map<SeriesKey, Series>& all) const {
    StepStream stream(run, result_.tile);
    while (const Step* step = stream.next()) {
      for (const trace::Use& use : step->uses) {
        if (use.kind() != trace::Operand::Kind::send) {
          continue;
        }
        Series& series = all[{links, trace::peer_of(use.address).packed()}];
        series.has_unknown |=
            !use.has_value || trace::sequence_of(use.address) != series.items.size();
        series.items.push_back({.bits = use.value, .step = step->number});
        if (const std::optional<Element> number = use.as_float()) {
          series.type = number->type;
        }
      }
    }
  }

  ElementType type_of(SeriesKey key) {
    const ElementType first = series_[0][key].type;
    return first != ElementType::u32 ? first : series_[1][key].type;
  }

  bool is_same(SeriesKey key, uint64_t first, uint64_t second) {
    return first == second || are_alike({.type = type_of(key), .bits = first},
                                        {.type = type_of(key), .bits = second}, tolerance_);
  }

  Parting parting_at(SeriesKey key, std::array<std::optional<size_t>, 2> index, size_t first_near) {
    const std::vector<Series::Item>& items = series_[0][key].items;
    const size_t place = index[0].value_or(first_near);
    return {.index = index, .step = place < items.size() ? items[place].step : UINT64_MAX - 1};
  }

  // Then both builds make the same stores.
  bool are_equally_long(SeriesKey key) {
    return series_[0][key].items.size() == series_[1][key].items.size() && !is_partial_[0] &&
           !is_partial_[1];
  }

  std::optional<Parting> compare_in_step(SeriesKey key) {
    const std::array sides = {&series_[0][key], &series_[1][key]};
    const size_t common = std::min(sides[0]->items.size(), sides[1]->items.size());
    for (size_t index = 0; index < common; ++index, ++result_.compared_values) {
      if (!is_same(key, sides[0]->items[index].bits, sides[1]->items[index].bits)) {
        return parting_at(key, {index, index}, index);
      }
    }
    const size_t longer = sides[0]->items.size() > common ? 0 : 1;
    if (sides[longer]->items.size() == common || is_partial_[1 - longer]) {
      return std::nullopt;
    }
    std::array<std::optional<size_t>, 2> index;
    index[longer] = common;
    return parting_at(key, index, common);
  }

  std::optional<Parting> compare_writes(SeriesKey key) {
    const std::array sides = {&series_[0][key], &series_[1][key]};
    drop_writes_that_change_nothing(*sides[0]);
    drop_writes_that_change_nothing(*sides[1]);
    const size_t few = sides[0]->items.size() <= sides[1]->items.size() ? 0 : 1;
    const std::vector<Series::Item>& shorter = sides[few]->items;
    const std::vector<Series::Item>& longer = sides[1 - few]->items;
    if (longer.empty()) {
      return std::nullopt;
    }
    const auto pair_of = [&](std::optional<size_t> in_shorter, std::optional<size_t> in_longer,
                             size_t near) {
      return parting_at(
          key, few == 0 ? std::array{in_shorter, in_longer} : std::array{in_longer, in_shorter},
          near);
    };
    size_t next = 0;
    for (size_t index = 0; index < shorter.size(); ++index, ++next, ++result_.compared_values) {
      const size_t first_try = next;
      while (next < longer.size() && !is_same(key, shorter[index].bits, longer[next].bits)) {
        ++next;
      }
      if (next == longer.size() && is_partial_[1 - few]) {
        return std::nullopt;
      }
      if (next == longer.size()) {
        // Otherwise the likeliest counterpart is as far from the end.
        const size_t likeliest = std::max(first_try, longer.size() - (shorter.size() - index));
        const size_t other = find_foreign_write(longer, first_try, shorter).value_or(likeliest);
        return pair_of(index, other < longer.size() ? std::optional(other) : std::nullopt,
                       first_try);
      }
    }
    const std::optional<uint64_t> last =
        shorter.empty() ? sides[1 - few]->start : shorter.back().bits;
    if (!last) {
      note_unknown(key);
    }
    if (is_partial_[0] || is_partial_[1] || !last || is_same(key, *last, longer.back().bits)) {
      return std::nullopt;
    }
    return pair_of(std::nullopt, std::min(next, longer.size() - 1), shorter.size());
  }

  void describe(SeriesKey key, const Parting& parting) {
    if (key.first == links) {
      result_.kind = TileValueDiff::Kind::message;
      result_.what =
          fmt::format("word {} to {}", parting.index[0].value_or(parting.index[1].value_or(0)),
                      TileId::of(key.second).rect().describe());
    } else {
      result_.kind = TileValueDiff::Kind::variable;
      result_.what = variables_[key.first][0]->name;
      debuginfo::part_at(variables_[key.first][0]->type, key.second, &result_.what);
    }
    for (size_t side = 0; side < sessions_.size(); ++side) {
      if (const std::optional<size_t> index = parting.index[side]) {
        Run& run = sessions_[side]->run();
        const Series::Item& item = series_[side][key].items[*index];
        const TileState state = run.state_at(result_.tile, item.step);
        result_.sides[side] = {
            .step = state.step,
            .value = Element{.type = type_of(key), .bits = item.bits},
            .stack = stack_of(run, result_.tile, state.step.step(), state.core.calls())};
      }
    }
    if (parting.step < UINT64_MAX - 1) {
      result_.time = sessions_[0]->run().state_at(result_.tile, parting.step).step.step().time;
    }
  }

  std::array<Session*, 2> sessions_;
  Tolerance tolerance_;
  std::vector<std::array<const rundir::MapSymbol*, 2>> variables_;
  std::array<std::map<SeriesKey, Series>, 2> series_;
  std::array<bool, 2> is_partial_{};  // The trace lacks some of the tile's steps.
  std::set<std::string> not_compared_;
  bool has_unknown_ = false;
  TileValueDiff result_;
};

}  // namespace

std::vector<TileValueDiff> compare_values(Session& first, Session& second,
                                          std::span<const TileRect> rects, Tolerance tolerance) {
  std::set<TileId> both;
  for (Session* session : {&first, &second}) {
    std::ranges::copy(session->run().choose_tiles(rects), std::inserter(both, both.end()));
  }
  const std::vector<TileId> tiles(both.begin(), both.end());
  std::vector<TileValueDiff> diffs(tiles.size());
  Inquiry::in_parallel(tiles.size(), [&](size_t index, size_t /*worker*/) {
    diffs[index] = TileComparison({&first, &second}, tiles[index], tolerance).compare();
  });
  return diffs;
}

}  // namespace limn::query
