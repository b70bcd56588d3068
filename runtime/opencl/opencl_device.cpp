// One context and one in-order queue per device. Programs are built when first launched.
#include "core/entry_cache.h"
#include "core/host_memory.h"
#include "opencl/programs.h"
#include "opencl/queries.h"

#include <algorithm>
#include <cstdlib>

namespace freshet {
namespace {

using opencl::check;
using opencl::device_info;

bool has_type(cl_device_id device, cl_device_type type) {
    return (device_info<cl_device_type>(device, CL_DEVICE_TYPE) & type) != 0;
}

bool is_gpu(cl_device_id device) { return has_type(device, CL_DEVICE_TYPE_GPU); }

std::vector<cl_device_id> all_devices() {
    cl_uint count = 0;
    if (clGetPlatformIDs(0, nullptr, &count) != CL_SUCCESS || count == 0) {
        throw Failure("no OpenCL driver is installed (PoCL is one for CPUs)");
    }
    std::vector<cl_platform_id> platforms(count);
    check(clGetPlatformIDs(count, platforms.data(), nullptr), "clGetPlatformIDs");
    std::vector<cl_device_id> devices;
    for (cl_platform_id platform : platforms) {
        if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS)
            continue;
        const std::size_t known = devices.size();
        devices.resize(known + count);
        check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, devices.data() + known, nullptr),
              "clGetDeviceIDs");
    }
    if (devices.empty()) throw Failure("the installed OpenCL drivers find no device");
    return devices;
}

bool prefers_cpu_schedule(cl_device_id device) {
    const char* setting = std::getenv("FRESHET_OPENCL_SCHEDULE");
    const std::string wanted = setting ? setting : "";
    if (wanted.empty()) return !is_gpu(device);
    if (wanted != "cpu" && wanted != "gpu") {
        throw Failure("FRESHET_OPENCL_SCHEDULE is '" + wanted + "'; it must be cpu or gpu");
    }
    return wanted == "cpu";
}

cl_context new_context(cl_device_id device) {
    cl_int status = CL_SUCCESS;
    cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status);
    check(status, "clCreateContext");
    return context;
}

cl_mem memory(void* buffer) { return static_cast<cl_mem>(buffer); }

void CL_CALLBACK release_own_memory(cl_mem /*buffer*/, void* own) { release_on_host(own); }

class OpenClDevice final : public Device {
public:
    explicit OpenClDevice(cl_device_id id)
        : id_(id), cores_(device_info<cl_uint>(id, CL_DEVICE_MAX_COMPUTE_UNITS)),
          most_own_bytes_(has_type(id, CL_DEVICE_TYPE_CPU) && !is_gpu(id)
                              ? device_info<cl_ulong>(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE)
                              : 0),
          prefers_cpu_schedule_(prefers_cpu_schedule(id)), context_(new_context(id)) {
        cl_int status = CL_SUCCESS;
        queue_ = clCreateCommandQueue(context_, id_, 0, &status);
        check(status, "clCreateCommandQueue");
    }

    [[nodiscard]] const Backend& backend() const override { return opencl_backend(); }
    [[nodiscard]] Index cores() const override { return cores_; }
    [[nodiscard]] bool uses_cpu_schedule(const Code& code) const override {
        return code.schedules == Schedules::both ? prefers_cpu_schedule_
                                                 : code.schedules == Schedules::cpu;
    }

