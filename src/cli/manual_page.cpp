#include "base/core/lines.h"
#include "base/host/text.h"
#include "cli/command_list.h"

namespace limn::cli {
namespace {

constexpr std::string_view opening = R"(.SH NAME
limn \- show compiled code as the source it came from
.SH SYNOPSIS
.B limn
.I COMMAND
.RI [ OPTION ...]
.RI [ ARGUMENT ...]
.br
.B limn \-\-version
.SH DESCRIPTION
Limn turns addresses into source lines, runs kernels on a simulated grid of tiles,
decodes what kernels print, and answers questions about traces and whole programs.
Data goes to standard output, and messages to standard error.
.SH COMMANDS
)";

constexpr std::string_view closing = R"(.SH OTHER PROGRAMS
Each tells its options under \fB\-\-help\fR.
.TP
.BR limn\-addr2line ", " limn\-symbolizer
Stand in for GNU addr2line and llvm\-symbolizer.
.TP
.B limn\-opt
Runs the MLIR passes that lower Triton's prints.
.TP
.B limn\-demo
Runs a kernel that has a bug, and opens the viewer on it.
.SH ENVIRONMENT
.TP
.B NO_COLOR
Turns colour off.
.TP
.BR DEBUGINFOD_URLS ", " DEBUGINFOD_TIMEOUT
Servers to ask for debug files, and the seconds to wait for one.
.TP
.B XDG_CACHE_HOME
Where indexes, and the plugins that are built for other compilers, are kept.
.TP
.B TRITON_DEVICE_PRINT
If 1, \fBlimn launch\fR prints.
.TP
.BR LIMN_TRITON ", " LIMN_CHECKS
If the first is 1, Python runs Triton's kernels as \fBlimn triton\fR does. The second chooses their checks.
.TP
.B BROWSER
What \fBlimn view\fR opens.
.TP
.BR LIMN_CLANG ", " LIMN_PICOLIBC ", " LIMN_LIBGCC ", " LIMN_LIBCXX
The compiler and the libraries for \fBlimn build\fR.
.SH EXIT STATUS
0 for success, 1 for bad input, a failed kernel or a difference that was looked for, and 2 for wrong usage.
.SH SEE ALSO
The whole manual starts at \fIshare/doc/limn/README.md\fR in Limn's installation.
)";

// Returns a line that roff takes for text, whatever it starts with.
std::string as_roff(std::string_view text) {
  std::string escaped = "\\&";
  for (const char each : text) {
    if (each == '\\') {
      escaped += "\\e";
    } else if (each == '\'' || each == '`') {
      escaped += each == '`' ? "\\(ga" : "\\(aq";
    } else {
      escaped.append(each == '-' ? "\\" : "").push_back(each);
    }
  }
  return escaped;
}

std::string synopsis_of(const Usage& usage) {
  std::string text = "limn " + usage.name;
  for (const Parameter& parameter : usage.parameters) {
    if (!parameter.names.starts_with('-')) {
      const bool repeats = std::holds_alternative<std::vector<std::string>*>(parameter.target);
      const std::string word = parameter.names + (repeats ? "..." : "");
      text += parameter.is_required ? " " + word : " [" + word + "]";
    }
  }
  return text;
}

void add_section(const Usage& usage, std::string& page) {
  page += ".SS \"" + as_roff(synopsis_of(usage)) + "\"\n" + as_roff(usage.summary) + ".\n";
  for (const Parameter& parameter : usage.parameters) {
    page += ".TP\n\\fB" + as_roff(joined(names_of(parameter), ", ")) + "\\fR";
    page += parameter.value_name.empty() ? "" : " \\fI" + as_roff(parameter.value_name) + "\\fR";
    page += "\n" + as_roff(parameter.help) + ".\n";
  }
  page += ".PP\nExamples:\n.EX\n";
  for (std::string_view examples = usage.examples; !examples.empty();) {
    page += as_roff(take_line(examples)) + "\n";
  }
  page += ".EE\n";
}

}  // namespace

std::string manual_page(std::span<const Usage> usages) {
  std::string page = ".TH LIMN 1 \"\" \"Limn " LIMN_VERSION "\"\n.nh\n.ad l\n";
  page += opening;
  for (const Usage& usage : usages) {
    add_section(usage, page);
  }
  return page.append(closing);
}

}  // namespace limn::cli
