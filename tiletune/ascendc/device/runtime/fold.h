// Folds a sequence of calls back into loops whose addresses are affine.
#pragma once

#include <algorithm>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "channel.h"

namespace tiletune {

// A shape is all of a call but its addresses, or a whole loop: kLoop, the count, the length of the
// body, the body's shapes, and how far each of its addresses moves per pass.
class Shapes {
public:
    int32_t intern(const Words& words, size_t address_count) {
        auto found = ids_.find(words);
        if (found != ids_.end()) return found->second;
        send(Message::SHAPE, {static_cast<int64_t>(address_count)}, words);
        widths_.push_back(address_count);
        return ids_[words] = static_cast<int32_t>(widths_.size() - 1);
    }

    size_t width(int32_t shape) const { return widths_[shape]; }
    size_t count() const { return widths_.size(); }

private:
    struct Hash {
        size_t operator()(const Words& words) const {
            uint64_t hash = 0;
            for (int64_t word : words) hash = (hash << 7 | hash >> 57) + word * 0x9E3779B97F4A7C15;
            return hash;
        }
    };

    std::unordered_map<Words, int32_t, Hash> ids_;
    std::vector<size_t> widths_;
};

// A loop holds the addresses of its first pass.
struct Trace {
    std::vector<int32_t> shapes;
    Words addresses;
};

// Finds the loops in a trace.
class Folder {
public:
    Folder(Shapes& shapes, Trace& trace) : shapes_(shapes), trace_(trace) {}

    // Short bodies go first, so that inner loops are found before those around them.
    void fold() {
        link();
        size_t limit = shortest_;
        while (limit <= kLongestBody && limit <= trace_.shapes.size()) {
            if (fold_bodies_up_to(limit)) {
                link();
                limit = shortest_;
            } else {
                limit *= 2;
            }
        }
    }

private:
    static constexpr size_t kLongestBody = 4096;
    static constexpr int kLengthsTried = 4;
    static constexpr uint32_t kNever = 1u << 30;

    void link() {
        const auto& nodes = trace_.shapes;
        static std::vector<uint32_t> next;
        next.resize(shapes_.count(), 0);
        gaps_.resize(nodes.size());
        shortest_ = kNever;
        for (size_t at = nodes.size(); at--;) {
            gaps_[at] = next[nodes[at]] ? next[nodes[at]] - at : kNever;
            next[nodes[at]] = at;
            shortest_ = std::min<size_t>(shortest_, gaps_[at]);
        }
        for (int32_t shape : nodes) next[shape] = 0;
    }

    static int64_t step(const int64_t* address, size_t width) {
        return static_cast<int64_t>(static_cast<uint64_t>(address[width]) - address[0]);
    }

    size_t passes(size_t at, size_t length, const int64_t* first, size_t& width) const {
        const int32_t* body = &trace_.shapes[at];
        size_t most = (trace_.shapes.size() - at) / length, count = 1;
        for (; count < most && std::equal(body, body + length, body + count * length); ++count) {
            if (count == 1) {
                width = 0;
                for (size_t n = 0; n < length; ++n) width += shapes_.width(body[n]);
            }
            const int64_t* previous = first + (count - 1) * width;
            for (size_t n = 0; n < width; ++n) {
                if (step(previous + n, width) != step(first + n, width)) return count;
            }
        }
        return count;
    }

    // Compacts the trace in place: what is kept never overtakes what is read.
    bool fold_bodies_up_to(size_t limit) {
        auto& nodes = trace_.shapes;
        int64_t* const start = trace_.addresses.data();
        int64_t *read = start, *written = start;
        size_t kept = 0;
        for (size_t at = 0; at < nodes.size();) {
            size_t length = gaps_[at], count = 1, width = 0;
            for (int tried = 0; tried < kLengthsTried && length <= limit; ++tried) {
                count = passes(at, length, read, width);
                if (count > 1) break;
                length += gaps_[at + length];
            }
            int32_t shape = nodes[at];
            if (count > 1) {
                Words loop = {kLoop, static_cast<int64_t>(count), static_cast<int64_t>(length)};
                loop.insert(loop.end(), &nodes[at], &nodes[at] + length);
                for (size_t n = 0; n < width; ++n) loop.push_back(step(read + n, width));
                shape = shapes_.intern(loop, width);
            } else {
                length = 1, width = shapes_.width(shape);
            }
            for (size_t n = 0; n < width; ++n) *written++ = read[n];
            nodes[kept++] = shape;
            at += count * length, read += count * width;
        }
        bool changed = kept < nodes.size();
        nodes.resize(kept);
        trace_.addresses.resize(written - start);
        return changed;
    }

    Shapes& shapes_;
    Trace& trace_;
    std::vector<uint32_t> gaps_;  // to the next node of the same shape
    size_t shortest_ = kNever;
};

}  // namespace tiletune
