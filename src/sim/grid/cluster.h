#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/core/function_ref.h"
#include "base/core/sink.h"

namespace limn::sim {

// The processes that share a run: those that Open MPI's `mpirun` has started, or else this one
// alone. All of them make the same calls in the same order. The first has the run directory and the
// terminal. A call throws `Error` if the run is told to stop, as it is when another has died.
class Cluster {
 public:
  Cluster();
  ~Cluster();
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;

  // Joins the others, if there are any. Only then is MPI loaded.
  void join();

  // Call this when all is exchanged, and it is then alone again. If a process ends without it,
  // `mpirun` ends the others.
  void leave();

  size_t rank() const { return rank_; }
  size_t size() const { return size_; }
  bool is_first() const { return rank_ == 0; }

  // Returns how many of them are on this machine.
  size_t size_here() const;

  // Takes a message for each rank, and returns the message from each.
  std::vector<std::string> exchange(std::vector<std::string> messages);

  // Returns what each rank has given, to all of them.
  std::vector<std::string> share(const std::string& own);

  // Passes what each rank writes to the first one's `out`, in the order of the ranks. What is
  // written at once stays together, and only a piece at a time is held.
  void gather(FunctionRef<void(Sink&)> write, Sink& out);

 private:
  class Mpi;

  std::unique_ptr<Mpi> mpi_;
  size_t rank_ = 0;
  size_t size_ = 1;
};

// All ranks are the same program, so plain structures go between them as they are.
template <typename Item>
std::vector<Item> items_in(std::string_view bytes) {
  std::vector<Item> items(bytes.size() / sizeof(Item));
  bytes.copy(reinterpret_cast<char*>(items.data()), items.size() * sizeof(Item));
  return items;
}

// Takes what only the first rank keeps.
struct NoSink final : Sink {
  void write(std::string_view /*text*/) override {}
};

}  // namespace limn::sim
