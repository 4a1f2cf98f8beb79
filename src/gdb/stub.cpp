// The packets are those of gdb's manual, in "Remote Protocol". An empty reply says that a packet is
// not supported, and one that starts with `E` that it has failed.

#include "gdb/stub.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/core/numbers.h"
#include "base/host/text.h"
#include "gdb/debuggee.h"
#include "gdb/description.h"
#include "query/inquiry.h"

namespace limn::gdb {
namespace {

using query::Direction;
using query::TileId;

// Where gdb expects hex digits, it takes an error for them unless that has this form.
constexpr const char* plain_error = "E01";

// What is left of a packet. Its calls throw `Error` if that is not what they expect.
class Fields {
 public:
  explicit Fields(std::string_view text) : rest_(text) {}

  std::string_view rest() const { return rest_; }

  bool take(std::string_view prefix) {
    const bool is_there = rest_.starts_with(prefix);
    rest_.remove_prefix(is_there ? prefix.size() : 0);
    return is_there;
  }

  // Takes a number and then `end`. Without an end, the packet must be over.
  uint64_t number(std::string_view end = "") {
    const uint64_t value = leading_number();
    if (end.empty() ? !rest_.empty() : !take(end)) {
      refuse();
    }
    return value;
  }

  uint64_t leading_number() {
    const size_t size = std::min(rest_.find_first_not_of("0123456789abcdefABCDEF"), rest_.size());
    const std::optional<uint64_t> value = parse_hex(rest_.substr(0, size));
    if (!value) {
      refuse();
    }
    rest_.remove_prefix(size);
    return *value;
  }

  [[noreturn]] static void refuse() {
    throw Error(error_code::wrong_usage, "the packet is malformed");
  }

 private:
  std::string_view rest_;
};

class Stub {
 public:
  Stub(query::Timeline& timeline, Connection& connection, const Console& console)
      : timeline_(timeline), connection_(connection), console_(console) {}

  void serve() {
    while (const std::optional<std::string> packet = connection_.receive()) {
      if (*packet == "k") {
        return;
      }
      const bool ends = packet->starts_with('D') || packet->starts_with("vKill");
      connection_.send(ends ? "OK" : answer_or_refuse(*packet));
      if (ends) {
        return;
      }
      if (*packet == "QStartNoAckMode") {
        connection_.stop_acknowledging();
      }
    }
  }

 private:
  std::string answer_or_refuse(std::string_view packet) {
    try {
      return answer(Fields(packet));
    } catch (const Error& error) {
      // gdb shows the text of few replies, and a damaged trace is to be heard of.
      if (error.code != error_code::wrong_usage) {
        console_.tell(error.what());
      }
      return packet.starts_with('m') ? plain_error : "E." + printable(error.message);
    }
  }

  std::string answer(Fields packet) {
    if (packet.take("q")) {
      return answer_query(packet);
    }
    if (packet.take("vCont?")) {
      return "vCont;c;C;s;S;r";
    }
    if (packet.take("vCont")) {
      return resume_by_actions(packet);
    }
    if (packet.rest() == "QStartNoAckMode") {
      return "OK";
    }
    const char letter = packet.rest().empty() ? '\0' : packet.rest()[0];
    packet.take({&letter, 1});
    switch (letter) {
      case '?':
        return stop_reply({.tile = timeline_.tile()});
      case 'g':
        return describe_registers(
            target_, timeline_, chosen_,
            {.moved_thread = thread_of(moved_.value_or(chosen_)), .steps_exactly = steps_exactly_});
      case 'm':
        return read_memory(packet);
      case 'H':
        return choose_thread(packet);
      case 'T':
        take_thread(packet);
        return "OK";
      case 'Z':
      case 'z':
        return set_trigger(packet, /*is_set=*/letter == 'Z');
      case 'b':
        return packet.rest() == "c" || packet.rest() == "s"
                   ? resume(packet.rest()[0], Direction::backward)
                   : "";
      case 'C':
      case 'S':
        packet.number();
        return resume(letter == 'C' ? 'c' : 's', Direction::forward);
      case 'c':
      case 's':
        return packet.rest().empty() ? resume(letter, Direction::forward) : refuse_write();
      case 'G':
      case 'M':
        return refuse_write();
      case 'P':
        return set_register(packet);
      default:
        return "";
    }
  }

