#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>

namespace benchmark {

constexpr std::size_t elements = std::size_t{1} << 25U;
constexpr std::size_t array_bytes = elements * sizeof(float);
/// What a thread takes at a time: enough for prefetchers, and little enough to balance the load.
constexpr std::size_t task_elements = std::size_t{1} << 18U;
static_assert(elements % task_elements == 0);

/// Zeros, on huge pages where the system has them, as the runtime's streams are. For std::free.
void* allocate_zeros(std::size_t bytes);

template <typename T>
class HostArrayOf {
public:
    explicit HostArrayOf(std::size_t count = elements)
        : data_(static_cast<T*>(allocate_zeros(count * sizeof(T)))) {}

    [[nodiscard]] T* data() { return data_.get(); }
    [[nodiscard]] const T* data() const { return data_.get(); }

private:
    struct Free {
        void operator()(T* memory) const { std::free(memory); }
    };

    std::unique_ptr<T, Free> data_;
};

using HostArray = HostArrayOf<float>;

/// Values in [0, 1).
HostArray random_array(unsigned seed);

} // namespace benchmark
