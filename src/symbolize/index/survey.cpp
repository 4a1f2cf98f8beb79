#include "symbolize/index/survey.h"

#include <algorithm>
#include <ranges>
#include <unordered_map>

#include "symbolize/explain.h"

namespace limn::symbolize::index {
namespace {

constexpr uint64_t slice_size = uint64_t{32} << 10;

// `sstrip` leaves the sections only in the debug file.
const object::ObjectFile& file_with_sections(const Module& module) {
  const object::ObjectFile* debug = module.files().debug;
  return module.program().sections.empty() && debug != nullptr ? *debug : module.program();
}

SurveyedPosition position_of(const FrameView& frame) {
  return {frame.file, frame.line, frame.column, frame.discriminator};
}

// A path has one place in memory for each unit, which is enough to find most repeats.
auto identity_of(const SurveyedPosition& position) {
  return std::tuple(position.file.path.data(), position.line, position.column,
                    position.discriminator);
}

bool is_same_frame(const SurveyedFrame& one, const SurveyedFrame& other) {
  return one.call == other.call && identity_of(one.position) == identity_of(other.position);
}

// What tells the calls of a slice apart.
struct CallKey {
  bool operator==(const CallKey&) const = default;

  const FunctionName* function = nullptr;
  dwarf::EntryRef entry;
  Address function_start = 0;
  uint32_t caller = 0;
  decltype(identity_of({})) position;
};

struct CallKeyHash {
  size_t operator()(const CallKey& key) const {
    return key.entry ? key.entry.offset : key.function_start + key.caller;
  }
};

class Surveyor {
 public:
  Surveyor(const Session& session, Survey& survey)
      : session_(session), module_(session.module()), survey_(survey) {}

  // Adds the answer for `address`, and returns how many addresses from there on share it, or `most`
  // if that is fewer.
  uint64_t add_row(Address address, uint64_t most) {
    Address limit = module_.resolve(address, frames_);
    const bool is_code = code_.code_section_at(address) != nullptr;
    if (!is_code) {
      limit = end_of_data(address);
    }
    RowExtras extras;
    if (is_code || code_.sections.empty()) {
      extras = extras_at(address);
    }
    // The folded functions' rows may end elsewhere than this one's.
    const bool is_single = !extras.folded.empty() || limit <= address;
    SurveyedRow row{.length = std::min(is_single ? 1 : limit - address, most),
                    .innermost = innermost_frame()};
    const bool has_same_extras = set_extras(std::move(extras), row);
    if (has_same_extras && is_same_frame(survey_.rows.back().innermost, row.innermost)) {
      survey_.rows.back().length += row.length;
    } else {
      survey_.rows.push_back(row);
    }
    return row.length;
  }

 private:
  Address end_of_data(Address address) const {
    const auto next =
        std::ranges::upper_bound(code_.code_sections, address, {}, &object::Section::address);
    Address limit = next != code_.code_sections.end() ? (*next)->address : UINT64_MAX;
    module_.symbols().table().find(address, limit);
    return limit;
  }

  RowExtras extras_at(Address address) {
    RowExtras extras;
    if (const std::optional<Error> reason = explain_missing(module_, address, frames_)) {
      extras.reason = reason->message;
    }
    // Nothing is folded into most functions, and their first rows tell that.
    const CallKey real = frames_.empty() ? CallKey() : key_of(frames_.back(), 0, {});
    if (!real.entry || real != unfolded_) {
      session_.folded().find(address, frames_, folded_);
      unfolded_ = folded_.empty() ? real : CallKey();
      for (const FrameView& frame : folded_) {
        extras.folded.push_back({number_of(key_of(frame, 0, {}), frame, {}), position_of(frame)});
      }
    }
    return extras;
  }

  // Returns whether there is a row before this one, and it has the same.
  bool set_extras(RowExtras extras, SurveyedRow& row) {
    static const RowExtras none;
    const uint32_t last = survey_.rows.empty() ? 0 : survey_.rows.back().extras;
    const RowExtras& before = last != 0 ? survey_.extras[last - 1] : none;
    if (extras.reason == before.reason &&
        std::ranges::equal(extras.folded, before.folded, is_same_frame)) {
      row.extras = last;
      return !survey_.rows.empty();
    }
    if (!extras.reason.empty() || !extras.folded.empty()) {
      survey_.extras.push_back(std::move(extras));
      row.extras = survey_.extras.size();
    }
    return false;
  }

  static CallKey key_of(const FrameView& frame, uint32_t caller, const SurveyedPosition& position) {
    return {frame.function, frame.entry, frame.function_start, caller, identity_of(position)};
  }

  // A row mostly has the outer calls of the one before it, which saves their lookups.
  SurveyedFrame innermost_frame() {
    SurveyedFrame inner;
    chain_.resize(std::max(chain_.size(), frames_.size()));
    auto last = chain_.begin();
    for (const FrameView& frame : std::views::reverse(frames_)) {
      const CallKey key = key_of(frame, inner.call, inner.position);
      if (last->second == 0 || last->first != key) {
        *last = {key, number_of(key, frame, inner.position)};
      }
      inner = {.call = (last++)->second, .position = position_of(frame)};
    }
    return inner;
  }

  uint32_t number_of(const CallKey& key, const FrameView& frame, const SurveyedPosition& position) {
    const auto [found, is_new] = numbers_.try_emplace(key, survey_.calls.size() + 1);
    if (is_new) {
      FunctionStart start = module_.start_of(frame);
      if (start.address && key.caller != 0) {
        *start.address -= frames_.back().function != nullptr ? frames_.back().function_start : 0;
      }
      survey_.calls.push_back({.function = frame.function,
                               .caller = key.caller,
                               .position = position,
                               .defining_file = start.definition.file,
                               .defining_line = start.definition.line,
                               .start = start.address});
    }
    return found->second;
  }

  const Session& session_;
  const Module& module_;
  const object::ObjectFile& code_ = file_with_sections(module_);
  Survey& survey_;
  ScratchList<FrameView> frames_{module_.arena()};
  ScratchList<FrameView> folded_{module_.arena()};
  CallKey unfolded_;  // The last real function, if nothing is folded into it.
  std::vector<std::pair<CallKey, uint32_t>> chain_;  // The last row's calls, the outermost first.
  std::unordered_map<CallKey, uint32_t, CallKeyHash> numbers_;
};

}  // namespace

std::vector<Address> cut_into_slices(const Module& module) {
  constexpr uint64_t most_slices_of_a_section = 1 << 16;
  std::vector<Address> starts = {0};
  for (const object::Section* code : file_with_sections(module).code_sections) {
    const uint64_t step = std::max(slice_size, code->size / most_slices_of_a_section);
    for (uint64_t index = 0; index <= (code->size - 1) / step; ++index) {
      const Address start = code->address + (index * step);
      if (start > starts.back() && start - starts.back() >= slice_size) {
        starts.push_back(start);
      }
    }
  }
  return starts;
}

void survey_slice(const Session& session, Address first, Address end, Survey& survey) {
  survey.calls.clear();
  survey.rows.clear();
  survey.extras.clear();
  Surveyor surveyor(session, survey);
  Address address = first;
  do {
    address += surveyor.add_row(address, address == end ? UINT64_MAX : end - address);
  } while (address != end);
}

}  // namespace limn::symbolize::index
