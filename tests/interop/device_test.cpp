#include "kernels.br.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <cuda_runtime.h>
#include <doctest/doctest.h>
#include <freshet/interop.h>

using freshet::Shape;
using Floats = std::vector<float>;

TEST_SUITE("cuda") {
    TEST_CASE("work on a caller's pointer goes to the caller's stream") {
        Floats x{1, 2, 3, 4, 5, 6};
        const std::size_t bytes = x.size() * sizeof x[0];
        void* memory = nullptr;
        cudaMalloc(&memory, bytes);
        cudaMemcpy(memory, x.data(), bytes, cudaMemcpyHostToDevice);
        auto* const floats = static_cast<float*>(memory);
        const auto whole = freshet::wrap_cuda(floats, Shape(6));
        kernels_br::twice(whole, whole);

        CUstream_st own;
        freshet::use_cuda_stream(&own);
        kernels_br::twice(whole, whole);
        CHECK(own.waits == 1); // for the work on the default stream
        CHECK(own.launches == 1);
        CHECK(own.transfers == 0);
        CHECK(freshet::native_queue() == &own);
        CHECK(freshet::native_handle(whole) == memory);

        const auto unaligned = freshet::wrap_cuda(floats + 1, Shape(5));
        kernels_br::twice(unaligned, unaligned);
        CHECK(own.transfers == 2);
        freshet::use_cuda_stream(nullptr);
        cudaMemcpy(x.data(), memory, bytes, cudaMemcpyDeviceToHost);
        CHECK(x == Floats{4, 16, 24, 32, 40, 48});
        CHECK_THROWS_WITH(freshet::wrap_cuda(x.data(), Shape(6)),
                          doctest::Contains("not device memory"));
    }
}

TEST_SUITE("opencl") {
    TEST_CASE("work on a caller's buffer goes to the caller's queue") {
        auto* const usual = static_cast<cl_command_queue>(freshet::native_queue());
        cl_device_id device = nullptr;
        clGetCommandQueueInfo(usual, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, nullptr);
        cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
        cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
        Floats x{1, 2, 3};
        const std::size_t bytes = x.size() * sizeof x[0];
        cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, x.data(), nullptr);
        CHECK_THROWS_WITH(freshet::wrap_opencl<float>(buffer, Shape(3)),
                          doctest::Contains("use_opencl_queue"));

        freshet::use_opencl_queue(queue);
        CHECK(freshet::native_queue() == queue);
        CHECK_THROWS_WITH(freshet::wrap_opencl<float>(buffer, Shape(4)),
                          doctest::Contains("too few"));
        const auto stream = freshet::wrap_opencl<float>(buffer, Shape(3));
        CHECK(freshet::native_handle(stream) == buffer);
        kernels_br::twice(stream, stream);
        kernels_br::previous(stream, stream);
        clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, bytes, x.data(), 0, nullptr, nullptr);
        CHECK(x == Floats{2, 2, 4});

        // Another queue of that context has the same memory, and the stream keeps the buffer.
        clReleaseMemObject(buffer);
        freshet::use_opencl_queue(clCreateCommandQueue(context, device, 0, nullptr));
        CHECK(freshet::native_handle(stream) == buffer);
        float total = 0;
        kernels_br::sum(stream, total);
        CHECK(total == 8);
        freshet::use_opencl_queue(usual);
    }
}
