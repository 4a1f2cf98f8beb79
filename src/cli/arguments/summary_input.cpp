#include "cli/arguments/summary_input.h"

#include <algorithm>
#include <sstream>

#include "base/host/text.h"
#include "cli/terminal/console.h"
#include "cli/terminal/table_text.h"

namespace limn::cli {
namespace {

constexpr size_t widest_column = 80;

}  // namespace

void warn_of_omissions(const query::Summary& known) {
  std::ranges::for_each(known.warnings(), print_warning);
}

std::string type_text(const std::string& type, const std::vector<std::string>& bounds) {
  const size_t start = type.find('[');
  const size_t end = type.find(']', start);
  if (bounds.empty() || end == std::string::npos) {
    return type;
  }
  return type.substr(0, start + 1) + joined(bounds, ",") + type.substr(end);
}

Usage SummaryQuestion::usage() {
  Usage usage = own_usage();
  usage.parameters.insert(
      usage.parameters.begin(),
      {.names = "FILE",
       .help = "A binary with a summary, a run directory, or what `limn summary extract` wrote",
       .target = &path_,
       .is_required = true});
  usage.parameters.push_back(
      {.names = "--json", .help = "Write one JSON object for each answer", .target = &is_json_});
  return usage;
}

void SummaryQuestion::run() {
  check_is_no_layout(path_);
  known_ = &session_.emplace(path_).summary();
  warn_of_omissions(*known_);
  for (const summary::Function& function : program().functions) {
    name_counts_[function.name] += function.linkage_name.starts_with("_Z") ? 1 : 0;
  }
  Output output;
  palette_ = palette_for(output);
  answer();
  output.write(text_);
}

void SummaryQuestion::add_json(FunctionRef<void(protocol::SummaryWriter&)> write) {
  JsonWriter json(text_);
  protocol::SummaryWriter writer(json.begin_object(), *known_, /*has_ids=*/false);
  write(writer);
  json.end_object();
  text_ += '\n';
}

std::string SummaryQuestion::name_of(const summary::Entity& entity) const {
  std::string name = program().full_name_of(entity);
  if (entity.has(summary::Attribute::system)) {
    return summary::without_template_arguments(name);
  }
  const auto count = name_counts_.find(entity.name);
  if (count == name_counts_.end() || count->second < 2 || !entity.type.starts_with('(')) {
    return name;
  }
  // The type is `(RESULT)(PARAMETERS)`.
  size_t end = 0;
  for (int depth = 0; end == 0 || (depth != 0 && end < entity.type.size()); ++end) {
    depth += (entity.type[end] == '(' ? 1 : 0) - (entity.type[end] == ')' ? 1 : 0);
  }
  return name + entity.type.substr(end);
}

std::string SummaryQuestion::place_of(const summary::Function& function, uint32_t line) const {
  return summary::place_text(program(), function, line);
}

void SummaryQuestion::add_heading(const summary::Entity& entity, std::string_view before,
                                  std::string_view after) {
  text_.append(text_.empty() ? "" : "\n").append(before);
  palette_.append(text_, Ink::function, name_of(entity));
  if (const std::string place = summary::place_text(program(), entity, entity.line);
      !place.empty()) {
    palette_.append(text_ += " ", Ink::file, "(" + place + ")");
  }
  palette_.append(text_, Ink::plain, after);
  text_ += '\n';
}

void SummaryQuestion::add_gaps(const summary::Gaps& gaps) {
  for (const std::string& gap : gaps) {
    palette_.append(text_, Ink::warning, "incomplete:");
    palette_.append(text_ += " ", Ink::plain, gap);
    text_ += '\n';
  }
}

void SummaryQuestion::add_section(std::string_view title,
                                  const std::vector<std::vector<std::string>>& rows) {
  if (rows.empty()) {
    return;
  }
  if (!title.empty()) {
    palette_.append(text_, Ink::faint, title);
    text_ += '\n';
  }
  // The first column is an indent, and the row of headings is empty. A row with a very long name
  // stays out of the table, which it would widen for all.
  const auto is_too_wide = [](const std::vector<std::string>& row) {
    return std::any_of(row.begin(), row.end() - 1,
                       [](const std::string& cell) { return cell.size() > widest_column; });
  };
  TableText table(std::vector<std::string>(rows[0].size() + 1));
  for (std::vector<std::string> row : rows) {
    if (is_too_wide(row)) {
      row.clear();
    }
    row.insert(row.begin(), "");
    table.add(std::move(row));
  }
  std::istringstream lines(table.text(Palette()).substr(1));
  for (const std::vector<std::string>& row : rows) {
    std::string line;
    std::getline(lines, line);
    if (is_too_wide(row)) {
      line = "  " + printable(trimmed(joined(row, "  ")));
    }
    text_ += line + '\n';
  }
}

}  // namespace limn::cli
