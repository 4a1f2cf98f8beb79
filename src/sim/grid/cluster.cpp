#include "sim/grid/cluster.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <chrono>
#include <cstdlib>
#include <numeric>
#include <thread>
#include <utility>

#include "base/core/bytes.h"
#include "base/host/error.h"
#include "base/host/interruption.h"

namespace limn::sim {
namespace {

constexpr size_t gathered_piece_size = size_t{4} << 20;

size_t count_in_environment(const char* name) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::max<size_t>(std::strtoul(text, nullptr, 10), 1) : 1;
}

int count_of(size_t size) {
  if (!std::in_range<int>(size)) {
    throw Error("a message between ranks is larger than MPI's limit of 2 GiB; use more ranks");
  }
  return static_cast<int>(size);
}

// Hands on what is written in pieces, none of which is empty.
class PieceSink final : public Sink {
 public:
  explicit PieceSink(FunctionRef<void(std::string_view)> take) : take_(take) {}

  void write(std::string_view text) override {
    piece_ += text;
    if (piece_.size() >= gathered_piece_size) {
      flush();
    }
  }

  void flush() {
    if (!piece_.empty()) {
      take_(std::exchange(piece_, {}));
    }
  }

 private:
  FunctionRef<void(std::string_view)> take_;
  std::string piece_;
};

}  // namespace

// The library is the one that goes with the user's `mpirun`, so it is found when the run starts.
// Open MPI 3 and later have one interface, in which all handles are pointers, and the standard ones
// point to symbols. Its calls end the program if they fail.
class Cluster::Mpi {
 public:
  Mpi() : library_(dlopen("libmpi.so.40", RTLD_NOW | RTLD_GLOBAL)) {
    if (library_ == nullptr) {
      throw Error(fmt::format("Open MPI's library cannot be loaded: {}", dlerror()));
    }
    world_ = find("ompi_mpi_comm_world");
    byte_ = find("ompi_mpi_byte");
    constexpr int only_this_thread_calls = 1;
    int level = 0;
    call("MPI_Init_thread", none, none, only_this_thread_calls, &level);
  }

  void finalize() { call("MPI_Finalize"); }

  size_t ask(const char* function) {
    int number = 0;
    call(function, world_, &number);
    return number;
  }

  std::vector<std::string> exchange(const std::vector<std::string>& messages) {
    Parcel sent(messages.size());
    for (size_t rank = 0; rank < messages.size(); ++rank) {
      sent.sizes[rank] = count_of(messages[rank].size());
      sent.bytes += messages[rank];
    }
    sent.lay_out();
    Parcel got(messages.size());
    constexpr int size_of_count = sizeof(int);
    complete("MPI_Ialltoall", sent.sizes.data(), size_of_count, byte_, got.sizes.data(),
             size_of_count, byte_);
    got.lay_out();
    complete("MPI_Ialltoallv", sent.bytes.data(), sent.sizes.data(), sent.offsets.data(), byte_,
             got.bytes.data(), got.sizes.data(), got.offsets.data(), byte_);
    std::vector<std::string> answers;
    answers.reserve(messages.size());
    for (size_t rank = 0; rank < messages.size(); ++rank) {
      answers.push_back(got.bytes.substr(got.offsets[rank], got.sizes[rank]));
    }
    return answers;
  }

  void send_to_first(std::string_view piece) {
    const int size = count_of(piece.size());
    complete("MPI_Isend", &size, int{sizeof size}, byte_, 0, tag);
    complete("MPI_Isend", piece.data(), size, byte_, 0, tag);
  }

  std::string receive_from(int rank) {
    int size = 0;
    complete("MPI_Irecv", &size, int{sizeof size}, byte_, rank, tag);
    std::string piece(size, '\0');
    complete("MPI_Irecv", piece.data(), size, byte_, rank, tag);
    return piece;
  }

 private:
  // The messages to or from all ranks, in one row of bytes.
  struct Parcel {
    explicit Parcel(size_t ranks) : sizes(ranks), offsets(ranks) {}

    void lay_out() {
      bytes.resize(count_of(std::accumulate(sizes.begin(), sizes.end(), size_t{0})));
      std::exclusive_scan(sizes.begin(), sizes.end(), offsets.begin(), 0);
    }

    std::vector<int> sizes;
    std::vector<int> offsets;
    std::string bytes;
  };

  static constexpr void* none = nullptr;
  static constexpr int tag = 0;

  void* find(const char* name) const {
    void* symbol = dlsym(library_, name);
    if (symbol == nullptr) {
      throw Error(fmt::format("Open MPI's library has no {}", name));
    }
    return symbol;
  }

  template <typename... Arguments>
  void call(const char* function, Arguments... arguments) const {
    reinterpret_cast<int (*)(Arguments...)>(find(function))(arguments...);
  }

  // When a rank dies, `mpirun` asks the others to end, and kills them a second later. So no call
  // may block. A long wait, as for the first rank's build, leaves the core to others.
  template <typename... Arguments>
  void complete(const char* function, Arguments... arguments) const {
    using namespace std::chrono_literals;
    void* request = nullptr;
    call(function, arguments..., world_, &request);
    const auto start = std::chrono::steady_clock::now();
    for (int is_done = 0;;) {
      if (Interruption::is_requested()) {
        throw Error(
            "the run was given up, since a rank has died or mpirun was stopped; the directory "
            "keeps its earlier results");
      }
      call("MPI_Test", &request, &is_done, none);
      if (is_done != 0) {
        return;
      }
      if (std::chrono::steady_clock::now() - start > 2ms) {
        std::this_thread::sleep_for(100us);
      }
    }
  }

  void* library_;
  void* world_ = nullptr;
  void* byte_ = nullptr;
};

Cluster::Cluster() = default;
Cluster::~Cluster() = default;

void Cluster::join() {
  if (count_in_environment("OMPI_COMM_WORLD_SIZE") > 1) {
    mpi_ = std::make_unique<Mpi>();
    rank_ = mpi_->ask("MPI_Comm_rank");
    size_ = mpi_->ask("MPI_Comm_size");
  }
}

void Cluster::leave() {
  if (mpi_ != nullptr) {
    mpi_->finalize();
  }
  mpi_.reset();
  rank_ = 0;
  size_ = 1;
}

size_t Cluster::size_here() const {
  return mpi_ != nullptr ? count_in_environment("OMPI_COMM_WORLD_LOCAL_SIZE") : 1;
}

std::vector<std::string> Cluster::exchange(std::vector<std::string> messages) {
  return mpi_ != nullptr ? mpi_->exchange(messages) : std::move(messages);
}

std::vector<std::string> Cluster::share(const std::string& own) {
  return exchange(std::vector(size_, own));
}

void Cluster::gather(FunctionRef<void(Sink&)> write, Sink& out) {
  if (!is_first()) {
    const auto send = [&](std::string_view piece) { mpi_->send_to_first(piece); };
    PieceSink pieces(send);
    write(pieces);
    pieces.flush();
    send("");
    return;
  }
  write(out);
  for (int rank = 1; std::cmp_less(rank, size_); ++rank) {
    for (std::string piece; !(piece = mpi_->receive_from(rank)).empty();) {
      out.write(piece);
    }
  }
}

}  // namespace limn::sim
