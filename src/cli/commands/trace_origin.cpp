#include <algorithm>
#include <array>

#include "base/host/text.h"
#include "cli/arguments/option_values.h"
#include "cli/arguments/query_values.h"
#include "cli/arguments/trace_input.h"
#include "cli/terminal/console.h"
#include "cli/terminal/origin_text.h"
#include "cli/terminal/question_progress.h"
#include "protocol/json/step_json.h"
#include "protocol/json/value_json.h"
#include "query/prints/print_steps.h"
#include "query/values/findings.h"

namespace limn::cli {
namespace {

std::string origin_as_json(const query::Run& run, const query::Origin& origin,
                           const std::optional<query::ValueNode>& tree) {
  std::string text;
  JsonWriter json(text);
  protocol::StepWriter(json.begin_object(), run.catalog()).write_origin(origin.hops, origin.ending);
  if (tree) {
    protocol::write_tree(json.key("tree"), run, *tree);
  }
  protocol::write_ending(json, run);
  json.end_object();
  return text + '\n';
}

class TraceOriginCommand final : public Command {
 public:
  Usage usage() override {
    Usage usage{
        .name = "trace origin",
        .summary = "Follow a value back to the instruction that made it",
        .examples =
            "  limn trace origin out --first-nan --tile 3,0\n"
            "  limn trace origin out --tile 2,3 --step 1000 --register a0\n"
            "  limn trace origin out --tile 1,0 --address 'c[1][2]' --depth 2",
        .parameters = {
            {.names = "--register",
             .value_name = "NAME",
             .help = "The value that this register has, or a lane such as xmm0[2]",
             .target = &register_},
            {.names = "--address",
             .value_name = "PLACE",
             .help = "The value at an address, or of an expression such as c[1][2] or p->heat",
             .target = &address_},
            {.names = "--print",
             .value_name = "N[,I]",
             .help = "Value I of the record that `limn print --nth N` shows",
             .target = &print_},
            {.names = "--first-nan",
             .help = "The first NaN on the tiles, or else the first infinity",
             .target = &finds_nan_},
            {.names = "--nth",
             .value_name = "N",
             .help = "With --first-nan, pass over N places that make one",
             .target = &nth_},
            {.names = "--depth",
             .value_name = "N",
             .help = "Show the formula that made the value, for N levels of variables",
             .target = &depth_},
            {.names = "--terms",
             .value_name = "N",
             .help = "With --depth, show N terms of a loop's sum; 3 by default",
             .target = &terms_},
            {.names = "--json", .help = "Write one JSON object", .target = &is_json_},
        }};
    input_.add_to(usage);
    input_.add_step_to(usage);
    return usage;
  }

  void run() override {
    if (std::ranges::count(
            std::array{finds_nan_, !register_.empty(), !address_.empty(), !print_.empty()}, true) !=
        1) {
      throw usage_error("give one of --register, --address, --print and --first-nan");
    }
    if (finds_nan_ && input_.has_step()) {
      throw usage_error("--first-nan finds its own step");
    }
    if (!print_.empty() && (input_.has_step() || input_.has_tiles())) {
      throw usage_error("--print finds its own tile and step");
    }
    if ((!nth_.empty() && !finds_nan_) || (!terms_.empty() && depth_.empty())) {
      throw usage_error(nth_.empty() ? "--terms goes with --depth" : "--nth goes with --first-nan");
    }
    query::TreeLimits limits;
    limits.depth = depth_.empty() ? limits.depth : parse_count("--depth", depth_);
    limits.terms = terms_.empty() ? limits.terms : parse_count("--terms", terms_);
    query::Session& session = input_.open();
    const query::Run& run = session.run();
    const query::NonFiniteFinding found = with_progress([&] { return follow(session); });
    std::optional<query::ValueNode> tree;
    if (!depth_.empty() && found.value) {
      tree = with_progress([&] { return query::tree_of(session, *found.value, limits); });
    }
    Output output;
    if (is_json_) {
      output.write(origin_as_json(run, found.origin, tree));
    } else {
      output.write(tree ? tree_as_text(run, *tree, palette_for(output))
                        : origin_as_text(run, found.origin, palette_for(output)));
    }
  }

 private:
  query::NonFiniteFinding follow(query::Session& session) {
    if (finds_nan_) {
      return query::find_non_finite(session.run(), input_.tiles(),
                                    nth_.empty() ? 0 : parse_count("--nth", nth_));
    }
    const query::AskedValue asked = find_value(session);
    const bool needs_hops = depth_.empty() || is_json_;
    return {.origin = needs_hops ? query::origin_of(session.run(), asked) : query::Origin(),
            .value = asked};
  }

  query::AskedValue find_value(query::Session& session) {
    if (!print_.empty()) {
      return find_printed(session);
    }
    const query::TileState state = input_.state();
    if (!register_.empty()) {
      return query::value_in_register(session.run(), state.step.moment(), trimmed(register_));
    }
    return query::value_at_place(session, state, parse_named_address("--address", address_));
  }

  query::AskedValue find_printed(query::Session& session) const {
    const size_t comma = print_.find(',');
    const uint64_t number = parse_count("--print", print_.substr(0, comma));
    const auto value = comma != std::string::npos
                           ? std::optional(parse_count("--print", print_.substr(comma + 1)))
                           : std::nullopt;
    return query::value_of_print(session, query::print_numbered(session, number), value);
  }

  TraceInput input_;
  std::string register_;
  std::string address_;
  std::string print_;
  std::string nth_;
  std::string depth_;
  std::string terms_;
  bool finds_nan_ = false;
  bool is_json_ = false;
};

}  // namespace

std::unique_ptr<Command> make_trace_origin_command() {
  return std::make_unique<TraceOriginCommand>();
}

}  // namespace limn::cli
