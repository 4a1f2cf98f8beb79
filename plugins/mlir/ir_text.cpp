#include "ir_text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>
#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/Diagnostics.h>
#include <mlir/Parser/Parser.h>

#include <algorithm>

#include "versions.h"

namespace limn::ir {
namespace {

using llvm::SmallVector;
using llvm::StringRef;

// Each needs one more pass over the text.
constexpr size_t max_respellings = 64;

// Returns the size of a string, a group in braces, a word with its brackets, or one character.
size_t size_of_token(StringRef text) {
  const auto is_in_word = [](char each) {
    return llvm::isAlnum(each) || StringRef("_.$#%!-").contains(each);
  };
  size_t size = text.starts_with("->") ? 2 : text.take_while(is_in_word).size();
  if (size < text.size() && !StringRef(size == 0 ? "<{\"" : "<").contains(text[size]) &&
      !text.starts_with("loc(")) {
    return std::max<size_t>(size, 1);
  }
  size_t depth = 0;
  for (bool is_in_string = false; size < text.size();) {
    const StringRef rest = text.substr(size);
    size += rest.starts_with(is_in_string ? "\\" : "->") ? 2 : 1;
    is_in_string = is_in_string != (rest[0] == '"');
    depth += !is_in_string && StringRef("<{([").contains(rest[0]) ? 1 : 0;
    depth -= !is_in_string && StringRef(">})]").contains(rest[0]) ? 1 : 0;
    if (depth == 0 && !is_in_string) {
      break;
    }
  }
  return std::min(size, text.size());
}

SmallVector<StringRef> tokens_of(StringRef line) {
  SmallVector<StringRef> tokens;
  while (!(line = line.ltrim()).empty() && !line.starts_with("//")) {
    tokens.push_back(line.take_front(size_of_token(line)));
    line = line.drop_front(tokens.back().size());
  }
  return tokens;
}

std::string as_string(StringRef text) {
  std::string quoted = "\"";
  llvm::raw_string_ostream stream(quoted);
  llvm::printEscapedString(text, stream);
  return quoted + '"';
}

constexpr StringRef to_tensor = "bufferization.to_tensor";

// The op has had two names.
bool is_to_buffer(StringRef name) {
  return name == "bufferization.to_memref" || name == "bufferization.to_buffer";
}

// A memref's layout and address space follow its shape and element type.
std::string tensor_type_for(StringRef memref) {
  const StringRef inner = memref.slice(memref.find('<') + 1, memref.rfind('>'));
  return ("tensor<" + inner.split(',').first + ">").str();
}

// An op on one line that has only operands, keywords, attributes and types, whatever their order.
class PlainOp {
 public:
  static std::optional<PlainOp> parse(StringRef line) {
    const SmallVector<StringRef> all = tokens_of(line);
    PlainOp op;
    op.has_result_ = all.size() > 2 && all[0].starts_with("%") && all[1] == "=";
    const auto tokens = llvm::ArrayRef(all).drop_front(op.has_result_ ? 2 : 0);
    if (tokens.empty() || !tokens[0].contains('.')) {
      return std::nullopt;
    }
    op.start_ = line.take_front(tokens[0].data() - line.data());
    op.name_ = tokens[0].trim('"');
    op.form_ = tokens[0];
    return llvm::all_of(tokens.drop_front(), [&](StringRef each) { return op.add(each); })
               ? std::optional(op)
               : std::nullopt;
  }

  // Ops of one form differ only in their values and types.
  const std::string& form() const { return form_; }

  // MLIR 19 gives only the memref's type for a conversion between a memref and a tensor.
  bool lacks_tensor_type() const {
    return (name_ == to_tensor || is_to_buffer(name_)) && types_.size() == 1;
  }

  // It names each operand's type and then the result's, or else one type for all.
  std::optional<std::string> in_generic_form() const {
    SmallVector<StringRef> types = types_;
    const std::string tensor = lacks_tensor_type() ? tensor_type_for(types_[0]) : "";
    if (lacks_tensor_type()) {
      types.insert(name_ == to_tensor ? types.end() : types.begin(), tensor);
    }
    const size_t count = operands_.size() + (has_result_ ? 1 : 0);
    if (types.size() != count && types.size() != 1) {
      return std::nullopt;
    }
    types.resize(count, types_.empty() ? "" : types_[0]);
    const StringRef result = has_result_ ? types.pop_back_val() : "()";
    const StringRef name = is_to_buffer(name_) ? StringRef(ToBufferOp::getOperationName()) : name_;
    return (start_ + as_string(name) + "(" + llvm::join(operands_, ", ") + ") {" +
            llvm::join(attributes_, ", ") + "} : (" + llvm::join(types, ", ") + ") -> " + result +
            " " + location_)
        .str();
  }

 private:
  bool add(StringRef token) {
    const bool is_word = llvm::isAlpha(token[0]) || token[0] == '!';
    if (llvm::is_contained({":", "->", "to"}, token)) {
      is_at_types_ = true;
      form_ += token;
    } else if (token.starts_with("%")) {
      is_at_types_ = false;
      operands_.push_back(token);
    } else if (token.starts_with("loc(")) {
      location_ = token;
    } else if ((token.starts_with("{") || token.starts_with("<{")) && token.contains('}')) {
      const StringRef inner = token.slice(token.find('{') + 1, token.rfind('}')).trim();
      attributes_.append(inner.empty() ? 0 : 1, inner.str());
      form_ += token;
    } else if (llvm::is_contained({"(", ")", ",", "ins", "outs"}, token)) {
      form_ += token;
    } else if (is_word && is_at_types_) {
      types_.push_back(token);
    } else if (is_word) {
      attributes_.push_back(as_string(token));
      form_ += token;
    } else {
      return false;
    }
    return true;
  }

