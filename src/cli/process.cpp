#include "cli/process.h"

#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "base/stream_input.h"
#include "cli/console.h"

namespace limn::cli {
namespace {

constexpr size_t max_maps_size = size_t{256} << 20;

// Segments may share a page of the file, so the offset decides and not the mapping's start.
std::optional<Address> address_of_offset(const object::ObjectFile& file, uint64_t offset) {
  for (const object::Segment& segment : file.segments) {
    if (offset - segment.file_offset < segment.file_size) {
      return segment.address + (offset - segment.file_offset);
    }
  }
  return std::nullopt;
}

}  // namespace

Process::Process(const std::string& maps_path, std::string root, const BinaryOptions& options)
    : maps_path_(maps_path),
      maps_(read_stream(maps_path, max_maps_size), maps_path),
      root_(std::move(root)),
      binaries_(options) {}

// Empty if there is a file to look in.
std::string Process::explain_no_file(const ProcessMaps::Mapping* mapping) const {
  if (mapping == nullptr) {
    return "no mapping in " + maps_path_ + " holds the address; it may be from another run";
  }
  if (mapping->path.empty()) {
    return "the address is in anonymous memory, which holds data or a JIT compiler's code";
  }
  if (!mapping->path.starts_with('/')) {
    return "the address is in " + mapping->path + ", which has no file";
  }
  if (mapping->is_deleted && root_.empty()) {
    return mapping->path +
           " was deleted or replaced while the process ran; put a copy of the old "
           "file at that path under a folder, and name the folder with --sysroot";
  }
  return "";
}

void Process::warn_if_replaced(const ProcessMaps::Mapping& mapping) {
  const std::scoped_lock lock(mutex_);
  struct stat now{};
  if (root_.empty() && checked_paths_.insert(mapping.path).second &&
      stat(mapping.path.c_str(), &now) == 0 &&
      now.st_dev == makedev(mapping.device_major, mapping.device_minor) &&
      now.st_ino != mapping.inode) {
    print_warning(mapping.path +
                  ": it is not the file that was mapped, so it may be another build");
  }
}

Target Process::find(Address address) {
  const ProcessMaps::Mapping* mapping = maps_.find(address);
  Target target{.shown_address = address, .problem = explain_no_file(mapping)};
  if (!target.problem.empty()) {
    return target;
  }
  target.mapped_file = mapping->path;
  const auto binary = binaries_.get(root_ + mapping->path);
  if (!binary) {
    target.problem =
        binary.error() + "; --sysroot names a folder with copies of the process's files";
    return target;
  }
  warn_if_replaced(*mapping);
  const uint64_t offset = address - mapping->range.begin + mapping->file_offset;
  const std::optional<Address> own = address_of_offset((*binary)->module().program(), offset);
  if (!own) {
    target.problem =
        "the address is in the zeroed data or the padding of " + mapping->path + ", not in code";
    return target;
  }
  target.binary = *binary;
  target.place = {.module = &(*binary)->module(), .address = *own};
  return target;
}

}  // namespace limn::cli
