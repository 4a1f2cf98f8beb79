#include "query/values/makers.h"

#include <fmt/format.h>

#include "base/host/text.h"

namespace limn::query {
namespace {

using trace::Site;
using trace::Use;
using Kind = trace::Operand::Kind;
using Holder = Value::Holder;

bool stores_within(const Use& use, Range range) {
  return use.kind() == Kind::store && use.has_address && use.address < range.end &&
         range.begin < use.range().end;
}

// An instruction's last store to a byte is the one that counts.
const Use& last_store_in(const Step& step, Range range) {
  return *std::ranges::find_if(std::views::reverse(step.uses),
                               [&](const Use& use) { return stores_within(use, range); });
}

// A value that had no type takes that of a float which has just its bytes. A part becomes whole
// again where a use has all of its number.
Value as_left_by(const Step& step, const Use& use, size_t& byte, Value value) {
  const size_t missing = size_of(value.type) - value.size;
  if (missing != 0 && byte >= missing && value.bits &&
      bits_in(use, byte - missing, size_of(value.type)) == value.bits) {
    byte -= missing;
    value.size = size_of(value.type);
  }
  if ((use.lane_starts() >> byte & 1) != 0 && !is_float(value.type)) {
    const Value lane = Value::of_lane(step, use, byte);
    const bool is_all =
        lane.size == value.size || (!use.slot->format.is_vector && lane.size < value.size);
    if (is_float(lane.type) && is_all) {
      return lane;
    }
  }
  if (!value.bits && !value.is_split()) {
    value.bits = bits_in(use, byte, value.size);
  }
  return value.moved_to(use, byte);
}

}  // namespace

std::nullopt_t Makers::give_up(std::string why, DeadEnd::Kind kind) {
  dead_end_ = {.kind = kind, .why = std::move(why)};
  return std::nullopt;
}

std::optional<Maker> Makers::check(FoundStep step, const Use& use, const Value& wanted,
                                   size_t byte) {
  const size_t common =
      std::min<size_t>(wanted.size, byte < use.slot->size ? use.slot->size - byte : 0);
  const std::optional<uint64_t> has = bits_in(use, byte, common);
  if (has && wanted.bits && *has != trace::low_bytes(*wanted.followed_bits(), common)) {
    return give_up("it was written by something that is not in the trace");
  }
  const Value value = as_left_by(*step, use, byte, wanted);
  const size_t index = &use - step->uses.data();
  return Maker{.step = std::move(step), .value = value, .use = index, .byte = byte};
}

std::optional<Maker> Makers::find_soft_call(const Moment& moment, const Value& wanted,
                                            uint64_t after) {
  const SoftCall* call = soft_calls_.last_between(moment.tile, after, moment.step);
  if (call == nullptr || (call->result.name != wanted.name && call->low_register != wanted.name)) {
    return std::nullopt;
  }
  std::optional<FoundStep> step = rewinder_.step_at(moment.tile, call->call_step);
  if (!step) {
    return std::nullopt;
  }
  return Maker{.step = std::move(*step), .value = call->result, .call = call};
}

std::optional<Maker> Makers::find_write(const Moment& moment, const Value& wanted) {
  const auto bytes = static_cast<uint8_t>(((1U << wanted.size) - 1) << wanted.first_byte);
  const auto writes = [&](const trace::Slot& slot) {
    return slot.kind == Kind::write && slot.name == wanted.name &&
           (bytes & ~slot.unused_bytes) != 0;
  };
  const auto may_write = [&](const trace::ChunkSummary& chunk) {
    return run_.has_site(chunk, [&](const Site& site) {
      return site.has(Site::hides_writes) || site.has(Site::hides_equal_writes) ||
             std::ranges::any_of(site.slots, writes);
    });
  };
  // Linux keeps all registers but the one for a call's result.
  const auto& convention = run_.catalog().processor().system_calls;
  const std::string_view name = run_.catalog().registers().name_of(wanted.name);
  const bool is_result = !convention || convention->result == name;
  const Use* write = nullptr;
  bool may_miss_write = false;
  auto found = rewinder_.search(moment.tile, moment.step, may_write, [&](const Step& step) {
    write = find_use(step, [&](const Use& use) { return writes(*use.slot); });
    may_miss_write =
        may_miss_write || (write == nullptr && step.site->has(Site::hides_equal_writes) &&
                           (is_result || !step.site->has(Site::is_system_call)));
    return write != nullptr || step.site->has(Site::hides_writes);
  });
  const uint64_t since = found ? (*found)->number : 0;
  if (auto called = soft_calls_.has_any() ? find_soft_call(moment, wanted, since) : std::nullopt) {
    return called;
  }
  const bool has_gap =
      rewinder_.has_gaps(moment.tile) && run_.has_gap(moment.tile, since, moment.step);
  if (!found) {
    return give_up(fmt::format("no step in the trace {} {}{}",
                               may_miss_write ? "changes" : "writes", name,
                               has_gap ? ", but steps were left out" : ""));
  }
  if (write == nullptr) {
    return give_up(fmt::format("the log does not say what step {} writes", since));
  }
  const auto written = static_cast<uint8_t>(bytes & ~write->slot->unused_bytes);
  const size_t first = std::countr_zero(written);
  const Value part = written == bytes
                         ? wanted
                         : wanted.narrowed(first - wanted.first_byte, std::popcount(written));
  std::optional<Maker> maker = check(std::move(*found), *write, part, first);
  if (maker && has_gap) {
    maker->caveat = fmt::format("steps that were left out may have written {} since", name);
  } else if (maker && may_miss_write) {
    maker->caveat =
        fmt::format("the log would not show a later write of the same value to {}", name);
  } else if (maker && written != bytes && !is_float(maker->value.type)) {
    maker->caveat = fmt::format("this is only a part of {}", name);
  }
  return maker;
}

std::optional<FoundStep> Makers::search_store(const Moment& moment, Range range, Passed& passed) {
  const auto wants = [&](const trace::ChunkSummary& chunk) {
    passed.has_system_call = true;  // A chunk that is passed over may have one.
    return chunk.stores.touches(range);
  };
  std::optional<FoundStep> own =
      rewinder_.search(moment.tile, moment.step, wants, [&](const Step& step) {
        bool stores = false;
        for (const Use& use : step.uses) {
          stores = stores || stores_within(use, range);
          passed.has_unseen_store |= use.kind() == Kind::store && !use.has_address;
        }
        passed.has_system_call |= step.site->has(Site::is_system_call);
        passed.has_unseen_store |= !stores && step.site->has(Site::hides_stores);
        return stores;
      });
  if (!shares_memory_) {
    return own;
  }
  passed.has_system_call = true;
  const std::optional<KeptStep> other = memory_.last_store_of_others(moment, range);
  if (other && (!own || other->step().time > (*own)->time)) {
    return rewinder_.step_at(other->tile(), other->step().number);
  }
  return own;
}

std::nullopt_t Makers::explain_no_store(const Moment& moment, const Value& wanted,
                                        const Passed& passed) {
  const std::string start = "no step in the trace stores to " + to_hex(wanted.range().begin);
  if (memory_.is_constant(moment.tile, wanted.range())) {
    return give_up("it is a constant of the program, at " + to_hex(wanted.range().begin),
                   DeadEnd::Kind::constant);
  }
  if (passed.has_unseen_store || memory_.may_hide_store_in_gap(moment, wanted.range(), 0)) {
    return give_up(start + ", but it does not have all stores");
  }
  // `float best = -INFINITY;` is a constant too, but a NaN among a program's data is not healthy.
  if (wanted.is_non_finite() && !wanted.is_nan() &&
      memory_.is_initialiser(moment.tile, wanted.range(), *wanted.followed_bits())) {
    return give_up("the program starts with it, at " + to_hex(wanted.range().begin),
                   DeadEnd::Kind::constant);
  }
  const bool is_imported = run_.directory().manifest().is_imported;
  return give_up(start + (is_imported ? "; it was there before, or the log lacks the store"
                                      : ", so it was there before"),
                 DeadEnd::Kind::initial);
}

std::optional<Maker> Makers::find_last_store(const Moment& moment, const Value& wanted) {
  const Range range = wanted.range();
  Passed passed;
  std::optional<FoundStep> found = search_store(moment, range, passed);
  if (passed.has_system_call && !memory_.is_constant(moment.tile, range)) {
    if (const auto call = memory_.last_system_store(moment, range, found ? (*found)->time : 0)) {
      return give_up(
          fmt::format("the system call at step {}, or a trap, may have written {}, and the log "
                      "lacks the system's stores",
                      call->step, to_hex(range.begin)));
    }
  }
  if (!found) {
    return explain_no_store(moment, wanted, passed);
  }
  const Use& store = last_store_in(**found, range);
  if (store.slot->reach != 0) {
    return give_up(
        fmt::format("step {} may have written {}, and the log does not say whether it did",
                    (*found)->number, to_hex(range.begin)));
  }
  const Range common{std::max(store.address, range.begin), std::min(store.range().end, range.end)};
  const bool is_whole = common.size() == range.size();
  const bool may_be_overwritten =
      found->tile == moment.tile &&
      (passed.has_unseen_store || (rewinder_.has_gaps(moment.tile) &&
                                   memory_.may_hide_store_in_gap(moment, range, (*found)->number)));
  std::optional<Maker> maker =
      check(std::move(*found), store,
            is_whole ? wanted : wanted.narrowed(common.begin - range.begin, common.size()),
            common.begin - store.address);
  if (maker && !is_whole) {
    maker->caveat = "this is only a part of the " + counted(range.size(), "byte") + " at " +
                    to_hex(range.begin);
  } else if (maker && may_be_overwritten) {
    maker->caveat = "the trace may lack a later store to " + to_hex(range.begin);
  }
  return maker;
}

std::optional<Maker> Makers::find_store(const Moment& moment, const Value& wanted) {
  if (!wanted.address) {
    return give_up("the trace does not have the address");
  }
  if (shares_memory_ && memory_.may_miss_stores(moment, wanted.range())) {
    return give_up("other tiles store to " + to_hex(*wanted.address) +
                   " too, and the logs have no cycles to tell which was last");
  }
  std::optional<Maker> maker = find_last_store(moment, wanted);
  // A store by another core in the very cycle of a load counts if no earlier one fits.
  if (!maker && shares_memory_ && moment.time != UINT64_MAX) {
    const DeadEnd first = dead_end_;
    maker = find_last_store({.tile = moment.tile, .step = moment.step, .time = moment.time + 1},
                            wanted);
    if (!maker || !is_first_visit(maker->step)) {
      return give_up(first.why, first.kind);
    }
  }
  if (!maker || maker->value.size >= wanted.size || !is_float(wanted.type)) {
    return maker;
  }
  // One function may store a float in pieces. Then its top piece stands for all of it.
  const size_t piece = maker->value.size;
  std::optional<Maker> top = find_last_store(moment, wanted.narrowed(wanted.size - piece, piece));
  std::optional<Maker> bottom = find_last_store(moment, wanted.narrowed(0, piece));
  const auto is_like = [&](const std::optional<Maker>& other) {
    return other && other->step->uses[other->use].slot->size == piece &&
           other->step->site->function() == maker->step->site->function();
  };
  return is_like(top) && is_like(bottom) ? top : maker;
}

// Logs whose tiles each wait for the other would lead round and round.
bool Makers::is_first_visit(const FoundStep& step) {
  return visited_.emplace(step.tile, step->number).second;
}

std::optional<Maker> Makers::find_send(const Moment& moment, const Value& wanted) {
  const TileId peer = trace::peer_of(wanted.address.value_or(0));
  const Address address =
      trace::message_address(moment.tile, trace::sequence_of(wanted.address.value_or(0)));
  const bool has_time = run_.catalog().properties().has_time;
  const Use* send = nullptr;
  auto found = rewinder_.search(
      peer, has_time ? rewinder_.step_at_time(peer, moment.time + 1) : UINT64_MAX,
      [](const trace::ChunkSummary& /*chunk*/) { return true; },
      [&](const Step& step) {
        send = find_use(step, [&](const Use& use) {
          return use.kind() == Kind::send && use.address == address;
        });
        return send != nullptr;
      });
  if (!found) {
    return give_up("it came from tile " + peer.rect().describe() +
                   ", whose send is not in the trace");
  }
  if ((!has_time || (*found)->time >= moment.time) && run_.directory().manifest().is_imported &&
      !is_first_visit(*found)) {
    return give_up("the messages go round in a circle");
  }
  return check(std::move(*found), *send, wanted, wanted.first_byte);
}

std::optional<Maker> Makers::find_anew(const Moment& moment, const Value& wanted) {
  if (wanted.holder == Holder::in_register) {
    return find_write(moment, wanted);
  }
  return wanted.holder == Holder::in_memory ? find_store(moment, wanted)
                                            : find_send(moment, wanted);
}

// Each pass of a loop may ask about the same value from before the loop.
std::optional<Maker> Makers::find(const Moment& moment, const Value& wanted) {
  constexpr uint64_t least_long_search = 256;
  constexpr size_t most_remembered = 64;
  const bool is_in_register = wanted.holder == Holder::in_register;
  if (wanted.holder == Holder::in_message || (!is_in_register && shares_memory_)) {
    return find_anew(moment, wanted);
  }
  const std::tuple key(
      moment.tile, wanted.holder,
      is_in_register ? (wanted.name * trace::word_size) + wanted.first_byte : wanted.range().begin);
  if (const auto entry = remembered_.find(key); entry != remembered_.end()) {
    const Remembered& known = entry->second;
    uint64_t start = 0;
    if (const std::optional<Maker>& made = known.maker) {
      start = made->call != nullptr ? made->call->end_step : made->step->number + 1;
    }
    if (start <= moment.step && moment.step <= known.end && known.wanted.type == wanted.type &&
        known.wanted.size == wanted.size && known.wanted.bits == wanted.bits) {
      dead_end_ = known.dead_end;
      return known.maker;
    }
  }
  std::optional<Maker> maker = find_anew(moment, wanted);
  const bool is_lasting = maker ? moment.step - maker->step->number > least_long_search
                                : dead_end_.kind != DeadEnd::Kind::unknown;
  if (is_lasting) {
    if (remembered_.size() == most_remembered) {
      remembered_.clear();
    }
    remembered_[key] = {
        .end = moment.step, .wanted = wanted, .maker = maker, .dead_end = dead_end_};
  }
  return maker;
}

void Makers::complete_loads(Maker& maker) {
  const auto lacks_value = [](const Use& use) {
    return use.kind() == Kind::load && use.has_address && !use.has_value && use.slot->reach == 0;
  };
  if (find_use(*maker.step, lacks_value) == nullptr) {
    return;
  }
  struct Completed {
    std::vector<Use> uses;
    Step step;
  };
  const auto completed = std::make_shared<Completed>();
  completed->uses.assign(maker.step->uses.begin(), maker.step->uses.end());
  completed->step = *maker.step;
  completed->step.uses = completed->uses;
  for (Use& use : completed->uses) {
    if (lacks_value(use)) {
      const KnownBytes known = memory_.read(maker.step.moment(), use.range());
      use.has_value = known.is_whole();
      use.value = Cursor(known.bytes, ByteOrder::little).sized(use.slot->size);
    }
  }
  maker.step.step = &completed->step;
  maker.step.owner = completed;
}

}  // namespace limn::query
