#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/host/text.h"
#include "cli/arguments/option_values.h"
#include "cli/arguments/trace_input.h"
#include "cli/terminal/console.h"
#include "cli/terminal/question_progress.h"
#include "cli/terminal/table_text.h"
#include "cli/terminal/wait_text.h"
#include "protocol/json/trace_json.h"

namespace limn::cli {
namespace {

using query::Profile;
using query::ProfileRow;
using Cells = std::vector<std::string>;

constexpr size_t usual_rows = 10;
constexpr size_t longest_quote = 60;

std::string name_of(std::string_view function) {
  return function.empty() ? "??" : std::string(function);
}

// Says how one of the profile's lists is shown.
struct View {
  protocol::ProfileTable table;
  uint64_t ProfileRow::* count;
  Cells headings;
  Cells (*cells_of)(const ProfileRow&);
};

std::array<View, 4> views() {
  return {{
      {protocol::profile_tables[0],
       &ProfileRow::count,
       {"tile"},
       [](const ProfileRow& row) { return Cells{row.tile.rect().describe()}; }},
      {protocol::profile_tables[1],
       &ProfileRow::count,
       {">own", "function, with what is inlined into it"},
       [](const ProfileRow& row) {
         return Cells{fmt::to_string(row.own_count), name_of(row.place.function)};
       }},
      {protocol::profile_tables[2],
       &ProfileRow::own_count,
       {"line", "function", "source"},
       [](const ProfileRow& row) {
         return Cells{line_of(row.place), name_of(row.place.function),
                      std::string(row.text.substr(0, longest_quote))};
       }},
      {protocol::profile_tables[3],
       &ProfileRow::count,
       {"inlined call of", "at", "in"},
       [](const ProfileRow& row) {
         return Cells{name_of(row.callee), line_of(row.place), name_of(row.place.function)};
       }},
  }};
}

std::string as_table(const View& view, std::span<const ProfileRow> rows, uint64_t total,
                     const Palette& palette) {
  Cells headings = {">instructions", ">share"};
  headings.insert(headings.end(), view.headings.begin(), view.headings.end());
  TableText table(headings);
  for (const ProfileRow& row : rows) {
    const uint64_t count = row.*view.count;
    Cells cells = {fmt::to_string(count), share_of(count, total)};
    std::ranges::move(view.cells_of(row), std::back_inserter(cells));
    table.add(std::move(cells));
  }
  return table.text(palette);
}

std::string as_json(const View& view, std::span<const ProfileRow> rows) {
  std::string text;
  for (const ProfileRow& row : rows) {
    JsonWriter json(text);
    protocol::write_profile_row(json, view.table, row);
    text += '\n';
  }
  return text;
}

class TraceProfileCommand final : public Command {
 public:
  Usage usage() override {
    Usage usage{
        .name = "trace profile",
        .summary = "Count instructions by tile, function, line and inlined call",
        .examples =
            "  limn trace profile out\n  limn trace profile out --tile 2,3 --by line --top 30",
        .parameters = {
            {.names = "--by",
             .value_name = "tile|function|line|inlined|wait",
             .help = "Only this table; `wait` is who waits for whom",
             .target = &by_,
             .choices = {"tile", "function", "line", "inlined", "wait"}},
            {.names = "--top",
             .value_name = "N",
             .help = "The rows of each table: 10, or all with --by or --json",
             .target = &top_},
            {.names = "--json", .help = "Write one JSON object for each row", .target = &is_json_},
        }};
    input_.add_to(usage);
    return usage;
  }

  void run() override {
    const size_t usual = is_json_ || !by_.empty() ? SIZE_MAX : usual_rows;
    const size_t most = top_.empty() ? usual : parse_count("--top", top_);
    query::Run& run = input_.open().run();
    if (by_ == "wait") {
      show_waits(run, most);
      return;
    }
    const Profile profile = with_progress([&] { return query::profile_of(run, input_.tiles()); });
    Output output;
    if (!is_json_) {
      output.write(counted(profile.total, "instruction") + " on " +
                   counted(profile.tiles.size(), "tile") + "\n");
    }
    for (const View& view : views()) {
      const std::span<const ProfileRow> all = profile.*view.table.rows;
      const std::span<const ProfileRow> rows = all.first(std::min(all.size(), most));
      if (rows.empty() || (!by_.empty() && by_ != view.table.name)) {
        continue;
      }
      output.write(is_json_ ? as_json(view, rows)
                            : "\n" + as_table(view, rows, profile.total, palette_for(output)));
      if (!is_json_ && rows.size() < all.size()) {
        output.write(fmt::format("and {} more\n", all.size() - rows.size()));
      }
    }
  }

 private:
  void show_waits(const query::Run& run, size_t most) {
    const query::WaitProfile waits =
        with_progress([&] { return query::profile_waits(run, input_.tiles()); });
    Output output;
    if (!is_json_) {
      output.write(waits_as_text(waits, most, palette_for(output)));
      return;
    }
    for (const query::WaitRow& row :
         std::span(waits.rows).first(std::min(waits.rows.size(), most))) {
      std::string text;
      JsonWriter json(text);
      protocol::write_wait_row(json, row);
      output.write(text + '\n');
    }
  }

  TraceInput input_;
  std::string by_;
  std::string top_;
  bool is_json_ = false;
};

}  // namespace

std::unique_ptr<Command> make_trace_profile_command() {
  return std::make_unique<TraceProfileCommand>();
}

}  // namespace limn::cli
