#include "query/origin.h"

#include <algorithm>
#include <set>

#include "base/input_error.h"
#include "base/text.h"
#include "trace/register_names.h"

namespace limn::query {
namespace {

using trace::Use;
using Kind = trace::Operand::Kind;

constexpr auto accepts_any = [](const trace::ChunkSummary& /*chunk*/) { return true; };

template <typename Matches>
const Use* find_use(const Step& step, Matches matches) {
  const auto found = std::ranges::find_if(step.uses, matches);
  return found != step.uses.end() ? &*found : nullptr;
}

bool have_same_bits(const Use& left, const Use& right) {
  const size_t size = std::min(left.slot->size, right.slot->size);
  return left.has_value && right.has_value && trace::low_bytes(left.value ^ right.value, size) == 0;
}

// The operand from which `out` has its value; null if the instruction made it.
const Use* source_of(const Step& step, const Use& out) {
  const auto is_input = [&](const Use& use) {
    return use.kind() == Kind::read && !use.slot->is_address && &use != &out;
  };
  const auto among = [&](auto is_candidate) {
    const Use* same = find_use(
        step, [&](const Use& use) { return is_candidate(use) && have_same_bits(use, out); });
    const Use* first = find_use(step, is_candidate);
    const bool is_only = std::ranges::count_if(step.uses, is_candidate) == 1;
    return same == nullptr && is_only && !(first->has_value && out.has_value) ? first : same;
  };
  const Use* source = nullptr;
  if (out.kind() == Kind::write) {
    source = among([](const Use& use) { return use.slot->comes_in(); });
  }
  if (source == nullptr && (out.kind() != Kind::write || step.site->has(trace::Site::is_copy))) {
    source = among(is_input);
  }
  if (source == nullptr && out.is_non_finite()) {
    source = find_use(step, [&](const Use& use) { return is_input(use) && use.is_nan(); });
    source = source != nullptr ? source : find_use(step, [&](const Use& use) {
      return is_input(use) && use.is_non_finite();
    });
  }
  return source;
}

std::string explain_making(const Step& step, const Use& out) {
  const bool has_inputs =
      find_use(step, [](const Use& use) {
        return (use.kind() == Kind::read && !use.slot->is_address) || use.slot->comes_in();
      }) != nullptr;
  if (step.site->flow == trace::Flow::unknown && !has_inputs) {
    return "the trace does not say what this instruction reads";
  }
  if (out.is_non_finite() && has_inputs) {
    return "this instruction made it from finite numbers";
  }
  return has_inputs ? "this instruction computed it"
                    : "this instruction made it; the trace has no input for it";
}

class Tracer {
 public:
  explicit Tracer(Run& run) : run_(run), memory_(run) {}

  // `wanted` is a read, a load or a receive. Its value may be unknown.
  Origin follow(const Moment& moment, const Use& wanted) {
    return follow_from(find_maker(moment, wanted));
  }

  Origin follow_from(std::optional<Hop> hop) {
    while (hop) {
      const Step step = hop->step.step();
      const Use* source = source_of(step, step.uses[hop->use]);
      add(*hop, /*is_last=*/source == nullptr);
      hop = source != nullptr
                ? find_maker({.tile = hop->step.tile(), .step = step.number, .time = step.time},
                             *source)
                : give_up(explain_making(step, step.uses[hop->use]));
    }
    if (unshown_) {
      origin_.hops.back().omitted -= 1;
      origin_.hops.push_back(*unshown_);
    }
    return std::move(origin_);
  }

 private:
  // A sum that a loop keeps adding to goes through the same few instructions a million times.
  void add(const Hop& hop, bool is_last) {
    const bool is_new = seen_.emplace(hop.step.tile(), hop.step.step().site->address).second;
    unshown_ = is_new || is_last ? std::nullopt : std::optional(hop);
    if (unshown_) {
      ++origin_.hops.back().omitted;
    } else {
      origin_.hops.push_back(hop);
    }
  }

  std::optional<Hop> give_up(std::string why) {
    origin_.ending = std::move(why);
    return std::nullopt;
  }

  template <typename Matches>
  std::optional<Hop> check(KeptStep found, const Use& wanted, Matches matches) {
    const Step step = found.step();
    const Use* use = find_use(step, matches);
    const bool is_aligned = !wanted.slot->is_memory() || use->address == wanted.address;
    if (is_aligned && wanted.has_value && use->has_value && !have_same_bits(*use, wanted)) {
      return give_up("it was written by something that is not in the trace");
    }
    const size_t index = use - step.uses.data();
    return Hop{.step = std::move(found), .use = index};
  }

  std::optional<Hop> find_write(const Moment& moment, const Use& wanted) {
    const auto writes = [&](const Use& use) {
      return use.kind() == Kind::write && use.slot->name == wanted.slot->name;
    };
    auto found = run_.search_back(moment.tile, moment.step, accepts_any, [&](const Step& step) {
      return find_use(step, writes) != nullptr;
    });
    return found ? check(std::move(*found), wanted, writes)
                 : give_up("no step in the trace writes " +
                           std::string(run_.catalog().registers()[wanted.slot->name].name));
  }

