#include "launch/ttir/syntax.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <tuple>

#include "base/core/numbers.h"
#include "base/host/error.h"
#include "base/host/text.h"
#include "launch/ttir/type.h"

namespace limn::engine {
namespace {

constexpr size_t max_region_depth = 128;
constexpr uint64_t max_results = 1 << 16;

bool is_in_word(char each) {
  return std::isalnum(static_cast<unsigned char>(each)) != 0 ||
         std::string_view("_.$#%^@!+-").contains(each);
}

size_t string_size(std::string_view text) {
  size_t size = 1;
  while (size < text.size() && text[size] != '"' && text[size] != '\n') {
    size += text[size] == '\\' ? 2 : 1;
  }
  return std::min(size + 1, text.size());
}

// `text` starts with a bracket. Returns the size up to its partner, or else all.
size_t bracketed_size(std::string_view text) {
  size_t depth = 0;
  size_t size = 0;
  while (size < text.size()) {
    const std::string_view rest = text.substr(size);
    size += rest[0] == '"' ? string_size(rest) : 1 + (rest.starts_with("->") ? 1 : 0);
    depth += std::string_view("<([{").contains(rest[0]) ? 1 : 0;
    if (std::string_view(">)]}").contains(rest[0]) && --depth == 0) {
      break;
    }
  }
  return size;
}

class Parser {
 public:
  Parser(std::string_view text, const std::string& path) : rest_(text), path_(path) {}

  Module parse() {
    while (skip_lines(), !rest_.empty()) {
      if (rest_[0] != '#' && rest_[0] != '!') {
        add_functions(parse_op(0));
        continue;
      }
      const std::string_view alias = take();
      expect("=");
      module_.location_aliases[alias] = peek();
      rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
    }
    return std::move(module_);
  }

 private:
  [[noreturn]] void refuse(std::string_view problem) const { throw Error({path_, line_}, problem); }

  void add_functions(Op op) {
    if (op.name == "tt.func") {
      module_.functions.push_back(std::move(op));
    } else if (op.name == "module" && !op.regions.empty()) {
      for (Op& each : op.regions[0][0].ops) {
        add_functions(std::move(each));
      }
    }
  }

  // Returns a line break at the end of the text too.
  std::string_view peek() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r"), rest_.size()));
    if (rest_.starts_with("//")) {
      rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
    }
    return rest_.empty() ? "\n" : rest_.substr(0, token_size(rest_));
  }

  std::string_view take() {
    const std::string_view token = peek();
    if (rest_.empty()) {
      refuse("the text ends within an op");
    }
    rest_.remove_prefix(token.size());
    line_ += std::ranges::count(token, '\n');
    return token;
  }

  bool accept(std::string_view token) { return peek() == token && !take().empty(); }

  void expect(std::string_view token) {
    if (!accept(token)) {
      refuse(fmt::format("expected '{}', but found '{}'", token, trimmed(peek()).substr(0, 40)));
    }
  }

  void skip_lines() {
    while (peek() == "\n" && !rest_.empty()) {
      take();
    }
  }

  std::string_view take_bracketed() {
    const std::string_view text = rest_.substr(0, bracketed_size(rest_));
    rest_.remove_prefix(text.size());
    line_ += std::ranges::count(text, '\n');
    return text;
  }

  // `%a, %b:2 =` names `%a`, `%b#0` and `%b#1`.
  void parse_results(Op& op) {
    if (!peek().starts_with('%')) {
      return;
    }
    for (bool has_more = true; has_more; has_more = accept(",")) {
      const std::string_view name = take();
      if (!accept(":")) {
        op.results.emplace_back(name);
        continue;
      }
      const uint64_t count = parse_decimal(take()).value_or(0);
      for (uint64_t index = 0; index < count && op.results.size() < max_results; ++index) {
        op.results.push_back(fmt::format("{}#{}", name, index));
      }
    }
    expect("=");
  }

  // Its opening brace has been taken.
  void parse_attributes(Op& op) {
    while (skip_lines(), !accept("}")) {
      const std::string_view key = take();
      std::string_view value = "unit";
      if (accept("=")) {
        const bool is_nested = peek() == "[" || peek() == "{";
        value = is_nested ? take_bracketed() : take();
      }
      op.attributes[key] = value;
      while (peek() != "}" && !accept(",")) {
        std::ignore = peek() == "(" || peek() == "<" ? take_bracketed() : take();
      }
    }
  }

  // Its name and its colon have been taken.
  BlockArgument parse_argument(std::string_view name) {
    BlockArgument argument{.name = name, .type = take()};
    if (peek() == "{") {
      take_bracketed();
    }
    argument.location = peek().starts_with("loc(") ? take() : "";
    return argument;
  }

