#pragma once

#include <deque>

#include "base/host/number_set.h"
#include "rundir/directory.h"
#include "rundir/update.h"
#include "symbolize/session.h"
#include "trace/program.h"

namespace limn::trace {

struct ProgramChoice {
  std::string path;  // An ELF file, or a kernel's or a layout's debug info.
  NumberSet cores;   // If it is empty, all cores run the program.
  std::optional<Address> load_address;
};

// The programs that an import's cores run. Throws `Error`.
class ProgramSet {
 public:
  explicit ProgramSet(std::span<const ProgramChoice> choices);

  bool empty() const { return files_.empty(); }
  const arch::Processor& processor() const { return *processor_; }

  // This is as in `RecordSink`.
  void note_start_of_code(Address address);

  // Returns the width of the first layout among the programs, if there is one.
  std::optional<uint32_t> grid_width() const;

  // Returns the programs that the tile runs. `core` is empty where the log gives places, not
  // numbers.
  std::vector<Program*> assign(std::optional<uint32_t> core, TileId tile);

  // Stages copies of the files, and lists the ELF files as the kernels of their tiles.
  void add_to(rundir::Manifest& manifest, const rundir::Update& update) const;

 private:
  struct File {
    ProgramChoice choice;
    std::unique_ptr<symbolize::Session> session;  // Only an ELF file has one.
    std::optional<debuginfo::TileMap> map;
    std::map<std::string, Program> programs;           // The key is a compile id.
    std::map<std::string, std::vector<TileId>> tiles;  // The key is a compile id.
    std::optional<rundir::Directory> directory;        // It is set if the path is a run directory.
  };

  static void open_binary(File& file);
  static void open_json(File& file, std::string_view contents);
  static void add_kernel(const File& file, const std::string& id, const std::string& stem,
                         rundir::Manifest& manifest);

  std::deque<File> files_;
  const arch::Processor* processor_ = &arch::unknown();
};

}  // namespace limn::trace
