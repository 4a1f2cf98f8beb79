#include "trace/import/formats/tarmac/tarmac.h"

#include <map>

#include "trace/import/formats/tarmac/cpu.h"

namespace limn::trace {
namespace {

constexpr std::string_view tarmac_header = "Tarmac Text Rev";

class TarmacImporter {
 public:
  explicit TarmacImporter(LogImport& log) : log_(log), lines_(log.lines()) {}

  void read() {
    while (const std::optional<std::string_view> line = lines_.next()) {
      if (!take_line(*line)) {
        lines_.skip();
      }
    }
    const bool is_cut = lines_.skip_cut_line();
    for (auto& [name, cpu] : cpus_) {
      cpu.finish(is_cut && &cpu == cpu_);
    }
  }

 private:
  bool take_line(std::string_view line) {
    // An `LD` or `ST` goes on in lines that have no type.
    if (picture_ && line.starts_with(' ') && cpu_->take_picture(*picture_, line)) {
      return true;
    }
    picture_.reset();
    const std::optional<TarmacEvent> event = parse_tarmac_event(line);
    if (!event) {
      return first_word(line).empty() || line.starts_with(tarmac_header);
    }
    if (event->kind == TarmacEvent::Kind::other) {
      return true;
    }
    note_time(*event);
    if (cpu_ == nullptr || (!event->cpu.empty() && event->cpu != cpu_name_)) {
      select_cpu(event->cpu);
    }
    return take_event(*event);
  }

  // Once one time has had a fraction, whole ones count millionths too.
  void note_time(const TarmacEvent& event) {
    constexpr uint64_t million = 1'000'000;
    has_fractions_ = has_fractions_ || event.has_fraction;
    if (event.time) {
      time_ = *event.time * (has_fractions_ && !event.has_fraction ? million : 1);
    }
  }

  bool take_event(const TarmacEvent& event) {
    switch (event.kind) {
      case TarmacEvent::Kind::instruction:
        return take_instruction(event);
      case TarmacEvent::Kind::access:
        return cpu_->take_access(event.type, event.rest);
      case TarmacEvent::Kind::picture:
        picture_ = event.type == "LD" ? Operand::Kind::load : Operand::Kind::store;
        return cpu_->take_picture(*picture_, event.rest);
      case TarmacEvent::Kind::update:
        cpu_->take_update(event.rest);
        return true;
      default:
        if (const std::optional<std::string_view> cause = cause_in_tarmac_event(event)) {
          cpu_->take_exception(*cause);
        }
        return true;
    }
  }

  bool take_instruction(const TarmacEvent& event) {
    const std::optional<TarmacInstruction> instruction = parse_tarmac_instruction(event);
    if (!instruction) {
      return false;
    }
    if (instruction->is_of_microcontroller) {
      log_.sink().note_microcontroller();
    }
    cpu_->take_instruction(*instruction, time_);
    return true;
  }

  // `cpu3` is core 3.
  void select_cpu(std::string_view name) {
    auto found = cpus_.find(name);
    if (found == cpus_.end()) {
      const uint32_t number =
          log_.number_cpu(name.starts_with("cpu") ? text_after(name, "cpu") : "");
      found = cpus_.try_emplace(std::string(name), log_, number).first;
    }
    cpu_name_ = found->first;
    cpu_ = &found->second;
  }

  LogImport& log_;
  LogLines& lines_;
  std::map<std::string, TarmacCpu, std::less<>> cpus_;
  TarmacCpu* cpu_ = nullptr;  // A line that names none is about the same as the one before.
  std::string_view cpu_name_;
  std::optional<uint64_t> time_;
  bool has_fractions_ = false;
  std::optional<Operand::Kind> picture_;
};

}  // namespace

bool is_tarmac_line(std::string_view line) {
  const std::optional<TarmacEvent> event = parse_tarmac_event(line);
  return line.starts_with(tarmac_header) ||
         (event && event->kind == TarmacEvent::Kind::instruction &&
          parse_tarmac_instruction(*event));
}

void read_tarmac_log(LogImport& log) {
  TarmacImporter(log).read();
}

}  // namespace limn::trace