  std::optional<Hop> find_store(const Moment& moment, const Use& wanted) {
    if (!wanted.has_address) {
      return give_up("the trace does not have the address");
    }
    if (memory_.may_miss_stores(moment, wanted.range())) {
      return give_up("other tiles store to " + to_hex(wanted.address) +
                     " too, and the logs have no cycles to tell which was last");
    }
    auto found = memory_.last_store(moment, wanted.range());
    const auto stores = [&](const Use& use) {
      return use.kind() == Kind::store && use.has_address && use.address < wanted.range().end &&
             wanted.address < use.range().end;
    };
    return found ? check(std::move(*found), wanted, stores)
                 : give_up("no step in the trace stores to " + to_hex(wanted.address) +
                           ", so it was there before");
  }

  std::optional<Hop> find_send(const Moment& moment, const Use& wanted) {
    const TileId peer = trace::peer_of(wanted.address);
    const Address address =
        trace::message_address(moment.tile, static_cast<uint32_t>(wanted.address));
    const auto sends = [&](const Use& use) {
      return use.kind() == Kind::send && use.address == address;
    };
    const uint64_t end = run_.catalog().properties().has_time
                             ? run_.step_at_time(peer, moment.time + 1)
                             : UINT64_MAX;
    auto found = run_.search_back(
        peer, end, accepts_any, [&](const Step& step) { return find_use(step, sends) != nullptr; });
    // Logs whose tiles each wait for the other would lead round and round.
    if (found && !sends_seen_.emplace(peer, found->step().number).second) {
      return give_up("the messages go round in a circle");
    }
    return found ? check(std::move(*found), wanted, sends)
                 : give_up("it came from tile " + peer.rect().describe() +
                           ", whose send is not in the trace");
  }

  std::optional<Hop> find_maker(const Moment& moment, const Use& wanted) {
    if (wanted.slot->is_register()) {
      return find_write(moment, wanted);
    }
    return wanted.slot->is_memory() ? find_store(moment, wanted) : find_send(moment, wanted);
  }

  Run& run_;
  MemoryHistory memory_;
  Origin origin_;
  std::set<std::pair<TileId, Address>> seen_;
  std::set<std::pair<TileId, uint64_t>> sends_seen_;
  std::optional<Hop> unshown_;
};

std::optional<Hop> find_first(Run& run, TileId tile, bool is_nan) {
  const auto is_wanted = [&](const Use& use) {
    return use.kind() > Kind::read && !use.slot->comes_in() &&
           (is_nan ? use.is_nan() : use.is_non_finite());
  };
  for (const trace::Chunk& chunk : run.trace_of(tile)->chunks) {
    if (!(is_nan ? chunk.summary.has_nan : chunk.summary.has_infinity)) {
      continue;
    }
    trace::ChunkReader reader(run.store(), chunk);
    while (const Step* step = reader.next()) {
      if (const Use* use = find_use(*step, is_wanted)) {
        return Hop{.step = {tile, *step}, .use = static_cast<size_t>(use - step->uses.data())};
      }
    }
  }
  return std::nullopt;
}

}  // namespace

Origin origin_of_register(Run& run, const Moment& moment, std::string_view name) {
  const auto id =
      run.catalog().find_register(usual_register_name(run.catalog().properties().isa, name));
  if (!id) {
    throw InputError(run.directory().path() + ": the trace has no register '" + std::string(name) +
                     "'");
  }
  const trace::RegisterValue value = run.state_at(moment.tile, moment.step).core.value_of(*id);
  const trace::Slot slot{.size = std::max<uint8_t>(value.size, 1), .name = *id};
  return Tracer(run).follow(moment,
                            {.slot = &slot, .value = value.bits, .has_value = value.size != 0});
}

Origin origin_of_memory(Run& run, const Moment& moment, Range range) {
  const trace::Slot slot{.kind = Kind::load, .size = static_cast<uint8_t>(range.size())};
  const KnownBytes known = MemoryHistory(run).read(moment, range);
  return Tracer(run).follow(moment,
                            {.slot = &slot,
                             .value = Cursor(known.bytes, ByteOrder::little).sized(range.size()),
                             .address = range.begin,
                             .has_value = known.is_whole(),
                             .has_address = true});
}

std::optional<Origin> origin_of_first_nan(Run& run, std::span<const TileId> tiles) {
  std::optional<Hop> first;
  for (const bool is_nan : {true, false}) {
    for (const TileId tile : tiles) {
      std::optional<Hop> hop = find_first(run, tile, is_nan);
      if (hop && first && !run.catalog().properties().has_time) {
        run.refuse_without_time("--first-nan without --tile");
      }
      first = hop && (!first || hop->step.step().time < first->step.step().time) ? std::move(hop)
                                                                                 : first;
    }
    if (first) {
      return Tracer(run).follow_from(*first);
    }
  }
  return std::nullopt;
}

}  // namespace limn::query
