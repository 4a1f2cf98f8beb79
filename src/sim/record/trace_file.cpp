#include "sim/record/trace_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "base/host/error.h"
#include "trace/store/blocks.h"
#include "trace/store/chunk.h"

namespace limn::sim {

TraceFile::TraceFile(std::filesystem::path path, const std::string& name, std::string_view id)
    : path_(std::move(path)),
      file_(path_, name),
      reader_(open(path_.c_str(), O_RDONLY | O_CLOEXEC)) {
  const std::string header = trace::file_header(id);
  file_.write(header);
  note(header.size(), {});
}

TraceFile::~TraceFile() {
  close(reader_);
}

void TraceFile::note(uint64_t size, std::pair<uint64_t, uint32_t> order) {
  blocks_.push_back({.order = order, .offset = size_, .size = size});
  size_ += size;
}

// After a failure nothing more is written, so that the store has no hole.
void TraceFile::write(std::string_view blocks) {
  if (failure_ || blocks.empty()) {
    return;
  }
  Cursor cursor(as_bytes(blocks), ByteOrder::little);
  for (uint64_t start = 0; const auto block = trace::read_block(cursor); start = cursor.offset()) {
    std::pair<uint64_t, uint32_t> order = {block->kind == trace::BlockKind::end ? UINT64_MAX : 0,
                                           0};
    if (block->kind == trace::BlockKind::chunk) {
      Cursor head(block->head, ByteOrder::little);
      const auto summary = trace::ChunkSummary::read(head);
      order = {summary.end_step, summary.tile.packed()};
    }
    note(cursor.offset() - start, order);
  }
  try {
    file_.write(blocks);
  } catch (const Error&) {
    failure_ = std::current_exception();
  }
}

void TraceFile::write_in_order(const std::filesystem::path& copy) {
  std::ranges::sort(blocks_, {},
                    [](const Placed& block) { return std::pair(block.order, block.offset); });
  trace::FileSink out(copy, copy);
  std::string piece;
  for (const Placed& block : blocks_) {
    piece.resize(piece.size() + block.size);
    const auto size = static_cast<ssize_t>(block.size);
    if (pread(reader_, &piece[piece.size() - block.size], size, static_cast<off_t>(block.offset)) !=
        size) {
      throw Error(path_.string(), "it cannot be read again");
    }
    if (piece.size() >= piece_size) {
      out.write(piece);
      piece.clear();
    }
  }
  out.write(piece);
}

void TraceFile::finish() {
  std::string end;
  trace::append_block(end, trace::BlockKind::end, "", "");
  write(end);
  if (failure_) {
    std::rethrow_exception(failure_);
  }
  if (std::ranges::is_sorted(blocks_, {}, &Placed::order)) {
    return;
  }
  const std::filesystem::path copy = path_.string() + ".ordered";
  std::error_code error;
  try {
    write_in_order(copy);
    std::filesystem::rename(copy, path_, error);
  } catch (const Error&) {
    std::filesystem::remove(copy, error);
  }
}

}  // namespace limn::sim
