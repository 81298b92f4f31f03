// Tiling keys that are made of a kernel's template arguments. framework/entries.py undoes this.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <vector>

#include "tiletune/template_constants.h"

namespace tiletune::framework {

// Only an unsigned argument has `values`, since only it is stored as a position among them.
struct KeyPart {
    int bits;
    std::vector<uint64_t> values;
};

uint64_t template_key(const std::vector<KeyPart>& parts, std::initializer_list<uint64_t> arguments);

}  // namespace tiletune::framework

constexpr uint64_t INVALID_TILING_KEY = UINT64_MAX;

#define ASCENDC_TPL_UINT_DECL(name, bits, ...) \
    {                                          \
        bits, { __VA_ARGS__ }                  \
    }
#define ASCENDC_TPL_BOOL_DECL(...) \
    {                              \
        1, {}                      \
    }
#define ASCENDC_TPL_DTYPE_DECL(...) \
    {                               \
        8, {}                       \
    }
#define ASCENDC_TPL_DATATYPE_DECL(...) \
    {                                  \
        8, {}                          \
    }
#define ASCENDC_TPL_FORMAT_DECL(...) \
    {                                \
        8, {}                        \
    }
#define ASCENDC_TPL_KERNEL_TYPE_DECL(...) \
    {                                     \
        8, {}                             \
    }
#define ASCENDC_TPL_ARGS_DECL(op, ...) \
    static const std::vector<::tiletune::framework::KeyPart> tiletune_key_parts { __VA_ARGS__ }
#define ASCENDC_TPL_SEL(...)
#define GET_TPL_TILING_KEY(...) \
    ::tiletune::framework::template_key(tiletune_key_parts, {__VA_ARGS__})
#define ASCENDC_TPL_SEL_PARAM(context, ...) (context)->SetTilingKey(GET_TPL_TILING_KEY(__VA_ARGS__))
