#include "sim/record/trace_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "base/host/error.h"
#include "trace/store/blocks.h"

namespace limn::sim {

TraceFile::TraceFile(std::filesystem::path path, const std::string& name, std::string_view id)
    : path_(std::move(path)),
      file_(path_, name),
      reader_(open(path_.c_str(), O_RDONLY | O_CLOEXEC)),
      header_(trace::file_header(id)),
      size_(header_.size()) {
  file_.write(header_);
}

TraceFile::~TraceFile() {
  close(reader_);
}

std::string TraceFile::make_end() const {
  trace::BlockIndex index;
  uint64_t offset = header_.size();
  for (const Placed& block : blocks_) {
    index.add(block.note, offset);
    offset += block.size;
  }
  return index.end_of_store(offset);
}

// After a failure nothing more is written, so that the store has no hole.
void TraceFile::write(std::string_view blocks) {
  if (failure_ || blocks.empty()) {
    return;
  }
  Cursor cursor(as_bytes(blocks), ByteOrder::little);
  for (uint64_t start = 0; const auto block = trace::read_block(cursor); start = cursor.offset()) {
    blocks_.push_back({.note = trace::BlockNote::of(*block).value_or(trace::BlockNote()),
                       .offset = size_,
                       .size = cursor.offset() - start});
    size_ += blocks_.back().size;
  }
  try {
    file_.write(blocks);
  } catch (const Error&) {
    failure_ = std::current_exception();
  }
}

void TraceFile::write_in_order(const std::filesystem::path& copy) {
  std::ranges::sort(blocks_, {}, &Placed::order);
  trace::FileSink out(copy, copy);
  std::string piece = header_;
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
  out.write(piece + make_end());
}

void TraceFile::finish() {
  if (failure_) {
    std::rethrow_exception(failure_);
  }
  file_.write(make_end());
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
