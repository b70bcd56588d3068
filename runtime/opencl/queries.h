#pragma once

#include "opencl/status.h"

#include <vector>

namespace freshet::opencl {

template <typename T>
T device_info(cl_device_id device, cl_device_info what) {
    T value{};
    check(clGetDeviceInfo(device, what, sizeof(T), &value, nullptr), "clGetDeviceInfo");
    return value;
}

template <typename T>
T queue_info(cl_command_queue queue, cl_command_queue_info what) {
    T value{};
    check(clGetCommandQueueInfo(queue, what, sizeof(T), &value, nullptr), "clGetCommandQueueInfo");
    return value;
}

template <typename T>
T memory_info(cl_mem memory, cl_mem_info what) {
    T value{};
    check(clGetMemObjectInfo(memory, what, sizeof(T), &value, nullptr), "clGetMemObjectInfo");
    return value;
}

/// Runs one of OpenCL's queries for text: once for the size, and once for the text.
template <typename Query>
std::string query_text(const Query& query) {
    std::size_t size = 0;
    if (query(0, nullptr, &size) != CL_SUCCESS) return {};
    std::vector<char> text(size + 1);
    query(size, text.data(), nullptr);
    return text.data();
}

inline std::string device_text(cl_device_id device, cl_device_info what) {
    return query_text([&](std::size_t size, void* text, std::size_t* needed) {
        return clGetDeviceInfo(device, what, size, text, needed);
    });
}

} // namespace freshet::opencl
