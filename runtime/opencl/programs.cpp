#include "opencl/programs.h"

#include "core/entry_cache.h"
#include "opencl/queries.h"

namespace freshet::opencl {
namespace {

/// The text is cut from a file that is C++ too, between two tests of which language reads it.
std::string source_of(const Code& code) {
    std::string source = "#if 0";
    for (const char* const* piece = code.opencl_source; *piece; ++piece) source += *piece;
    return source + "#endif\n";
}

/// Asked for a binary, a driver compiles every entry point, and a run uses few of them.
std::string with_one_entry(const std::string& source, const std::string& name) {
    constexpr std::string_view start = "\n__kernel ";
    constexpr std::string_view result = "void ";
    constexpr std::string_view end = "\n}\n";
    std::string kept;
    std::size_t copied = 0;
    for (std::size_t at = source.find(start); at != std::string::npos;
         at = source.find(start, at + 1)) {
        const std::size_t stop = source.find(end, at);
        const std::size_t own_name = source.find(result, at) + result.size();
        if (source.compare(own_name, name.size() + 1, name + '(') == 0) continue;
        if (stop == std::string::npos) break;
        kept.append(source, copied, at - copied);
        copied = stop + end.size() - 1;
    }
    return kept.append(source, copied);
}

std::string binary_of(cl_program program) {
    std::size_t size = 0;
    clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr);
    std::string binary(size, '\0');
    char* start = binary.data();
    const bool has_one = size > 0 && clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof start,
                                                      &start, nullptr) == CL_SUCCESS;
    return has_one ? binary : "";
}

cl_kernel kernel_in(cl_program program, const std::string& name) {
    cl_int status = CL_SUCCESS;
    cl_kernel kernel = clCreateKernel(program, name.c_str(), &status);
    if (status == CL_INVALID_KERNEL_NAME) refuse_missing_entry(name);
    check(status, "clCreateKernel");
    return kernel;
}

} // namespace

Programs::Programs(cl_context context, cl_device_id device)
    : context_(context), device_(device), options_("-cl-std=CL1.2 -w") {
    const auto single = device_info<cl_device_fp_config>(device, CL_DEVICE_SINGLE_FP_CONFIG);
    if ((single & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0)
        options_ += " -cl-fp32-correctly-rounded-divide-sqrt";
    for (const cl_device_info what : {CL_DEVICE_NAME, CL_DEVICE_VERSION, CL_DRIVER_VERSION})
        compiler_ += device_text(device, what) + '\n';
    compiler_ += options_ + '\n';
}

cl_kernel Programs::kernel(const Code& code, const std::string& name) {
    const std::lock_guard lock(mutex_);
    if (cache_.is_off()) {
        cl_program& whole = whole_files_[&code];
        if (!whole) whole = from_source(source_of(code));
        return kernel_in(whole, name);
    }
    const std::string source = with_one_entry(source_of(code), name);
    const std::string key = compiler_ + source + '\0';
    if (cl_program cached = from_binary(cache_.load(key))) return kernel_in(cached, name);
    cl_program program = from_source(source);
    cl_kernel kernel = kernel_in(program, name);
    uncached_.emplace(kernel, Uncached{key, program});
    has_uncached_ = true;
    return kernel;
}

void Programs::note_launch(cl_kernel kernel, cl_command_queue queue) {
    if (!has_uncached_) return;
    const std::lock_guard lock(mutex_);
    const auto uncached = uncached_.extract(kernel);
    has_uncached_ = !uncached_.empty();
    if (!uncached) return;
    check(clFinish(queue), "clFinish");
    cache_.store(uncached.mapped().key, binary_of(uncached.mapped().program));
}

cl_program Programs::from_source(const std::string& source) const {
    const char* text = source.c_str();
    cl_int status = CL_SUCCESS;
    cl_program program = clCreateProgramWithSource(context_, 1, &text, nullptr, &status);
    check(status, "clCreateProgramWithSource");
    status = clBuildProgram(program, 1, &device_, options_.c_str(), nullptr, nullptr);
    if (status == CL_SUCCESS) return program;
    const std::string log = query_text([&](std::size_t size, void* to, std::size_t* needed) {
        return clGetProgramBuildInfo(program, device_, CL_PROGRAM_BUILD_LOG, size, to, needed);
    });
    clReleaseProgram(program);
    throw Failure("the OpenCL build failed on " + device_text(device_, CL_DEVICE_NAME) + ":\n" +
                  (log.empty() ? explain(status) : log));
}

cl_program Programs::from_binary(const std::string& binary) const {
    if (binary.empty()) return nullptr;
    const auto* start = reinterpret_cast<const unsigned char*>(binary.data());
    const std::size_t size = binary.size();
    cl_program program =
        clCreateProgramWithBinary(context_, 1, &device_, &size, &start, nullptr, nullptr);
    if (!program) return nullptr;
    if (clBuildProgram(program, 1, &device_, options_.c_str(), nullptr, nullptr) == CL_SUCCESS)
        return program;
    clReleaseProgram(program);
    return nullptr;
}

} // namespace freshet::opencl
