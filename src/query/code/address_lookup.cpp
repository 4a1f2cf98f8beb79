#include "query/code/address_lookup.h"

#include <fmt/format.h>

#include <array>
#include <bit>

#include "base/core/numbers.h"
#include "base/core/source_location.h"
#include "base/host/parallel.h"
#include "query/inquiry.h"
#include "symbolize/prefetch.h"

namespace limn::query {
namespace {

using symbolize::FrameView;
using symbolize::Target;

constexpr size_t queries_per_batch = 256;
constexpr size_t most_recent_texts = size_t{1} << 18;

struct FoundPlace {
  Target target;
  size_t frame_count = 0;
  size_t candidate_count = 0;
  std::string reason;
};

// Joins the batches, and gives each text its number.
class TableBuilder {
 public:
  TableBuilder(AddressTable& table, size_t query_count)
      : table_(table), recent_(std::bit_ceil(std::min(2 * query_count, most_recent_texts))) {
    table_.places.reserve(query_count);
    table_.texts.emplace_back();
  }

  void add(const FoundPlace& found, std::span<const SourceLocation> frames) {
    const Target& target = found.target;
    const bool has_offset = !target.mapped_file.empty() && target.binary != nullptr;
    table_.places.push_back({.address = target.shown_address,
                             .first_frame = table_.frames.size(),
                             .frame_count = found.frame_count,
                             .candidate_count = found.candidate_count,
                             .reason = number_of(found.reason),
                             .section = number_of(target.shown_section),
                             .gpu_arch = number_of(target.place.gpu_arch),
                             .module = number_of(target.mapped_file),
                             .module_offset = has_offset ? target.place.address : 0});
    for (const SourceLocation& frame : frames) {
      table_.frames.push_back({.function = number_of_lasting(frame.function),
                               .file = number_of_lasting(frame.file),
                               .line = frame.line,
                               .column = frame.column,
                               .inlined = frame.inlined ? 1U : 0U});
    }
    if (!target.doubt.empty() && table_.warnings.empty()) {
      table_.warnings.push_back(target.label() + ": " + target.doubt);
    }
  }

 private:
  struct RecentText {
    const char* data = nullptr;
    uint32_t size = 0;
    uint32_t number = 0;
  };

  uint32_t number_of(std::string_view text) {
    if (text.empty()) {
      return 0;
    }
    const auto [found, is_new] = table_.own_texts.emplace(text, table_.texts.size());
    if (is_new) {
      table_.texts.emplace_back(found->first);
    }
    return found->second;
  }

  // A module keeps each name and path in one place, so its address finds it again without reading
  // it. One thread does this for all frames, and a full hash table would set the pace.
  uint32_t number_of_lasting(std::string_view text) {
    constexpr uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    if (text.empty()) {
      return 0;
    }
    const uint64_t hash = (reinterpret_cast<uintptr_t>(text.data()) * golden_ratio) >> 32;
    RecentText& recent = recent_[hash & (recent_.size() - 1)];
    if (recent.data != text.data() || recent.size != text.size()) {
      recent = {.data = text.data(),
                .size = static_cast<uint32_t>(text.size()),
                .number = static_cast<uint32_t>(table_.texts.size())};
      table_.texts.push_back(text);
    }
    return recent.number;
  }

