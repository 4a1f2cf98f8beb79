#include "summary/library.h"

#include <algorithm>
#include <map>

namespace limn::summary {
namespace {

using Words = std::initializer_list<std::string_view>;

bool is_one_of(std::string_view name, Words words) {
  return std::ranges::find(words, name) != words.end();
}

bool is_fortran_runtime(const Function& function) {
  return function.linkage_name.starts_with("_gfortran_");
}

// glibc's headers may call `__memcpy_chk` or `fputs_unlocked` in the place of what is written.
std::string_view plain_name_of(const Function& function) {
  std::string_view name = function.name;
  if (name.starts_with("__") && name.ends_with("_chk")) {
    name = name.substr(2, name.size() - 6);
  }
  return name.substr(0, name.find("_unlocked"));
}

// A letter for each argument, of which the last counts for all further ones: `-` untouched, `r`
// read, `w` written, `u` updated.
std::string_view c_uses_of(std::string_view name) {
  static const std::map<std::string_view, std::string_view> uses = {{"memset", "w-"},
                                                                    {"bzero", "w-"},
                                                                    {"memcpy", "wr"},
                                                                    {"memmove", "wr"},
                                                                    {"strcpy", "wr"},
                                                                    {"strncpy", "wr"},
                                                                    {"stpcpy", "wr"},
                                                                    {"strcat", "ur"},
                                                                    {"strncat", "ur"},
                                                                    {"sprintf", "wr"},
                                                                    {"snprintf", "wr"},
                                                                    {"vsprintf", "wr"},
                                                                    {"vsnprintf", "wr"},
                                                                    {"printf", "r"},
                                                                    {"fprintf", "-r"},
                                                                    {"dprintf", "r"},
                                                                    {"scanf", "rw"},
                                                                    {"fscanf", "-rw"},
                                                                    {"sscanf", "rrw"},
                                                                    {"fread", "w-"},
                                                                    {"fwrite", "r-"},
                                                                    {"fgets", "w-"},
                                                                    {"fputs", "r-"},
                                                                    {"read", "-w"},
                                                                    {"write", "-r"},
                                                                    {"qsort", "u-"},
                                                                    {"free", "-"},
                                                                    {"realloc", "r"},
                                                                    {"fflush", "-"},
                                                                    {"fclose", "-"},
                                                                    {"fputc", "-"},
                                                                    {"fgetc", "-"},
                                                                    {"frexp", "w"},
                                                                    {"modf", "w"},
                                                                    {"sincos", "w"},
                                                                    {"operator delete", "-"},
                                                                    {"operator delete[]", "-"},
                                                                    {"operator new", "-"},
                                                                    {"std::move", "-"},
                                                                    {"std::forward", "-"},
                                                                    {"std::swap", "u"},
                                                                    {"std::sort", "uu-"},
                                                                    {"std::fill", "wwr"},
                                                                    {"std::copy", "rrw"},
                                                                    {"std::transform", "rrwu"},
                                                                    {"std::accumulate", "r"},
                                                                    {"std::begin", "-"},
                                                                    {"std::end", "-"}};
  const auto found = uses.find(name);
  return found != uses.end() ? found->second : "";
}

// Of the object of a standard class's method. An accessor's result leads to the object, so it is
// where that is used that it is read or written.
ArgumentUse use_of_object(std::string_view method) {
  if (method.starts_with('~') ||
      is_one_of(method, {"operator[]", "operator*", "operator->", "at", "data", "get", "front",
                         "back", "begin", "end"})) {
    return ArgumentUse::untouched;
  }
  if (is_one_of(method, {"operator=", "assign", "clear", "fill", "reset", "store"})) {
    return ArgumentUse::written;
  }
  return is_one_of(method,
                   {"push_back", "emplace_back", "pop_back", "insert", "emplace", "erase", "resize",
                    "reserve", "append", "operator+=", "operator++", "operator--"})
             ? ArgumentUse::updated
             : ArgumentUse::unknown;
}

bool is_stream_function(std::string_view name) {
  return std::ranges::any_of(
             Words{"std::basic_ostream<", "std::basic_istream<", "std::basic_ofstream<",
                   "std::basic_ifstream<", "std::basic_fstream<", "std::getline"},
             [&](std::string_view start) { return name.starts_with(start); }) ||
         name == "std::operator<<" || name == "std::operator>>";
}

}  // namespace

ArgumentUse use_of_argument(const Function& function, size_t index) {
  // The plugin has noted what an intrinsic procedure does.
  if (is_fortran_runtime(function)) {
    return ArgumentUse::untouched;
  }
  if (!function.has(Attribute::system)) {
    return ArgumentUse::unknown;
  }
  const std::string_view name = plain_name_of(function);
  const std::string_view uses = c_uses_of(name);
  if (uses.empty()) {
    const size_t scope = name.rfind(">::");
    return index == 0 && scope != std::string_view::npos ? use_of_object(name.substr(scope + 3))
                                                         : ArgumentUse::unknown;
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

LibraryWork work_of(const Function& function) {
  const std::string_view linkage_name = function.linkage_name;
  if (is_fortran_runtime(function)) {
    if (linkage_name.starts_with("_gfortran_st_") || function.name == "flush") {
      return LibraryWork::input_output;
    }
    return linkage_name.contains("stop_") || is_one_of(function.name, {"abort", "exit"})
               ? LibraryWork::exit
               : LibraryWork::other;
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
  if (is_one_of(name,
                {"malloc", "calloc", "realloc", "free", "aligned_alloc", "posix_memalign", "strdup",
                 "operator new", "operator new[]", "operator delete", "operator delete[]"}) &&
      !function.has(Attribute::declared_inline)) {
    return LibraryWork::allocation;
  }
  return is_one_of(name, {"exit", "_exit", "abort", "__assert_fail", "longjmp", "__cxa_throw",
                          "__cxa_rethrow"})
             ? LibraryWork::exit
             : LibraryWork::other;
}

}  // namespace limn::summary
