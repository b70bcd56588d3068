// Compiles the CUDA on standard input to PTX.
#include <nvrtc.h>

#include <array>
#include <iostream>
#include <iterator>
#include <string>

int main() {
    const std::string source(std::istreambuf_iterator<char>(std::cin), {});
    nvrtcProgram program = nullptr;
    nvrtcCreateProgram(&program, source.c_str(), "kernels.cu", 0, nullptr, nullptr);
    const std::array options{"-std=c++17"};
    const bool compiled = nvrtcCompileProgram(program, 1, options.data()) == NVRTC_SUCCESS;
    std::size_t size = 0;
    (compiled ? nvrtcGetPTXSize : nvrtcGetProgramLogSize)(program, &size);
    std::string text(size, '\0');
    (compiled ? nvrtcGetPTX : nvrtcGetProgramLog)(program, text.data());
    std::cout << text.c_str();
    return compiled ? 0 : 1;
}
