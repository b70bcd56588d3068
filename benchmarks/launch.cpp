// What a launch costs when its kernel has next to nothing to do.
#include "contest.h"
#include "workloads/brook.h"

#ifdef HAVE_OPENCL
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#endif

#include <bit>
#include <memory>

namespace benchmark {
namespace {

constexpr int launches = 1000;
constexpr std::size_t length = 64;

Trial brook_trial() {
    const Floats zeros(length);
    const Floats result(length);
    const Work run = [=] {
        for (int launch = 0; launch < launches; ++launch) exact::chain(zeros, zeros, result);
    };
    return {{run}, [=] {
                Words words(length);
                result.write(static_cast<void*>(words.data()));
                return words;
            }};
}

#ifdef HAVE_OPENCL
cl_device_id opencl_device(int number) {
    constexpr cl_uint most = 64;
    std::vector<cl_platform_id> platforms(most);
    std::vector<cl_device_id> all;
    cl_uint count = 0;
    clGetPlatformIDs(most, platforms.data(), &count);
    platforms.resize(count);
    for (cl_platform_id platform : platforms) {
        std::vector<cl_device_id> own(most);
        if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, most, own.data(), &count) == CL_SUCCESS)
            all.insert(all.end(), own.begin(), own.begin() + count);
    }
    return all.at(number);
}

/// The same kernel, whose arguments are set once. Any failure shows as a wrong result.
Trial bare_trial(int number) {
    cl_device_id device = opencl_device(number);
    const std::shared_ptr<_cl_context> context(
        clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr), clReleaseContext);
    const std::shared_ptr<_cl_command_queue> queue(
        clCreateCommandQueue(context.get(), device, 0, nullptr), clReleaseCommandQueue);
    const char* source =
        "__kernel void chain(__global const float* a, __global const float* b, __global float* r) {"
        "for (int i = 0; i < 64; ++i) r[i] = (1.5f * a[i] + b[i]) * a[i] + 2.0f; }";
    const std::shared_ptr<_cl_program> program(
        clCreateProgramWithSource(context.get(), 1, &source, nullptr, nullptr), clReleaseProgram);
    clBuildProgram(program.get(), 1, &device, "", nullptr, nullptr);
    const std::shared_ptr<_cl_kernel> kernel(clCreateKernel(program.get(), "chain", nullptr),
                                             clReleaseKernel);
    Words zeros(length);
    const auto buffer = [&] {
        return std::shared_ptr<_cl_mem>(clCreateBuffer(context.get(), CL_MEM_COPY_HOST_PTR,
                                                       length * sizeof(Word), zeros.data(),
                                                       nullptr),
                                        clReleaseMemObject);
    };
    const auto input = buffer();
    const auto output = buffer();
    for (cl_uint position = 0; cl_mem each : {input.get(), input.get(), output.get()})
        clSetKernelArg(kernel.get(), position++, sizeof each, static_cast<void*>(&each));
    const Work run = [queue, kernel, input] {
        const std::size_t one = 1;
        for (int launch = 0; launch < launches; ++launch)
            clEnqueueNDRangeKernel(queue.get(), kernel.get(), 1, nullptr, &one, &one, 0, nullptr,
                                   nullptr);
        clFinish(queue.get());
    };
    return {{run}, [=] {
                Words words(length);
                clEnqueueReadBuffer(queue.get(), output.get(), CL_TRUE, 0, length * sizeof(Word),
                                    words.data(), 0, nullptr, nullptr);
                return words;
            }};
}
#endif

Contest contest_of(Size /*size*/, const Devices& devices) {
    Contest contest{"1,000 launches on 64 floats, so a millisecond here is a microsecond each",
                    {},
                    [](const Words& result) {
                        return result == Words(length, std::bit_cast<Word>(2.0F)) ? ""
                                                                                  : "not all 2";
                    }};
    for (const std::string& device : devices) {
        const std::string bare = "bare enqueue on " + device;
        contest.contenders.push_back(
            {"Brook on " + device, bare, [=] { return on_device(device, brook_trial); }});
#ifdef HAVE_OPENCL
        if (device.starts_with("opencl"))
            contest.contenders.push_back({bare, "", [=] { return bare_trial(number_of(device)); }});
#endif
    }
    return contest;
}

} // namespace

Row launch_row() { return {"launch", contest_of}; }

} // namespace benchmark
