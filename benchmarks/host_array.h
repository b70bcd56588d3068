#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <vector>

namespace benchmark {

constexpr std::size_t elements = std::size_t{1} << 25U;
/// What a thread takes at a time: enough for prefetchers, and little enough to balance the load.
constexpr std::size_t task_elements = std::size_t{1} << 18U;
static_assert(elements % task_elements == 0);

/// Zeros, on huge pages where the system has them, as the runtime's streams are.
std::shared_ptr<void> allocate_zeros(std::size_t bytes);

template <typename T>
class HostArrayOf {
public:
    explicit HostArrayOf(std::size_t count) : memory_(allocate_zeros(count * sizeof(T))) {}

    [[nodiscard]] T* data() const { return static_cast<T*>(memory_.get()); }

private:
    std::shared_ptr<void> memory_;
};

template <typename T>
using SharedArray = std::shared_ptr<HostArrayOf<T>>;

template <typename T>
SharedArray<T> zeros(std::size_t count) {
    return std::make_shared<HostArrayOf<T>>(count);
}

/// With the same bits as the values.
template <typename T, typename Value>
SharedArray<T> array_of(const std::vector<Value>& values) {
    static_assert(sizeof(T) == sizeof(Value));
    SharedArray<T> array = zeros<T>(values.size());
    std::copy_n(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T),
                reinterpret_cast<char*>(array->data()));
    return array;
}

} // namespace benchmark
