#include <array>

#include "base/host/text.h"
#include "cli/arguments/summary_input.h"

namespace limn::cli {
namespace {

using summary::Access;
using summary::Index;
using summary::none;

class UsesCommand final : public SummaryQuestion {
 protected:
  Usage own_usage() override {
    return {
        .name = "summary uses",
        .summary = "List where a variable or a member is read and written",
        .examples =
            "  limn summary uses app counter\n  limn summary uses model physics::field --writes\n"
            "  limn summary uses app state.heat\n  limn summary uses model field_type%density",
        .parameters = {
            {.names = "VARIABLE",
             .help = "Its name, with any of its scopes; a member of it or of a type; /NAME/ for a "
                     "common block",
             .target = &name_,
             .is_required = true},
            {.names = "--reads", .help = "Only the reads", .target = &wants_reads_},
            {.names = "--writes", .help = "Only the writes", .target = &wants_writes_},
        }};
  }

  void answer() override {
    for (const summary::NamedData& data : summary::find_data(program(), name_)) {
      const summary::UsesAnswer uses = summary::uses_of(program(), data);
      if (is_json()) {
        add_json([&](auto& writer) { writer.write_uses(data, wanted_kinds(), uses); });
      } else {
        add_text(data, uses);
      }
    }
  }

 private:
  std::vector<Access::Kind> wanted_kinds() const {
    std::vector<Access::Kind> kinds;
    if (wants_writes_ || !wants_reads_) {
      kinds.push_back(Access::Kind::write);
    }
    if (wants_reads_ || !wants_writes_) {
      kinds.push_back(Access::Kind::read);
    }
    if (!wants_reads_ && !wants_writes_) {
      kinds.push_back(Access::Kind::mention);
    }
    return kinds;
  }

  std::string function_name(Index index) const {
    return index != none ? name_of(program().functions[index]) : "";
  }
  std::string variable_name(Index index) const {
    return index != none ? program().variables[index].name : "";
  }

  std::string describe(const summary::NamedData& data, const summary::Use& use) const {
    const Access& access = *use.access;
    std::vector<std::string> notes;
    if (!use.is_certain) {
      notes.emplace_back("perhaps");
    }
    if (use.is_indirect) {
      notes.emplace_back("what it points to");
    }
    if (use.is_by_whole) {
      notes.emplace_back("with the whole object");
    }
    const std::set<std::string> asked = {variable_name(data.variable) + data.member_text};
    if (!use.names.empty() && use.names != asked) {
      notes.push_back("as " + summary::some_of(use.names));
    } else if (access.variable != data.variable && access.variable != none) {
      notes.push_back("as " + variable_name(access.variable));
    }
    if (access.pointer != none) {
      notes.push_back("through " + variable_name(access.pointer));
    }
    if (access.callee != none) {
      notes.push_back("in " + function_name(access.callee));
    }
    return joined(notes, ", ");
  }

  void add_data_heading(const summary::NamedData& data) {
    if (data.steps.empty()) {
      const summary::Variable& variable = program().variables[data.variable];
      add_heading(
          variable, "",
          ": " + type_text(variable.type, variable.bounds) +
              (variable.has(summary::Attribute::common) ? " in /" + variable.block + "/" : ""));
      return;
    }
    summary::Entity named = data.variable != none
                                ? summary::Entity(program().variables[data.variable])
                                : summary::Entity();
    named.name += data.member_text;
    const summary::Member& member = program().members[data.steps.back().member];
    add_heading(named, "", ": " + type_text(member.type, member.bounds));
  }

  void add_text(const summary::NamedData& data, const summary::UsesAnswer& answer) {
    add_data_heading(data);
    for (const Access::Kind kind : wanted_kinds()) {
      const std::string_view word = protocol::plural_of(kind);
      std::vector<std::vector<std::string>> rows;
      for (const summary::Use& use : answer.uses) {
        if (use.access->kind == kind) {
          rows.push_back({place_of(program().functions[use.function], use.access->line),
                          function_name(use.function), describe(data, use)});
        }
      }
      if (rows.empty() && kind != Access::Kind::mention) {
        text().append("no ").append(word).append("\n");
      }
      add_section(word, rows);
    }
    add_gaps(answer.gaps);
  }

  std::string name_;
  bool wants_reads_ = false;
  bool wants_writes_ = false;
};

}  // namespace

std::unique_ptr<Command> make_summary_uses_command() {
  return std::make_unique<UsesCommand>();
}

}  // namespace limn::cli
