// The page asks an export the same questions as it asks the server. Each answer links to those that
// go with it, so this file only says where to start, and in which order: what explains a failure
// first, and the rest while there is room.

#include "view/export.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "protocol/handler.h"
#include "query/outcome.h"
#include "query/waits/activity.h"
#include "view/answer_pack.h"
#include "view/left_out.h"
#include "view/opening.h"
#include "view/page.h"

namespace limn::view {
namespace {

using protocol::Request;

constexpr size_t room_for_notes = 2048;
constexpr size_t bytes_for_a_step = 2048;
constexpr size_t most_tiles = 1024;
constexpr size_t most_print_pages = 100;
constexpr size_t most_prints_with_steps = 16;
constexpr size_t most_exported_symbols = 64;
constexpr uint64_t most_grid_bytes = uint64_t{64} << 20;
constexpr size_t most_summaries = 500;
constexpr uint64_t most_profiled_steps = 20'000'000;
constexpr size_t most_timeline_sheets = 128;
constexpr size_t pages_in_a_batch = 16;

size_t count_pages(size_t count, size_t page_size) {
  return std::max<size_t>(1, (count + page_size - 1) / page_size);
}

class Exporter {
 public:
  Exporter(query::Session& session, AnswerPack& pack, uint64_t most_steps,
           FunctionRef<void(size_t)> on_progress)
      : session_(session), pack_(pack), most_steps_(most_steps), on_progress_(on_progress) {}

  void run() {
    const std::vector<Request> first_tiles = pack_.add_fully(Request("overview"));
    for (const Request& request : request_opening(session_)) {
      pack_.add(request);
    }
    if (session_.placement().has_grid()) {
      pack_.add(Request("tile").with("tile", query::first_tile(session_)));
    }
    if (!pack_.close_batch()) {
      throw Error(error_code::export_too_large, "the limit leaves no room for the first view");
    }
    add_grid();
    add_prints();
    add_key_steps(first_tiles);
    for (size_t kernel = 0; kernel < session_.kernels().size(); ++kernel) {
      add_kernel(kernel);
    }
    add_profiles();
    add_tiles();
    // Steps can fill any room, so the few summaries come before them.
    for (size_t kernel = 0; kernel < session_.kernels().size(); ++kernel) {
      add_summaries(kernel);
    }
    add_other_steps();
    for (size_t kernel = 0; kernel < session_.kernels().size(); ++kernel) {
      add_passes(kernel);
    }
    tallies_.add_shared(session_, pack_);
  }

  std::vector<std::string> left_out() {
    std::vector<std::string> notes = tallies_.notes();
    if (session_.find_run() != nullptr) {
      notes.emplace_back("memory before the end of the run");
      notes.emplace_back("the origins of registers, memory and most variables");
      notes.emplace_back("watches, and the parts of most variables");
    }
    return notes;
  }

 private:
  // Makes one batch with `add`, and returns whether it had room. A kind of answers ends at its
  // first batch that has none, but that of another kind may be smaller.
  template <typename Add>
  bool add_batch(const std::string& kind, Add add) {
    if (ended_kinds_.contains(kind)) {
      return false;
    }
    add();
    const bool fits = pack_.close_batch();
    if (!fits) {
      ended_kinds_.insert(kind);
    }
    on_progress_(pack_.text().size());
    return fits;
  }

  // Makes one batch, if it is allowed, and counts its items.
  template <typename Add>
  void add_counted(const std::string& what, uint64_t count, Add add, bool is_allowed = true) {
    tallies_.add(what, count, is_allowed && add_batch(what, add) ? count : 0);
  }

  void add_grid() {
    const auto add = [&] {
      for (const char* by : {"kernel", "state", "count"}) {
        pack_.add(Request("grid").with("by", by));
      }
      pack_.add(Request("waits"));
    };
    if (session_.placement().has_grid()) {
      add_counted("colourings of the grid", 3, add);
    }
  }

  size_t count_prints() {
    return session_.find_prints() != nullptr ? session_.prints().records.size() : 0;
  }

  void add_prints() {
    const size_t count = count_prints();
    for (size_t page = 0; page < count_pages(count, protocol::print_page_size); ++page) {
      const size_t own =
          std::min(protocol::print_page_size, count - (page * protocol::print_page_size));
      const auto add = [&] { pack_.add(Request("prints").with("page", page)); };
      add_counted("prints", own, add, page < most_print_pages);
    }
  }

  bool has_enough_steps() {
    return pack_.count_of("state") >= most_steps_ || ended_kinds_.contains("steps") ||
           pack_.is_out_of_time();
  }

  // Adds an answer, and then all that it leads to. A forced one goes in even when time is out.
  void follow(const Request& request, bool is_forced = false) {
    std::vector<Request> leads;
    if ((has_enough_steps() && !is_forced) ||
        !add_batch("steps", [&] { leads = pack_.add_fully(request); })) {
      return;
    }
    for (const Request& lead : leads) {
      follow(lead, is_forced);
    }
  }

