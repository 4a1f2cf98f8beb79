#pragma once

#include <span>
#include <string>
#include <string_view>

#include "cli/terminal/answer_format.h"
#include "cli/terminal/responder.h"
#include "symbolize/process/backtrace_targets.h"
#include "symbolize/process/markup.h"

namespace limn::cli {

// This class copies a log for `limn symbolize --trace`, with its frames resolved. A frame that
// stays unknown is copied like any other text. It must get the lines in order.
class LogFilter {
 public:
  LogFilter(const AnswerFormat& format, std::span<const std::string> paths, std::string root,
            symbolize::BinaryCache& binaries)
      : format_(format), targets_(paths, std::move(root), binaries) {}

  // Returns whether the line has a frame or markup, in a form that is not also a query.
  static bool shows_a_log(std::string_view line);

  void filter(std::string_view coloured, Reply& reply);

  // Takes the start or the middle of a line that is too long to be held.
  void copy_piece(std::string_view piece, Reply& reply) const;

 private:
  symbolize::Target resolve(const symbolize::BacktraceLine& line, symbolize::Frames& frames,
                            Reply& reply);
  bool filter_frame(std::string_view text, Reply& reply);
  void filter_markup(std::string_view text, Reply& reply);
  void read_context(const symbolize::MarkupElement& element, Reply& reply);
  std::string replacement_for(const symbolize::MarkupElement& element, Reply& reply);
  std::string describe_address(const symbolize::MarkupElement& element, Reply& reply);

  const AnswerFormat& format_;
  symbolize::BacktraceTargets targets_;
  symbolize::MarkupContext context_;
  Arena arena_;
};

}  // namespace limn::cli
