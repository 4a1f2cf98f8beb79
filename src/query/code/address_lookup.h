#pragma once

#include "symbolize/process/loaded_binary.h"
#include "symbolize/process/process.h"

namespace limn::query {

// The answers for many addresses, as two tables of numbers. A text is its index in `texts`, whose
// first is empty. Most texts are there only once.
struct AddressTable {
  struct Place {
    uint64_t address = 0;
    uint64_t first_frame = 0;
    uint64_t frame_count = 0;
    uint64_t candidate_count = 0;  // The frames of folded functions follow the place's own.
    uint64_t reason = 0;           // Says why it has no source line.
    uint64_t section = 0;
    uint64_t gpu_arch = 0;
    uint64_t module = 0;
    uint64_t module_offset = 0;
  };

  struct Frame {
    uint32_t function = 0;
    uint32_t file = 0;
    uint32_t line = 0;
    uint32_t column = 0;
    uint32_t inlined = 0;
  };

  std::vector<Place> places;
  std::vector<Frame> frames;
  std::vector<std::string_view> texts;  // They lie in the lookup, or else in `own_texts`.
  std::map<std::string, uint32_t, std::less<>> own_texts;
  std::vector<std::string> warnings;
};

// Finds the source of addresses in a binary, or in a process by its saved map. Any thread may ask,
// and its calls throw `Error`.
class AddressLookup {
 public:
  struct Source {
    std::string path;
    bool is_process_map = false;
    std::string root;  // A process's files are looked for under this folder.
    std::optional<Address> load_address;
    symbolize::BinaryOptions options;
  };

  struct Choice {
    bool keeps_mangling = false;
    // Without this, a name that means several places is refused, so that each query has one place.
    bool takes_all_places = false;
  };

  explicit AddressLookup(Source source);

  // A query is an address in hex, `NAME` or `NAME+OFFSET`.
  AddressTable look_up(std::span<const std::string_view> queries, Choice choice);

 private:
  struct Batch;

  symbolize::BinaryOptions with_reports(symbolize::BinaryOptions options);
  void look_up_batch(std::span<const std::string_view> queries, Choice choice, Batch& batch);
  void find(std::string_view query, FunctionRef<void(const symbolize::Target&)> visit);
  void check_sound();

  std::string path_;
  std::mutex mutex_;
  std::vector<std::string> warnings_;
  std::string damage_;
  Arena arena_;
  symbolize::BinaryCache binaries_;
  symbolize::Session* binary_ = nullptr;
  std::optional<symbolize::LoadedBinary> loaded_binary_;
  std::optional<symbolize::Process> process_;
  std::once_flag read_ahead_;
};

}  // namespace limn::query