  static std::string refuse_write() {
    throw Error("a trace has happened already, so its registers and its memory cannot be changed");
  }

  std::string set_register(Fields packet) {
    if (packet.number("=") != number_of_exactness_register(target_)) {
      return refuse_write();
    }
    steps_exactly_ = packet.number() != 0;
    return "OK";
  }

  std::string answer_query(Fields packet) {
    if (packet.take("Supported")) {
      return fmt::format(
          "PacketSize={:x};QStartNoAckMode+;qXfer:features:read+;qXfer:threads:read+;swbreak+;"
          "vContSupported+;ReverseContinue+;ReverseStep+",
          max_packet_size);
    }
    if (packet.take("Xfer:features:read:target.xml:")) {
      return piece_of(describe_target(target_), packet);
    }
    if (packet.take("Xfer:threads:read::")) {
      return piece_of(threads_, packet);
    }
    if (packet.take("Xfer:features:") || packet.take("Xfer:threads:")) {
      Fields::refuse();
    }
    if (packet.take("Rcmd,")) {
      return monitor(packet.rest());
    }
    if (packet.rest() == "Offsets") {
      const Address offset = timeline_.session().run().program_of(chosen_).load_offset;
      return offset != 0 ? fmt::format("Text={0:x};Data={0:x};Bss={0:x}", offset) : "";
    }
    if (packet.rest() == "C") {
      return fmt::format("QC{:x}", thread_of(timeline_.tile()));
    }
    return packet.take("Attached") ? "1" : "";
  }

  static std::string piece_of(std::string_view text, Fields packet) {
    const uint64_t offset = std::min<uint64_t>(packet.number(","), text.size());
    const std::string_view piece =
        text.substr(offset, std::min<uint64_t>(packet.number(), max_packet_size));
    return (offset + piece.size() == text.size() ? "l" : "m") + std::string(piece);
  }

  uint64_t thread_of(TileId tile) const {
    return 1 + (std::ranges::lower_bound(timeline_.tiles(), tile) - timeline_.tiles().begin());
  }

  // Returns nothing for any thread, or for all.
  std::optional<TileId> take_thread(Fields& packet) const {
    const uint64_t thread = packet.take("-1") ? 0 : packet.leading_number();
    if (thread > timeline_.tiles().size()) {
      throw Error(error_code::wrong_usage, "there is no such thread");
    }
    return thread != 0 ? std::optional(timeline_.tiles()[thread - 1]) : std::nullopt;
  }

  std::string choose_thread(Fields packet) {
    if (packet.take("g")) {
      chosen_ = take_thread(packet).value_or(chosen_);
    } else if (packet.take("c")) {
      resumed_ = take_thread(packet);
    } else {
      Fields::refuse();
    }
    return "OK";
  }

  // A reply may be shorter than what was asked for, so it ends at the first unknown byte.
  std::string read_memory(Fields packet) {
    const Address start = packet.number(",");
    const Range range =
        query::range_at(start, std::min<uint64_t>(packet.number(), max_packet_size / 2));
    const query::KnownBytes known = timeline_.read(chosen_, range);
    const size_t size = known.is_known.empty()
                            ? known.bytes.size()
                            : std::ranges::find(known.is_known, 0) - known.is_known.begin();
    return size != 0 ? hex_of(std::span(known.bytes).first(size)) : plain_error;
  }

  std::string set_trigger(Fields packet, bool is_set) {
    constexpr uint64_t first_watch_type = 2;
    constexpr uint64_t last_type = 4;
    const uint64_t type = packet.number(",");
    const Address address = packet.number(",");
    const Range range = query::range_at(address, packet.number());
    if (type > last_type) {
      return "";
    }
    const auto kind = static_cast<query::Watch::Kind>(type - first_watch_type);
    if (type < first_watch_type) {
      debuggee_.set_breakpoint(address, is_set);
    } else if (is_set) {
      debuggee_.add_watch({.range = range, .kind = kind, .tile = chosen_});
    } else {
      debuggee_.remove_watch({.range = range, .kind = kind});
    }
    return "OK";
  }

