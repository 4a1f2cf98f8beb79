#include "summary/link/library.h"

#include <charconv>
#include <map>

#include "summary/link/library_names.h"
#include "summary/link/runtimes.h"

namespace limn::summary {
namespace {

enum class ArgumentUse : uint8_t { unknown, untouched, read, written, updated, written_through };

constexpr std::string_view gfortran_mark = "_gfortran_";

bool is_fortran_runtime(const Function& function) {
  return function.linkage_name.starts_with(gfortran_mark);
}

// A letter for each argument, of which the last counts for all further ones: `-` untouched, `r`
// read, `w` written, `u` updated.
std::string_view c_uses_of(std::string_view name) {
  static const std::map<std::string_view, std::string_view> uses = [] {
    std::map<std::string_view, std::string_view> all;
    const auto add = [&](std::string_view letters, Words names) {
      for (const std::string_view each : names) {
        all[each] = letters;
      }
    };
    add("-", {"free", "fflush", "fclose", "fputc", "fgetc", "operator delete", "operator delete[]",
              "operator new", "operator new[]", "__cxa_throw", "std::move", "std::forward"});
    add("-", {"std::begin", "std::end", "std::rbegin", "std::rend", "std::data", "std::next",
              "std::prev", "std::distance", "std::ref", "std::addressof", "std::get",
              "std::back_inserter"});
    add("r", {"printf", "dprintf", "realloc", "strchr", "strrchr", "strstr", "strpbrk", "memchr",
              "std::accumulate", "std::find", "std::count", "std::min_element", "std::max_element",
              "std::lower_bound", "std::upper_bound", "std::inner_product", "std::equal"});
    add("r", {"memcmp", "bcmp", "memmem", "memrchr", "bsearch"});
    add("w", {"frexp", "modf", "sincos", "std::iota"});
    add("u", {"std::swap", "std::reverse", "std::advance"});
    add("w-", {"memset", "bzero", "fread", "fgets"});
    add("wr", {"memcpy", "memmove", "strcpy", "strncpy", "stpcpy", "sprintf", "snprintf",
               "vsprintf", "vsnprintf", "std::fill_n"});
    add("ur", {"strcat", "strncat"});
    add("-r", {"fprintf", "write"});
    add("r-", {"fwrite", "fputs"});
    add("rw", {"scanf"});
    add("-rw", {"fscanf"});
    add("rrw", {"sscanf", "std::copy", "std::copy_n"});
    add("-w", {"read"});
    add("u-", {"qsort"});
    add("uu-", {"std::sort", "std::stable_sort"});
    add("wwr", {"std::fill"});
    add("rrwu", {"std::transform"});
    add("-",
        {"fseek", "fseeko", "ftell", "ftello", "rewind", "feof", "ferror", "clearerr", "fileno",
         "getc", "putc", "ungetc", "pclose", "flockfile", "funlockfile", "closedir", "readdir"});
    add("r",
        {"fopen",      "popen",       "getenv",    "system", "remove",  "rename",  "atoi",
         "atol",       "atoll",       "atof",      "strlen", "strnlen", "strcmp",  "strncmp",
         "strcasecmp", "strncasecmp", "strcoll",   "strspn", "strcspn", "strdup",  "strndup",
         "puts",       "perror",      "localtime", "gmtime", "ctime",   "asctime", "setlocale"});
    add("w", {"time", "times", "gettimeofday", "clock_gettime", "clock_getres", "getrusage",
              "gethostname", "getcwd", "uname", "posix_memalign", "frexpf", "frexpl", "modff",
              "modfl", "sincosf", "sincosl", "remquo", "lgamma_r", "pipe"});
    add("u", {"mktime", "rand_r", "erand48", "nrand48", "jrand48", "mkstemp", "pthread_mutex_lock",
              "pthread_mutex_trylock", "pthread_mutex_unlock", "pthread_mutex_destroy",
              "pthread_cond_wait", "pthread_cond_signal", "pthread_cond_broadcast",
              "pthread_cond_destroy", "pthread_barrier_wait", "sem_wait", "sem_post"});
    add("wr", {"strftime", "strxfrm", "pthread_mutex_init", "pthread_cond_init"});
    add("rw", {"stat", "lstat", "fstat", "localtime_r", "gmtime_r", "ctime_r", "nanosleep"});
    add("rr-", {"freopen"});
    add("-r", {"pwrite"});
    add("-w", {"pread"});
    return all;
  }();
  if (is_atomic_operation(name)) {
    if (name.contains("load")) {
      return "rw";
    }
    return name.contains("store") ? "wr" : "u";
  }
  if (reads_a_number(name)) {
    return "rw-";
  }
  const auto found = uses.find(name);
  return found != uses.end() ? found->second : "";
}

// An accessor's result leads to the object, so it is where that is used that it is read or written.
ArgumentUse use_of_object(const MethodName& method) {
  const std::string_view name = method.name;
  if (method.may_add_a_key()) {
    return ArgumentUse::updated;
  }
  if (name.starts_with('~') ||
      is_one_of(name, {"operator[]", "operator*", "operator->", "at", "data", "get", "front",
                       "back", "begin", "end", "rbegin", "rend"})) {
    return ArgumentUse::untouched;
  }
  if (is_one_of(name, {"operator=", "assign", "clear", "fill", "reset", "store"})) {
    // Such as that of `std::vector<bool>`.
    const bool is_proxy = method.type.ends_with("reference") || method.type == "std::atomic_ref";
    return is_proxy ? ArgumentUse::written_through : ArgumentUse::written;
  }
  if (name == "find") {
    return ArgumentUse::read;
  }
  return method.adds_elements() || name.starts_with("pop") || name.starts_with("fetch_") ||
                 is_one_of(name, {"erase", "reserve", "exchange", "operator+=", "operator-=",
                                  "operator*=", "operator/=", "operator++", "operator--"})
             ? ArgumentUse::updated
             : ArgumentUse::unknown;
}

ArgumentUse use_by_method(const Function& function, size_t index) {
  const MethodName method(function);
  const bool is_constructor = function.has(Attribute::constructor);
  if (index == 0) {
    return is_constructor ? ArgumentUse::untouched : use_of_object(method);
  }
  if (method.is_of_view() && (is_constructor || method.name == "reset")) {
    return ArgumentUse::untouched;
  }
  return method.is_of_container() && (is_constructor || method.adds_elements())
             ? ArgumentUse::read
             : ArgumentUse::unknown;
}

bool is_stream_function(std::string_view name) {
  return std::ranges::any_of(
             Words{"std::basic_ostream<", "std::basic_istream<", "std::basic_ofstream<",
                   "std::basic_ifstream<", "std::basic_fstream<", "std::getline"},
             [&](std::string_view start) { return name.starts_with(start); }) ||
         name == "std::operator<<" || name == "std::operator>>";
}

ArgumentUse use_of_argument(const Function& function, size_t index) {
  // The plugin has noted what an intrinsic procedure does.
  if (is_fortran_runtime(function)) {
    return ArgumentUse::untouched;
  }
  if (!function.has(Attribute::system)) {
    return ArgumentUse::unknown;
  }
  if (function.has(Attribute::method)) {
    return use_by_method(function, index);
  }
  const RuntimeRoutine* routine = find_runtime_routine(function);
  const std::string_view uses =
      routine != nullptr ? routine->uses : c_uses_of(plain_name_of(function));
  if (uses.empty()) {
    return ArgumentUse::unknown;
  }
  switch (uses[std::min(index, uses.size() - 1)]) {
    case 'r':
      return ArgumentUse::read;
    case 'w':
      return ArgumentUse::written;
    case 'u':
      return ArgumentUse::updated;
    default:
      return ArgumentUse::untouched;
  }
}

// A function's type is `(RESULT)(PARAMETERS)`. The list lacks the `...`.
std::vector<std::string_view> parameter_types_of(const Function& function) {
  const std::string_view type = function.type;
  std::vector<std::string_view> types;
  size_t start = 0;
  int depth = 0;
  for (size_t at = 0; at < type.size(); ++at) {
    const bool opens = type[at] == '(' || type[at] == '<';
    const bool closes = type[at] == ')' || type[at] == '>';
    depth += (opens ? 1 : 0) - (closes ? 1 : 0);
    if (opens && depth == 1) {
      types.clear();
      start = at + 1;
    } else if ((type[at] == ',' && depth == 1) || (closes && depth == 0)) {
      types.push_back(type.substr(start, at - start));
      start = at + 1;
    }
  }
  std::erase(types, "...");
  return types;
}

// Returns whether it is a constructor or an assignment that gives a container new elements. One
// that moves takes those of the other.
bool fills_a_container(const Function& function, const MethodName& method) {
  // The JSON has no attribute for a constructor.
  if (!method.type.ends_with("::" + method.name) && method.name != "operator=") {
    return false;
  }
  const std::vector<std::string_view> types = parameter_types_of(function);
  if (types.empty() || types[0].empty()) {
    return is_one_of(method.type, {"std::deque", "std::queue", "std::stack"});
  }
  return !types[0].starts_with("&&");
}

bool allocates(const Function& function) {
  if (const MethodName method(function); method.is_of_container()) {
    return method.adds_elements() || method.may_add_a_key() ||
           fills_a_container(function, method) ||
           is_one_of(method.name, {"reserve", "rehash", "shrink_to_fit", "operator+=", "substr"});
  }
  const std::string_view name = plain_name_of(function);
  if (name == "std::to_string" ||
      (name == "std::operator+" && function.type.contains("std::basic_string<"))) {
    return true;
  }
  // The forms of `new` that only place an object are inline.
  return is_one_of(name, {"std::make_unique", "std::make_shared"}) ||
         (!function.has(Attribute::declared_inline) &&
          is_one_of(name, {"malloc", "calloc", "realloc", "free", "aligned_alloc", "posix_memalign",
                           "strdup", "strndup", "operator new", "operator new[]", "operator delete",
                           "operator delete[]"}));
}

// gfortran's library adds kinds and forms to a name, as in `time8_func` and `chdir_i4_sub`.
bool is_intrinsic_among(const Function& function, Words stems) {
  const std::string_view name =
      std::string_view(function.linkage_name).substr(gfortran_mark.size());
  return std::ranges::any_of(stems, [&](std::string_view stem) {
    return name == stem ||
           (name.starts_with(stem) && std::string_view("_248").contains(name[stem.size()]));
  });
}

LibraryWork work_of_intrinsic(const Function& function) {
  if (is_intrinsic_among(function, {"st", "flush", "fget", "fgetc", "fput", "fputc", "fseek",
                                    "ftell", "perror", "pause", "backtrace"})) {
    return LibraryWork::input_output;
  }
  if (is_intrinsic_among(function, {"allocate", "deallocate"})) {
    return LibraryWork::allocation;
  }
  if (function.linkage_name.contains("stop_") || is_intrinsic_among(function, {"abort", "exit"})) {
    return LibraryWork::exit;
  }
  const bool has_state =
      is_intrinsic_among(function, {"random", "arandom", "rand", "irand", "srand"});
  const bool reads_a_clock = is_intrinsic_among(
      function, {"cpu_time", "date_and_time", "system_clock", "time", "ctime", "dtime", "etime",
                 "itime", "ltime", "gmtime", "idate", "fdate", "mclock", "secnds", "second"});
  const bool asks_the_system = is_intrinsic_among(function, {"execute_command_line",
                                                             "system",
                                                             "get_command",
                                                             "get_environment_variable",
                                                             "getarg",
                                                             "iargc",
                                                             "getenv",
                                                             "getcwd",
                                                             "getlog",
                                                             "getpid",
                                                             "getuid",
                                                             "getgid",
                                                             "hostnm",
                                                             "access",
                                                             "chdir",
                                                             "chmod",
                                                             "umask",
                                                             "link",
                                                             "symlnk",
                                                             "unlink",
                                                             "rename",
                                                             "stat",
                                                             "fstat",
                                                             "lstat",
                                                             "fnum",
                                                             "isatty",
                                                             "ttynam",
                                                             "alarm",
                                                             "signal",
                                                             "kill",
                                                             "sleep",
                                                             "gerror",
                                                             "ierrno"});
  return has_state || reads_a_clock || asks_the_system ? LibraryWork::host_only
                                                       : LibraryWork::other;
}

// Returns whether a format of `printf` may have a `%n`. The text of a long constant lacks its end.
bool may_store_a_count(const Value& format) {
  const std::string_view text = format.constant;
  if (format.kind != Value::Kind::constant || !text.starts_with('"') || !text.ends_with('"')) {
    return true;
  }
  for (size_t at = text.find('%'); at != std::string_view::npos; at = text.find('%', at + 1)) {
    at = text.find_first_not_of("0123456789$*.#+-' IhlLqjzZt", at + 1);
    if (text[at] == 'n') {
      return true;
    }
  }
  return false;
}

// What a known function of the C library does besides what its letter says.
Effects further_effects(const Function& callee, const Call& call, size_t index) {
  const std::string_view name = plain_name_of(callee);
  Effects effects;
  // These copy pointers as numbers or as bytes.
  if (is_atomic_operation(name) || is_one_of(name, {"write", "fwrite"})) {
    effects.add({.kind = Effect::Kind::handed_over, .depth = 2});
  }
  if (!name.ends_with("printf")) {
    return effects;
  }
  const bool takes_list = name.starts_with('v');
  const size_t format = parameter_types_of(callee).size() - (takes_list ? 2 : 1);
  if (index > format && may_store_a_count(call.arguments[format].value)) {
    effects.add({.kind = Effect::Kind::guessed_write});
    if (takes_list) {
      effects.add({.kind = Effect::Kind::guessed_write, .depth = 2});
    }
  }
  return effects;
}

// Returns the largest size if the argument is not a constant.
uint64_t size_given_by(const Call& call, size_t index) {
  uint32_t size = UINT32_MAX;
  if (index < call.arguments.size()) {
    const std::string& text = call.arguments[index].value.constant;
    std::from_chars(text.data(), text.data() + text.size(), size);
  }
  return size;
}

// A prototype's `const` does not cover what the pointers within an argument lead to: `readv` fills
// the buffers of a constant `iovec`.
Effects guess_effects(const ProgramFunction* callee, const Argument& argument, size_t index) {
  Effects effects;
  if (!argument.is_read_only) {
    effects.add_from(1, Effect::Kind::guessed_read);
    effects.add_from(1, Effect::Kind::guessed_write);
    return effects;
  }
  effects.add({.kind = Effect::Kind::read});
  if (callee != nullptr && callee->is_of_cxx_library()) {
    return effects;
  }
  if (callee == nullptr || !callee->has(Attribute::system) || argument.leads_to_pointers) {
    effects.add_from(2, Effect::Kind::guessed_read);
  }
  if (argument.leads_to_pointers) {
    effects.add_from(2, Effect::Kind::guessed_write);
  }
  // A pointer without a type may be kept and given back, as by `pthread_setspecific`.
  const auto types =
      callee != nullptr ? parameter_types_of(*callee) : std::vector<std::string_view>();
  if (index < types.size() && is_one_of(types[index], {"*void", "*const void"})) {
    effects.add({.kind = Effect::Kind::escape});
  }
  return effects;
}

}  // namespace

Effects presumed_effects(const ProgramFunction* callee, const Call& call, size_t index) {
  const ArgumentUse use =
      callee != nullptr ? use_of_argument(*callee, index) : ArgumentUse::unknown;
  if (use == ArgumentUse::unknown) {
    return guess_effects(callee, call.arguments[index], index);
  }
  Effects effects = callee->is_of_cxx_library() || is_fortran_runtime(*callee)
                        ? Effects()
                        : further_effects(*callee, call, index);
  if (use == ArgumentUse::read || use == ArgumentUse::updated) {
    effects.add({.kind = Effect::Kind::read});
  }
  if (use == ArgumentUse::written || use == ArgumentUse::updated) {
    effects.add({.kind = Effect::Kind::write});
  }
  if (use == ArgumentUse::written_through) {
    effects.add({.kind = Effect::Kind::write, .depth = 2});
  }
  return effects;
}

uint64_t bytes_touched(const ProgramFunction& callee, const Call& call, size_t index) {
  if (!callee.type.contains("*void") && !callee.type.contains("*const void")) {
    return 0;
  }
  const std::vector<std::string_view> types = parameter_types_of(callee);
  if (index >= types.size() || !is_one_of(types[index], {"*void", "*const void"}) ||
      is_atomic_operation(callee.name)) {
    return 0;
  }
  const std::string_view name = plain_name_of(callee);
  if (is_one_of(name, {"memset", "memcpy", "memmove", "memcmp", "read", "write"})) {
    return size_given_by(call, 2);
  }
  if (is_one_of(name, {"fread", "fwrite"})) {
    return size_given_by(call, 1) * size_given_by(call, 2);
  }
  // MPI counts elements, and a single one is the member itself.
  const auto count = std::find(types.begin() + index, types.end(), "int");
  const bool is_single =
      find_runtime_routine(callee) != nullptr && size_given_by(call, count - types.begin()) == 1;
  return is_single ? 0 : UINT32_MAX;
}

bool may_keep_pointers(const ProgramFunction& callee, const Call& call, size_t index) {
  if (!callee.is_of_cxx_library() || use_of_argument(callee, index) == ArgumentUse::untouched) {
    return false;
  }
  // A method's object has them already, and a free operator only looks at its operands.
  if (callee.has(Attribute::method) ? index == 0 : callee.name.contains("operator")) {
    return false;
  }
  return std::ranges::none_of(library_flows(callee, call), [&](const Flow& flow) {
    return flow.target.kind == Flow::End::Kind::further_arguments || flow.target.index == index;
  });
}

bool wraps_a_function(const Function& function) {
  return function.has(Attribute::method) && function.has(Attribute::system) &&
         is_one_of(MethodName(function).type,
                   {"std::function", "std::move_only_function", "std::packaged_task"});
}

bool calls_its_arguments(const Function& function) {
  if (function.has(Attribute::method)) {
    return function.has(Attribute::constructor) &&
           is_one_of(MethodName(function).type, {"std::thread", "std::jthread"});
  }
  return work_of(function) == LibraryWork::other && !function.name.contains("operator") &&
         !is_one_of(function.name, {"std::move", "std::forward", "std::swap", "memcpy", "memset"});
}

LibraryWork work_of(const Function& function) {
  if (is_fortran_runtime(function)) {
    return work_of_intrinsic(function);
  }
  if (const RuntimeRoutine* routine = find_runtime_routine(function)) {
    return routine->work;
  }
  const std::string_view name = plain_name_of(function);
  if (is_stream_function(name) ||
      is_one_of(name,
                {"printf",  "fprintf", "vprintf", "vfprintf", "dprintf", "puts",   "fputs",
                 "putchar", "putc",    "fputc",   "fwrite",   "perror",  "scanf",  "fscanf",
                 "getchar", "getc",    "fgetc",   "fgets",    "getline", "fread",  "fopen",
                 "fclose",  "fflush",  "fseek",   "ftell",    "rewind",  "open",   "close",
                 "read",    "write",   "pread",   "pwrite",   "lseek",   "system", "popen"})) {
    return LibraryWork::input_output;
  }
  if (allocates(function)) {
    return LibraryWork::allocation;
  }
  // A compiler has these built in, as it has `sqrt`.
  if (is_one_of(name, {"fork", "execl", "execle", "execlp", "execv", "execve", "execvp", "strftime",
                       "strfmon", "gettext", "dgettext", "dcgettext"})) {
    return LibraryWork::host_only;
  }
  return is_one_of(name, {"exit", "_exit", "_Exit", "abort", "__assert_fail", "longjmp",
                          "__cxa_throw", "__cxa_rethrow"})
             ? LibraryWork::exit
             : LibraryWork::other;
}

}  // namespace limn::summary
