// A *candidate* is the first step at which an instruction gives a NaN or an infinity. Its origin
// tells which finding it is, if any. Arithmetic comes before mere loads, since the instructions
// that move floats are used for integers and masks too, many of which look like a NaN.

#include "query/values/findings.h"

#include <fmt/format.h>

#include <queue>

#include "base/host/text.h"
#include "query/values/tracer.h"

namespace limn::query {
namespace {

using trace::Site;
using trace::Use;

enum class Sought : uint8_t { computed_nan, computed_infinity, moved };

struct Candidate {
  // An instruction that passes a value on may later make one too.
  using Key = std::tuple<Address, const Site*, bool>;

  bool operator>(const Candidate& other) const {
    return std::tuple(time, value.moment.tile, value.moment.step) >
           std::tuple(other.time, other.value.moment.tile, other.value.moment.step);
  }

  uint64_t time = 0;
  AskedValue value;
  Key key;
};

// RISC-V keeps a half in a float register with ones above it, which as a single is a NaN.
bool is_boxed_half(const Value& value) {
  constexpr uint64_t ones = 0xffff;
  return value.type == ElementType::f32 && value.bits.value_or(0) >> 16 == ones;
}

class FindingSearch {
 public:
  FindingSearch(Run& run, std::span<const TileId> tiles) : run_(run), tracer_(run) {
    for (const TileId tile : tiles) {
      for (const trace::Chunk& chunk : run.trace_of(tile)->chunks) {
        chunks_.emplace_back(chunk.summary.first_time, chunks_.size(), &chunk);
      }
    }
    std::ranges::sort(chunks_);
    for (const Site& site : run.catalog().sites()) {
      has_split_doubles_ =
          has_split_doubles_ || std::ranges::any_of(site.slots, [](const auto& slot) {
            return slot.kind == trace::Operand::Kind::write && slot.position != 0 &&
                   slot.format == arch::Format();
          });
    }
  }

  NonFiniteFinding find(uint64_t index) {
    for (const Sought sought : {Sought::computed_nan, Sought::computed_infinity, Sought::moved}) {
      sought_ = sought;
      next_chunk_ = 0;
      tried_.clear();
      while (const std::optional<Candidate> candidate = take_candidate()) {
        Tracer::Result result = tracer_.follow(candidate->value);
        if (is_new_finding(result) && found_++ == index) {
          return {.origin = std::move(result.origin), .value = candidate->value};
        }
      }
    }
    return {.origin = {.ending = explain_none()}};
  }

 private:
  std::string explain_none() const {
    const bool is_whole = run_.ending().describe_trace().empty();
    return fmt::format("{} makes {} NaN or {}infinity, as far as the trace knows{}{}",
                       is_whole ? "no step" : "the trace ends early, and no step in it",
                       found_ == 0 ? "a" : "a further", found_ == 0 ? "an " : "",
                       found_ == 0 ? "" : "; it has " + counted(found_, "finding"),
                       has_constants_ ? "; constants such as -INFINITY do not count" : "");
  }

  // A library may return a constant for an argument that is out of its range.
  bool is_new_finding(const Tracer::Result& result) {
    if (!result.last_of_kind) {
      return false;
    }
    const Hop& hop = result.origin.hops[*result.last_of_kind];
    const bool is_last = *result.last_of_kind + 1 == result.origin.hops.size();
    if (is_last && result.is_constant && (hop.caller == nullptr || sought_ == Sought::moved)) {
      has_constants_ = has_constants_ || !is_boxed_half(hop.value);
      return false;
    }
    const bool is_integers = is_last && !result.is_initial && hop.use &&
                             !is_float(hop.step.step().uses[*hop.use].slot->format.type);
    if (sought_ == Sought::moved && is_integers) {
      return false;
    }
    // The infinity that a NaN came from is told with that NaN.
    const auto key_of = [](const Hop& each) {
      return std::pair(each.step.step().site->address, each.caller);
    };
    const bool is_new = findings_.insert(key_of(hop)).second;
    findings_.insert(key_of(result.origin.hops.back()));
    return is_new;
  }

  // A candidate is the earliest once no chunk that is still to be read starts before it.
  std::optional<Candidate> take_candidate() {
    const bool has_time = run_.catalog().properties().has_time;
    while (true) {
      while (next_chunk_ < chunks_.size() &&
             (waiting_.empty() || !has_time ||
              std::get<0>(chunks_[next_chunk_]) <= waiting_.top().time)) {
        scan(*std::get<2>(chunks_[next_chunk_++]));
      }
      if (waiting_.empty()) {
        return std::nullopt;
      }
      Candidate first = waiting_.top();
      waiting_.pop();
      if (tiles_with_candidates_.size() > 1) {
        run_.check_has_time("the first NaN of several tiles");
      }
      if (tried_.insert(first.key).second) {
        return first;
      }
    }
  }

