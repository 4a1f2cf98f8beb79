#include "trace/import/log_import.h"

#include <fmt/format.h>

#include <algorithm>

#include "trace/import/log_words.h"
#include "trace/store/site.h"

namespace limn::trace {
namespace {

void set_value(Operand& operand, std::string_view digits) {
  const std::optional<uint64_t> value = hex_value(digits);
  operand.has_value = value.has_value();
  operand.value = low_bytes(value.value_or(0), operand.size);
}

Operand take_low_word(Operand like, std::string_view& digits) {
  const size_t count = std::min(digits.size(), digits_in_64_bits);
  like.size = size_of_digits(count);
  set_value(like, digits.substr(digits.size() - count));
  digits.remove_suffix(count);
  return like;
}

}  // namespace

const arch::Processor& LogImport::suggest_processor(const arch::Processor& processor) {
  if (processor_ == nullptr) {
    processor_ = &sink_.suggest_processor(processor);
  }
  return *processor_;
}

RegisterId LogImport::register_called(std::string_view name) {
  if (const auto found = lowest_words_.find(name); found != lowest_words_.end()) {
    return found->second;
  }
  return lowest_words_.emplace(name, add_register(name, 0)).first->second;
}

RegisterId LogImport::register_called(std::string_view name, size_t word) {
  const RegisterId lowest = register_called(name);
  if (word == 0) {
    return lowest;
  }
  const auto found = higher_words_.find({lowest, word});
  if (found != higher_words_.end()) {
    return found->second;
  }
  const RegisterId id = add_register(name, word);
  return higher_words_[{lowest, word}] = id;
}

RegisterId LogImport::add_register(std::string_view name, size_t word) {
  if (name.empty() || name.size() > max_log_register_name) {
    lines_.fail(
        fmt::format("a register's name must have 1 to {} characters", max_log_register_name));
  }
  if (lowest_words_.size() + higher_words_.size() == max_log_registers) {
    lines_.fail(fmt::format("the log names more than {} registers", max_log_registers));
  }
  return sink_.register_called(name, word);
}

uint32_t LogImport::number_cpu(std::string_view digits) {
  if (cpu_numbers_.size() == max_log_cpus) {
    lines_.fail(fmt::format("the log names more than {} CPUs", max_log_cpus));
  }
  uint64_t number = decimal_value(digits).value_or(max_log_cpus);
  while (number >= max_log_cpus || !cpu_numbers_.insert(number).second) {
    number = next_cpu_number_++;
  }
  return number;
}

void LogImport::append_register(Record& record, Operand like, std::string_view name,
                                std::string_view digits) {
  if (digits.size() <= digits_in_64_bits) {
    like.name = register_called(name);
    set_value(like, digits);
    record.operands.push_back(like);
    return;
  }
  for (size_t index = 0; !digits.empty(); ++index) {
    like.name = register_called(name, index);
    record.operands.push_back(take_low_word(like, digits));
  }
}

void LogImport::append_access(Record& record, Operand like, std::string_view digits) {
  if (digits.size() <= digits_in_64_bits) {
    set_value(like, digits);
    record.operands.push_back(like);
    return;
  }
  for (; !digits.empty(); like.address += sizeof(uint64_t)) {
    record.operands.push_back(take_low_word(like, digits));
  }
}

}  // namespace limn::trace
