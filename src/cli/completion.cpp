#include <algorithm>

#include "cli/command_list.h"

namespace limn::cli {
namespace {

class Completions {
 public:
  explicit Completions(std::string_view typed) : typed_(typed) {}

  void offer(std::string_view word, std::string_view help) {
    if (word.starts_with(typed_)) {
      text_.append(word).append("\t").append(help).append("\n");
    }
  }

  // `family` is empty, or ends in a space.
  void offer_commands(std::span<const Usage> usages, const std::string& family) {
    for (const Usage& usage : usages) {
      if (usage.name.starts_with(family) && !usage.name.substr(family.size()).contains(' ')) {
        offer(usage.name.substr(family.size()), usage.summary);
      }
    }
  }

  void offer_options(const Usage& usage) {
    for (const Parameter& parameter : usage.parameters) {
      for (const std::string& name : names_of(parameter)) {
        if (name.starts_with("--")) {
          offer(name, parameter.help);
        }
      }
    }
  }

  void offer_choices(const Parameter& parameter, const std::string& prefix) {
    for (const std::string& choice : parameter.choices) {
      offer(prefix + choice, "");
    }
  }

  const std::string& text() const { return text_; }

 private:
  std::string_view typed_;
  std::string text_;
};

const Parameter* find_option_with_value(const Usage& usage, std::string_view name) {
  for (const Parameter& parameter : usage.parameters) {
    const std::vector<std::string> names = names_of(parameter);
    if (name.starts_with('-') && !std::holds_alternative<bool*>(parameter.target) &&
        std::ranges::find(names, name) != names.end()) {
      return &parameter;
    }
  }
  return nullptr;
}

// `earlier` are the words between the command's name and the one that is typed.
void offer_parameters(const Usage& usage, std::span<const std::string> earlier,
                      const std::string& typed, Completions& completions) {
  const std::string joined_option = typed.substr(0, typed.find('='));
  if (const Parameter* option =
          find_option_with_value(usage, earlier.empty() ? "" : earlier.back())) {
    completions.offer_choices(*option, "");
  } else if (const Parameter* joined = find_option_with_value(usage, joined_option);
             joined != nullptr && typed.contains('=')) {
    completions.offer_choices(*joined, joined_option + "=");
  } else if (typed.starts_with('-')) {
    completions.offer_options(usage);
  } else if (earlier.empty()) {
    completions.offer_choices(usage.parameters.front(), "");
  }
}

}  // namespace

std::string complete(std::span<const Usage> usages, std::span<const std::string> words) {
  const std::string typed = words.empty() ? "" : words.back();
  std::span<const std::string> earlier = words.first(words.size() - (words.empty() ? 0 : 1));
  Completions completions(typed);
  if (typed.starts_with('-')) {
    completions.offer("--help", "Show the options and an example");
    if (earlier.empty()) {
      completions.offer("--version", "Show the version");
    }
  }
  std::string name;
  while (!earlier.empty()) {
    name += earlier.front();
    earlier = earlier.subspan(1);
    if (const auto usage = std::ranges::find(usages, name, &Usage::name); usage != usages.end()) {
      offer_parameters(*usage, earlier, typed, completions);
      return completions.text();
    }
    name += ' ';
  }
  completions.offer_commands(usages, name);
  completions.offer_commands(families(), name);
  return completions.text();
}

}  // namespace limn::cli