  bool is_sought(const Value& value) const {
    if (!value.is_non_finite()) {
      return false;
    }
    return sought_ == Sought::moved ? !is_boxed_half(value)
                                    : value.is_nan() == (sought_ == Sought::computed_nan);
  }

  void offer(const Candidate& candidate) {
    if (!tried_.contains(candidate.key) && in_chunk_.insert(candidate.key).second) {
      waiting_.push(candidate);
      tiles_with_candidates_.insert(candidate.value.moment.tile);
    }
  }

  const Site* caller_of(const Site& site, const trace::CoreState& state) const {
    const UserCode& code = run_.user_code();
    const trace::Call* call = code.is_library(site) ? code.find_own_call(state.calls()) : nullptr;
    return call != nullptr ? call->site : nullptr;
  }

  // Only registers that hold nothing but floats say that what is moved is a float.
  bool is_sought(const Step& step, const Use& use) const {
    if (use.kind() == trace::Operand::Kind::write && use.slot->position != 0 &&
        use.slot->format == arch::Format()) {
      return sought_ != Sought::moved && computes_floats(step, use);
    }
    if (!use.slot->gives_float || !use.has_value) {
      return false;
    }
    const trace::Register& holder = run_.catalog().registers().register_of(use.slot->name);
    return sought_ == Sought::moved
               ? !holder.is(arch::Register::Kind::vector) || is_logged_as_float(step)
               : computes_floats(step, use);
  }

  // A scalar move of x86's names its type, which AArch64's does not.
  static bool is_logged_as_float(const Step& step) {
    return step.site->text.contains("movss") || step.site->text.contains("movsd");
  }

  void scan_step(TileId tile, const Step& step, const trace::CoreState& state) {
    for (const Use& use : step.uses) {
      for (unsigned starts = is_sought(step, use) ? use.lane_starts() : 0; starts != 0;
           starts &= starts - 1) {
        const size_t byte = std::countr_zero(starts);
        const Value value = Value::of_lane(step, use, byte);
        if (!is_sought(value) || use.kind() == trace::Operand::Kind::send) {
          continue;
        }
        const auto input =
            find_non_finite_input({.step = step, .use = use, .byte = byte, .value = value});
        const bool is_passed_on = input && input->is_nan() == value.is_nan();
        offer({.time = step.time,
               .value = {.moment = {.tile = tile, .step = step.number + 1, .time = step.time},
                         .value = value},
               .key = {step.site->address, caller_of(*step.site, state), is_passed_on}});
      }
    }
  }

  void offer_soft_call(TileId tile, const SoftCall& call, const Step& after,
                       const trace::CoreState& state) {
    const bool is_passed_on = std::ranges::any_of(call.terms, [&](const Value& term) {
      return term.is_non_finite() && term.is_nan() == call.result.is_nan();
    });
    offer({.time = after.time,
           .value = {.moment = {.tile = tile, .step = after.number, .time = after.time},
                     .value = call.result},
           .key = {after.site->address - 1, caller_of(*after.site, state), is_passed_on}});
  }

  void scan(const trace::Chunk& chunk) {
    const trace::ChunkSummary& summary = chunk.summary;
    std::vector<SoftCall> calls;
    if (sought_ != Sought::moved) {
      // This has a scanner of its own, so that the calls of a long trace are not all kept.
      std::ranges::copy_if(soft_calls_.ending_in(chunk), std::back_inserter(calls),
                           [&](const SoftCall& call) { return is_sought(call.result); });
      soft_calls_.forget();
    }
    const bool is_flagged = (sought_ != Sought::computed_infinity && summary.has_nan) ||
                            (sought_ != Sought::computed_nan && summary.has_infinity);
    if (!is_flagged && calls.empty() && !has_split_doubles_) {
      return;
    }
    Inquiry::advance(summary.count);
    in_chunk_.clear();
    trace::ChunkReader reader(run_.store(), chunk);
    auto call = calls.begin();
    while (const Step* step = reader.next()) {
      if (call != calls.end() && call->end_step == step->number) {
        offer_soft_call(summary.tile, *call++, *step, reader.state());
      }
      scan_step(summary.tile, *step, reader.state());
    }
  }

  Run& run_;
  Tracer tracer_;
  SoftCalls soft_calls_{run_};
  bool has_split_doubles_ = false;  // A chunk's summary does not see those.
  std::vector<std::tuple<uint64_t, size_t, const trace::Chunk*>> chunks_;  // By their first times.

  Sought sought_ = Sought::computed_nan;
  size_t next_chunk_ = 0;
  std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>> waiting_;
  std::set<Candidate::Key> in_chunk_;
  std::set<Candidate::Key> tried_;
  std::set<TileId> tiles_with_candidates_;

  std::set<std::pair<Address, const Site*>> findings_;
  uint64_t found_ = 0;
  bool has_constants_ = false;
};

}  // namespace

NonFiniteFinding find_non_finite(Run& run, std::span<const TileId> tiles, uint64_t index) {
  return FindingSearch(run, tiles).find(index);
}

}  // namespace limn::query
