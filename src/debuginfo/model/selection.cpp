#include "debuginfo/model/selection.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <set>
#include <utility>

#include "base/host/error.h"
#include "base/host/text.h"
#include "base/json/text_pool.h"
#include "debuginfo/model/stored_instructions.h"
#include "symbolize/demangle/demangle.h"
#include "symbolize/name_match.h"

namespace limn::debuginfo {
namespace {

constexpr size_t most_suggestions = 5;

bool selects(std::string_view wanted, std::string_view name, std::string_view linkage_name) {
  // JSON has a function's parameters only in its linkage name.
  const bool lacks_parameters = symbolize::has_parameters(wanted) &&
                                !symbolize::has_parameters(name) &&
                                name.contains(symbolize::identifier_of(wanted));
  const std::string whole = lacks_parameters ? symbolize::readable_name(linkage_name) : "";
  return (!linkage_name.empty() && wanted == linkage_name) ||
         symbolize::match_name(wanted, whole.empty() ? name : whole) != symbolize::NameMatch::none;
}

std::string suggestions_for(std::string_view wanted, std::span<const Function> all) {
  const std::string part = lower_case(wanted);
  std::set<std::pair<size_t, std::string_view>> shortest_first;
  for (const Function& function : all) {
    if (lower_case(function.name).contains(part)) {
      shortest_first.emplace(function.name.size(), function.name);
    }
  }
  std::string text;
  size_t count = 0;
  for (const auto& [size, name] : shortest_first) {
    if (count++ < most_suggestions) {
      text.append(text.empty() ? "; similar names: " : ", ").append(name);
    }
  }
  return text;
}

// The text that a selection adds, beside what the kernel had.
struct Storage {
  std::shared_ptr<const void> original;
  TextPool pool;
};

class KernelSelector {
 public:
  KernelSelector(const Selection& selection, Kernel& kernel)
      : selection_(selection), kernel_(kernel) {
    storage_->original = std::exchange(kernel.storage, storage_);
  }

  // Adds the kernel's functions to `seen`.
  void apply(std::vector<Function>& seen) {
    select_instructions(seen);
    kernel_.source_file = remap(kernel_.source_file);
    if (kernel_.functions) {
      seen.insert(seen.end(), kernel_.functions->begin(), kernel_.functions->end());
      std::erase_if(*kernel_.functions, [&](const Function& function) {
        return !selection_.wants(function.name, function.linkage_name);
      });
    }
    std::erase_if(kernel_.declarations, [&](const Declaration& declaration) {
      return !selection_.functions.empty() && !declaration.function.empty() &&
             !kept_functions_.contains(declaration.function);
    });
    if (kernel_.source_lines) {
      SourceLines remapped;
      for (auto& [path, lines] : *kernel_.source_lines) {
        remapped.emplace(remap(path), std::move(lines));
      }
      kernel_.source_lines = std::move(remapped);
    }
  }

 private:
  std::string_view remap(std::string_view path) {
    return selection_.paths.empty() ? path : storage_->pool.keep(selection_.paths.apply(path));
  }

  void select_instructions(std::vector<Function>& seen) {
    const FunctionFinder finder(kernel_);
    auto kept = std::make_shared<StoredInstructions>();
    std::set<std::string_view> unlisted;
    Batch batch;
    for (size_t index = 0; index < kernel_.instructions->batch_count(); ++index) {
      kernel_.instructions->read(index, batch);
      for (const Instruction& instruction : batch.instructions) {
        const Function* listed = finder.find(instruction.place);
        const Frame* source = instruction.chain.source();
        const Function named{.name = source != nullptr ? source->function : ""};
        if (listed == nullptr && unlisted.insert(named.name).second) {
          seen.push_back(named);
        }
        const Function& function = listed != nullptr ? *listed : named;
        if (selection_.wants(function.name, function.linkage_name)) {
          keep(instruction, *kept);
        }
      }
    }
    kernel_.instructions = std::move(kept);
  }

  void keep(Instruction instruction, StoredInstructions& kept) {
    std::vector<Frame> frames(instruction.chain.frames.begin(), instruction.chain.frames.end());
    for (Frame& frame : frames) {
      frame.file = remap(frame.file);
      kept_functions_.insert(frame.function);
    }
    instruction.chain.frames = frames;
    kept.add(instruction);
  }

  const Selection& selection_;
  Kernel& kernel_;
  std::shared_ptr<Storage> storage_ = std::make_shared<Storage>();
  std::set<std::string_view> kept_functions_;
};

}  // namespace

bool Selection::wants(std::string_view name, std::string_view linkage_name) const {
  return functions.empty() || std::ranges::any_of(functions, [&](const std::string& wanted) {
           return selects(wanted, name, linkage_name);
         });
}

Selection Selection::of_frames(std::span<const std::string> names) {
  Selection selection;
  for (const std::string& name : names) {
    const std::string readable = symbolize::readable_name(name);
    selection.functions.emplace_back(symbolize::without_signature(readable));
  }
  return selection;
}

void Selection::check_against(std::span<const Function> all, std::string_view path,
                              std::string_view cure) const {
  for (const std::string& wanted : functions) {
    if (std::ranges::none_of(all, [&](const Function& function) {
          return selects(wanted, function.name, function.linkage_name);
        })) {
      throw Error(std::string(path), fmt::format("no function called '{}' has code{}{}", wanted,
                                                 cure, suggestions_for(wanted, all)));
    }
  }
}

void list_function_names(const Kernel& kernel, std::vector<Function>& functions) {
  std::set<std::string_view> names;
  Batch batch;
  for (size_t index = 0; index < kernel.instructions->batch_count(); ++index) {
    kernel.instructions->read(index, batch);
    for (const Instruction& instruction : batch.instructions) {
      for (const Frame& frame : instruction.chain.frames) {
        if (names.insert(frame.function).second) {
          functions.push_back({.name = frame.function});
        }
      }
    }
  }
}

FunctionFinder::FunctionFinder(const Kernel& kernel) {
  if (!kernel.functions) {
    return;
  }
  for (const Function& function : *kernel.functions) {
    for (const CodeRange& range : function.ranges) {
      ranges_.emplace_back(range, &function);
    }
  }
  std::ranges::sort(ranges_, {}, [](const auto& each) { return each.first.begin; });
}

const Function* FunctionFinder::find(const Place& place) const {
  Address limit = 0;
  return find(place, limit);
}

const Function* FunctionFinder::find(const Place& place, Address& limit) const {
  const Function* function = find_exactly(place, limit);
  return function != nullptr ? function : find_exactly({.address = place.address}, limit);
}

const Function* FunctionFinder::find_exactly(const Place& place, Address& limit) const {
  const auto after = std::ranges::upper_bound(ranges_, place, {},
                                              [](const auto& each) { return each.first.begin; });
  if (after != ranges_.end() && after->first.begin.section == place.section) {
    limit = std::min(limit, after->first.begin.address);
  }
  if (after == ranges_.begin()) {
    return nullptr;
  }
  const auto& [range, function] = after[-1];
  if (range.begin.section != place.section || place.address >= range.end) {
    return nullptr;
  }
  limit = std::min(limit, range.end);
  return function;
}

void apply_selection(const Selection& selection, std::string_view path, Document& document) {
  if (selection.functions.empty() && selection.paths.empty()) {
    return;
  }
  std::vector<Function> seen;
  for (Kernel* kernel : kernels_of(document)) {
    KernelSelector(selection, *kernel).apply(seen);
  }
  selection.check_against(seen, path);
}

}  // namespace limn::debuginfo
