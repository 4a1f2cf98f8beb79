#pragma once

#include <exception>
#include <filesystem>
#include <vector>

#include "trace/store/block_index.h"
#include "trace/store/file_sink.h"

namespace limn::sim {

// The file of a run's trace. Blocks are appended as they come, so that it can be read if the run is
// killed. If that fails, the run goes on without them.
class TraceFile final : public Sink {
 public:
  // `name` is for messages. Throws `Error`.
  TraceFile(std::filesystem::path path, const std::string& name, std::string_view id);
  ~TraceFile();
  TraceFile(const TraceFile&) = delete;
  TraceFile& operator=(const TraceFile&) = delete;

  // It takes whole blocks.
  void write(std::string_view blocks) override;

  // Marks the trace as complete, and throws `Error` if it could not be written whole.
  //
  // Then it puts a copy at `path` whose chunks are in the order of their steps and tiles, which
  // does not depend on the threads and ranks. If there is no room for that, the trace stays as it
  // is.
  void finish();

 private:
  struct Placed {
    // The catalog comes first.
    auto order() const { return std::tuple(note.end_step, note.tile, offset); }

    trace::BlockNote note;
    uint64_t offset = 0;
    uint64_t size = 0;
  };

  // Returns the end of a store that has the blocks in the order of `blocks_`.
  std::string make_end() const;
  void write_in_order(const std::filesystem::path& copy);

  std::filesystem::path path_;
  trace::FileSink file_;
  int reader_;  // The file may be moved while it grows.
  std::string header_;
  std::vector<Placed> blocks_;
  uint64_t size_ = 0;
  std::exception_ptr failure_;
};

}  // namespace limn::sim
