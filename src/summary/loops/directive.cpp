#include "summary/loops/directive.h"

#include <fmt/format.h>

#include <filesystem>
#include <ranges>

#include "base/host/error.h"
#include "base/host/text.h"

namespace limn::summary::loops {
namespace {

// Fixed form ends at this column, and free form is as well kept within it.
constexpr size_t widest_line = 72;

enum class Standard : uint8_t { openacc, openmp };
enum class Form : uint8_t { c, free, fixed };

Form form_of(const Program& program, const Verdict& verdict) {
  const ProgramFunction& function = program.functions[verdict.code.function];
  if (!program.is_fortran(function)) {
    return Form::c;
  }
  const std::string extension =
      lower_case(std::filesystem::path(program.files[function.file].source).extension().string());
  const bool is_fixed =
      extension == ".f" || extension == ".for" || extension == ".ftn" || extension == ".fpp";
  return is_fixed ? Form::fixed : Form::free;
}

// `start` has the parenthesis.
void add_clause(std::vector<std::string>& clauses, const std::string& start,
                const std::vector<std::string>& names) {
  if (!names.empty()) {
    clauses.push_back(start + joined(names, ", ") + ")");
  }
}

// Gathers a directive's words, and breaks its lines between them.
class DirectiveText {
 public:
  DirectiveText(Form form, Standard standard)
      : form_(form),
        sentinel_(fmt::format("{}{}", form == Form::c ? "#pragma " : "!$",
                              standard == Standard::openacc ? "acc" : "omp")),
        text_(sentinel_) {}

  void add(std::string_view words) {
    for (const auto word : std::views::split(words, ' ')) {
      const size_t column = text_.size() - (text_.rfind('\n') + 1);
      if (form_ != Form::c && column + word.size() + std::string_view("  &").size() > widest_line) {
        text_.append(form_ == Form::free ? " &\n" : "\n").append(sentinel_).append("&");
      }
      text_.append(" ").append(std::string_view(word));
    }
  }

  const std::string& text() const { return text_; }

