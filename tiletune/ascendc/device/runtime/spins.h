// Notices a core that polls: it makes the same calls over and over, loading from GM and storing
// nothing there. To let the others run is always safe, so a wrong suspicion only costs time.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <set>
#include <tuple>
#include <utility>

namespace tiletune {

using ScalarRead = std::pair<int64_t, int64_t>;  // its site, and its offset

struct GmLoad {
    int64_t site, argument, offset_bytes;

    bool operator<(const GmLoad& other) const {
        return std::tie(site, argument, offset_bytes) <
               std::tie(other.site, other.argument, other.offset_bytes);
    }
};

// The last entries of a sequence.
template <typename Entry>
class Ring {
public:
    size_t end = 0;

    void add(const Entry& entry) { entries_[end++ % kSize] = entry; }

    template <typename Container>
    Container since(size_t first) const {
        Container taken;
        for (size_t n = end; n > first && end - n < kSize; --n)
            taken.insert(entries_[(n - 1) % kSize]);
        return taken;
    }

private:
    static constexpr size_t kSize = 256;
    std::array<Entry, kSize> entries_;
};

// One round of a polling loop: what it reads, and the loads that fetch that from GM.
struct Round {
    std::map<ScalarRead, uint64_t> bits;
    std::set<GmLoad> loads;
};

class SpinDetector {
public:
    void called(uint64_t digest) { course_ += digest; }
    void loaded(GmLoad load) { loads_.add(load); }
    void got(ScalarRead read, uint64_t bits) { reads_.add({read, bits}), course_ += bits; }
    void forget() { ++era_; }

    // How many like rounds have led up to this read, which is about to be made.
    int64_t rounds_before(ScalarRead read) {
        Visit& visit = visit_of(read);
        bool is_known = visit.era == era_ && visit.read == read;
        uint64_t round = course_ - visit.course;
        bool repeats = is_known && round == visit.round && loads_.end > visit.loads;
        last_ = visit;
        visit = {
            read, era_, course_, round, reads_.end, loads_.end, repeats ? visit.rounds + 1 : 0};
        return visit.rounds;
    }

    // The round that `rounds_before` has just seen.
    Round last_round() const {
        return {reads_.since<decltype(Round::bits)>(last_.reads),
                loads_.since<decltype(Round::loads)>(last_.loads)};
    }

private:
    // When a read was last made. `round` is how far the digest had moved since the time before.
    struct Visit {
        ScalarRead read;
        uint64_t era, course, round;
        size_t reads, loads;
        int64_t rounds;
    };

    Visit& visit_of(ScalarRead read) {
        return visits_[(read.first + 977 * static_cast<uint64_t>(read.second)) % visits_.size()];
    }

    uint64_t era_ = 1, course_ = 0;  // the sum of the digests of all calls
    std::array<Visit, 127> visits_ = {};
    Visit last_ = {};
    Ring<std::pair<ScalarRead, uint64_t>> reads_;
    Ring<GmLoad> loads_;
};

}  // namespace tiletune
