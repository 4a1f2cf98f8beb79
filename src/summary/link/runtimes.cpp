// The routines are listed one by one, since programs give their own procedures such names as
// `mpi_setup`. Those that keep a pointer or a callback for later, such as `MPI_Get_address` and
// `MPI_Op_create`, are left out, so that answers which pass through them stay in doubt.

#include "summary/link/runtimes.h"

#include <map>

#include "base/host/text.h"
#include "summary/link/library_names.h"
#include "summary/link/merge.h"

namespace limn::summary {
namespace {

using Routines = std::map<std::string, RuntimeRoutine, std::less<>>;

// Adds the routines of one runtime.
struct RoutineAdder {
  Routines& routines;
  std::string_view prefix;

  void operator()(RuntimeRoutine routine, Words names) const {
    for (const std::string_view name : names) {
      routines[std::string(prefix).append(name)] = routine;
    }
  }
};

// Each ends with a `w` for Fortran's error code. A collective reads its receive buffer too, if it
// is given `MPI_IN_PLACE`.
void add_mpi(const RoutineAdder& add) {
  add({}, {"init", "init_thread"});
  add({.uses = "w"}, {"finalize", "initialized", "finalized", "wtime", "wtick", "query_thread",
                      "get_processor_name", "get_version"});
  add({.uses = "rw"}, {"barrier", "comm_rank", "comm_size", "comm_dup", "comm_group", "group_rank",
                       "group_size", "type_size", "type_get_extent", "error_string"});
  add({.uses = "uw"},
      {"wait", "test", "request_free", "comm_free", "group_free", "type_commit", "type_free"});
  add({.uses = "ruw"}, {"waitall", "waitany", "waitsome", "testall", "testany", "testsome"});
  add({.uses = "rrw"}, {"abort", "get_count", "type_contiguous", "comm_create", "cart_rank",
                        "cart_sub", "cart_get"});
  add({.uses = "rruw"}, {"dims_create"});
  add({.uses = "rrrw"},
      {"comm_split", "cart_coords", "cart_shift", "group_incl", "group_excl", "probe", "iprobe"});
  add({.uses = "rrrrw"}, {"comm_split_type", "type_vector", "type_indexed"});
  add({.uses = "rrrrrw"}, {"cart_create"});
  add({.uses = "rrrrrrw"}, {"send", "ssend", "bsend", "rsend", "isend", "issend", "ibsend",
                            "irsend", "type_create_subarray"});
  add({.uses = "wrrrrrw"}, {"recv", "irecv"});
  add({.uses = "rrrrrwrrrrrw"}, {"sendrecv"});
  add({.uses = "urrrrrrrw"}, {"sendrecv_replace"});
  add({.uses = "urrrrw"}, {"bcast", "ibcast"});
  add({.uses = "rurrrrw"}, {"allreduce", "iallreduce", "scan", "exscan", "reduce_scatter"});
  add({.uses = "rurrrrrw"}, {"reduce", "ireduce"});
  add({.uses = "rrrurrrw"}, {"allgather", "alltoall"});
  add({.uses = "rrrurrrrw"}, {"gather", "allgatherv"});
  add({.uses = "rrrurrrrrw"}, {"gatherv"});
  add({.uses = "rrrrurrrrw"}, {"alltoallv"});
  add({.uses = "rrrwrrrrw"}, {"scatter"});
  add({.uses = "rrrrwrrrrw"}, {"scatterv"});
}

void add_openmp(const RoutineAdder& add) {
  add({.work = LibraryWork::other, .uses = "r"}, {"get_thread_num",
                                                  "get_num_threads",
                                                  "get_max_threads",
                                                  "get_team_num",
                                                  "get_num_teams",
                                                  "get_thread_limit",
                                                  "get_num_procs",
                                                  "get_level",
                                                  "get_active_level",
                                                  "get_team_size",
                                                  "get_ancestor_thread_num",
                                                  "get_dynamic",
                                                  "get_device_num",
                                                  "get_wtime",
                                                  "get_wtick",
                                                  "in_parallel",
                                                  "in_final",
                                                  "is_initial_device",
                                                  "set_num_threads",
                                                  "set_dynamic"});
  add({.work = LibraryWork::other, .uses = "w"}, {"init_lock", "init_nest_lock", "get_schedule"});
  add({.work = LibraryWork::other, .uses = "u"},
      {"set_lock", "unset_lock", "test_lock", "destroy_lock", "set_nest_lock", "unset_nest_lock",
       "test_nest_lock", "destroy_nest_lock"});
  add({.work = LibraryWork::allocation, .uses = "-"},
      {"alloc", "calloc", "aligned_alloc", "aligned_calloc", "free"});
  // OpenMP does not say what these do within a target region.
  add({.uses = "r"}, {"get_num_devices", "get_default_device", "set_default_device",
                      "get_initial_device", "pause_resource", "pause_resource_all"});
  add({.uses = "-"}, {"target_alloc", "target_free", "target_is_present"});
  add({.uses = "wr"}, {"target_memcpy", "target_memcpy_rect"});
}

// The uses are those of the host's copy of the data.
void add_openacc(const RoutineAdder& add) {
  add({.work = LibraryWork::other, .uses = "r"}, {"on_device"});
  add({.uses = "r"}, {"init", "shutdown", "get_num_devices", "get_device_num", "set_device_num",
                      "get_device_type", "set_device_type", "async_test", "async_test_all", "wait",
                      "wait_all", "wait_async", "wait_all_async", "copyin", "copyin_async",
                      "present_or_copyin", "pcopyin", "update_device", "update_device_async"});
  add({.uses = "wr"}, {"copyout", "copyout_async", "copyout_finalize", "update_self",
                       "update_self_async", "memcpy_to_device", "memcpy_from_device"});
  add({.uses = "-r"}, {"create", "create_async", "present_or_create", "pcreate", "delete",
                       "delete_async", "delete_finalize", "is_present", "malloc", "free"});
}

// A generic name of Fortran stands for such procedures as `mpi_send_f08` and `acc_copyin_32_h`.
std::string generic_name_of(const Function& function) {
  std::string name = lower_case(function.name);
  for (const std::string_view ending : {"_f08", "_f08ts", "_8", "_h", "_32", "_64", "_array"}) {
    name.resize(name.size() - (name.ends_with(ending) ? ending.size() : 0));
  }
  return name;
}

// Open MPI's handles, and its constants such as `MPI_IN_PLACE`, are variables of its library.
bool is_of_open_mpi(const ProgramVariable& variable) {
  const std::string_view name = variable.linkage_name;
  return variable.file == none && (name.starts_with("ompi_") || name.starts_with("mpi_fortran_"));
}

}  // namespace

const RuntimeRoutine* find_runtime_routine(const Function& function) {
  static const Routines routines = [] {
    Routines all;
    add_mpi({.routines = all, .prefix = "mpi_"});
    add_openmp({.routines = all, .prefix = "omp_"});
    add_openacc({.routines = all, .prefix = "acc_"});
    return all;
  }();
  // A module's procedure, or one of C++, has a longer name for the linker.
  if (function.linkage_name.starts_with('_') || function.has(Attribute::defined)) {
    return nullptr;
  }
  const auto found = routines.find(generic_name_of(function));
  return found != routines.end() ? &found->second : nullptr;
}

// No header marks them in Fortran, nor in C where MPI is installed outside the system's folders.
void mark_runtimes(Program& program) {
  for (ProgramFunction& function : program.functions) {
    function.attributes.add(Attribute::system, find_runtime_routine(function) != nullptr);
  }
  for (ProgramVariable& variable : program.variables) {
    variable.attributes.add(Attribute::system, is_of_open_mpi(variable));
  }
}

}  // namespace limn::summary
