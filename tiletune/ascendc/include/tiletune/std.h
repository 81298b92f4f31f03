// AscendC::Std and the type traits. They are the standard library's, except where noted.
#pragma once

#include <tuple>

#include "int4.h"
#include "language.h"

namespace AscendC::Std {

using std::add_const, std::add_const_t, std::add_cv, std::add_cv_t, std::add_lvalue_reference;
using std::add_lvalue_reference_t, std::add_pointer, std::add_pointer_t, std::add_rvalue_reference;
using std::add_rvalue_reference_t, std::add_volatile, std::add_volatile_t, std::bool_constant;
using std::conditional, std::conditional_t, std::decay, std::decay_t, std::declval, std::enable_if;
using std::enable_if_t, std::false_type, std::forward, std::forward_as_tuple, std::get, std::ignore;
using std::index_sequence, std::integral_constant, std::is_array, std::is_array_v, std::is_base_of;
using std::is_base_of_v, std::is_class, std::is_class_v, std::is_const, std::is_const_v;
using std::is_convertible, std::is_convertible_v, std::is_function, std::is_function_v;
using std::is_lvalue_reference, std::is_lvalue_reference_v, std::is_pointer, std::is_pointer_v;
using std::is_reference, std::is_reference_v, std::is_rvalue_reference, std::is_rvalue_reference_v;
using std::is_same, std::is_same_v, std::is_union, std::is_union_v, std::is_void, std::is_void_v;
using std::make_index_sequence, std::make_tuple, std::move, std::remove_const, std::remove_const_t;
using std::remove_cv, std::remove_cv_t, std::remove_extent, std::remove_extent_t;
using std::remove_pointer, std::remove_pointer_t, std::remove_reference, std::remove_reference_t;
using std::remove_volatile, std::remove_volatile_t, std::tie, std::true_type, std::tuple;
using std::tuple_element, std::tuple_size, std::tuple_size_v;
using tiletune::scalar_math::abs, tiletune::scalar_math::sqrt;
using tiletune::scalar_math::max, tiletune::scalar_math::min;

template <size_t kValue>
using Int = integral_constant<size_t, kValue>;

template <typename T>
using remove_cvref_t = remove_cv_t<remove_reference_t<T>>;
template <typename T>
struct remove_cvref {
    using type = remove_cvref_t<T>;
};

template <typename T, typename... Others>
constexpr bool is_one_of_v = (is_same_v<T, Others> || ...);
template <typename T, typename... Others>
struct is_one_of : bool_constant<is_one_of_v<T, Others...>> {};

// half counts, and bfloat16_t does not.
template <typename T>
constexpr bool is_floating_point_v = std::is_floating_point_v<T> || is_same_v<remove_cv_t<T>, half>;
template <typename T>
struct is_floating_point : bool_constant<is_floating_point_v<T>> {};

// An integral_constant counts.
template <typename T>
struct is_integral : std::is_integral<T> {};
template <typename T, T kValue>
struct is_integral<integral_constant<T, kValue>> : true_type {};
template <typename T>
constexpr bool is_integral_v = is_integral<T>::value;

template <typename T, typename = void>
struct is_tuple : false_type {};
template <typename T>
struct is_tuple<T, std::void_t<decltype(tuple_size<remove_cvref_t<T>>::value)>> : true_type {};
template <typename T>
constexpr bool is_tuple_v = is_tuple<T>::value;

template <typename T, typename U>
constexpr auto ceil_division(const T& a, const U& b) {
    return (a + b - 1) / b;
}
template <typename T, typename U>
constexpr auto ceil_align(const T& a, const U& b) {
    return ceil_division(a, b) * b;
}
template <typename T, typename U>
constexpr auto divide(const T& a, const U& b) {
    return a / b;
}

}  // namespace AscendC::Std

namespace AscendC {

template <bool kValue>
struct BoolInst {
    using Type = BoolInst;
    static constexpr bool value = kValue;
};
using TrueType = BoolInst<true>;
using FalseType = BoolInst<false>;

template <typename T, typename U>
struct IsSameType : BoolInst<std::is_same_v<T, U>> {};
template <bool kCondition, typename T, typename U>
struct Conditional : std::conditional<kCondition, T, U> {};
// A trait with no layout only spares a tensor its ShapeInfo, so the plain type serves.
template <typename T, TPosition = TPosition::GM>
using TensorTrait = T;
template <typename T>
using PrimT = T;

template <typename T>
struct SizeOfBits {
    static constexpr uint32_t value = tiletune::kIsInt4<T> ? 4 : 8 * sizeof(T);
};

template <typename T, typename... Allowed>
constexpr bool SupportType() {
    return Std::is_one_of_v<T, Allowed...>;
}
template <typename T, int... kAllowed>
constexpr bool SupportBytes() {
    return ((sizeof(T) == kAllowed) || ...);
}
template <auto kValue, auto... kAllowed>
constexpr bool SupportEnum() {
    return ((kValue == kAllowed) || ...);
}

}  // namespace AscendC