  std::string stop_reply(const Halt& halt) {
    chosen_ = halt.tile;
    moved_.reset();
    return fmt::format("T{:02x}{}thread:{:x};", std::to_underlying(halt.signal), halt.reason,
                       thread_of(halt.tile));
  }

  // gdb waits for a stop whatever happens. `tile` is one that it has resumed.
  std::string move(TileId tile, FunctionRef<Halt()> go) {
    Halt halt{.tile = tile, .signal = Signal::interrupt};
    try {
      const query::Inquiry inquiry(
          [&](uint64_t /*steps*/) { return !connection_.is_interrupted(); });
      halt = go();
    } catch (const Error& error) {
      halt.message = error.code != error_code::cancelled ? error.what() : "";
    }
    connection_.show(halt.message.empty() ? "" : "limn: " + printable(halt.message) + "\n");
    return stop_reply(halt);
  }

  std::string resume(char action, Direction direction) {
    const TileId tile = resumed_.value_or(chosen_);
    return move(tile, [&] {
      if (action == 'c') {
        return debuggee_.resume(direction, resumed_);
      }
      return direction == Direction::backward && !steps_exactly_
                 ? debuggee_.step_back_for_unwinding(tile)
                 : debuggee_.step(tile, direction);
    });
  }

  // gdb names one thread first, and then perhaps says that all others go on. They do so anyway.
  std::string resume_by_actions(Fields packet) {
    const std::string_view action = packet.rest().substr(0, 2);
    const bool is_step = action == ";s" || action == ";S";
    std::optional<Range> code;
    if (packet.take(";r")) {
      const Address start = packet.number(",");
      code = {start, packet.leading_number()};
    } else if (packet.take(";S") || packet.take(";C")) {
      packet.leading_number();  // A signal cannot be delivered.
    } else if (!packet.take(";s") && !packet.take(";c")) {
      Fields::refuse();
    }
    const std::optional<TileId> named = packet.take(":") ? take_thread(packet) : std::nullopt;
    if (!packet.rest().empty() && !packet.rest().starts_with(";c")) {
      Fields::refuse();
    }
    const TileId tile = named.value_or(chosen_);
    return move(tile, [&] {
      if (code || is_step) {
        return code ? debuggee_.step_within(tile, *code) : debuggee_.step(tile, Direction::forward);
      }
      return debuggee_.resume(Direction::forward, packet.rest().empty() ? named : std::nullopt);
    });
  }

  std::string monitor(std::string_view digits) {
    const std::optional<std::string> command = text_of_hex(digits);
    if (!command) {
      Fields::refuse();
    }
    const std::pair before(timeline_.tile(), timeline_.step_of(timeline_.tile()));
    try {
      const query::Inquiry inquiry(
          [&](uint64_t /*steps*/) { return !connection_.is_interrupted(); });
      connection_.show(console_.monitor(*command, chosen_));
    } catch (const Error& error) {
      connection_.show("limn: " + printable(error.what()) + "\n");
    }
    const bool has_moved =
        before != std::pair(timeline_.tile(), timeline_.step_of(timeline_.tile()));
    moved_ = has_moved ? std::optional(timeline_.tile()) : std::nullopt;
    return "OK";
  }

  query::Timeline& timeline_;
  Connection& connection_;
  const Console& console_;
  arch::GdbTarget target_ = target_of(timeline_.session().run());
  std::string threads_ = describe_threads(timeline_.tiles());
  Debuggee debuggee_{timeline_, target_};
  TileId chosen_ = timeline_.tile();  // Its registers and its memory are read.
  std::optional<TileId> resumed_;     // Without one, all are.
  bool steps_exactly_ = false;
  std::optional<TileId> moved_;  // The latest monitor's command has gone to it.
};

}  // namespace

void serve(query::Timeline& timeline, Connection& connection, const Console& console) {
  Stub(timeline, connection, console).serve();
}

}  // namespace limn::gdb
