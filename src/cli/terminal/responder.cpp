#include "cli/terminal/responder.h"

#include <algorithm>
#include <array>

#include "base/host/parallel.h"
#include "cli/terminal/console.h"
#include "cli/terminal/line_input.h"
#include "symbolize/prefetch.h"
#include "symbolize/query.h"

namespace limn::cli {
namespace {

// This many queries are worth handing to a thread, and their answers still fit in its cache.
constexpr size_t queries_per_reply = 128;

class Conversation {
 public:
  Conversation(Responder& responder, Sink& output) : responder_(responder), output_(output) {}

  void answer(std::span<const std::string_view> queries, bool are_lines) {
    responder_.binaries().check_none_overwritten();
    if (are_lines && lines_before_ == 0) {
      responder_.preview(queries);
    }
    const bool is_bulk = queries.size() > queries_per_reply && binary_ != nullptr;
    if (is_bulk) {
      binary_->read_ahead(symbolize::ReadAhead::Extent::everything);
    }
    const auto produce = [&](size_t index, size_t slot) {
      const size_t end = std::min(queries.size(), (index + 1) * queries_per_reply);
      Group group;
      for (size_t i = index * queries_per_reply; i < end; ++i) {
        if (is_bulk && i % group.size() == 0) {
          symbolize::prefetch(binary_->module(), queries.subspan(i), group);
        }
        const Responder::Query query{.text = queries[i],
                                     .line_number = are_lines ? lines_before_ + i + 1 : 0,
                                     .located = group[i % group.size()]};
        responder_.answer(query, replies_[slot]);
      }
    };
    const size_t count = (queries.size() + queries_per_reply - 1) / queries_per_reply;
    if (responder_.is_sequential()) {
      for (size_t index = 0; index < count; ++index) {
        produce(index, 0);
        send(replies_[0]);
      }
    } else {
      run_in_order(count, produce, [&](size_t slot) { send(replies_[slot]); });
    }
    lines_before_ += queries.size();
    if (count > 1) {
      responder_.binaries().check_none_overwritten();
    }
  }

  void pass_overlong(std::string_view piece) {
    responder_.take_overlong(piece, replies_[0]);
    send(replies_[0]);
  }

 private:
  using Group = std::array<symbolize::Located, symbolize::prefetch_group_size>;

  void send(Reply& reply) {
    if (binary_ != nullptr) {
      binary_->check_sound();
    }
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
  symbolize::Session* binary_ = responder_.only_binary();
  Sink& output_;
  std::vector<Reply> replies_{result_slot_count()};
  size_t lines_before_ = 0;
};

}  // namespace

void Responder::take_overlong(std::string_view /*piece*/, Reply& /*reply*/) {
  throw Error("standard input: a line is longer than 1 MiB; is this a list of addresses?");
}

void respond(Responder& responder, std::span<const std::string> arguments, Sink& output) {
  Conversation conversation(responder, output);
  std::vector<std::string_view> queries(arguments.begin(), arguments.end());
  if (!queries.empty()) {
    conversation.answer(queries, /*are_lines=*/false);
    return;
  }
  LineInput input;
  while (input.next_batch(queries)) {
    if (input.gave_a_piece()) {
      conversation.pass_overlong(queries[0]);
    } else {
      conversation.answer(queries, /*are_lines=*/true);
    }
  }
}

}  // namespace limn::cli