  void add_key_steps(std::span<const Request> first_tiles) {
    for (const Request& tile : first_tiles) {
      follow(tile, /*is_forced=*/true);
    }
    if (session_.find_run() == nullptr) {
      return;
    }
    follow(Request("origin").with("nan", "first"));
    const size_t count = std::min(count_prints(), protocol::print_page_size);
    for (size_t index = 0; index < count && !has_enough_steps(); ++index) {
      const Request step = Request("print_step").with("print", index);
      index < most_prints_with_steps ? follow(step) : pack_.add(step);
    }
    pack_.close_batch();
  }

  // Adds the pages of both layouts that show the instructions from `first` up to `end`.
  void add_code(size_t kernel, size_t first, size_t end) {
    for (const Request& page : protocol::request_code(session_, kernel, {first, end})) {
      pack_.add(page);
    }
  }

  // The code and its sources take turns, so that a large program's first part has both. They start
  // from what the page opens on, and go round.
  void add_kernel(size_t kernel) {
    query::CodeIndex& index = session_.kernels()[kernel].index();
    const auto about = [&](const char* name) { return Request(name).with("kernel", kernel); };
    add_batch("kernels", [&] { pack_.add(about("kernel")); });
    constexpr size_t batch_size = pages_in_a_batch * protocol::code_page_size;
    const size_t batches = count_pages(index.instruction_count(), batch_size);
    const size_t files = index.files().size();
    const size_t first_batch =
        opening_ && opening_->kernel == kernel ? opening_->instruction / batch_size : 0;
    for (size_t turn = 0; turn < std::max(batches, files); ++turn) {
      if (turn < batches) {
        const size_t first = (first_batch + turn) % batches * batch_size;
        add_batch("instructions", [&] { add_code(kernel, first, first + batch_size); });
      }
      if (turn < files) {
        const Request source = about("source").with("file", (index.main_file() + turn) % files);
        add_batch("sources", [&] { pack_.add_fully(source.with("page", 0)); });
      }
      // A large program's names would leave no room for any code if they came first.
      if (turn == 0) {
        add_batch("names", [&] { pack_.add(about("names")); });
        add_batch("functions", [&] { pack_.add_fully(about("functions").with("page", 0)); });
      }
    }
  }

  // Reading a long trace would use up the time for steps, so its profile and timeline are left out.
  void add_profiles() {
    const query::Run* run = session_.find_run();
    if (run == nullptr) {
      return;
    }
    uint64_t steps = 0;
    for (const auto& [tile, entry] : run->store().tiles()) {
      steps += entry.step_count;
    }
    const auto add = [&] {
      pack_.add(Request("call_tree"));
      pack_.add(Request("profile").with("top", protocol::hottest_row_count));
      pack_.add(Request("traced_tiles"));
      pack_.add(Request("critical_path").with("brief", "true"));
    };
    add_counted("profiles", 1, add, steps <= most_profiled_steps);
    if (steps != 0 && pack_.has(Request("traced_tiles"))) {
      add_timeline(*run);
    }
  }

  // Returns whether all of the level's sheets had room below the size `end`.
  bool add_timeline_level(const query::Run& run, uint64_t level, size_t end) {
    const uint64_t length = query::TimeWindow::column_count << level;
    const size_t pages = count_pages(run.choose_tiles().size(), protocol::activity_page_size);
    const Range windows{query::start_time_of(run) / length, count_pages(run.end_time(), length)};
    for (size_t page = 0; page < pages; ++page) {
      for (uint64_t window = windows.begin; window < windows.end; ++window) {
        const Request sheet =
            Request("activity").with("level", level).with("page", page).with("window", window);
        const auto add = [&] {
          pack_.add(sheet);
          pack_.add(Request("path_marks", sheet.parameters()));
        };
        const bool has_room =
            pack_.count_of("activity") < most_timeline_sheets && pack_.text().size() < end;
        if (!has_room || !add_batch("timeline", add)) {
          return false;
        }
      }
    }
    return true;
  }

  // The levels go in from the whole run down, and may have a quarter of the room that is left.
  void add_timeline(const query::Run& run) {
    const size_t end = pack_.text().size() + ((pack_.room() - pack_.text().size()) / 4);
    for (uint64_t level = protocol::top_activity_level(run) + 1; level-- > 0;) {
      tallies_.add("levels of the timeline's zoom", 1, add_timeline_level(run, level, end) ? 1 : 0);
    }
  }

