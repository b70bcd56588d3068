// Builds a device's programs, or takes them from the cache.
#pragma once

#include "freshet/launch.h"
#include "opencl/binary_cache.h"
#include "opencl/status.h"

#include <atomic>
#include <map>
#include <mutex>

namespace freshet::opencl {

class Programs {
public:
    Programs(cl_context context, cl_device_id device);

    /// Throws Failure.
    cl_kernel kernel(const Code& code, const std::string& name);
    /// Some drivers finish compiling only when a kernel first runs, so it is cached after that.
    void note_launch(cl_kernel kernel, cl_command_queue queue);

private:
    struct Uncached {
        std::string key;
        cl_program program;
    };

    [[nodiscard]] cl_program from_source(const std::string& source) const;
    /// Null if the driver refuses it.
    [[nodiscard]] cl_program from_binary(const std::string& binary) const;

    cl_context context_;
    cl_device_id device_;
    std::string options_;
    std::string compiler_; ///< the driver, the device and the options
    BinaryCache cache_;
    std::mutex mutex_;
    std::map<const Code*, cl_program> whole_files_;
    std::map<cl_kernel, Uncached> uncached_;
    std::atomic<bool> has_uncached_{false}; ///< spares the usual launch a lock
};

} // namespace freshet::opencl
