#include "cli/responder.h"

#include <algorithm>
#include <utility>

#include "base/parallel.h"
#include "cli/console.h"
#include "cli/line_input.h"

namespace limn::cli {
namespace {

// Enough to outweigh handing them to a thread, and few enough for their answers to stay in cache.
constexpr size_t queries_per_reply = 128;

class Conversation {
 public:
  Conversation(Responder& responder, Sink& output) : responder_(responder), output_(output) {}

  void answer(std::span<const std::string_view> queries, bool are_lines) {
    if (queries.size() > queries_per_reply && !std::exchange(expects_many_, true)) {
      responder_.expect_many();
    }
    const auto produce = [&](size_t index, size_t slot) {
      const size_t end = std::min(queries.size(), (index + 1) * queries_per_reply);
      for (size_t i = index * queries_per_reply; i < end; ++i) {
        const size_t line_number = are_lines ? lines_before_ + i + 1 : 0;
        responder_.answer({.text = queries[i], .line_number = line_number}, replies_[slot]);
      }
    };
    const size_t count = (queries.size() + queries_per_reply - 1) / queries_per_reply;
    run_in_order(count, produce, [&](size_t slot) { send(replies_[slot]); });
    lines_before_ += queries.size();
  }

 private:
  void send(Reply& reply) {
    responder_.check_sound();
    output_.write(reply.text);
    for (const std::string& error : reply.errors) {
      print_error(error);
    }
    for (const Reply::Note& note : reply.notes) {
      print_note_once(note.subject, note.message);
    }
    reply.text.clear();
    reply.errors.clear();
    reply.notes.clear();
  }

  Responder& responder_;
  Sink& output_;
  std::vector<Reply> replies_{result_slot_count()};
  size_t lines_before_ = 0;
  bool expects_many_ = false;
};

}  // namespace

void respond(Responder& responder, std::span<const std::string> arguments, Sink& output) {
  Conversation conversation(responder, output);
  std::vector<std::string_view> queries(arguments.begin(), arguments.end());
  if (!queries.empty()) {
    conversation.answer(queries, /*are_lines=*/false);
    return;
  }
  LineInput input;
  while (input.next_batch(queries)) {
    conversation.answer(queries, /*are_lines=*/true);
  }
}

}  // namespace limn::cli
