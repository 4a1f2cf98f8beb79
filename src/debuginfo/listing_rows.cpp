#include "debuginfo/listing_rows.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/host/parallel.h"
#include "debuginfo/model/selection.h"

namespace limn::debuginfo {
namespace {

using RowKind = ListingRow::Kind;

// A template's name can have thousands of characters, and its neighbours mostly share them.
bool is_same_text(std::string_view left, std::string_view right) {
  return left.size() == right.size() && (left.data() == right.data() || left == right);
}

bool is_same_line(const Frame& left, const Frame& right) {
  return left.line == right.line && is_same_text(left.file, right.file) &&
         is_same_text(left.function, right.function);
}

class RowMaker {
 public:
  // Without `disk`, the rows have no text.
  RowMaker(const Kernel& kernel, SourceFiles* disk,
           const std::function<void(const ListingRow&)>& visit)
      : kernel_(kernel), disk_(disk), visit_(visit), finder_(kernel) {
    for (const Handler& handler : kernel.handlers) {
      entries_[handler.entry] = {.name = handler.name, .role = "handler"};
    }
    for (const Task& task : kernel.tasks) {
      entries_[task.entry] = {.name = task.name, .role = fmt::format("task {}", task.id)};
    }
  }

  void run() {
    std::vector<std::pair<size_t, Batch>> slots(result_slot_count());
    const auto read = [&](size_t index, size_t slot) {
      auto& [own_index, batch] = slots[slot];
      own_index = index;
      batch.wants_assembly = disk_ != nullptr;
      kernel_.instructions->read(index, batch);
    };
    run_in_order(kernel_.instructions->batch_count(), read, [&](size_t slot) {
      for (const Instruction& instruction : slots[slot].second.instructions) {
        add(instruction, slots[slot].first);
      }
    });
  }

 private:
  struct Entry {
    std::string_view name;
    std::string role;
  };

  void add(const Instruction& instruction, size_t batch) {
    add_function(instruction);
    if (instruction.block != block_) {
      block_ = instruction.block;
      if (block_) {
        visit_({.kind = RowKind::block, .instruction = &instruction, .name = *block_});
      }
    }
    add_sources(instruction);
    visit_({.instruction = &instruction,
            .depth = instruction.chain.inline_stack().size(),
            .batch = batch});
  }

  // Neighbours mostly have the same function, which saves the search.
  const Function* function_at(const Place& place) {
    if (!found_range_.contains(place.address) || !is_same_text(place.section, section_)) {
      found_range_ = {.begin = place.address, .end = ~Address{0}};
      found_ = finder_.find(place, found_range_.end);
    }
    return found_;
  }

  // A kernel that lists no functions is divided by its instructions' sources.
  void add_function(const Instruction& instruction) {
    const Function* function = function_at(instruction.place);
    const bool is_in_section = entries_.contains(instruction.place);
    const auto entry = entries_.find(is_in_section ? instruction.place
                                                   : Place{.address = instruction.place.address});
    const Frame* source = instruction.chain.source();
    std::string_view name = kernel_.functions ? "" : name_;
    if (function != nullptr) {
      name = function->name;
    } else if (source != nullptr && !kernel_.functions) {
      name = source->function;
    } else if (entry != entries_.end()) {
      name = entry->second.name;
    }
    if (has_begun_ && function == function_ && is_same_text(name, name_) &&
        entry == entries_.end() && is_same_text(instruction.place.section, section_)) {
      return;
    }
    has_begun_ = true;
    function_ = function;
    name_ = name;
    section_ = instruction.place.section;
    block_.reset();
    shown_.clear();
    std::string role = entry != entries_.end() ? entry->second.role : "";
    if (entry != entries_.end() && entry->second.name != name) {
      role.append(" ").append(entry->second.name);
    }
    visit_({.kind = RowKind::function,
            .instruction = &instruction,
            .name = name,
            .role = role,
            .function = function});
  }

  // Shows the frames from the outermost one that changed. On a return to a caller's line, none has
  // changed, so that line is shown again.
  void add_sources(const Instruction& instruction) {
    const auto outermost_first = std::views::reverse(instruction.chain.frames);
    const size_t count = outermost_first.size();
    size_t same = std::ranges::mismatch(shown_, outermost_first, is_same_line).in1 - shown_.begin();
    if (same == count && count == shown_.size()) {
      return;
    }
    shown_.assign(outermost_first.begin(), outermost_first.end());
    if (count == 0) {
      visit_({.kind = RowKind::source, .instruction = &instruction});
      return;
    }
    for (same = std::min(same, count - 1); same < count; ++same) {
      visit_({.kind = RowKind::source,
              .instruction = &instruction,
              .depth = same + (instruction.chain.has_source ? 0 : 1),
              .frame = &shown_[same],
              .text = text_of(shown_[same])});
    }
  }

  std::optional<std::string_view> text_of(const Frame& frame) {
    if (disk_ == nullptr) {
      return std::nullopt;
    }
    if (kernel_.source_lines) {
      if (const auto file = kernel_.source_lines->find(frame.file);
          file != kernel_.source_lines->end()) {
        return find_line(file->second, frame.line);
      }
    }
    return find_line(disk_->lines_of(frame.file), frame.line);
  }

  const Kernel& kernel_;
  SourceFiles* disk_;
  const std::function<void(const ListingRow&)>& visit_;
  FunctionFinder finder_;
  std::map<Place, Entry> entries_;
  Range found_range_;  // In `section_`.
  const Function* found_ = nullptr;

  bool has_begun_ = false;
  const Function* function_ = nullptr;
  std::string_view name_;
  std::string_view section_;
  std::optional<std::string> block_;
  std::vector<Frame> shown_;  // Outermost first.
};

}  // namespace

void visit_listing_rows(const Kernel& kernel, SourceFiles& disk,
                        const std::function<void(const ListingRow&)>& visit) {
  RowMaker(kernel, &disk, visit).run();
}

void visit_bare_rows(const Kernel& kernel, const std::function<void(const ListingRow&)>& visit) {
  RowMaker(kernel, nullptr, visit).run();
}

}  // namespace limn::debuginfo
