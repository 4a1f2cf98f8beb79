#include "debuginfo/from_binary/binary_instructions.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "symbolize/query.h"

namespace limn::debuginfo {
namespace {

using symbolize::FrameView;

// About 1,000 instructions, whose JSON fits in a core's cache.
constexpr uint64_t code_bytes_per_batch = 4096;

struct Stretch {
  uint32_t piece = 0;
  Range range;
};

// Fills one batch.
class BatchMaker {
 public:
  BatchMaker(const Analysis& analysis, Batch& batch)
      : analysis_(analysis), module_(*analysis.module), batch_(batch), views_(module_.arena()) {}

  void add(const Stretch& stretch) {
    const CodeMap::Piece& piece = analysis_.map.pieces[stretch.piece];
    const Address shift = module_.program().placed ? piece.section->address : 0;
    CodeReader::Walk walk(*analysis_.reader, piece, stretch.range);
    Instruction instruction;
    if (piece.function != CodeMap::none) {
      instruction.task_id = analysis_.plan.owners[piece.function];
    }
    Address chain_end = 0;
    Address block_end = 0;
    for (CodeReader::Step step; walk.next(step);) {
      if (step.address >= chain_end) {
        chain_end = module_.resolve(step.address, views_);
        instruction.chain = make_chain();
      }
      if (step.address >= block_end && piece.function != CodeMap::none) {
        instruction.block = block_at(piece.function, step.address, block_end);
      }
      if (batch_.wants_assembly) {
        text_.clear();
        walk.print(text_);
        name_target(step, piece.function);
        instruction.assembly = batch_.keep(text_);
      }
      instruction.place = {.section = piece.section->name, .address = step.address - shift};
      instruction.size = step.decoded.size;
      instruction.bytes =
          piece.bytes().subspan(step.address - piece.range.begin, step.decoded.size);
      batch_.instructions.push_back(instruction);
    }
  }

 private:
  std::string_view block_at(uint32_t function, Address address, Address& block_end) {
    const ControlFlow::Function& flow = analysis_.flow.functions[function];
    const auto next = std::ranges::upper_bound(flow.block_starts, address);
    block_end = next != flow.block_starts.end() ? *next : ~Address{0};
    const size_t block = next - flow.block_starts.begin() - 1;
    return batch_.keep(block_name(analysis_.map.functions[function], flow, block));
  }

  std::string_view name_of(const symbolize::FunctionName* name) const {
    return name != nullptr ? module_.names().qualified(*name) : "";
  }

  std::string_view path_of(std::string_view path) {
    if (analysis_.selection.paths.empty()) {
      return path;
    }
    const auto [found, is_new] = paths_.try_emplace(path);
    if (is_new) {
      found->second = analysis_.pool.keep(analysis_.selection.paths.apply(path));
    }
    return found->second;
  }

  Chain make_chain() {
    if (views_.empty() || (views_.size() == 1 && views_[0].line == 0)) {
      return {};
    }
    frames_.clear();
    for (const FrameView& view : views_) {
      frames_.push_back({{.function = name_of(view.function),
                          .file = path_of(view.file.path),
                          .line = view.line,
                          .column = view.column,
                          .inlined = view.inlined}});
    }
    return {.frames = batch_.keep(std::span<const Frame>(frames_)), .has_source = true};
  }

  // Adds the name of the function that a call, or a jump out of this one, goes to.
  void name_target(const CodeReader::Step& step, uint32_t caller) {
    std::string_view symbol = step.external_target;
    std::string_view name;
    if (step.decoded.target) {
      const Address target = *step.decoded.target;
      const bool is_call = step.decoded.flow == Decoded::Flow::call;
      if (caller != CodeMap::none && !is_call && is_within(caller, target)) {
        return;
      }
      const uint32_t callee = analysis_.map.function_at(target);
      if (const auto stub = analysis_.stubs.find(target); stub != analysis_.stubs.end()) {
        symbol = stub->second;
      } else if (callee != CodeMap::none && analysis_.map.functions[callee].entry == target) {
        name = name_of(analysis_.map.functions[callee].name);
      }
    }
    if (!symbol.empty()) {
      name = name_of(module_.names().of_symbol(symbol));
    }
    if (!name.empty()) {
      text_.append(" <").append(name).append(">");
    }
  }

  bool is_within(uint32_t function, Address address) const {
    return std::ranges::binary_search(analysis_.flow.functions[function].block_starts, address);
  }

  const Analysis& analysis_;
  const symbolize::Module& module_;
  Batch& batch_;
  ScratchList<FrameView> views_;
  std::vector<Frame> frames_;
  std::string text_;
  std::unordered_map<std::string_view, std::string_view> paths_;
};

class BinaryInstructions final : public Instructions {
 public:
  explicit BinaryInstructions(std::shared_ptr<const Analysis> analysis)
      : analysis_(std::move(analysis)) {
    const std::vector<CodeMap::Piece>& pieces = analysis_->map.pieces;
    for (uint32_t index = 0; index < pieces.size(); ++index) {
      const CodeMap::Piece& piece = pieces[index];
      const bool is_wanted = piece.function == CodeMap::none
                                 ? analysis_->selection.functions.empty()
                                 : analysis_->is_selected[piece.function];
      if (!is_wanted) {
        continue;
      }
      Address begin = piece.range.begin;
      for (const Address cut : analysis_->flow.cuts[index]) {
        add({.piece = index, .range = {.begin = std::exchange(begin, cut), .end = cut}});
      }
      add({.piece = index, .range = {.begin = begin, .end = piece.range.end}});
    }
  }

  size_t batch_count() const override { return batches_.size(); }

  bool has_a_text_for_each_function() const override { return true; }

  void read(size_t index, Batch& batch) const override {
    batch.clear();
    BatchMaker maker(*analysis_, batch);
    for (const Stretch& stretch : batches_[index]) {
      maker.add(stretch);
    }
  }

 private:
  void add(const Stretch& stretch) {
    if (batches_.empty() || last_batch_size_ >= code_bytes_per_batch) {
      batches_.emplace_back();
      last_batch_size_ = 0;
    }
    batches_.back().push_back(stretch);
    last_batch_size_ += stretch.range.size();
  }

  std::shared_ptr<const Analysis> analysis_;
  std::vector<std::vector<Stretch>> batches_;
  uint64_t last_batch_size_ = 0;
};

}  // namespace

std::shared_ptr<const Instructions> make_binary_instructions(
    std::shared_ptr<const Analysis> analysis) {
  return std::make_shared<BinaryInstructions>(std::move(analysis));
}

Place place_of(const object::ObjectFile& file, Address address) {
  const symbolize::ShownAddress shown = symbolize::show_address(file, address);
  return {.section = shown.section, .address = shown.address};
}

}  // namespace limn::debuginfo
