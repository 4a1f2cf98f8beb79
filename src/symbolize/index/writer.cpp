#include "symbolize/index/writer.h"

#include <filesystem>
#include <future>

#include "base/host/parallel.h"
#include "symbolize/index/description.h"
#include "symbolize/index/freshness.h"
#include "symbolize/index/row_block.h"
#include "symbolize/index/tables.h"

namespace limn::symbolize::index {
namespace {

// Writes what `RowBlock` reads.
void pack_rows(std::span<const RowFields> rows, Encoder& out) {
  RowFields least = rows[0];
  RowFields most = rows[0];
  for (const RowFields& row : rows) {
    for (size_t field = 0; field < field_count; ++field) {
      least[field] = std::min(least[field], row[field]);
      most[field] = std::max(most[field], row[field]);
    }
  }
  out.add_fixed(rows.size(), 1);
  RowFields widths{};
  for (size_t field = 0; field < field_count; ++field) {
    widths[field] = std::bit_width(most[field] - least[field]);
    out.add_fixed(widths[field], 1);
    out.add_fixed(least[field], sizeof(uint32_t));
  }
  uint64_t bits = 0;
  uint32_t bit_count = 0;
  for (const RowFields& row : rows) {
    for (size_t field = 0; field < field_count; ++field) {
      bits |= uint64_t{row[field] - least[field]} << bit_count;
      bit_count += widths[field];
      if (bit_count >= 32) {
        out.add_fixed(bits, sizeof(uint32_t));
        bits >>= 32;
        bit_count -= 32;
      }
    }
  }
  out.add_fixed(bits, (bit_count + 7) / 8);
}

class Writer {
 public:
  explicit Writer(const Session& session) : session_(session), module_(session.module()) {
    // The offset 0 stands for none.
    parts_[calls_part].add(0);
    parts_[extras_part].add(0);
  }

  // The slices come in order.
  void add(const Survey& survey) {
    call_offsets_.assign(1, 0);
    for (const SurveyedCall& call : survey.calls) {
      add_call(call);
    }
    extras_offsets_.assign(1, 0);
    for (const RowExtras& extras : survey.extras) {
      add_extras(extras);
    }
    for (const SurveyedRow& row : survey.rows) {
      add_row(row);
    }
  }

  std::string finish(const Provenance& provenance) {
    end_block();
    parts_[rows_part].add_fixed(0, row_padding);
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

  void add_row(const SurveyedRow& row) {
    if (block_.size() == most_rows_in_a_block || address_ - block_address_ > UINT32_MAX) {
      end_block();
    }
    const SurveyedPosition& position = row.innermost.position;
    block_.push_back({static_cast<uint32_t>(address_ - block_address_),
                      call_offsets_[row.innermost.call], tables_.number_of(position.file),
                      position.line, position.column, position.discriminator,
                      extras_offsets_[row.extras]});
    address_ += row.length;
  }

  void end_block() {
    parts_[blocks_part].add_fixed(block_address_, sizeof(Address));
    parts_[blocks_part].add_fixed(parts_[rows_part].size(), sizeof(uint32_t));
    pack_rows(block_, parts_[rows_part]);
    block_.clear();
    block_address_ = address_;
  }

  void add_extras(const RowExtras& extras) {
    Encoder encoded;
    encoded.add(tables_.offset_of_copy(extras.reason));
    for (const SurveyedFrame& frame : extras.folded) {
      encoded.add(call_offsets_[frame.call]);
      add_position(frame.position, encoded);
    }
    extras_offsets_.push_back(parts_[extras_part].size());
    parts_[extras_part].add_text(encoded.bytes());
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
  // These two go by the numbers that calls and extras have in their slice.
  std::vector<uint32_t> call_offsets_;
  std::vector<uint32_t> extras_offsets_;
  std::vector<RowFields> block_;  // The rows that are not packed yet.
  Address block_address_ = 0;
  Address address_ = 0;
};

}  // namespace

std::string make_index(Session& session) {
  session.read_ahead(ReadAhead::Extent::everything);
  // These cannot be spread over the cores, so they fill the time in which the slices wait.
  auto provenance = std::async(std::launch::async | std::launch::deferred, [&] {
    const Provenance made = provenance_of(session.module().files());
    session.folded().prepare();
    session.variables().prepare();
    return made;
  });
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
  std::string file = writer.finish(provenance.get());
  session.check_sound();
  session.check_not_overwritten();
  return file;
}

}  // namespace limn::symbolize::index
