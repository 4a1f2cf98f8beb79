#pragma once

#include <future>
#include <string>

#include "base/core/sink.h"

namespace limn {

// Gathers a large output into blocks, and has another thread write each while the next is filled.
// The blocks are aligned within the output, so the system can keep them in large pages.
class WriteBehind final : public Sink {
 public:
  explicit WriteBehind(Sink& out) : out_(out) {}

  void write(std::string_view text) override;

  // Writes the rest. This and `write` throw what the output has thrown.
  void finish();

 private:
  void wait();

  Sink& out_;
  std::string filling_;
  std::string leaving_;
  std::future<void> writing_;
};

}  // namespace limn
