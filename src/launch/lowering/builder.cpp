#include "launch/lowering/builder.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "base/host/error.h"

namespace limn::engine {
namespace {

constexpr size_t max_steps = size_t{1} << 20;
constexpr uint64_t max_frame_size = uint64_t{4} << 30;
constexpr uint64_t storage_alignment = 64;

template <typename Bits>
void fill_lanes(void* lanes, uint64_t count, uint64_t bits) {
  std::fill_n(static_cast<Bits*>(lanes), count, static_cast<Bits>(bits));
}

}  // namespace

void Builder::set_place(const Place& place) {
  const auto [found, is_new] = sites_.emplace(place, kernel_.places.size());
  if (is_new) {
    kernel_.places.push_back(place);
  }
  site_ = found->second;
}

void Builder::refuse(std::string_view problem) const {
  throw Error({place().file, place().line}, problem);
}

void Builder::require(bool holds, std::string_view problem) const {
  if (!holds) {
    refuse(problem);
  }
}

Value Builder::make(Type type) {
  require(type.lanes() <= max_lanes, "a tensor may have at most 16,777,216 lanes");
  Value value{.storage = static_cast<uint32_t>(storages_.size()),
              .lanes = type.lanes(),
              .lane_size = size_of(type.scalar)};
  value.type = std::move(type);
  storages_.push_back({.lanes = value.lanes, .lane_size = value.lane_size, .kin = value.storage});
  return value;
}

Value Builder::view(const Value& value, Type type, uint64_t first) const {
  require(size_of(type.scalar) == value.lane_size && first + type.lanes() <= value.lanes &&
          (type.scalar == Scalar::pointer) == (value.type.scalar == Scalar::pointer));
  Value part = value;
  part.first += first;
  part.lanes = type.lanes();
  part.type = std::move(type);
  return part;
}

uint32_t Builder::root_of(uint32_t storage) {
  while (storages_[storage].kin != storage) {
    storage = storages_[storage].kin = storages_[storages_[storage].kin].kin;
  }
  return storage;
}

void Builder::emit(const Values& operands, const Values& results, Action action) {
  const size_t index = kernel_.steps.size();
  require(index < max_steps, "the kernel has more than 1,048,576 steps");
  Step step{.run = std::move(action), .site = site_};
  for (const Values* values : {&operands, &results}) {
    for (const Value& value : *values) {
      Range& steps = storages_[value.storage].steps;
      steps = {.begin = std::min<uint64_t>(steps.begin, index), .end = index + 1};
    }
  }
  for (const Value& result : results) {
    step.results.push_back(result.storage);
    for (const Value& operand : operands) {
      note_kin(result, operand);
    }
  }
  kernel_.steps.push_back(std::move(step));
}

Value Builder::constant(const Type& type, uint64_t bits) {
  const Value result = make(type);
  const auto fill = for_lane_size(
      result.lane_size, []<typename Bits>(Bits) { return vectorised<&fill_lanes<Bits>>(); });
  emit({}, {result}, [=](Frame& frame) { fill(frame.lanes(result), result.lanes, bits); });
  return result;
}

void Builder::assign(const Values& targets, Values sources) {
  require(targets.size() == sources.size());
  const auto copy = [&](const Value& target, const Value& source) {
    require(target.type.scalar == source.type.scalar && target.lanes == source.lanes);
    emit({source}, {target}, [=](Frame& frame) {
      std::memcpy(frame.lanes(target), frame.lanes(source), target.size());
      frame.inherit_marks(target, source);
    });
    return target;
  };
  for (Value& source : sources) {
    if (std::ranges::count(targets, source.storage, &Value::storage) != 0) {
      source = copy(make(source.type), source);
    }
  }
  for (size_t index = 0; index < targets.size(); ++index) {
    copy(targets[index], sources[index]);
  }
}

Builder::Label Builder::make_label() {
  kernel_.labels.push_back(0);
  return kernel_.labels.size() - 1;
}

void Builder::put_label(Label label) {
  kernel_.labels[label] = kernel_.steps.size();
}

void Builder::emit_jump(const Values& operands, Label label, Action action) {
  jumps_.emplace_back(kernel_.steps.size(), label);
  emit(operands, {}, std::move(action));
}

void Builder::jump(Label label) {
  emit_jump({}, label, [=](Frame& frame) { frame.jump(label); });
}

void Builder::repeat(Label label) {
  emit_jump({}, label, [=](Frame& frame) { frame.repeat(label); });
}

void Builder::jump_unless(const Value& condition, Label label) {
  require(condition.type.scalar == Scalar::i1 && condition.lanes == 1);
  emit_jump({condition}, label, [=](Frame& frame) {
    frame.check_use(frame.marked(condition), nullptr, "branches on");
    if (*frame.lanes<uint8_t>(condition) == 0) {
      frame.jump(label);
    }
  });
}

void Builder::note_kin(const Value& first, const Value& second) {
  if (first.type.scalar == Scalar::pointer && second.type.scalar == Scalar::pointer) {
    storages_[root_of(first.storage)].kin = root_of(second.storage);
  }
}

void Builder::note_made_from_address(const Value& pointers) {
  kernel_.follows_addresses = true;
  storages_[root_of(pointers.storage)].kin = root_of(0);
}

void Builder::note_written(const Value& pointers) {
  written_.push_back(pointers.storage);
  kernel_.smallest_write = std::min(kernel_.smallest_write, size_of(pointers.type.pointee));
}

// What a loop uses from before it must last for all its rounds. Inner loops end first.
void Builder::extend_over_loops() {
  for (const auto& [step, label] : jumps_) {
    const size_t start = kernel_.labels[label];
    if (start > step) {
      continue;
    }
    kernel_.has_loops = true;
    for (Storage& storage : storages_) {
      if (storage.steps.begin < start && storage.steps.end > start) {
        storage.steps.end = std::max<uint64_t>(storage.steps.end, step + 1);
      }
    }
  }
}

// A storage takes the room that was freed last, which is the likeliest to be in the cache.
void Builder::place_storages() {
  std::vector<size_t> order = numbers_below(storages_.size());
  std::ranges::sort(order, {}, [&](size_t each) { return storages_[each].steps.begin; });
  kernel_.storages.resize(storages_.size());
  std::map<std::pair<uint64_t, uint64_t>, std::vector<Kernel::Storage>> free_by_size;
  std::multimap<uint64_t, uint32_t> in_use_by_end;
  const auto free_like = [&](uint32_t each) -> auto& {
    return free_by_size[{storages_[each].lanes, storages_[each].lane_size}];
  };
  const auto take = [&](uint64_t size) {
    require(kernel_.frame_size < max_frame_size, "a program's values take more than 4 GiB");
    return std::exchange(kernel_.frame_size,
                         kernel_.frame_size + align_up(size, storage_alignment));
  };
  for (const uint32_t each : order) {
    const Storage& storage = storages_[each];
    while (!in_use_by_end.empty() && in_use_by_end.begin()->first <= storage.steps.begin) {
      const uint32_t ended = in_use_by_end.extract(in_use_by_end.begin()).mapped();
      free_like(ended).push_back(kernel_.storages[ended]);
    }
    std::vector<Kernel::Storage>& free = free_like(each);
    if (free.empty()) {
      free.push_back({.lanes = take(storage.lanes * storage.lane_size),
                      .marks = take(storage.lanes * sizeof(Mark)),
                      .count = storage.lanes});
    }
    kernel_.storages[each] = free.back();
    free.pop_back();
    in_use_by_end.emplace(storage.steps.end, each);
  }
}

void Builder::finish(const Values& parameters) {
  const auto is_written = [&](uint32_t storage) {
    return std::ranges::any_of(written_,
                               [&](uint32_t each) { return root_of(each) == root_of(storage); });
  };
  kernel_.writes_by_address = is_written(0);
  for (size_t index = 0; index < parameters.size(); ++index) {
    kernel_.parameters[index].is_written = is_written(parameters[index].storage);
  }
  kernel_.observes_atomics |= std::ranges::any_of(
      atomic_results_, [&](uint32_t each) { return storages_[each].steps.size() > 1; });
  extend_over_loops();
  place_storages();
}

}  // namespace limn::engine
