// Writes JSON.
#pragma once

#include <cmath>
#include <cstdio>

#include "framework/op_def.h"

namespace tiletune::framework {

std::string json(const char* text) {
    std::string quoted = "\"";
    for (; text && *text; ++text) {
        if (*text == '"' || *text == '\\') quoted += '\\';
        quoted += static_cast<unsigned char>(*text) < ' ' ? ' ' : *text;
    }
    return quoted + '"';
}

std::string json(int64_t number) { return std::to_string(number); }

std::string json(double number) {
    if (!std::isfinite(number)) return number > 0 ? "Infinity" : number < 0 ? "-Infinity" : "NaN";
    char text[32];
    snprintf(text, sizeof text, "%.17e", number);
    return text;
}

inline std::string as_hex(const char* bytes, size_t size_bytes) {
    std::string text;
    for (size_t n = 0; n < 2 * size_bytes; ++n) {
        text += "0123456789abcdef"[bytes[n / 2] >> (n % 2 ? 0 : 4) & 15];
    }
    return text;
}

inline void add_item(std::string& items, const std::string& item) {
    if (!item.empty()) items.append(items.empty() ? "" : ",").append(item);
}

Notes::Notes(const char* name) : name(name) {}
void Notes::note(const char* key, const std::string& value) {
    add_item(entries, json(key).append(":").append(value));
}
std::string Notes::object() const { return "{" + entries + "}"; }

template <typename T>
std::string json(const Named<T>& named) {
    Notes all;
    for (T* each : named.items) all.note(each->name.c_str(), each->object());
    return all.object();
}

}  // namespace tiletune::framework