    void* allocate(std::size_t bytes) override {
        // A CPU's driver would not ask for huge pages.
        std::unique_ptr<void, decltype(&release_on_host)> own(
            bytes >= least_own_bytes && bytes <= most_own_bytes_ ? allocate_on_host(bytes)
                                                                 : nullptr,
            release_on_host);
        cl_int status = CL_SUCCESS;
        cl_mem buffer =
            clCreateBuffer(context_, CL_MEM_READ_WRITE | (own ? CL_MEM_USE_HOST_PTR : 0), bytes,
                           own.get(), &status);
        check(status, "clCreateBuffer");
        if (own) {
            check(clSetMemObjectDestructorCallback(buffer, release_own_memory, own.release()),
                  "clSetMemObjectDestructorCallback");
        }
        return buffer;
    }
    void release(void* buffer) noexcept override { clReleaseMemObject(memory(buffer)); }
    void clear(void* buffer, std::size_t bytes) override {
        // Drivers fill far faster with a wide pattern.
        const std::size_t body = bytes / widest_pattern * widest_pattern;
        fill_with_zeros(buffer, 0, body, widest_pattern);
        fill_with_zeros(buffer, body, bytes - body, 1);
    }
    void copy(const Address& from, const Address& to, std::size_t bytes) override {
        check(clEnqueueCopyBuffer(queue_, memory(from.buffer), memory(to.buffer), from.offset,
                                  to.offset, bytes, 0, nullptr, nullptr),
              "clEnqueueCopyBuffer");
    }
    void upload(const void* from, void* buffer, std::size_t offset, std::size_t bytes) override {
        check(clEnqueueWriteBuffer(queue_, memory(buffer), CL_TRUE, offset, bytes, from, 0, nullptr,
                                   nullptr),
              "clEnqueueWriteBuffer");
    }
    void download(void* buffer, std::size_t offset, std::size_t bytes, void* to) override {
        check(clEnqueueReadBuffer(queue_, memory(buffer), CL_TRUE, offset, bytes, to, 0, nullptr,
                                  nullptr),
              "clEnqueueReadBuffer");
    }

    Entry find(const Code& code, const EntryName& name) override {
        return entries_.get(code, name, [&] {
            const std::string full_name = name.text() + (uses_cpu_schedule(code) ? "_cpu" : "");
            cl_kernel kernel = programs_.kernel(code, full_name);
            return Entry{nullptr, nullptr, kernel, group_limit(kernel)};
        });
    }

    void launch(const Entry& entry, const Grid& grid, std::vector<Slot>& slots) override {
        auto* kernel = static_cast<cl_kernel>(entry.opencl);
        const std::lock_guard lock(launch_mutex_); // a kernel object holds its arguments
        cl_uint position = 0;
        for (Slot& slot : slots) {
            check(clSetKernelArg(kernel, position++, slot.size, slot.data()), "clSetKernelArg");
        }
        const auto local = static_cast<std::size_t>(grid.group_size);
        const std::size_t global = static_cast<std::size_t>(grid.groups) * local;
        check(clEnqueueNDRangeKernel(queue_, kernel, 1, nullptr, &global, &local, 0, nullptr,
                                     nullptr),
              "clEnqueueNDRangeKernel");
        programs_.note_launch(kernel, queue_);
    }

    void wait() override { check(clFinish(queue_), "clFinish"); }

private:
    static constexpr std::size_t widest_pattern = 64;
    static constexpr std::size_t least_own_bytes = std::size_t{4} << 20U;

    void fill_with_zeros(void* buffer, std::size_t offset, std::size_t bytes,
                         std::size_t pattern_bytes) {
        if (bytes == 0) return;
        const std::array<std::byte, widest_pattern> zeros{};
        check(clEnqueueFillBuffer(queue_, memory(buffer), zeros.data(), pattern_bytes, offset,
                                  bytes, 0, nullptr, nullptr),
              "clEnqueueFillBuffer");
    }

    Index group_limit(cl_kernel kernel) const {
        std::size_t allowed = 1;
        check(clGetKernelWorkGroupInfo(kernel, id_, CL_KERNEL_WORK_GROUP_SIZE, sizeof allowed,
                                       &allowed, nullptr),
              "clGetKernelWorkGroupInfo");
        Index limit = largest_group;
        while (limit > 1 && static_cast<std::size_t>(limit) > allowed) limit /= 2;
        return limit;
    }

    cl_device_id id_;
    Index cores_;
    cl_ulong most_own_bytes_;
    bool prefers_cpu_schedule_;
    cl_context context_;
    cl_command_queue queue_ = nullptr;
    std::mutex launch_mutex_;
    EntryCache entries_;
    opencl::Programs programs_{context_, id_};
};

std::vector<DeviceInfo> list() {
    std::vector<DeviceInfo> devices;
    for (cl_device_id id : all_devices()) {
        devices.push_back(
            {"opencl:" + std::to_string(devices.size()), opencl::device_text(id, CL_DEVICE_NAME), is_gpu(id)});
    }
    return devices;
}

std::unique_ptr<Device> open(std::size_t index) {
    return std::make_unique<OpenClDevice>(all_devices().at(index));
}

} // namespace

const Backend& opencl_backend() {
    static constexpr Backend backend{"opencl", list, open};
    return backend;
}

} // namespace freshet
