#include "view/page.h"

#include "base/core/arena.h"
#include "base/host/array_text.h"
#include "base/host/installation.h"

namespace limn::view {
namespace {

constexpr std::string_view export_policy =
    R"(<meta http-equiv="Content-Security-Policy" content="default-src 'none'; )"
    R"(script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:">)";

// A browser does not run a script whose end is missing, so the page's own cannot tell that its file
// is cut. This one comes before all that is long, and looks for the file's last element.
constexpr std::string_view cut_file_guard = R"(
<script>
addEventListener("DOMContentLoaded", () => {
  if (document.getElementById("end") === null) {
    document.body.insertAdjacentHTML("afterbegin", `<p role="alert"
      style="margin: 0; padding: 2em; font: 16px sans-serif; color: CanvasText; background: Canvas">
      <b>This file is cut short.</b> It is the start of an export from Limn's viewer, and its end is
      missing. Download or copy it again.</p>`);
  }
});
</script>
)";

std::string read_installed(const std::string& name) {
  const std::string path = installed_path(Installed::data, "limn/view/" + name);
  Arena arena;
  const Expected<Bytes> bytes = arena.map_file(path.c_str());
  if (!bytes) {
    refuse_missing_part(path, "npm");
  }
  return std::string(as_text(*bytes));
}

}  // namespace

std::string page_script() {
  return read_installed("page.js");
}

std::string page_style() {
  return read_installed("page.css");
}

std::string page_html(std::string_view head, std::string_view body) {
  return std::string(R"(<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Limn</title>
<link rel="icon" href="data:,">
)")
      .append(head)
      .append("</head>\n<body>\n<noscript>Limn's viewer needs JavaScript.</noscript>\n")
      .append(body)
      .append("</body>\n</html>\n");
}

// The notes have only Limn's words and numbers, and the answers are base64, so neither can end its
// element. The script and the style are Limn's own, and esbuild escapes their closing tags.
std::string export_html(std::span<const std::string> left_out, std::string_view answers) {
  std::string head = std::string(export_policy).append(cut_file_guard);
  head.append("<style>").append(page_style()).append("</style>\n");
  std::string body = R"(<script type="application/json" id="left-out">)";
  JsonWriter json(body);
  write_strings(json, left_out);
  body.append("</script>\n<script type=\"text/plain\" id=\"answers\">\n").append(answers);
  body.append("</script>\n<script>").append(page_script());
  body.append("</script><template id=\"end\"></template>\n");
  return page_html(head, body);
}

}  // namespace limn::view
