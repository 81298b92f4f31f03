// What a kernel prints. It is sent at once, so that a crash loses none of it.
#pragma once

#include <cstdio>
#include <string>

#include "scalars.h"
#include "tiletune/numbers.h"

namespace tiletune {

inline int64_t printed_bytes = 0;

// A run that only records says once that the kernel prints. tiletune then has one made to listen.
inline bool is_listened_to() {
    if (!launch.max_printed_bytes && !printed_bytes++) send(Message::PRINT, {0}), flush();
    return launch.max_printed_bytes;
}

inline void send_text(const std::string& text) {
    send(Message::PRINT, as_words(text.c_str()));
    flush();
    printed_bytes += text.size();
    if (printed_bytes > launch.max_printed_bytes) fail("too-large", "the kernel prints too much");
}

template <typename T>
std::string formatted(const std::string& conversion, T value) {
    std::string text(std::max(snprintf(nullptr, 0, conversion.c_str(), value), 0), ' ');
    snprintf(text.data(), text.size() + 1, conversion.c_str(), value);
    return text;
}

// `head` is a conversion up to its length. The argument's own type stands in for that.
inline std::string converted(const std::string& head, char letter, Printed value) {
    bool is_real = value.kind == 'f', is_signed = value.kind == 'i';
    double real = is_real     ? from_bits<double>(value.bits)
                  : is_signed ? double(int64_t(value.bits))
                              : double(value.bits);
    if (letter == 's' && value.kind == 's' && value.bits) {
        return formatted(head + 's', reinterpret_cast<const char*>(value.bits));
    }
    if (strchr("fFeEgGaA", letter)) return formatted(head + letter, real);
    if (is_real) return formatted(head + 'f', real);
    if (letter == 'c') return formatted(head + 'c', int(value.bits));
    if (letter == 'p') return formatted("0x%lx", value.bits);
    if (!strchr("uxXo", letter)) return formatted(head + (is_signed ? "ld" : "lu"), value.bits);
    uint64_t mask = value.size_bytes < 8 ? (1ull << 8 * value.size_bytes) - 1 : ~0ull;
    return formatted(head + 'l' + letter, value.bits & mask);
}

inline std::string formatted(const char* format, PrintedList values) {
    constexpr size_t kLongestHead = 7;  // so that a width stays small
    std::string text;
    const Printed* next = values.begin();
    while (*format) {
        if (*format != '%' || format[1] == '%') {
            text += *format, format += *format == '%' ? 2 : 1;
            continue;
        }
        std::string head(format, 1 + strspn(format + 1, "-+ #0123456789."));
        format += head.size(), format += strspn(format, "hlzjtL");
        if (!*format) break;
        char letter = *format++;
        head.resize(std::min(head.size(), kLongestHead));
        text += next == values.end() ? head + letter : converted(head, letter, *next++);
    }
    return text;
}

// A question mark for one that is undefined, in whole or in part, or lies outside its tensor.
inline std::string element_text(View view, int size_bytes) {
    uint64_t bits = peek(view, size_bytes, 0);
    launch.poison_bits ^= -1;
    bool is_defined = bits == peek(view, size_bytes, 0);
    launch.poison_bits ^= -1;
    if (!is_defined) return "?";
    int unused_bits = 64 - 8 * size_bytes;
    switch (view.type) {
        case kType<half>:
            return formatted("%f", float(from_bits<half>(bits)));
        case kType<bfloat16_t>:
            return formatted("%f", float(from_bits<bfloat16_t>(bits)));
        case kType<float>:
            return formatted("%f", from_bits<float>(bits));
        case kType<double>:
            return formatted("%f", from_bits<double>(bits));
        default:
            if (view.type >> 8 != 'i') return std::to_string(bits);
            return std::to_string(int64_t(bits << unused_bits) >> unused_bits);
    }
}

inline std::string type_name(int32_t type) {
    int kind = type >> 8;
    const char* name = kind == 'f'   ? "float"
                       : kind == 'b' ? "bfloat"
                       : kind == 'i' ? "int"
                                     : "uint";
    return name + std::to_string(8 * (type & 0xFF));
}

bool is_on_a_core() { return core; }

void print(const char* format, PrintedList values) {
    if (is_listened_to()) send_text(formatted(format, values));
}

void dump_tensor(View view, uint32_t label, uint32_t count, uint32_t row_length) {
    if (!is_listened_to()) return;
    if (!view.memory) return send_text("DumpTensor: desc=" + std::to_string(label) + ", null\n");
    Journal::check_memory(view);
    settle_raw_store();
    bool is_in_ub = view.memory > 0;
    int64_t address = view.offset_bytes + (is_in_ub ? core->slots[view.memory - 1].address : 0);
    std::string text = "DumpTensor: desc=" + std::to_string(label) +
                       formatted(", addr=0x%lx, data_type=", address) + type_name(view.type) +
                       (is_in_ub ? ", position=UB" : ", position=GM") +
                       ", dump_size=" + std::to_string(count) +
                       ", core=" + std::to_string(core->number) + (row_length ? "\n[[" : "\n[");
    int size_bytes = view.type & 0xFF;
    for (uint32_t n = 0; n < count && int64_t(text.size()) <= launch.max_printed_bytes; ++n) {
        if (n) text += row_length && n % row_length == 0 ? "],\n [" : ", ";
        text += element_text(view, size_bytes), view.offset_bytes += size_bytes;
    }
    send_text(text + (row_length ? "]]\n" : "]\n"));
}

void fail_assertion(const char* condition, const char* format, PrintedList values) {
    std::string said = formatted(format, values);
    said.erase(said.find_last_not_of("\n ") + 1);
    std::string message = std::string("an assertion fails: ") + condition;
    fail("crash", (said.empty() ? message : message + ": " + said).c_str());
}

}  // namespace tiletune
