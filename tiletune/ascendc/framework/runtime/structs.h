// The bytes and the layout of a tiling struct in the macro style.
//
// Each field is aligned to its size, a struct to 8 B, and the whole is padded to 8 B.
#pragma once

#include "notes.h"
#include "register/tilingdata_base.h"

namespace tiletune::framework {

// A struct that another holds keeps its bytes there.
struct Storage {
    const char* name;
    std::string members, bytes;
    size_t end_bytes = 0;
    char* outside = nullptr;
    Storage* holder = nullptr;
    size_t offset_bytes = 0;

    size_t add(const char* member, const std::string& type, size_t align, size_t size,
               size_t length) {
        size_t start = (end_bytes + align - 1) / align * align;
        end_bytes = start + size;
        bytes.resize((end_bytes + 7) / 8 * 8);
        add_item(members,
                 "[" + json(member) + "," + type + "," + json(start) + "," + json(length) + "]");
        return start;
    }
    char* start() {
        return outside ? outside : holder ? holder->start() + offset_bytes : bytes.data();
    }
};

inline char tiling_bytes[256 << 10];
inline const char* saved_layout = "";  // of the struct that starts those

inline auto& structs() {
    static std::vector<std::pair<const char*, const char* (*)()>> all;
    return all;
}

int add_struct(const char* user, const char* (*layout)()) {
    return structs().push_back({user, layout}), 0;
}

}  // namespace tiletune::framework

namespace optiling {

using tiletune::framework::json;
using tiletune::framework::saved_layout;

TilingDef::TilingDef(const char* name)
    : tiletune_storage_(new tiletune::framework::Storage{name}) {}

size_t TilingDef::tiletune_field(const char* name, char kind, size_t size_bytes, size_t length) {
    std::string type = json((kind + std::to_string(size_bytes)).c_str());
    return tiletune_storage_->add(name, type, size_bytes, size_bytes * (length ? length : 1),
                                  length);
}

size_t TilingDef::tiletune_struct(const char* name, TilingDef& inner) {
    inner.tiletune_storage_->holder = tiletune_storage_;
    return inner.tiletune_storage_->offset_bytes =
               tiletune_storage_->add(name, inner.tiletune_layout(), 8, inner.GetDataSize(), 0);
}

const char* TilingDef::tiletune_layout() const {
    auto& own = *tiletune_storage_;
    return strdup(
        ("[" + json(own.name) + "," + json(GetDataSize()) + ",[" + own.members + "]]").c_str());
}

char* TilingDef::tiletune_bytes(size_t offset) const { return tiletune_storage_->start() + offset; }

void TilingDef::tiletune_store(size_t offset_bytes, const void* from, size_t size_bytes) {
    memmove(tiletune_bytes(offset_bytes), from, size_bytes);
}

size_t TilingDef::GetDataSize() const { return tiletune_storage_->bytes.size(); }

void TilingDef::SaveToBuffer(void* buffer, size_t capacity_bytes) const {
    if (capacity_bytes < GetDataSize() || tiletune_storage_->outside) return;
    memcpy(buffer, tiletune_bytes(), GetDataSize());
    if (!*saved_layout || buffer == tiletune::framework::tiling_bytes)
        saved_layout = tiletune_layout();
}

void TilingDef::SetDataPtr(void* buffer) {
    tiletune_storage_->outside = static_cast<char*>(buffer);
    if (buffer == tiletune::framework::tiling_bytes) saved_layout = tiletune_layout();
}

}  // namespace optiling
