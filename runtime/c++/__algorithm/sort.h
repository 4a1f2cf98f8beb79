// libc++ leaves `std::sort` of plain numbers to its compiled library, which a tile does not have.
// The attribute counts only if it comes before libc++'s own declarations.
#pragma once

#include <__config>

_LIBCPP_BEGIN_NAMESPACE_STD
template <class _Comp, class _Iterator>
__attribute__((always_inline)) inline void __sort(_Iterator, _Iterator, _Comp);
_LIBCPP_END_NAMESPACE_STD

#include_next <__algorithm/sort.h>

_LIBCPP_BEGIN_NAMESPACE_STD
template <class _Comp, class _Iterator>
inline void __sort(_Iterator __first, _Iterator __last, _Comp) {
  std::sort(__first, __last, [](auto __left, auto __right) { return __left < __right; });
}
_LIBCPP_END_NAMESPACE_STD