  AddressTable& table_;
  std::vector<RecentText> recent_;
};

SourceLocation location_of(const Target& target, const FrameView& frame, bool keeps_mangling) {
  SourceLocation location{.file = frame.file.path,
                          .line = frame.line,
                          .column = frame.column,
                          .inlined = frame.inlined};
  if (frame.function != nullptr) {
    location.function = keeps_mangling ? frame.function->linkage_name()
                                       : target.place.module->names().full(*frame.function);
  }
  return location;
}

}  // namespace

struct AddressLookup::Batch {
  std::vector<FoundPlace> places;
  std::vector<SourceLocation> frames;
};

AddressLookup::AddressLookup(Source source)
    : path_(std::move(source.path)), binaries_(with_reports(std::move(source.options))) {
  if (source.is_process_map) {
    process_.emplace(path_, source.root, binaries_);
  } else {
    binary_ = &binaries_.open(path_);
    loaded_binary_.emplace(*binary_, source.load_address);
  }
}

symbolize::BinaryOptions AddressLookup::with_reports(symbolize::BinaryOptions options) {
  options.session.on_report = [this](Severity severity, const std::string& message) {
    const std::scoped_lock lock(mutex_);
    if (severity == Severity::error) {
      damage_ = message;
    } else {
      warnings_.push_back(message);
    }
  };
  return options;
}

void AddressLookup::check_sound() {
  binaries_.check_none_overwritten();
  if (const std::scoped_lock lock(mutex_); !damage_.empty()) {
    throw Error(damage_);
  }
  if (binary_ != nullptr) {
    binary_->check_sound();
  }
}

void AddressLookup::find(std::string_view query, FunctionRef<void(const Target&)> visit) {
  if (loaded_binary_) {
    if (const auto found = loaded_binary_->find(query, visit); !found) {
      throw Error(found.error().code, path_, found.error().message);
    }
  } else if (const std::optional<Address> address = parse_hex(query)) {
    visit(process_->find(*address));
  } else {
    throw Error(path_, fmt::format("'{}' is not an address, and a process has no names", query));
  }
}

void AddressLookup::look_up_batch(std::span<const std::string_view> queries, Choice choice,
                                  Batch& batch) {
  std::array<symbolize::Located, symbolize::prefetch_group_size> group;
  for (size_t index = 0; index < queries.size(); ++index) {
    if (binary_ != nullptr && queries.size() >= group.size() && index % group.size() == 0) {
      symbolize::prefetch(binary_->module(), queries.subspan(index), group);
    }
    const size_t before = batch.places.size();
    find(queries[index], [&](const Target& target) {
      ScratchList<FrameView> frames(arena_);
      ScratchList<FrameView> candidates(arena_);
      const std::optional<Error> reason = target.resolve(group[index % group.size()], frames);
      target.find_candidates(frames, candidates);
      batch.places.push_back({.target = target,
                              .frame_count = frames.size(),
                              .candidate_count = candidates.size(),
                              .reason = reason ? reason->message : ""});
      for (const symbolize::Frames* list : {&frames, &candidates}) {
        for (const FrameView& frame : *list) {
          batch.frames.push_back(location_of(target, frame, choice.keeps_mangling));
        }
      }
    });
    if (const size_t count = batch.places.size() - before; count > 1 && !choice.takes_all_places) {
      throw Error(error_code::several_places, path_,
                  fmt::format("'{}' means {} places", queries[index], count));
    }
  }
}

AddressTable AddressLookup::look_up(std::span<const std::string_view> queries, Choice choice) {
  check_sound();
  if (binary_ != nullptr && queries.size() > queries_per_batch) {
    std::call_once(read_ahead_,
                   [&] { binary_->read_ahead(symbolize::ReadAhead::Extent::everything); });
  }
  AddressTable table;
  TableBuilder builder(table, queries.size());
  std::vector<Batch> batches(result_slot_count());
  const auto produce = [&](size_t index, size_t slot) {
    Inquiry::advance();
    const auto rest = queries.subspan(index * queries_per_batch);
    look_up_batch(rest.first(std::min(rest.size(), queries_per_batch)), choice, batches[slot]);
  };
  run_in_order((queries.size() + queries_per_batch - 1) / queries_per_batch, produce,
               [&](size_t slot) {
                 std::span<const SourceLocation> frames = batches[slot].frames;
                 for (const FoundPlace& place : batches[slot].places) {
                   const size_t count = place.frame_count + place.candidate_count;
                   builder.add(place, frames.first(count));
                   frames = frames.subspan(count);
                 }
                 batches[slot].places.clear();
                 batches[slot].frames.clear();
               });
  check_sound();
  const std::scoped_lock lock(mutex_);
  table.warnings.insert(table.warnings.end(), warnings_.begin(), warnings_.end());
  return table;
}

}  // namespace limn::query
