#include <fmt/format.h>

#include "base/host/text.h"
#include "cli/arguments/summary_input.h"
#include "cli/terminal/verdict_text.h"
#include "protocol/json/port_json.h"

namespace limn::cli {
namespace {

using summary::loops::Parallel;
using summary::loops::Verdict;

class LoopsCommand final : public SummaryQuestion {
 protected:
  Usage own_usage() override {
    return {.name = "summary loops",
            .summary = "Say of each loop whether its iterations can run in parallel",
            .examples = "  limn summary loops model\n  limn summary loops model physics.f90",
            .parameters = {
                {.names = "SOURCE", .help = "Only the loops of this source", .target = &source_}}};
  }

  void answer() override {
    const std::vector<Verdict> verdicts = summary::loops::Verdicts(program()).survey(source_);
    if (!is_json()) {
      add_text(verdicts);
      return;
    }
    for (const Verdict& each : verdicts) {
      JsonWriter json(text());
      protocol::write_surveyed_loop(json.begin_object(), program(), each);
      json.end_object();
      text() += '\n';
    }
  }

 private:
  void add_text(std::span<const Verdict> verdicts) {
    std::vector<std::vector<std::string>> rows;
    std::array<size_t, 3> counts{};
    rows.reserve(verdicts.size());
    for (const Verdict& each : verdicts) {
      const Parallel parallel = each.judgement.parallel();
      ++counts[std::to_underlying(parallel)];
      rows.push_back({fmt::format("{}{}:{}", std::string(size_t{2} * each.depth, ' '),
                                  from_working_folder(each.line.path), each.line.number),
                      name_of(program().functions[each.code.function]),
                      std::string(summary::loops::name_of(parallel)),
                      describe_briefly(program(), each)});
    }
    add_section("", rows);
    text() += fmt::format("{}: {} parallel, {} not, {} unknown\n", counted(verdicts.size(), "loop"),
                          counts[0], counts[1], counts[2]);
  }

  std::string source_;
};

}  // namespace

std::unique_ptr<Command> make_summary_loops_command() {
  return std::make_unique<LoopsCommand>();
}

}  // namespace limn::cli
