// The macros of a tiling struct, on an operator's host: a class that writes the kernel's bytes.
//
// Some hosts subtract the size of this class from the UB, so it has the size of the vendor's: 216
// B, 32 B for each field, and 24 B beside each struct that it holds.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace tiletune::framework {

struct Storage;

template <typename T>
constexpr char kind_of() {
    if constexpr (std::is_enum_v<T>) {
        return kind_of<std::underlying_type_t<T>>();
    } else {
        if (std::is_same_v<T, bool>) return 'b';
        return std::is_floating_point_v<T> ? 'f' : std::is_signed_v<T> ? 'i' : 'u';
    }
}

template <size_t SizeBytes>
struct Place {
    size_t offset_bytes;
    char unused[SizeBytes - sizeof offset_bytes];
};

}  // namespace tiletune::framework

namespace optiling {

class TilingDef {
public:
    size_t GetDataSize() const;
    void SaveToBuffer(void* buffer, size_t capacity_bytes) const;
    void SetDataPtr(void* buffer);  // from then on, the fields lie there

    char* tiletune_bytes(size_t offset_bytes = 0) const;
    void tiletune_store(size_t offset_bytes, const void* from, size_t size_bytes);
    const char* tiletune_layout() const;

protected:
    explicit TilingDef(const char* name);
    // Each returns the offset of the new member. A `length` of 0 is that of a scalar.
    size_t tiletune_field(const char* name, char kind, size_t size_bytes, size_t length);
    size_t tiletune_struct(const char* name, TilingDef& inner);

private:
    tiletune::framework::Storage* tiletune_storage_;
    char tiletune_unused_[208];
};

}  // namespace optiling

namespace tiletune::framework {

int add_struct(const char* user, const char* (*layout)());

}  // namespace tiletune::framework

#define BEGIN_TILING_DATA_DEF(Name)             \
    class Name : public ::optiling::TilingDef { \
    public:                                     \
        Name() : TilingDef(#Name) {}            \
        explicit Name(void* buffer) : Name() { SetDataPtr(buffer); }
#define TILETUNE_PLACE(Type, name, length)                  \
    ::tiletune::framework::Place<32> tiletune_at_##name = { \
        tiletune_field(#name, ::tiletune::framework::kind_of<Type>(), sizeof(Type), length)};
#define TILING_DATA_FIELD_DEF(Type, name)                                               \
    TILETUNE_PLACE(Type, name, 0)                                                       \
    void set_##name(Type tiletune_value) {                                              \
        tiletune_store(tiletune_at_##name.offset_bytes, &tiletune_value, sizeof(Type)); \
    }                                                                                   \
    Type get_##name() const { return *(Type*)tiletune_bytes(tiletune_at_##name.offset_bytes); }
#define TILING_DATA_FIELD_DEF_ARR(Type, length, name)                                              \
    TILETUNE_PLACE(Type, name, length)                                                             \
    void set_##name(const Type* tiletune_values) {                                                 \
        tiletune_store(tiletune_at_##name.offset_bytes, tiletune_values, (length) * sizeof(Type)); \
    }                                                                                              \
    Type* get_##name() const { return (Type*)tiletune_bytes(tiletune_at_##name.offset_bytes); }
#define TILING_DATA_FIELD_DEF_STRUCT(Type, name) \
    Type name;                                   \
    ::tiletune::framework::Place<24> tiletune_at_##name = {tiletune_struct(#name, name)};
#define END_TILING_DATA_DEF \
    }                       \
    ;
#define REGISTER_TILING_DATA_CLASS(user, Name) \
    static int TILETUNE_UNIQUE =               \
        ::tiletune::framework::add_struct(#user, [] { return Name().tiletune_layout(); });
