// A device has one context, and an in-order queue for the threads that bring none of their own.
#include "core/entry_cache.h"
#include "core/host_memory.h"
#include "core/interop.h"
#include "opencl/programs.h"
#include "opencl/queries.h"

#include <algorithm>
#include <cstdlib>
#include <set>

namespace freshet {
namespace {

using opencl::check;
using opencl::device_info;
using opencl::memory_info;
using opencl::queue_info;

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
    OpenClDevice(cl_device_id id, cl_context context)
        : id_(id), cores_(device_info<cl_uint>(id, CL_DEVICE_MAX_COMPUTE_UNITS)),
          most_own_bytes_(has_type(id, CL_DEVICE_TYPE_CPU) && !is_gpu(id)
                              ? device_info<cl_ulong>(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE)
                              : 0),
          prefers_cpu_schedule_(prefers_cpu_schedule(id)), context_(context) {
        cl_int status = CL_SUCCESS;
        queue_ = clCreateCommandQueue(context_, id_, 0, &status);
        check(status, "clCreateCommandQueue");
        latest_queue_ = queue_;
        const std::lock_guard lock(in_contexts().mutex);
        in_contexts().devices[{context, id}] = this;
    }

    static OpenClDevice& in(cl_context context, cl_device_id id) {
        const std::lock_guard lock(in_contexts().mutex);
        const auto found = in_contexts().devices.find({context, id});
        if (found != in_contexts().devices.end()) return *found->second;
        check(clRetainContext(context), "clRetainContext");
        return *new OpenClDevice(id, context);
    }

    [[nodiscard]] cl_context context() const { return context_; }

    void use_queue(cl_command_queue queue) {
        const std::lock_guard lock(queue_mutex_);
        if (retained_.insert(queue).second) clRetainCommandQueue(queue);
        thread_queue() = {this, queue};
    }

    [[nodiscard]] const Backend& backend() const override { return opencl_backend(); }
    [[nodiscard]] Index cores() const override { return cores_; }
    [[nodiscard]] bool has_addresses() const override { return false; }
    [[nodiscard]] Index group_stack_bytes() const override {
        constexpr Index half_of_usual_stack = Index{4} << 20U;
        return most_own_bytes_ > 0 ? half_of_usual_stack : Device::group_stack_bytes();
    }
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
        check(clEnqueueCopyBuffer(Turn(*this).queue, memory(from.buffer), memory(to.buffer),
                                  from.offset, to.offset, bytes, 0, nullptr, nullptr),
              "clEnqueueCopyBuffer");
    }
    void upload(const void* from, void* buffer, std::size_t offset, std::size_t bytes) override {
        check(clEnqueueWriteBuffer(Turn(*this).queue, memory(buffer), CL_TRUE, offset, bytes, from,
                                   0, nullptr, nullptr),
              "clEnqueueWriteBuffer");
    }
    void download(void* buffer, std::size_t offset, std::size_t bytes, void* to) override {
        check(clEnqueueReadBuffer(Turn(*this).queue, memory(buffer), CL_TRUE, offset, bytes, to, 0,
                                  nullptr, nullptr),
              "clEnqueueReadBuffer");
    }

    Entry find(const Code& code, const char* name) override {
        return entries_.get(code, name, [&] {
            cl_kernel kernel = programs_.kernel(code, name);
            return Entry{nullptr, nullptr, kernel, group_limit(kernel)};
        });
    }

    void launch(const Entry& entry, const Grid& grid, std::vector<Slot>& slots) override {
        auto* kernel = static_cast<cl_kernel>(entry.opencl);
        const Turn turn(*this); // also because a kernel object holds its arguments
        cl_uint position = 0;
        for (Slot& slot : slots) {
            check(clSetKernelArg(kernel, position++, slot.size, slot.data()), "clSetKernelArg");
        }
        const auto local = static_cast<std::size_t>(grid.group_size);
        const std::size_t global = static_cast<std::size_t>(grid.groups) * local;
        check(clEnqueueNDRangeKernel(turn.queue, kernel, 1, nullptr, &global, &local, 0, nullptr,
                                     nullptr),
              "clEnqueueNDRangeKernel");
        programs_.note_launch(kernel, turn.queue);
    }

    void wait() override { check(clFinish(Turn(*this).queue), "clFinish"); }
    void* native_queue() override { return Turn(*this).queue; }

private:
    struct InContexts {
        std::recursive_mutex mutex;
        std::map<std::pair<cl_context, cl_device_id>, OpenClDevice*> devices;
    };
    struct ThreadQueue {
        const Device* device = nullptr;
        cl_command_queue queue = nullptr;
    };

