#pragma once

#include <map>

#include "base/core/palette.h"
#include "cli/command.h"
#include "protocol/json/summary_json.h"
#include "query/session.h"

namespace limn::cli {

// Warns of what is damaged or missing in the binaries.
void warn_of_omissions(const query::Summary& known);

// Returns a type with the bounds of a Fortran array in the place of its size: `[0:n,1:3]real(8)`.
std::string type_text(const std::string& type, const std::vector<std::string>& bounds);

// A command that asks about a binary's summary, or an extracted one.
class SummaryQuestion : public Command {
 public:
  Usage usage() final;
  void run() final;

 protected:
  // Returns the usage without the file and `--json`.
  virtual Usage own_usage() = 0;

  // Adds to `text()`, or writes objects with `add_json`.
  virtual void answer() = 0;

  const summary::Program& program() const { return known_->program(); }
  bool is_json() const { return is_json_; }
  const Palette& palette() const { return palette_; }
  std::string& text() { return text_; }

  // Adds one answer as a line of JSON, whose members `write` gives.
  void add_json(FunctionRef<void(protocol::SummaryWriter&)> write);

  // `solve (solver.c:12)` and more, as the first line of an answer.
  void add_heading(const summary::Entity& entity, std::string_view before,
                   std::string_view after = "");
  void add_gaps(const summary::Gaps& gaps);

  // For people: with the parameters of an overload, and without a library's template arguments.
  std::string name_of(const summary::Entity& entity) const;
  std::string place_of(const summary::Function& function, uint32_t line) const;

  // Rows in columns, under a title, if there are any.
  void add_section(std::string_view title, const std::vector<std::vector<std::string>>& rows);

 private:
  std::string path_;
  bool is_json_ = false;
  std::optional<query::Session> session_;
  query::Summary* known_ = nullptr;
  std::map<std::string_view, size_t> name_counts_;  // How many C++ functions have each name.
  Palette palette_;
  std::string text_;
};

}  // namespace limn::cli