  StringRef start_;
  StringRef name_;
  StringRef location_;
  std::string form_;
  bool has_result_ = false;
  bool is_at_types_ = false;
  SmallVector<StringRef> operands_;
  SmallVector<std::string> attributes_;
  SmallVector<StringRef> types_;
};

// Returns where the parser stops, or nothing if it takes the text.
std::optional<mlir::FileLineColLoc> find_refusal(StringRef text, mlir::MLIRContext& context) {
  std::optional<mlir::FileLineColLoc> place;
  const mlir::ScopedDiagnosticHandler handler(&context, [&](mlir::Diagnostic& diagnostic) {
    const auto own = diagnostic.getLocation()->findInstanceOf<mlir::FileLineColLoc>();
    place = !place && own ? own : place;
    return mlir::success();
  });
  const mlir::ParserConfig config(&context, /*verifyAfterParse=*/false);
  return mlir::parseSourceString<mlir::ModuleOp>(text, config) ? std::nullopt : place;
}

// Returns the innermost attribute of a dialect that a column is in.
StringRef attribute_at(StringRef line, size_t column) {
  for (size_t at = column + 1; (at = line.rfind('#', at)) != StringRef::npos;) {
    const StringRef token = line.substr(at, size_of_token(line.substr(at)));
    if (token.split('<').first.contains('.') && column <= at + token.size()) {
      return token;
    }
  }
  return {};
}

// All that are like the refused one are changed too.
std::string respell(StringRef text, mlir::FileLineColLoc place) {
  SmallVector<StringRef> lines;
  text.split(lines, '\n');
  const StringRef line = place.getLine() - 1 < lines.size() ? lines[place.getLine() - 1] : "";
  if (const StringRef attribute = attribute_at(line, place.getColumn() - 1); !attribute.empty()) {
    SmallVector<StringRef> pieces;
    text.split(pieces, attribute);
    return llvm::join(pieces, as_string(attribute));
  }
  const std::optional<PlainOp> refused = PlainOp::parse(line);
  SmallVector<std::string> respelled;
  for (const StringRef each : lines) {
    const std::optional<PlainOp> op = refused ? PlainOp::parse(each) : std::nullopt;
    const bool is_alike = op && op->form() == refused->form();
    respelled.push_back(is_alike ? op->in_generic_form().value_or(each.str()) : each.str());
  }
  return llvm::join(respelled, "\n");
}

// Replaces each match. `\1` in the replacement stands for the first group.
std::string replace_all(StringRef text, StringRef pattern, StringRef replacement) {
  const llvm::Regex regex(pattern);
  std::string result;
  for (SmallVector<StringRef> match; regex.match(text, &match);) {
    const size_t start = match[0].data() - text.data();
    result += text.take_front(start).str() + regex.sub(replacement, match[0]);
    text = text.drop_front(start + match[0].size());
  }
  return result + text.str();
}

// Ascend's compiler writes the syntax of MLIR 19. Later parsers refuse these forms of it at another
// line or not at all, so they are changed beforehand.
std::string from_mlir_19(std::string text) {
  text = replace_all(text, R"((#dlti\.target_system_spec<"[^"]*") *:)", R"(\1 =)");
  text = replace_all(text, R"("llvm\.intr\.assume"\((%[^)]*)\) : \(i1\) -> \(\))",
                     R"(llvm.intr.assume \1 : i1)");
  text = replace_all(text, "(bufferization\\.to_[^\n:]*)\n( *:[^\n]*)", "\\1\\2\n");
  SmallVector<std::string> respelled;
  for (const StringRef line : llvm::split(text, '\n')) {
    const std::optional<PlainOp> op =
        line.contains("bufferization.") ? PlainOp::parse(line) : std::nullopt;
    const bool is_lacking = op && op->lacks_tensor_type();
    respelled.push_back(is_lacking ? op->in_generic_form().value_or(line.str()) : line.str());
  }
  return llvm::join(respelled, "\n");
}

}  // namespace

bool is_nested_too_deeply(StringRef text) {
  size_t depth = 0;
  bool is_in_string = false;
  for (size_t at = 0; at < text.size() && depth <= max_nesting; ++at) {
    const char each = text[at];
    if (is_in_string) {
      at += each == '\\' ? 1 : 0;
      is_in_string = each != '"' && each != '\n';
    } else if (text.substr(at).starts_with("//")) {
      at = std::min(text.find('\n', at), text.size());
    } else if (text.substr(at).starts_with("->")) {
      ++at;
    } else if (StringRef("([{<").contains(each)) {
      ++depth;
    } else if (StringRef(")]}>").contains(each) && depth != 0) {
      --depth;
    } else {
      is_in_string = each == '"';
    }
  }
  return depth > max_nesting;
}

std::string in_known_syntax(std::string text, mlir::MLIRContext& context) {
  if (LLVM_VERSION_MAJOR > 19) {
    text = from_mlir_19(std::move(text));
  }
  std::string trial = text;
  unsigned line = 0;
  for (size_t round = 0; round < max_respellings; ++round) {
    const std::optional<mlir::FileLineColLoc> place = find_refusal(trial, context);
    if (!place) {
      return trial;
    }
    // A line stays respelled only once the parser has got past it.
    if (place->getLine() != line) {
      line = place->getLine();
      text = trial;
    }
    if (const std::string last = std::exchange(trial, respell(trial, *place)); last == trial) {
      break;
    }
  }
  return text;
}

}  // namespace limn::ir