  void parse_label(Block& block) {
    block.label = take();
    if (accept("(")) {
      while (!accept(")")) {
        const std::string_view name = take();
        expect(":");
        block.arguments.push_back(parse_argument(name));
        accept(",");
      }
    }
    expect(":");
  }

  // Its opening brace has been taken.
  Region parse_region(size_t depth) {
    if (depth > max_region_depth) {
      refuse(fmt::format("its regions are nested more than {} deep", max_region_depth));
    }
    Region region(1);
    while (skip_lines(), !accept("}")) {
      if (!peek().starts_with('^')) {
        region.back().ops.push_back(parse_op(depth + 1));
        continue;
      }
      if (!region.back().label.empty() || !region.back().ops.empty()) {
        region.emplace_back();
      }
      parse_label(region.back());
    }
    return region;
  }

  void parse_value(Op& op, std::string_view name) {
    if (accept("=")) {
      op.bindings.push_back({.name = name});
    } else if (op.name == "tt.func" && accept(":")) {
      op.bindings.push_back(parse_argument(name));
    } else {
      op.operands.push_back(name);
    }
  }

  void parse_word(Op& op, std::string_view word) {
    const char first = word[0];
    const bool is_number = first == '-' || std::isdigit(static_cast<unsigned char>(first)) != 0;
    if (accept("=")) {
      op.attributes[word] = take();
    } else if (word.starts_with("loc(")) {
      op.location = word;
    } else if (is_number || word.starts_with("dense<") || word == "true" || word == "false") {
      op.literal = word;
    } else if (first == '!' || word.starts_with("tensor<") || Type::parse(word)) {
      op.types.push_back(word);
    } else {
      op.words.push_back({.text = word, .operands_before = op.operands.size()});
    }
  }

  // A brace opens a region if it ends its line, and otherwise attributes.
  void parse_part(Op& op, std::string_view token, size_t depth) {
    if (token == "{" && peek() == "\n") {
      op.regions.push_back(parse_region(depth));
    } else if (token == "{") {
      parse_attributes(op);
    } else if (token == "->") {
      op.first_result_type = op.types.size();
    } else if (token[0] == '%') {
      parse_value(op, token);
    } else if (token[0] == '^') {
      op.targets.push_back({.text = token, .operands_before = op.operands.size()});
    } else if (token[0] == '@') {
      op.symbol = token.substr(1);
    } else if (token[0] == '"') {
      op.strings.push_back(unquoted(token));
    } else if (is_in_word(token[0])) {
      parse_word(op, token);
    }
  }

  // An op ends with its line, unless that is within parentheses.
  Op parse_op(size_t depth) {
    Op op{.line = line_};
    parse_results(op);
    op.name = take();
    if (op.name.size() > 2 && op.name[0] == '"') {
      op.name = op.name.substr(1, op.name.size() - 2);
    }
    for (int open = 0; peek() != "\n" || open > 0;) {
      const std::string_view token = take();
      open += (token == "(" ? 1 : 0) - (token == ")" ? 1 : 0);
      parse_part(op, token, depth);
    }
    return op;
  }

  std::string_view rest_;
  const std::string& path_;
  uint32_t line_ = 1;
  Module module_;
};

}  // namespace

size_t token_size(std::string_view text) {
  if (text[0] == '"' || text.starts_with("@\"")) {
    const size_t quote = text.find('"');
    return quote + string_size(text.substr(quote));
  }
  if (text.starts_with("->") || !is_in_word(text[0])) {
    return text.starts_with("->") ? 2 : 1;
  }
  const size_t size = std::ranges::find_if_not(text, is_in_word) - text.begin();
  const std::string_view rest = text.substr(size);
  const bool has_brackets = rest.starts_with('<') || text.starts_with("loc(");
  return size + (has_brackets ? bracketed_size(rest) : 0);
}

std::string unquoted(std::string_view text) {
  std::string plain;
  for (size_t at = 1; at + 1 < text.size(); ++at) {
    if (text[at] != '\\') {
      plain += text[at];
    } else if (const std::optional<uint64_t> code = parse_hex(text.substr(++at, 2))) {
      plain += static_cast<char>(*code);
      ++at;
    } else {
      const size_t known = std::string_view("nt").find(text[at]);
      plain += known != std::string_view::npos ? "\n\t"[known] : text[at];
    }
  }
  return plain;
}

std::string_view Op::attribute(std::string_view key) const {
  const auto found = attributes.find(key);
  return found != attributes.end() ? found->second : "";
}

bool Op::has_word(std::string_view text) const {
  return std::ranges::count(words, text, &Word::text) != 0;
}

Module parse_module(std::string_view text, const std::string& path) {
  return Parser(text, path).parse();
}

}  // namespace limn::engine
