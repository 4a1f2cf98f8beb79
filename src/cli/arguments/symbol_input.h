#pragma once

#include <optional>

#include "cli/command.h"
#include "query/memory/memory_reader.h"

namespace limn::cli {

// The arguments with which `limn mem` names a symbol's array.
class SymbolInput {
 public:
  void add_to(Usage& usage);
  void add_moment_to(Usage& usage);

  const std::string& path() const { return path_; }
  const std::string& symbol() const { return name_; }
  const std::string& order() const { return order_; }
  std::optional<TileRect> tiles() const;
  query::When when() const;

  // It comes before `open`, so that wrong usage is refused first.
  void check_usage() const;

  // The array lives as long as this object.
  const rundir::SymbolArray& open();
  const rundir::Directory& directory() { return session_->directory(); }

  // Returns the array's elements at the moment that was asked for, and warns of how the run ended.
  // Within a trace, some may be unknown.
  query::KnownBytes read();

  // It is for after `read`.
  const query::MemoryReader& memory() const { return *memory_; }

 private:
  std::string path_;
  std::string name_;
  std::string tiles_;
  std::string order_;
  std::string step_;
  std::string time_;
  bool is_initial_ = false;

  std::optional<query::Session> session_;
  std::optional<rundir::SymbolArray> array_;
  std::optional<query::MemoryReader> memory_;
};

}  // namespace limn::cli