  // The whole grid's memory is the same from any tile, so the first one asks for it.
  void add_memory(query::TileId tile, query::TileId first) {
    const rundir::MemoryMap& map = session_.memory_map();
    const std::vector<size_t>& kernels = session_.placement().kernels_on(tile);
    if (kernels.empty() || kernels[0] >= map.size()) {
      return;
    }
    const auto add_matrix = [&](const Request& heat) {
      pack_.add(heat);
      pack_.add(Request("table", heat.parameters()).with("down", 0).with("across", 0));
    };
    for (const auto& symbol : map[kernels[0]].symbols | std::views::take(most_exported_symbols)) {
      const Request heat = Request("heat").with("symbol", symbol.name);
      add_matrix(heat.with("tile", tile).with("scope", "tile"));
      if (symbol.type.whole_size() * session_.placement().tiles.size() <= most_grid_bytes) {
        add_matrix(heat.with("tile", first).with("scope", "grid"));
        pack_.add(heat.with("tile", first).with("scope", "tiles"));
      }
    }
  }

  void add_tiles() {
    const query::Placement& placement = session_.placement();
    if (!placement.has_grid()) {
      return;
    }
    std::vector<query::TileId> tiles = {query::first_tile(session_)};
    for (uint32_t index = 0; index < placement.tiles.size() && tiles.size() < most_tiles; ++index) {
      if (placement.tile_at(index) != tiles[0]) {
        tiles.push_back(placement.tile_at(index));
      }
    }
    add_batch("tiles", [&] {
      for (const query::TileId tile : tiles) {
        pack_.add(Request("tile").with("tile", tile));
      }
    });
    if (session_.find_memory_map() == nullptr) {
      return;
    }
    // Memory may have half of what is left, since steps come after it.
    const size_t end = (pack_.text().size() + pack_.room()) / 2;
    tallies_.add("tiles' memory", placement.tiles.size() - tiles.size(), 0);
    for (const query::TileId tile : tiles) {
      const auto add = [&] { add_memory(tile, tiles[0]); };
      add_counted("tiles' memory", 1, add, pack_.text().size() < end);
    }
  }

  void add_step_page(query::TileId tile, uint64_t page) {
    const trace::TileTrace* trace = session_.find_trace(tile);
    if (trace != nullptr && page < count_pages(trace->step_count(), protocol::step_page_size) &&
        !has_enough_steps()) {
      add_batch("steps",
                [&] { pack_.add(Request("steps").with("tile", tile).with("page", page)); });
    }
  }

  // Goes outwards from the steps so far, and then through the other tiles.
  void add_other_steps() {
    if (session_.find_run() == nullptr) {
      return;
    }
    size_t done = 0;
    const auto spread = [&] {
      for (; done < pack_.step_pages().size(); ++done) {
        const Request page = pack_.step_pages()[done];
        add_step_page(page.tile(session_), page.number("page") - 1);
        add_step_page(page.tile(session_), page.number("page") + 1);
      }
    };
    spread();
    uint64_t all = 0;
    for (const auto& [tile, entry] : session_.run().store().tiles()) {
      add_step_page(tile, 0);
      spread();
      all += entry.step_count;
    }
    const char* what = pack_.is_out_of_time() ? "steps, for lack of time" : "steps";
    tallies_.add(what, all, pack_.count_of("state"));
  }

  void add_summaries(size_t kernel) {
    const Request ids = Request("function_ids").with("kernel", kernel);
    if (session_.kernels()[kernel].find_summary() == nullptr) {
      // The answer is the reason, which holds for all pages.
      add_batch("reasons", [&] { pack_.add(ids); });
      return;
    }
    const size_t count = session_.kernels()[kernel].index().instruction_count();
    const size_t before = pack_.count_of("relations");
    for (size_t first = 0; first < count; first += protocol::code_page_size) {
      const Request page = ids.with("page", first / protocol::code_page_size);
      if (pack_.count_of("relations") - before < most_summaries) {
        add_batch("summaries", [&] { pack_.add(page); });
      }
      const size_t own = std::min(protocol::code_page_size, count - first);
      tallies_.add("instructions' summaries", own, pack_.has(page) ? own : 0);
    }
  }

  void add_passes(size_t kernel) {
    for (size_t pass = 0; pass < session_.kernels()[kernel].ir_passes().size(); ++pass) {
      const Request ir = Request("ir").with("kernel", kernel).with("pass", pass);
      add_counted("IR passes", 1, [&] { pack_.add_fully(ir.with("page", 0)); });
    }
  }

  query::Session& session_;
  AnswerPack& pack_;
  uint64_t most_steps_;
  FunctionRef<void(size_t)> on_progress_;
  std::optional<query::CodePlace> opening_ = find_opening(session_);
  std::set<std::string> ended_kinds_;
  Tallies tallies_;
};

}  // namespace

ExportedPage export_page(query::Session& session, protocol::HintFor hint_for, size_t limit,
                         FunctionRef<void(size_t size)> on_progress) {
  const size_t overhead = export_html({}, "").size() + room_for_notes;
  AnswerPack pack(session, hint_for, limit - std::min(limit, overhead));
  Exporter exporter(session, pack, limit / bytes_for_a_step, on_progress);
  exporter.run();
  ExportedPage page{.left_out = exporter.left_out()};
  page.html = export_html(page.left_out, pack.text());
  return page;
}

}  // namespace limn::view
