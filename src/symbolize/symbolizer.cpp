#include "limn/symbolizer.hpp"

#include "symbolize/explain.h"
#include "symbolize/frame_text.h"
#include "symbolize/query.h"
#include "symbolize/session.h"

namespace limn {

using symbolize::ModuleAddress;

struct Symbolizer::State {
  std::unique_ptr<symbolize::Session> session;
  bool demangle = true;

  const symbolize::Module& module() const { return session->module(); }

  std::optional<ModuleAddress> locate(const SectionAddress& wanted) const {
    const object::ObjectFile& file = module().program();
    const std::optional<Address> address =
        wanted.section.empty() ? symbolize::address_from_number(file, wanted.offset)
                               : symbolize::address_in_section(file, wanted.section, wanted.offset);
    if (wanted.gpu_arch.empty()) {
      return address ? std::optional(ModuleAddress{.module = &module(), .address = *address})
                     : std::nullopt;
    }
    for (const symbolize::GpuCode::Cubin& cubin : session->gpu_code().cubins()) {
      const auto in_cubin =
          symbolize::address_in_section(cubin.module->program(), wanted.section, wanted.offset);
      if (cubin.arch == wanted.gpu_arch && in_cubin) {
        return ModuleAddress{.module = cubin.module, .address = *in_cubin};
      }
    }
    return std::nullopt;
  }

  Frame copy(const symbolize::Module& owner, const symbolize::FrameView& view) const {
    Frame frame;
    if (view.function != nullptr) {
      frame.linkage_name = view.function->linkage_name();
      frame.function = demangle ? owner.names().full(*view.function) : frame.linkage_name;
    }
    frame.file = view.file.path;
    frame.line = view.line;
    frame.column = view.column;
    frame.discriminator = view.discriminator;
    frame.inlined = view.inlined;
    return frame;
  }
};

std::string Frame::to_string() const {
  std::string text;
  symbolize::append_frame(
      text,
      {.function = function, .file = file, .line = line, .column = column, .inlined = inlined});
  return text;
}

Symbolizer::Symbolizer(std::shared_ptr<const State> state) : state_(std::move(state)) {}

Result<Symbolizer> Symbolizer::open(const std::string& path, const SymbolizerOptions& options) {
  symbolize::Session::Options session_options;
  session_options.debug_folders = options.debug_directories;
  session_options.searches_system_folder = false;
  session_options.package_path = options.dwp_path;
  session_options.arch = options.arch;
  session_options.takes_index = true;
  if (options.on_warning) {
    session_options.on_report = [warn = options.on_warning](Severity, const std::string& message) {
      warn(message);
    };
  }
  auto session = symbolize::Session::open(path, std::move(session_options));
  if (!session) {
    return session.error();
  }
  if (options.use_threads) {
    (*session)->read_ahead(symbolize::ReadAhead::Extent::beside_lookups);
  }
  return Symbolizer(
      std::make_shared<State>(State{.session = std::move(*session), .demangle = options.demangle}));
}

std::vector<Frame> Symbolizer::resolve(std::uint64_t address) const {
  return resolve(SectionAddress{.section = {}, .offset = address});
}

std::vector<Frame> Symbolizer::resolve(const SectionAddress& address) const {
  std::vector<Frame> frames;
  if (const std::optional<ModuleAddress> place = state_->locate(address)) {
    ScratchList<symbolize::FrameView> views(state_->module().arena());
    place->module->resolve(place->address, views);
    for (const symbolize::FrameView& view : views) {
      frames.push_back(state_->copy(*place->module, view));
    }
  }
  return frames;
}

Result<std::vector<SectionAddress>> Symbolizer::find(const std::string& name) const {
  const auto places = state_->session->find(name);
  if (!places) {
    return Error(places.error().code, state_->session->path(), places.error().message);
  }
  std::vector<SectionAddress> addresses;
  for (const ModuleAddress& place : *places) {
    const symbolize::ShownAddress shown =
        symbolize::show_address(place.module->program(), place.address);
    addresses.push_back({.section = std::string(shown.section),
                         .offset = shown.address,
                         .gpu_arch = std::string(place.gpu_arch)});
  }
  return addresses;
}

std::string Symbolizer::explain(std::uint64_t address) const {
  return explain(SectionAddress{.section = {}, .offset = address});
}

std::string Symbolizer::explain(const SectionAddress& address) const {
  const std::optional<ModuleAddress> place = state_->locate(address);
  if (!place) {
    return "the file has no such section, or the offset is past its end";
  }
  ScratchList<symbolize::FrameView> views(state_->module().arena());
  place->module->resolve(place->address, views);
  const std::optional<Error> reason =
      symbolize::explain_missing(*place->module, place->address, views);
  return reason ? reason->message : "";
}

std::string Symbolizer::build_id() const {
  return FixedString<256>::of(HexBytes{state_->module().program().build_id}).c_str();
}

}  // namespace limn
