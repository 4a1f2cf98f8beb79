#include "dwarf/form.h"

namespace limn::dwarf {
namespace {

using enum Form;

bool is_uleb(Form form) {
  return form == udata || form == ref_udata || form == strx || form == addrx || form == loclistx ||
         form == rnglistx || form == gnu_addr_index || form == gnu_str_index;
}

Value read_variable_size(Cursor& cursor, Form form) {
  Value value{.form = form};
  if (is_uleb(form)) {
    value.number = cursor.uleb();
  } else if (form == sdata) {
    value.number = static_cast<uint64_t>(cursor.sleb());
  } else if (form == string) {
    value.bytes = as_bytes(cursor.c_string());
  } else if (form == block || form == exprloc) {
    value.bytes = cursor.bytes(cursor.uleb());
  } else if (form == block1) {
    value.bytes = cursor.bytes(cursor.u8());
  } else if (form == block2) {
    value.bytes = cursor.bytes(cursor.u16());
  } else if (form == block4) {
    value.bytes = cursor.bytes(cursor.u32());
  } else if (form == llvm_addrx_offset) {
    value.number = cursor.uleb();
    value.bytes = cursor.bytes(4);
  } else {
    cursor.fail();
  }
  return value;
}

}  // namespace

bool Value::is_constant() const {
  return form == data1 || form == data2 || form == data4 || form == data8 || form == udata ||
         form == sdata || form == implicit_const;
}

bool Value::is_block() const {
  return form == exprloc || form == block || form == block1 || form == block2 || form == block4;
}

std::optional<uint8_t> fixed_size(Form form, Encoding encoding) {
  switch (form) {
    case flag_present:
    case implicit_const:
      return 0;
    case data1:
    case flag:
    case ref1:
    case strx1:
    case addrx1:
      return 1;
    case data2:
    case ref2:
    case strx2:
    case addrx2:
      return 2;
    case strx3:
    case addrx3:
      return 3;
    case data4:
    case ref4:
    case ref_sup4:
    case strx4:
    case addrx4:
      return 4;
    case data8:
    case ref8:
    case ref_sig8:
    case ref_sup8:
      return 8;
    case data16:
      return 16;
    case addr:
      return encoding.address_size;
    case ref_addr:
      return encoding.version == 2 ? encoding.address_size : encoding.offset_size;
    case strp:
    case line_strp:
    case sec_offset:
    case strp_sup:
    case gnu_ref_alt:
    case gnu_strp_alt:
      return encoding.offset_size;
    default:
      return std::nullopt;
  }
}

bool is_known(Form form) {
  return fixed_size(form, {}) || is_uleb(form) || Value{.form = form}.is_block() || form == sdata ||
         form == string || form == indirect || form == llvm_addrx_offset;
}

Value read_value(Cursor& cursor, Form form, Encoding encoding) {
  if (form == indirect) {
    form = static_cast<Form>(cursor.uleb());
  }
  const std::optional<uint8_t> size = fixed_size(form, encoding);
  if (!size) {
    return read_variable_size(cursor, form);
  }
  if (form == data16) {
    return {.form = form, .bytes = cursor.bytes(*size)};
  }
  return {.form = form, .number = form == flag_present ? 1 : cursor.sized(*size)};
}

}  // namespace limn::dwarf
