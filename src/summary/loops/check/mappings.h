#pragma once

#include "summary/loops/check/findings.h"

namespace limn::summary::loops {

// Follows which data is on the device, and which copy of it is the newer, through whole programs.
class MappingCheck {
 public:
  // Both outlive it.
  MappingCheck(const Program& program, Findings& findings);

  void go_through(const History& history);
  bool has_been_through(Index function) const { return visited_.contains(function); }

  // Adds the findings that take all ways through the program to know.
  void finish(std::vector<std::string>& gaps);

 private:
  friend class DeviceWalk;

  // What becomes of the data that one clause copies.
  struct CopyUse {
    std::string_view clause;
    bool is_acc = false;
    bool is_read = false;
    bool is_written = false;
    bool is_array = false;
    bool is_unknown = false;
    bool is_repeated = false;  // It comes back to the device with nothing done to it on the host.
  };

  const Program& program_;
  Findings& findings_;
  bool maps_by_calls_ = false;  // The program has calls such as `acc_copyin`.
  std::set<Index> visited_;
  std::map<std::pair<Site, std::string>, CopyUse> copies_;  // By directive and data.
  std::set<std::string> unfollowed_;                        // Places.
};

}  // namespace limn::summary::loops