    /// Keeps work in order when it moves from one queue to another.
    struct Turn {
        explicit Turn(OpenClDevice& device)
            : lock(device.queue_mutex_),
              queue(thread_queue().device == &device ? thread_queue().queue : device.queue_) {
            if (device.latest_queue_ != queue)
                check(clFinish(std::exchange(device.latest_queue_, queue)), "clFinish");
        }

        std::lock_guard<std::mutex> lock;
        cl_command_queue queue;
    };

    static InContexts& in_contexts() {
        static auto* const instance = new InContexts;
        return *instance;
    }
    static ThreadQueue& thread_queue() {
        thread_local ThreadQueue own;
        return own;
    }

    static constexpr std::size_t widest_pattern = 64;
    static constexpr std::size_t least_own_bytes = std::size_t{4} << 20U;

    void fill_with_zeros(void* buffer, std::size_t offset, std::size_t bytes,
                         std::size_t pattern_bytes) {
        if (bytes == 0) return;
        const std::array<std::byte, widest_pattern> zeros{};
        check(clEnqueueFillBuffer(Turn(*this).queue, memory(buffer), zeros.data(), pattern_bytes,
                                  offset, bytes, 0, nullptr, nullptr),
              "clEnqueueFillBuffer");
    }

    Index group_limit(cl_kernel kernel) const {
        std::size_t allowed = 1;
        check(clGetKernelWorkGroupInfo(kernel, id_, CL_KERNEL_WORK_GROUP_SIZE, sizeof allowed,
                                       &allowed, nullptr),
              "clGetKernelWorkGroupInfo");
        return static_cast<Index>(allowed);
    }

    cl_device_id id_;
    Index cores_;
    cl_ulong most_own_bytes_;
    bool prefers_cpu_schedule_;
    cl_context context_;
    cl_command_queue queue_ = nullptr;
    cl_command_queue latest_queue_ = nullptr;
    std::set<cl_command_queue> retained_;
    std::mutex queue_mutex_;
    EntryCache entries_;
    opencl::Programs programs_{context_, id_};
};

std::vector<DeviceInfo> list_opencl() {
    std::vector<DeviceInfo> devices;
    for (cl_device_id id : all_devices()) {
        devices.push_back({"opencl:" + std::to_string(devices.size()),
                           opencl::device_text(id, CL_DEVICE_NAME), is_gpu(id)});
    }
    return devices;
}

std::unique_ptr<Device> open_opencl(std::size_t index) {
    cl_device_id id = all_devices().at(index);
    return std::make_unique<OpenClDevice>(id, new_context(id));
}

} // namespace

const Backend& opencl_backend() {
    static constexpr Backend backend{"opencl", list_opencl, open_opencl};
    return backend;
}

void use_opencl_queue(cl_command_queue queue) {
    as_operation("use_opencl_queue", {}, [&] {
        const auto properties = queue_info<cl_command_queue_properties>(queue, CL_QUEUE_PROPERTIES);
        if ((properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0)
            throw Failure("the queue must be in order");
        OpenClDevice& device = OpenClDevice::in(queue_info<cl_context>(queue, CL_QUEUE_CONTEXT),
                                                queue_info<cl_device_id>(queue, CL_QUEUE_DEVICE));
        device.use_queue(queue);
        make_current(device);
    });
}

UntypedStream wrap_opencl(const Borrowed& buffer) {
    UntypedStream stream;
    as_operation("wrap_opencl", {}, [&] {
        cl_mem handle = memory(const_cast<void*>(buffer.memory));
        auto* device = dynamic_cast<OpenClDevice*>(&current_device());
        if (!device || device->context() != memory_info<cl_context>(handle, CL_MEM_CONTEXT))
            throw Failure(
                "the buffer is not in this thread's context; call use_opencl_queue first");
        const auto room = memory_info<std::size_t>(handle, CL_MEM_SIZE);
        clRetainMemObject(handle);
        Home home{std::make_shared<Buffer>(*device, handle, Buffer::Owner::both)};
        constexpr std::uintptr_t cache_line = 64;
        home.is_aligned = memory_info<std::uintptr_t>(handle, CL_MEM_HOST_PTR) % cache_line == 0;
        Borrowed given = buffer;
        given.is_read_only =
            (memory_info<cl_mem_flags>(handle, CL_MEM_FLAGS) & CL_MEM_READ_ONLY) != 0;
        stream = stream_in(given, std::move(home));
        if (stream.storage()->bytes() <= room) return;
        throw Failure("the buffer's " + std::to_string(room) + " bytes are too few for " +
                      describe(buffer.shape));
    });
    return stream;
}

} // namespace freshet
