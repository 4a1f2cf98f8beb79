#pragma once

#include <chrono>
#include <set>

#include "view/answer_pack.h"

namespace limn::view {

// Chooses the steps that an exported page has. A page of steps goes in with all that can be asked
// about them: their states, moves, operands' origins and code.
class StepExporter {
 public:
  // `on_page` adds what else a page of that tile's steps needs, to the open batch.
  StepExporter(Subject& subject, AnswerPack& pack, uint64_t most_steps,
               std::function<void(TileId, std::span<const query::KeptStep>)> on_page)
      : subject_(subject), pack_(pack), most_steps_(most_steps), on_page_(std::move(on_page)) {}

  // One that the page opens on. It goes in even when there is no more time.
  void add_ending(TileId tile, uint64_t step);

  // A step that matters, and those that an origin goes through.
  void add_step(TileId tile, uint64_t step);
  void add_origin(const Request& request);

  // Goes outwards from the steps so far, then through the other tiles, until a limit is reached.
  void add_more();

  bool is_spent() const;
  bool is_out_of_time() const;
  uint64_t step_count() const { return step_count_; }

 private:
  using Page = std::pair<TileId, uint64_t>;

  void add_page(Page page, bool is_forced = false);
  void add_questions(const query::KeptStep& kept);

  Subject& subject_;
  AnswerPack& pack_;
  uint64_t most_steps_;
  std::function<void(TileId, std::span<const query::KeptStep>)> on_page_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::set<Page> tried_;
  std::vector<Page> pages_;  // In the order in which they came.
  uint64_t step_count_ = 0;
};

}  // namespace limn::view
