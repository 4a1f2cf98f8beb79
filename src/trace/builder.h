#pragma once

#include <deque>
#include <functional>
#include <unordered_map>

#include "trace/site_maker.h"
#include "trace/store/writer.h"

namespace limn::trace {

// Turns records into the steps of a store. The first record of each shape makes a site, and later
// ones only add their values.
class Builder {
 private:
  struct Shape;

 public:
  // What the builder remembers of one tile. It ignores the `core` of the tile's records, and takes
  // their peers for places on the grid.
  struct Track {
    Writer::Lane* lane = nullptr;
    std::vector<Program*> programs;
    uint32_t programs_id = 0;  // Tracks with the same programs have the same id.
    Shape* last = nullptr;
    Address first_address = 0;
    std::optional<uint64_t> task;
    std::vector<std::pair<uint64_t, uint32_t>> message_counts;
  };

  // What the caller adds to a record.
  struct Extras {
    uint64_t time = 0;
    bool is_hidden = false;
  };

  struct Options {
    // This gets each record that makes a site, with the programs that its tile has.
    std::function<void(const Record& record, std::span<Program* const> programs)> check;
  };

  // The sink outlives the builder, whose calls throw `Error`.
  Builder(Sink& sink, std::string_view id, Options options);

  const Properties& properties() { return writer_.catalog().properties(); }
  const arch::Processor& processor() { return writer_.catalog().processor(); }
  void set_properties(const Properties& properties) {
    writer_.catalog().set_properties(properties);
  }

  // This is as in `RecordSink`.
  RegisterId register_called(std::string_view name, size_t word = 0) {
    return sites_.register_called(name, word);
  }

  // So are these two.
  Exits exits_of(const Track& track, const Record& record);
  void note_microcontroller() { sites_.note_microcontroller(); }

  // Call this once for each tile.
  Track start_track(TileId tile, std::vector<Program*> programs);

  void add(Track& track, const Record& record, const Extras& extras);

  // Both write what is left. Only `finish` marks the trace as complete.
  void finish() { writer_.finish(); }
  void finish_cut() { writer_.flush(); }

 private:
  // The parts of a key that are a few bits each, so that they are compared at once.
  struct SmallFields {
    uint64_t bits : 32;
    uint64_t has_bits : 1;
    uint64_t size : 4;
    uint64_t writes : 2;
    uint64_t outcome : 2;
    uint64_t has_all_accesses : 1;
    uint64_t may_jump : 1;
    uint64_t hides_stores : 1;
    uint64_t follows_trap : 1;
    uint64_t has_trap_address : 1;
    uint64_t starts_task : 1;
    uint64_t starts_thread : 1;
    uint64_t programs_id : 16;
  };

  // A key is all of a record but its values. Records with the same key share a shape.
  struct Key {
    Address address = 0;
    uint64_t rest = 0;  // This holds the `SmallFields`.
    std::vector<uint32_t> operands;
    std::string text;
    std::string cause;

    bool operator==(const Key&) const = default;
  };

  struct KeyHash {
    size_t operator()(const Key& key) const;
  };

  // The text of a log pushes shapes out of the nearest cache. So all that a bare address needs is
  // in one cache line, which is fetched while the log's next line is read.
  struct alignas(64) Shape {
    Address address = 0;
    uint64_t rest = 0;
    const Key* details = nullptr;       // It is null if the key has no operands and no texts.
    std::array<Shape*, 2> followers{};  // The last two shapes that came after this one.
    MadeSite made;
  };

  uint32_t code_of(const Operand& operand) const;
  bool matches(const Shape* shape, const Record& record, uint64_t rest) const;
  Shape& find_shape(Track& track, const Record& record, uint32_t marks);
  Shape& look_up_shape(Track& track, const Record& record, uint32_t marks, uint64_t rest);
  Shape make_shape(const Track& track, const Record& record, uint32_t marks);
  static bool starts_thread(const Track& track, const Record& record);

  Writer writer_;
  Options options_;
  SiteMaker sites_;
  std::map<std::vector<Program*>, uint32_t> programs_ids_;
  std::unordered_map<Key, Shape, KeyHash> shapes_;
  Key scratch_;
};

}  // namespace limn::trace
