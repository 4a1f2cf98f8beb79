// The trace store. The input is a log that goes through it and back. Its last bytes then damage the
// store, behind checks that are right.

#include "base/host/error.h"
#include "harness.h"
#include "protocol/json/step_json.h"
#include "query/steps/step_text.h"
#include "trace/builder.h"
#include "trace/import/read_log.h"
#include "trace/store/blocks.h"

using namespace limn;
using namespace limn::trace;

namespace {

class StoringSink final : public RecordSink {
 public:
  StringSink file;
  Builder builder{file, "id", {}};
  uint64_t count = 0;

  const arch::Processor& suggest_processor(const arch::Processor& processor) override {
    builder.set_properties({.processor = &processor});
    return builder.processor();
  }

  RegisterId register_called(std::string_view name, size_t word) override {
    return builder.register_called(name, word);
  }
  void add(const Record& record) override { builder.add(track_, record, {.time = count++}); }

 private:
  Builder::Track track_ = builder.start_track({}, {});
};

uint64_t show_all(const std::string& file) {
  constexpr uint64_t most_shown = 200;
  const Store store(as_bytes(file), "store");
  uint64_t count = 0;
  for (const auto& [tile, entry] : store.tiles()) {
    for (const Chunk& chunk : store.trace_of(tile)->chunks) {
      ChunkReader reader(store, chunk);
      for (const Step* step = reader.next(); step != nullptr; step = reader.next()) {
        if (++count < most_shown) {
          std::string text = query::describe_operands(store.catalog(), *step);
          JsonWriter json(text);
          protocol::StepWriter writer(json, store.catalog());
          writer.write_step(tile, *step);
          writer.write_registers(reader.state());
          query::inner_stack_of(*step, reader.state().calls());
        }
      }
    }
  }
  return count;
}

// Starting from a sound store spares the fuzzer from finding one.
void show_changed(const std::string& sound, Bytes changes) {
  Cursor cursor(as_bytes(sound), ByteOrder::little);
  std::string file = file_header(read_file_header(cursor).value().id);
  Cursor dice(changes.last(std::min<size_t>(changes.size(), 8)), ByteOrder::little);
  while (const std::optional<Block> block = read_block(cursor)) {
    std::string body = unpack_body(block->packed_body).value();
    if (!body.empty()) {
      const size_t place = dice.u16() % body.size();
      body[place] = static_cast<char>(body[place] ^ dice.u8());
    }
    append_block(file, block->kind, as_text(block->head), body);
  }
  show_all(file);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  StoringSink sink;
  try {
    read_log_contents(as_text({data, size}), "input", "", sink);
  } catch (const Error&) {
    return 0;
  }
  sink.builder.finish();
  fuzz::require(show_all(sink.file.text) == sink.count);
  try {
    show_changed(sink.file.text, {data, size});
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
