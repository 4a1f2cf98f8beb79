#include "query/code/code_index.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "base/host/free_memory.h"
#include "base/host/text.h"

namespace limn::query {
namespace {

using RowKind = debuginfo::ListingRow::Kind;

// A kernel's texts stay where they are, and are long, so that is a quick way to know one again.
using TextId = std::pair<const char*, size_t>;

TextId id_of(std::string_view text) {
  return {text.data(), text.size()};
}

struct FunctionLine {
  TextId function;
  const CodeIndex::File* file = nullptr;
  uint32_t line = 0;

  bool operator==(const FunctionLine&) const = default;
};

struct HashOfIds {
  size_t operator()(const TextId& id) const { return std::hash<const char*>()(id.first); }
  size_t operator()(const FunctionLine& key) const {
    return (*this)(key.function) + (key.line * golden_ratio);
  }
};

}  // namespace

// Takes the rows in order. There may be millions, so each costs only a few lookups.
class CodeIndex::Maker {
 public:
  Maker(CodeIndex& index, std::deque<Sighting>& sightings) : index_(index), sightings_(sightings) {}

  void run() {
    debuginfo::visit_bare_rows(index_.kernel_, [&](const debuginfo::ListingRow& row) { add(row); });
    std::erase_if(files_, [](const auto& each) { return each.second.lines.empty(); });
    if (index_.kernel_.source_lines) {
      for (const auto& [path, lines] : *index_.kernel_.source_lines) {
        files_.try_emplace(path, File{.path = path});
      }
    }
    for (auto& [path, file] : files_) {
      index_.files_.push_back(std::move(file));
    }
  }

 private:
  void add(const debuginfo::ListingRow& row) {
    if (row.kind == RowKind::source && row.frame == nullptr) {
      return;
    }
    index_.rows_.add(row.kind);
    if (row.kind == RowKind::instruction) {
      add_instruction(row);
    } else if (row.kind == RowKind::function) {
      add_heading(row);
    } else if (row.kind == RowKind::source) {
      add_source(row);
    }
  }

  InstructionId next_id() const { return index_.addresses_.size(); }

  void add_instruction(const debuginfo::ListingRow& row) {
    if (last_batch_ != row.batch) {
      last_batch_ = row.batch;
      index_.batches_.emplace(next_id(), row.batch);
    }
    ++index_.headings_.back().entry.size;
    index_.addresses_.add(row.instruction->place.address);
  }

  void add_heading(const debuginfo::ListingRow& row) {
    Heading heading{
        .entry = {.name = row.name, .role = std::string(row.role), .instruction = next_id()},
        .function = row.function,
        .place = row.instruction->place};
    if (const debuginfo::Frame* source = row.instruction->chain.source()) {
      heading.file = source->file;
      heading.outermost_frame = row.instruction->chain.frames.size() - 1;
    }
    index_.headings_.push_back(std::move(heading));
  }

  void add_source(const debuginfo::ListingRow& row) {
    const debuginfo::Frame& frame = *row.frame;
    File*& file = files_by_id_[id_of(frame.file)];
    if (file == nullptr) {
      file = &files_.try_emplace(frame.file, File{.path = frame.file}).first->second;
    }
    // Overloads whose names are one text still differ by their lines.
    const uint32_t line = has_a_text_for_each_function_ ? 0 : frame.line;
    if (seen_.insert({.function = id_of(frame.function), .file = file, .line = line}).second) {
      const size_t inlined_calls = row.instruction->chain.inline_stack().size();
      sightings_.push_back({.function = frame.function,
                            .file = frame.file,
                            .place = row.instruction->place,
                            .instruction = next_id(),
                            .frame = static_cast<uint32_t>(inlined_calls - row.depth)});
    }
    if (frame.line != 0 && !frame.file.empty()) {
      std::vector<InstructionId>& starts = file->lines[frame.line];
      if (starts.empty() || starts.back() != next_id()) {
        starts.push_back(next_id());
      }
    }
  }

  CodeIndex& index_;
  std::deque<Sighting>& sightings_;
  std::map<std::string_view, File> files_;
  std::optional<size_t> last_batch_;
  bool has_a_text_for_each_function_ = index_.kernel_.instructions->has_a_text_for_each_function();
  std::unordered_map<TextId, File*, HashOfIds> files_by_id_;
  std::unordered_set<FunctionLine, HashOfIds> seen_;
};

CodeIndex::CodeIndex(const debuginfo::Kernel& kernel, const symbolize::Module* module)
    : kernel_(kernel) {
  std::deque<Sighting> sightings;
  Maker(*this, sightings).run();
  main_file_ = find_file(kernel.source_file).value_or(0);
  addresses_.finish();
  return_free_memory();
  outline_ = make_outline(headings_, sightings, kernel.source_file, module);
}

std::optional<size_t> CodeIndex::find_file(std::string_view path) const {
  const auto exact = std::ranges::lower_bound(files_, path, {}, &File::path);
  if (exact != files_.end() && exact->path == path) {
    return exact - files_.begin();
  }
  const auto fits = [&](const File& file) { return is_same_file(file.path, path); };
  if (std::ranges::count_if(files_, fits) != 1) {
    return std::nullopt;
  }
  return std::ranges::find_if(files_, fits) - files_.begin();
}

const FunctionEntry& CodeIndex::heading_of(InstructionId id) const {
  const auto start_of = [](const Heading& heading) { return heading.entry.instruction; };
  return std::ranges::lower_bound(headings_, id, {}, start_of)->entry;
}

std::shared_ptr<const debuginfo::Instruction> CodeIndex::instruction(InstructionId id) {
  const auto start = std::prev(batches_.upper_bound(id));
  const auto batch = loaded_.get(start->second, [&] {
    auto fresh = std::make_shared<debuginfo::Batch>();
    kernel_.instructions->read(start->second, *fresh);
    return fresh;
  });
  return {batch, &batch->instructions[id - start->first]};
}

std::optional<InstructionId> CodeIndex::find(const debuginfo::Place& place) {
  for (const InstructionId id : addresses_.find(place.address)) {
    if (place.section.empty() || instruction(id)->place.section == place.section) {
      return id;
    }
  }
  return std::nullopt;
}

}  // namespace limn::query