 private:
  Form form_;
  std::string sentinel_;
  std::string text_;
};

std::string reason_for_none(const Verdict& verdict, Form form, Standard standard) {
  if (verdict.judgement.parallel() != Parallel::yes) {
    return "the loop is not shown to be parallel";
  }
  if (standard == Standard::openacc && !verdict.clauses.last_privates.empty()) {
    return fmt::format(
        "OpenACC has no lastprivate, which the value of {} after the loop needs; use a local "
        "variable in the loop, or OpenMP",
        joined(verdict.clauses.last_privates, ", "));
  }
  const bool has_copies = !verdict.clauses.privates.empty() || !verdict.clauses.reductions.empty();
  if (verdict.clauses.keeps_last_pointer) {
    return "a pointer that is read after the loop would have an address on the device";
  }
  const bool takes_region = standard == Standard::openacc && !has_copies;
  if (verdict.construct == Verdict::Construct::none && form != Form::c && takes_region) {
    return "it is a part of a statement or a construct that a region cannot enclose as it is";
  }
  if (verdict.construct == Verdict::Construct::none ||
      (verdict.construct == Verdict::Construct::region && !takes_region)) {
    return fmt::format(
        "the directive needs a `{}` loop that starts one index and compares it with its limit",
        form == Form::c ? "for" : "do");
  }
  return "";
}

std::vector<std::string> data_clauses_of(const Clauses& clauses, Standard standard) {
  using enum Transfer::Direction;
  const bool is_acc = standard == Standard::openacc;
  std::vector<std::string> copied = clauses.texts_of(both);
  // Before OpenMP 5, a reduction is not copied back from a target region unless it is mapped.
  if (!is_acc) {
    for (const auto& [operation, names] : clauses.reductions) {
      copied.insert(copied.end(), names.begin(), names.end());
    }
  }
  std::vector<std::string> all;
  add_clause(all, is_acc ? "copyin(" : "map(to: ", clauses.texts_of(in));
  add_clause(all, is_acc ? "copyout(" : "map(from: ", clauses.texts_of(out));
  add_clause(all, is_acc ? "copy(" : "map(tofrom: ", copied);
  return all;
}

// In Fortran, OpenACC does not let one directive have both a structure and its components. So a
// deep copy takes a data region for each level. Returns their clauses, and leaves the rest in
// `clauses`.
std::vector<Clauses> take_deep_copies(Clauses& clauses) {
  std::vector<Clauses> levels;
  const auto add = [&](size_t level, const std::string& text, Transfer::Direction direction) {
    levels.resize(std::max(levels.size(), level + 1));
    std::vector<Transfer>& transfers = levels[level].transfers;
    const auto same = std::ranges::find(transfers, text, &Transfer::text);
    if (same == transfers.end()) {
      transfers.push_back({.direction = direction, .text = text});
    } else if (direction != same->direction) {
      same->direction = Transfer::Direction::both;
    }
  };
  for (const Transfer& each : clauses.transfers) {
    for (size_t level = 0; level < each.holders.size(); ++level) {
      const bool is_changed = each.is_within_holder && level + 1 == each.holders.size() &&
                              each.direction != Transfer::Direction::in;
      add(level, each.holders[level],
          is_changed ? Transfer::Direction::both : Transfer::Direction::in);
    }
    if (!each.holders.empty() && !each.is_within_holder) {
      add(each.holders.size(), each.text, each.direction);
    }
  }
  std::erase_if(clauses.transfers, [](const Transfer& each) { return !each.holders.empty(); });
  return levels;
}

Directive write_directive(const Program& program, const Verdict& verdict, Standard standard) {
  const Form form = form_of(program, verdict);
  if (std::string reason = reason_for_none(verdict, form, standard); !reason.empty()) {
    return {.needs = {std::move(reason)}};
  }
  Clauses clauses = verdict.clauses;
  const bool is_acc = standard == Standard::openacc;
  DirectiveText text(form, standard);
  DirectiveText routine = text;
  routine.add(is_acc ? "routine seq" : "declare target");
  Directive directive{.routine = routine.text(),
                      .declaration = is_acc ? "declare create" : "declare target",
                      .needs = clauses.needs};
  std::vector<std::string> above;
  std::vector<std::string> below;
  for (const Clauses& level :
       is_acc&& form != Form::c ? take_deep_copies(clauses) : std::vector<Clauses>()) {
    DirectiveText region = text;
    region.add("data " + joined(data_clauses_of(level, standard), " "));
    above.push_back(region.text());
    below.push_back(text.text() + " end data");
  }
  if (verdict.construct == Verdict::Construct::region) {
    below.insert(below.begin(), text.text() + " end kernels");
    text.add("kernels");
  } else if (is_acc) {
    text.add("parallel loop");
  } else {
    text.add(form == Form::c ? "target teams distribute parallel for"
                             : "target teams distribute parallel do");
  }
  for (const std::string& clause : scoping_clauses_of(clauses)) {
    text.add(clause);
  }
  for (const std::string& clause : data_clauses_of(clauses, standard)) {
    text.add(clause);
  }
  above.push_back(text.text());
  directive.above = joined(above, "\n");
  directive.below = joined(below, "\n");
  return directive;
}

}  // namespace

std::vector<std::string> scoping_clauses_of(const Clauses& clauses) {
  std::vector<std::string> all;
  if (clauses.collapse > 1) {
    all.push_back(fmt::format("collapse({})", clauses.collapse));
  }
  add_clause(all, "private(", clauses.privates);
  add_clause(all, "lastprivate(", clauses.last_privates);
  for (const auto& [operation, names] : clauses.reductions) {
    add_clause(all, "reduction(" + operation + ":", names);
  }
  return all;
}

LoopPort plan_port(Verdicts& verdicts, Code code, std::string_view standard) {
  if (standard != "openacc" && standard != "openmp" && !standard.empty()) {
    throw Error(fmt::format("a directive is for 'openacc' or 'openmp', not '{}'", standard));
  }
  if (code.loop == none && !standard.empty()) {
    throw Error(
        fmt::format("a directive is for a loop, and '{}' is a function; name the loop as FILE:LINE",
                    verdicts.program().functions[code.function].name));
  }
  if (code.loop == none) {
    return {};
  }
  Verdict verdict = verdicts.of(code);
  Directive directive{.needs = verdict.clauses.needs};
  if (!standard.empty()) {
    directive = write_directive(verdicts.program(), verdict,
                                standard == "openacc" ? Standard::openacc : Standard::openmp);
  }
  return {.verdict = std::move(verdict), .directive = std::move(directive)};
}

}  // namespace limn::summary::loops
