#include "symbolize/index/writer.h"

#include <filesystem>

#include "base/host/parallel.h"
#include "symbolize/index/description.h"
#include "symbolize/index/freshness.h"
#include "symbolize/index/tables.h"

namespace limn::symbolize::index {
namespace {

class Writer {
 public:
  explicit Writer(const Session& session) : session_(session), module_(session.module()) {
    parts_[calls_part].add(0);  // The offset 0 stands for no call.
  }

  // The slices come in order.
  void add(const Survey& survey) {
    call_offsets_.assign(1, 0);
    for (const SurveyedCall& call : survey.calls) {
      add_call(call);
    }
    for (const SurveyedRow& row : survey.rows) {
      add_row(row, row.extras != 0 ? &survey.extras[row.extras - 1] : nullptr);
    }
  }

  std::string finish(const Provenance& provenance) {
    add_symbols();
    add_description();
    parts_[functions_part] = tables_.encode_functions(module_.names());
    parts_[files_part] = tables_.files();
    parts_[strings_part] = tables_.strings();
    Encoder header;
    header.add_fixed(format_version, sizeof format_version);
    header.add_fixed(
        (module_.has_debug_info() ? is_from_dwarf : 0) | (session_.has_warned() ? is_partial : 0),
        sizeof(uint32_t));
    for (const uint64_t hash : {provenance.layout, provenance.stamps, provenance.contents}) {
      header.add_fixed(hash, sizeof hash);
    }
    uint64_t end = header_size;
    for (const Encoder& part : parts_) {
      if (part.size() > UINT32_MAX) {
        throw Error(session_.path(), "is too large for an index, whose parts have at most 4 GiB");
      }
      end += part.size();
      header.add_fixed(end, sizeof end);
    }
    std::string file;
    file.reserve(end + (end / page_size * sizeof(uint32_t)) + sizeof(uint32_t));
    file.append(magic).append(header.bytes());
    for (const Encoder& part : parts_) {
      file += part.bytes();
    }
    seal(file);
    return file;
  }

 private:
  // What a row is told as a change from.
  struct LastRow {
    uint64_t call = 0;
    uint32_t file = 0;
    uint32_t line = 0;
  };

  void add_position(const SurveyedPosition& position, Encoder& out) {
    out.add(tables_.number_of(position.file));
    out.add(position.line);
    out.add(position.column);
    out.add(position.discriminator);
  }

  void add_call(const SurveyedCall& call) {
    Encoder& out = parts_[calls_part];
    const uint64_t offset = out.size();
    out.add((uint64_t{tables_.number_of(call)} << call_flag_count) |
            (call.caller != 0 ? is_inlined : 0) | (call.start ? has_start : 0));
    if (call.caller != 0) {
      out.add(offset - call_offsets_[call.caller]);
      add_position(call.position, out);
    }
    if (call.start) {
      out.add(fold_sign(*call.start));
    }
    call_offsets_.push_back(offset);
  }

  void add_row(const SurveyedRow& row, const RowExtras* extras) {
    Encoder& out = parts_[rows_part];
    if (row_count_++ % rows_per_block == 0) {
      parts_[blocks_part].add_fixed(address_, sizeof address_);
      parts_[blocks_part].add_fixed(out.size(), sizeof(uint32_t));
      last_ = {};
    }
    const SurveyedPosition& position = row.innermost.position;
    const LastRow own{call_offsets_[row.innermost.call], tables_.number_of(position.file),
                      position.line};
    const uint64_t short_length = row.length < (1 << row_length_shift) ? row.length : 0;
    const uint64_t flags = (own.call != last_.call ? changes_call : 0) |
                           (own.file != last_.file ? changes_file : 0) |
                           (position.discriminator != 0 ? has_discriminator : 0) |
                           (extras != nullptr ? has_extras : 0);
    const auto add_if = [&](bool is_wanted, uint64_t number) {
      if (is_wanted) {
        out.add(number);
      }
    };
    out.add_fixed(flags | (short_length << row_length_shift), 1);
    add_if(short_length == 0, row.length);
    add_if(own.call != last_.call, fold_sign(own.call - last_.call));
    add_if(own.file != last_.file, own.file);
    out.add(fold_sign(uint64_t{own.line} - last_.line));
    out.add(position.column);
    add_if(position.discriminator != 0, position.discriminator);
    if (extras != nullptr) {
      add_extras(*extras);
    }
    last_ = own;
    address_ += row.length;
  }

  void add_extras(const RowExtras& extras) {
    Encoder encoded;
    encoded.add(tables_.offset_of_copy(extras.reason));
    for (const SurveyedFrame& frame : extras.folded) {
      encoded.add(call_offsets_[frame.call]);
      add_position(frame.position, encoded);
    }
    parts_[rows_part].add_text(encoded.bytes());
  }

  void add_symbols() {
    Encoder& out = parts_[symbols_part];
    Address last = 0;
    for (const Symbols::Entry& symbol : module_.symbols().table().entries()) {
      out.add(symbol.range.begin - std::exchange(last, symbol.range.begin));
      out.add(symbol.range.size());
      out.add(tables_.offset_of(symbol.name));
      out.add(tables_.offset_of(symbol.source_file));
      out.add(static_cast<uint8_t>(symbol.kind));
      unsigned flags = 0;
      for (const bool flag : {symbol.is_cuda_kernel, symbol.is_code, symbol.is_weak,
                              symbol.is_local, symbol.has_size}) {
        flags = (flags << 1) | (flag ? 1 : 0);
      }
      out.add(flags);
      const FrameView variable = session_.variables().find(symbol.range.begin);
      out.add(variable.line);
      if (variable.line != 0) {
        out.add(tables_.number_of(variable.file));
      }
    }
  }

  // `sstrip` leaves the sections only in the debug file.
  void add_description() {
    object::ObjectFile described = module_.program();
    if (described.sections.empty() && module_.files().debug != nullptr) {
      described.sections = module_.files().debug->sections;
    }
    write_description(described,
                      std::filesystem::absolute(session_.path()).lexically_normal().native(),
                      parts_[description_part]);
  }

  const Session& session_;
  const Module& module_;
  Tables tables_;
  std::array<Encoder, part_count> parts_;
  std::vector<uint64_t> call_offsets_;  // By the numbers that the calls have in their slice.
  Address address_ = 0;
  uint64_t row_count_ = 0;
  LastRow last_;
};

}  // namespace

std::string make_index(Session& session) {
  const Provenance provenance = provenance_of(session.module().files());
  session.read_ahead(ReadAhead::Extent::everything);
  const std::vector<Address> starts = cut_into_slices(session.module());
  std::vector<Survey> surveys(result_slot_count());
  Writer writer(session);
  run_in_order(
      starts.size(),
      [&](size_t index, size_t slot) {
        const Address end = index + 1 < starts.size() ? starts[index + 1] : 0;
        survey_slice(session, starts[index], end, surveys[slot]);
      },
      [&](size_t slot) { writer.add(surveys[slot]); });
  std::string file = writer.finish(provenance);
  session.check_sound();
  session.check_not_overwritten();
  return file;
}

}  // namespace limn::symbolize::index
