#include "trace/builder.h"

#include <algorithm>
#include <bit>

#include "base/host/error.h"
#include "rundir/hash.h"

namespace limn::trace {
namespace {

using Kind = Operand::Kind;

constexpr size_t most_program_sets = 1 << 16;

uint32_t count_message(Builder::Track& track, const Operand& operand) {
  const uint64_t link = uint64_t{operand.peer.y} << 33 | uint64_t{operand.peer.x} << 1 |
                        (operand.kind == Kind::send ? 1 : 0);
  auto found = std::ranges::lower_bound(track.message_counts, std::pair(link, uint32_t{0}));
  if (found == track.message_counts.end() || found->first != link) {
    found = track.message_counts.emplace(found, link, 0);
  }
  return found->second++;
}

bool has_details(const Record& record) {
  return !record.operands.empty() || !record.text.empty() || !record.trap.cause.empty();
}

// Most of these texts are empty, and then this makes no call.
bool is_same(std::string_view left, std::string_view right) {
  return left.size() == right.size() && (left.empty() || left == right);
}

}  // namespace

size_t Builder::KeyHash::operator()(const Key& key) const {
  uint64_t hash = (key.address * golden_ratio) ^ key.rest;
  for (const uint32_t operand : key.operands) {
    hash = (hash + operand) * golden_ratio;
  }
  return (hash >> 32 ^ hash) + (key.text.empty() ? 0 : rundir::hash_bytes(as_bytes(key.text)));
}

Builder::Builder(Sink& sink, std::string_view id, Options options)
    : writer_(sink, id), options_(std::move(options)), sites_(writer_.catalog()) {}

Builder::Track Builder::start_track(TileId tile, std::vector<Program*> programs) {
  const uint32_t id = programs_ids_.try_emplace(programs, programs_ids_.size()).first->second;
  if (id >= most_program_sets) {
    throw Error("the tiles have more than the limit of 65536 different programs");
  }
  return {.lane = &writer_.lane_of(tile), .programs = std::move(programs), .programs_id = id};
}

inline uint32_t Builder::code_of(const Operand& operand) const {
  return uint32_t{operand.name} << 16 | uint32_t{sites_.size_of(operand)} << 8 |
         std::to_underlying(operand.kind) << 2 | (operand.has_value ? 2 : 0) |
         (operand.is_float ? 1 : 0);
}

inline bool Builder::matches(const Shape* shape, const Record& record, uint64_t rest) const {
  if (shape == nullptr || shape->address != record.address || shape->rest != rest) {
    return false;
  }
  const Key* key = shape->details;
  if (key == nullptr) {
    return !has_details(record);
  }
  return is_same(key->text, record.text) && is_same(key->cause, record.trap.cause) &&
         std::ranges::equal(key->operands, record.operands, {}, {},
                            [&](const Operand& operand) { return code_of(operand); });
}

// Nearly every record has one of the shapes that last followed the one before it.
inline Builder::Shape& Builder::find_shape(Track& track, const Record& record, uint32_t marks) {
  const auto bit = [](bool is_set) { return is_set ? 1U : 0U; };
  const auto rest = std::bit_cast<uint64_t>(
      SmallFields{.bits = record.bits.value_or(0),
                  .has_bits = bit(record.bits.has_value()),
                  .size = record.size,
                  .writes = std::to_underlying(record.writes),
                  .outcome = std::to_underlying(record.outcome),
                  .has_all_accesses = bit(record.accesses == Record::Accesses::all),
                  .may_jump = bit(record.may_jump),
                  .hides_stores = bit(record.hides_stores),
                  .follows_trap = bit(record.follows_trap),
                  .has_trap_address = bit((marks & Site::has_trap_address) != 0),
                  .starts_task = bit((marks & Site::starts_task) != 0),
                  .starts_thread = bit((marks & Site::starts_thread) != 0),
                  .programs_id = track.programs_id});
  if (track.last != nullptr) {
    for (Shape* follower : track.last->followers) {
      if (matches(follower, record, rest)) {
        return *follower;
      }
    }
  }
  return look_up_shape(track, record, marks, rest);
}

Builder::Shape& Builder::look_up_shape(Track& track, const Record& record, uint32_t marks,
                                       uint64_t rest) {
  scratch_.address = record.address;
  scratch_.rest = rest;
  scratch_.text = record.text;
  scratch_.cause = record.trap.cause;
  scratch_.operands.clear();
  for (const Operand& operand : record.operands) {
    scratch_.operands.push_back(code_of(operand));
  }
  auto found = shapes_.find(scratch_);
  if (found == shapes_.end()) {
    found = shapes_.emplace(scratch_, make_shape(track, record, marks)).first;
    found->second.address = record.address;
    found->second.rest = rest;
    found->second.details = has_details(record) ? &found->first : nullptr;
  }
  if (track.last != nullptr) {
    track.last->followers = {&found->second, track.last->followers[0]};
  }
  return found->second;
}

Builder::Shape Builder::make_shape(const Track& track, const Record& record, uint32_t marks) {
  for (Program* program : track.programs) {
    program->place_by(record);
  }
  if (options_.check) {
    options_.check(record, track.programs);
  }
  return {.made = sites_.make(record, marks, track.programs, track.programs_id)};
}

Exits Builder::exits_of(const Track& track, const Record& record) {
  for (Program* program : track.programs) {
    program->place_by(record);
  }
  return sites_.exits_of(record, track.programs);
}

// QEMU gives the number of a thread that has made its last system call to the next thread, which
// starts where that one did.
bool Builder::starts_thread(const Track& track, const Record& record) {
  if (record.address != track.first_address || track.last == nullptr) {
    return false;
  }
  const Site& last = *track.last->made.site;
  return last.has(Site::is_system_call) && last.address + last.size != record.address;
}

void Builder::add(Track& track, const Record& record, const Extras& extras) {
  if (track.last == nullptr) {
    track.first_address = record.address;
  }
  const bool starts_task = record.task && record.task != track.task;
  const uint32_t marks = Site::mark_if(record.follows_trap, Site::follows_trap) |
                         Site::mark_if(record.trap.address.has_value(), Site::has_trap_address) |
                         Site::mark_if(starts_task, Site::starts_task) |
                         Site::mark_if(starts_thread(track, record), Site::starts_thread);
  Shape& shape = find_shape(track, record, marks);
  track.last = &shape;
  __builtin_prefetch(shape.followers[0]);
  std::vector<uint64_t>& values = track.lane->steps.values;
  if (starts_task) {
    track.task = record.task;
    values.push_back(*record.task);
  }
  if (record.trap.address) {
    values.push_back(*record.trap.address);
  }
  for (const Pick& pick : shape.made.picks) {
    const Operand& operand = record.operands[pick.operand];
    if (pick.part == Pick::Part::value) {
      values.push_back(low_bytes(operand.value, pick.size));
    } else if (pick.part == Pick::Part::address) {
      values.push_back(operand.address + pick.distance);
    } else {
      const TileId peer{.y = static_cast<uint16_t>(operand.peer.y),
                        .x = static_cast<uint16_t>(operand.peer.x)};
      values.push_back(message_address(peer, count_message(track, operand)));
    }
  }
  writer_.end_step(*track.lane,
                   {.site = shape.made.site, .time = extras.time, .is_hidden = extras.is_hidden});
}

}  // namespace limn::trace
