#include "query/memory/writes.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/host/stable_sort.h"
#include "base/host/text.h"
#include "debuginfo/values/type_parts.h"

namespace limn::query {
namespace {

class WritesLister {
 public:
  WritesLister(Session& session, const WritesQuestion& question,
               FunctionRef<bool(const PlaceWrite&)> visit)
      : session_(session), run_(session.run()), question_(question), visit_(visit) {}

  std::vector<std::string> list() {
    const std::vector<TileId> tiles = run_.choose_tiles(question_.tiles);
    if (run_.catalog().properties().has_shared_memory && run_.store().tiles().size() > 1) {
      list_shared(tiles);
    } else {
      list_private(tiles);
    }
    if (!may_miss_) {
      return {};
    }
    return {"the trace does not have all stores, so there may be more writes"};
  }

 private:
  // A tile that lacks the variable is passed over, unless all do.
  void list_private(std::span<const TileId> tiles) {
    std::optional<Error> first_error;
    bool has_any = false;
    for (size_t index = 0; index < tiles.size() && goes_on_; ++index) {
      try {
        aim(tiles[index]);
      } catch (const Error& error) {
        if (error.code != error_code::no_such_symbol) {
          throw;
        }
        first_error = first_error.value_or(error);
        continue;
      }
      has_any = true;
      scan(tiles[index], steps_, [&](const PlaceWrite& write) { return goes_on_ = visit_(write); });
    }
    if (!has_any) {
      throw Error(*first_error);
    }
  }

  // What a tile overwrites may be another's, so all tiles are read.
  void list_shared(std::span<const TileId> tiles) {
    aim(tiles[0]);
    const bool has_time = run_.catalog().properties().has_time;
    std::vector<PlaceWrite> all;
    for (const TileId tile : run_.choose_tiles()) {
      scan(tile, tile == tiles[0] ? steps_ : Range{0, place_.frame ? 0 : UINT64_MAX},
           [&](const PlaceWrite& write) {
             all.push_back(write);
             return true;
           });
    }
    if (has_time) {
      sort_stably(all, [](const PlaceWrite& each) { return each.write.time; });
    }
    std::map<Address, const PlaceWrite*> latest;
    for (PlaceWrite& each : all) {
      const PlaceWrite* earlier = std::exchange(latest[each.address], &each);
      if (!has_time || (earlier != nullptr && earlier->tile != each.tile)) {
        each.write.before = has_time ? earlier->write.after : std::nullopt;
      }
      if (std::ranges::binary_search(tiles, each.tile) && !visit_(each)) {
        return;
      }
    }
  }

  void aim(TileId tile) {
    const TileState state = run_.state_at(tile, question_.when);
    place_ = find_place(session_, state, question_.place, question_.frame);
    const std::string* text = std::get_if<std::string>(&question_.place);
    name_ = text != nullptr ? std::string(trimmed(*text)) : to_hex(place_.address.value_or(0));
    if (!place_.address) {
      throw Error(
          session_.path(),
          fmt::format(
              "{} is not in memory at this step; a build without optimisation keeps it there",
              name_));
    }
    if (place_.type.whole_size() == 0) {
      place_.type = type_of_bare_address();
    }
    steps_ = lifetime_of(run_, state, place_);
  }

  void scan(TileId tile, Range steps, FunctionRef<bool(const PlaceWrite&)> visit) {
    const Address start =
        std::min(place_.address.value_or(0), UINT64_MAX - place_.type.whole_size());
    const Watched watched{.range = {start, start + place_.type.whole_size()}, .type = &place_.type};
    const bool needs_brackets = name_.starts_with('*') && !place_.type.members.empty();
    may_miss_ |=
        for_each_element_write(run_, tile, {&watched, 1}, steps, [&](const ElementWrite& write) {
          PlaceWrite named{.tile = tile,
                           .name = needs_brackets ? "(" + name_ + ")" : name_,
                           .address = start + write.offset,
                           .write = write};
          debuginfo::part_at(place_.type, write.offset, &named.name);
          return visit(named);
        });
  }

  Session& session_;
  Run& run_;
  const WritesQuestion& question_;
  FunctionRef<bool(const PlaceWrite&)> visit_;
  Place place_;
  std::string name_;
  Range steps_;
  bool may_miss_ = false;
  bool goes_on_ = true;
};

}  // namespace

std::vector<std::string> for_each_write(Session& session, const WritesQuestion& question,
                                        FunctionRef<bool(const PlaceWrite&)> visit) {
  return WritesLister(session, question, visit).list();
}

}  // namespace limn::query
