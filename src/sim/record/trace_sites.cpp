#include "sim/record/trace_sites.h"

#include <algorithm>
#include <set>

#include "debuginfo/model/read_json.h"
#include "trace/store/blocks.h"
#include "trace/store/chunk.h"

namespace limn::sim {
namespace {

using OperandKind = trace::Operand::Kind;

// All tiles together hold about this many steps, of 8 bytes each.
constexpr uint64_t most_held_steps = 1 << 24;
constexpr uint64_t least_chunk_steps = 256;

// Returns the traits that a step of the op may have by what it loads, stores or writes.
uint32_t traits_of_operands(const Op& op) {
  if (may_be_message(op)) {
    return SiteKey::has_message;
  }
  const bool only_moves =
      op.operation == Operation::load || op.operation == Operation::float_inject_sign;
  return writes_double(op) && only_moves ? SiteKey::is_boxed : 0;
}

}  // namespace

TraceSites::TraceSites(const rundir::Directory& directory, const std::deque<Program>& programs,
                       TraceChoice choice)
    : grid_(directory.grid()),
      programs_(programs),
      choice_(std::move(choice)),
      selection_(debuginfo::Selection::of_frames(choice_.functions)) {
  for (const TileRect& rect : choice_.tiles) {
    directory.choose_tiles(rect);
  }
  load_debug_info(directory);
  catalog_.set_properties({.processor = &arch::riscv32()});
  for (uint32_t number = 0; number < register_ids_.size(); ++number) {
    register_ids_[number] =
        maker_.register_called(arch::riscv32().registers.name_with_dwarf_number(number));
  }
  std::set<uint32_t> chosen_kernels;
  uint64_t tile_count = 0;
  for (uint32_t tile = 0; tile < grid_.tile_count(); ++tile) {
    if (grid_.kernel_on(tile) != rundir::Grid::no_kernel && is_chosen(tile)) {
      chosen_kernels.insert(grid_.kernel_on(tile));
      ++tile_count;
    }
  }
  chunk_steps_ = std::clamp<uint64_t>(most_held_steps / std::max<uint64_t>(tile_count, 1),
                                      least_chunk_steps, trace::max_chunk_steps);
  for (const uint32_t kernel : chosen_kernels) {
    add_kernel(kernel);
  }
}

void TraceSites::load_debug_info(const rundir::Directory& directory) {
  const std::string path = directory.path_of(rundir::debuginfo_name);
  debuginfo::Document document =
      debuginfo::read_json(as_text(directory.read(rundir::debuginfo_name)), path);
  std::vector<debuginfo::Function> functions;
  for (debuginfo::Kernel* kernel : debuginfo::kernels_of(document)) {
    if (!choice_.functions.empty()) {
      debuginfo::list_function_names(*kernel, functions);
    }
    kernels_.emplace_back().source.emplace(std::move(*kernel), path, 0);
  }
  if (kernels_.size() != programs_.size()) {
    throw Error(path, "its kernels are not those of the manifest");
  }
  selection_.check_against(functions, directory.path(), /*cure=*/"");
}

bool TraceSites::is_chosen(uint32_t tile) const {
  const TileRect place = rect_of_tile(tile, grid_.width());
  const auto has_tile = [&](const TileRect& rect) { return rect.contains(place.x, place.y); };
  return choice_.tiles.empty() || std::ranges::any_of(choice_.tiles, has_tile);
}

void TraceSites::add_kernel(uint32_t kernel) {
  const Code& code = programs_[kernel].code();
  const auto count = static_cast<uint32_t>(code.ops().size());
  Kernel& own = kernels_[kernel];
  for (uint32_t op = 0; op < count; ++op) {
    const bool is_instruction = code[op].operation < Operation::go_on;
    own.sites.push_back(is_instruction ? make_site({.kernel = kernel, .op = op})
                                       : trace::BriefSite());
    own.with_message.push_back(op);
  }
  const auto add_variants = [&](uint32_t op, uint32_t traits) {
    if (code[op].operation < Operation::go_on) {
      add({kernel, op, traits});
      add({kernel, op, traits | traits_of_operands(code[op])});
    }
  };
  add_variants(code.index_at(programs_[kernel].file().entry), SiteKey::starts_tile);
  for (uint32_t op = 0; op < count; ++op) {
    add_variants(op, 0);
    if (code[op].operation == Operation::request) {
      add_variants(code.index_after(op), SiteKey::starts_task);
    }
  }
}

uint32_t TraceSites::find(const SiteKey& key) const {
  const Kernel& kernel = kernels_[key.kernel];
  if (key.traits == SiteKey::has_message) {
    return kernel.with_message[key.op];
  }
  const auto found = kernel.others.find(key);
  return found != kernel.others.end() ? found->second : key.op;
}

void TraceSites::add(const SiteKey& key) {
  if (key.traits == 0 || find(key) != key.op) {
    return;
  }
  Kernel& kernel = kernels_[key.kernel];
  (key.traits == SiteKey::has_message ? kernel.with_message[key.op] : kernel.others[key]) =
      kernel.sites.size();
  kernel.sites.push_back(make_site(key));
}

// The operands are in the order in which `Recorder` gives their values. A message has no value of
// its own: the trace takes it from the instruction's register.
trace::BriefSite TraceSites::make_site(const SiteKey& key) {
  const Op& op = programs_[key.kernel].code()[key.op];
  const auto has = [&](uint32_t traits) { return (key.traits & traits) != 0; };
  trace::Record record{.address = op.address, .bits = op.bits};
  for (uint32_t number = 0; number < register_ids_.size(); ++number) {
    if (has(SiteKey::starts_tile) || (has(SiteKey::starts_task) && number == riscv::a0)) {
      const uint8_t size = arch::riscv32().registers.with_dwarf_number(number)->size;
      record.operands.push_back(
          {.kind = OperandKind::state, .size = size, .name = register_ids_[number]});
    }
  }
  if (has(SiteKey::has_message)) {
    record.operands.push_back(
        {.kind = op.operation == Operation::load ? OperandKind::receive : OperandKind::send,
         .has_value = false});
  }
  if (op.rd != discarded_register && !has(SiteKey::has_faulted)) {
    const uint8_t size = writes_double(op) && !has(SiteKey::is_boxed) ? 8 : 4;
    record.operands.push_back({.size = size, .name = register_ids_[op.rd]});
  }
  const uint32_t marks = trace::Site::mark_if(has(SiteKey::starts_tile | SiteKey::starts_task),
                                              trace::Site::starts_task) |
                         trace::Site::mark_if(has(SiteKey::has_faulted), trace::Site::has_faulted);
  const std::array sources = {&*kernels_[key.kernel].source};
  const trace::Site* site = maker_.make(record, marks, sources, key.kernel).site;
  const auto is_wanted = [&](const SourceLocation& frame) {
    return selection_.wants(frame.function);
  };
  return {*site,
          !choice_.functions.empty() && std::ranges::none_of(site->place->frames, is_wanted)};
}

std::string TraceSites::take_news() {
  std::string block;
  if (const std::string news = catalog_.take_news(); !news.empty()) {
    trace::append_block(block, trace::BlockKind::catalog, "", news);
  }
  return block;
}

}  // namespace limn::sim
