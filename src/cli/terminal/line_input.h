#pragma once

#include <array>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/host/decoded_text.h"

namespace limn::cli {

// Reads standard input in batches of whole lines: as many as have arrived, and never waiting for
// more. So a client that sends one line and waits gets its answer, and a file is read in bulk.
class LineInput {
 public:
  static constexpr size_t max_line_size = size_t{1} << 20;

  // Returns false at the end. The lines last until the next call.
  bool next_batch(std::vector<std::string_view>& lines);

  // Returns whether that batch is only a piece of a line that is longer than `max_line_size`.
  bool gave_a_piece() const { return is_piece_; }

 private:
  void read_more();

  // Threads wait for each other at the end of a batch, so batches are large.
  using Piece = std::array<char, size_t{1} << 20>;

  std::unique_ptr<ByteStream> text_ = decoded_stream(open_stream("-"), sizeof(Piece));
  std::unique_ptr<Piece> piece_ = std::make_unique_for_overwrite<Piece>();
  std::string buffer_;
  size_t consumed_ = 0;
  bool is_piece_ = false;
  bool is_at_end_ = false;
  bool follows_carriage_return_ = false;
};

// Returns whether a program, rather than a person, is likely to be at the other end of both
// streams.
bool serves_a_client();

}  // namespace limn::cli
