#pragma once

#include <set>

#include "summary/loops/overlaps.h"

// Faults in a program's OpenACC and OpenMP directives.
namespace limn::summary::loops {

struct Finding {
  enum class Kind : uint8_t {
    not_mapped,
    missing_routine,
    missing_private,
    missing_reduction,
    race,
    missing_update,
    needless_copy,
  };

  std::string file;
  uint32_t line = 0;
  Kind kind = Kind::race;
  Index function = none;
  std::vector<std::string> names;  // Those of the data or the callee.
  std::string message;
};

std::string_view name_of(Finding::Kind kind);

struct PortCheck {
  std::vector<Finding> findings;  // By place.
  size_t directive_count = 0;
  std::vector<std::string> gaps;
};

PortCheck check_port(const Program& program);

// What the parts of the check add to. A finding is kept once for each line, kind and name.
class Findings {
 public:
  explicit Findings(const Program& program) : program_(program) {}

  void add(const Site& site, Finding::Kind kind, std::string name, std::string message);

  // Those with the same line and message make one finding, which lists their names.
  void add_to_list(const Site& site, Finding::Kind kind, const std::string& name,
                   const std::string& message);

  void add_unjudged(const Site& loop);

  std::vector<Finding> sorted() const;
  const std::set<std::string>& unjudged_loops() const { return unjudged_; }

 private:
  const Program& program_;
  std::map<std::tuple<std::string_view, uint32_t, Finding::Kind, std::string>, Finding> findings_;
  std::map<std::tuple<Site, Finding::Kind, std::string>, std::set<std::string>> lists_;
  std::set<std::string> unjudged_;
};

}  // namespace limn::summary::loops
