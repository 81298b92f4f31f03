// Plain C++, in which the kernel's names are free.
#include <numeric>
#include <vector>

static const float half = 0;

float total(const std::vector<float>& values) {
    return std::accumulate(values.begin(), values.end(), half);
}
