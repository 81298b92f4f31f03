// Reads a request into the node that the host's contexts show. framework/wire.py writes it.
#pragma once

#include "watch.h"

namespace tiletune::framework {

inline gert::ComputeNodeInfo node;
inline fe::PlatFormInfos chip;
inline const char *chip_name = "", *chip_family = "";

class Request {
public:
    bool receive() {
        char part[4096];
        while (line_.empty() || line_.back() != '\n') {
            ssize_t size = read(STDIN_FILENO, part, sizeof part);
            if (size <= 0) return false;
            line_.append(part, size);
        }
        next_ = line_.data();
        return true;
    }

    char* word() { return strsep(&next_, " \n"); }
    int64_t number() { return strtoll(word(), nullptr, 10); }

    // Returns, for each output, whether its shape is given.
    std::vector<bool> read_node(const char* name) {
        for (uint64_t* each : {&chip.vector_cores, &chip.cube_cores, &chip.ub_bytes, &chip.l1_bytes,
                               &chip.l2_bytes}) {
            *each = number();
        }
        node.name = name;
        read_side(node.declared_inputs, node.inputs);
        read_side(node.declared_outputs, node.outputs);
        std::vector<bool> is_given;
        while (is_given.size() < node.outputs.count) is_given.push_back(number());
        for (void*& each : Span(node.attrs.values, number())) each = attribute();
        node.deterministic = static_cast<int32_t>(number());
        return is_given;
    }

private:
    template <typename T>
    struct Span {
        Span(Items<T>& items, size_t count) : items(items = {new T[count](), count}) {}
        T* begin() const { return items.first; }
        T* end() const { return items.first + items.count; }

        Items<T> items;
    };

    // Zeros follow them, since the host may read a wider type. A dash is no bytes at all.
    void* bytes() {
        const char* hex = word();
        if (*hex == '-') return nullptr;
        auto digit = [](char sign) { return sign <= '9' ? sign - '0' : sign - 'a' + 10; };
        size_t size = strlen(hex) / 2;
        char* content = new char[size + 64]();
        for (size_t n = 0; n < size; ++n)
            content[n] = digit(hex[2 * n]) << 4 | digit(hex[2 * n + 1]);
        return content;
    }

    void read_side(Items<gert::AnchorInstanceInfo>& declared, Items<gert::Tensor>& tensors) {
        size_t total = 0;
        for (auto& each : Span(declared, number())) {
            each = {total, static_cast<size_t>(number())};
            total += each.count;
        }
        for (gert::Tensor& each : Span(tensors, total)) {
            each.dtype = ge::DataType(number());
            each.format = ge::Format(number());
            for (int64_t rank = number(); rank--;) each.MutableShape().AppendDim(number());
            each.MutableStorageShape() = each.GetOriginShape();
            each.values = bytes();
        }
    }

    gert::ContinuousVector list() { return {static_cast<size_t>(number()), bytes()}; }

    void* attribute() {
        int64_t depth = number();
        if (depth < 2) return depth ? new gert::ContinuousVector(list()) : bytes();
        Items<gert::ContinuousVector> lists;
        for (auto& each : Span(lists, number())) each = list();
        return new gert::ContinuousVectorVector{lists.count, lists.first};
    }

    std::string line_;
    char* next_;
};

}  // namespace tiletune::framework
