#include "support.h"

#include <cstdio>
#include <cstdlib>
#include <future>

#include <sys/wait.h>

namespace freshet::test {
namespace {

/// What the probe prints after it has started, and its exit status.
std::string probe(const std::string& settings, const std::string& preferred = "") {
    const std::string command = settings + " \"${PROBE:?}\" " + preferred + " 2>&1";
    FILE* const pipe = popen(command.c_str(), "r");
    REQUIRE(pipe);
    std::string text;
    for (int next = fgetc(pipe); next != EOF; next = fgetc(pipe)) text += static_cast<char>(next);
    const int status = pclose(pipe);
    REQUIRE_MESSAGE(WIFEXITED(status), text);
    const std::string greeting = "started\n";
    REQUIRE(text.substr(0, greeting.size()) == greeting);
    return text.substr(greeting.size()) + "status " + std::to_string(WEXITSTATUS(status));
}

std::string unavailable(const std::string& device, const std::string& cause) {
    return "test.br:12: error: weigh: the device '" + device + "' is not available: " + cause +
           "\nstatus 1";
}

} // namespace

TEST_CASE("FRESHET_DEVICE overrides a program's preference") {
    const std::string backend = backend_under_test();
    const std::string success = "1000 on " + backend + "\nstatus 0";
    CHECK(probe("", "nonsense") == success);
    CHECK(probe("FRESHET_DEVICE=" + backend + ":0") == success);
    CHECK(probe("FRESHET_DEVICE=", backend) == success);
}

TEST_CASE("a missing device ends the program with the operation, its line and the cause") {
    const std::string backend = backend_under_test();
    const std::string text = probe("FRESHET_DEVICE=" + backend + ":99");
    CHECK(text == Containing("test.br:12: error: weigh: the device '" + backend +
                             ":99' is not available: the last " + backend + " device is "));
    CHECK(text == Containing("\nstatus 1"));
    for (const std::string name : {"gpu", "cpu:", "cpu:-1", "cpu:0x", "cpu:99999999999999999999"}) {
        CHECK(probe("FRESHET_DEVICE=" + name) ==
              unavailable(name, "a device is cpu, opencl[:N], cuda[:N] or hip[:N]"));
    }
}

TEST_CASE("a refused use_device leaves the device in use") {
    const Stream<int> stream = holding({1, 2});
    CHECK(error_of([] { use_device("cpu:1"); }) ==
          "freshet: error: use_device: the device 'cpu:1' is not available: the last cpu device is "
          "cpu");
    run_weigh(stream, stream, stream);
    CHECK(values_of(stream) == Ints{1011, 1022});
}

TEST_CASE("a stream follows its user from device to device") {
    const Stream<int> zero(1);
    const Stream<int> stream = holding({1, 2, 3});
    run_weigh(zero, stream, stream);
    std::async(std::launch::async, [&] {
        use_device("cpu");
        run_weigh(zero, stream.domain(0, 1), stream.domain(2, 3));
    }).get();
    run_weigh(zero, stream, stream);
    CHECK(values_of(stream) == Ints{2001, 2002, 3001});
}

TEST_CASE("threads share a device") {
    constexpr int rounds = 50;
    const auto work = [](int length) {
        const Stream<int> zero(1);
        const Stream<int> stream(length);
        for (int round = 0; round < rounds; ++round) run_weigh(zero, stream, stream);
        finish();
        return values_of(stream) == Ints(length, 1000 * rounds);
    };
    std::vector<std::future<bool>> results;
    for (const int length : {2, 3, 4, 5}) {
        results.push_back(std::async(std::launch::async, work, length));
    }
    for (std::future<bool>& result : results) CHECK(result.get());
}

#ifdef WITH_CUDA
TEST_SUITE("cuda") {
    TEST_CASE("the default device is CUDA's, or the CPU where there is no GPU") {
        CHECK(probe("FRESHET_DEVICE=") == "1000 on cuda\nstatus 0");
        CHECK(probe("FRESHET_DEVICE= CUDA_VISIBLE_DEVICES= OCL_ICD_VENDORS=/nonexistent") ==
              "1000 on cpu\nstatus 0");
    }

    TEST_CASE("asking for CUDA without a GPU is an error") {
        CHECK(probe("CUDA_VISIBLE_DEVICES=") ==
              unavailable("cuda", "cudaGetDeviceCount failed: no device is visible"));
    }
}
#endif

#ifdef WITH_OPENCL
namespace {

template <Schedules Available>
const Program& naming_its_schedule() {
    static constexpr std::array<const char*, 2> source{
        "\n#endif\n"
        "__kernel void name(__global char* out) { *out = 'g'; }"
        "__kernel void name_cpu(__global char* out) { *out = 'c'; }"
        "\n#if 0\n",
        nullptr};
    static const Program instance("test.br", {opencl_code(source.data(), Available)});
    return instance;
}

const Program& broken() {
    static constexpr std::array<const char*, 2> source{
        "\n#endif\n__kernel void name() { misspelt; }\n#if 0\n", nullptr};
    static const Program instance("test.br", {opencl_code(source.data(), Schedules::both)});
    return instance;
}

char schedule_of(const Program& (*code)()) {
    const Stream<char> out(1);
    const drivers::Drivers both{
        [](drivers::Sweep& sweep, Operand* all) { sweep.run("name_cpu", 1, false, {all[0]}); },
        [](drivers::Sweep& sweep, Operand* all) { sweep.launch("name", 1, 1, {all[0]}); }};
    launch_map({code, "name", both}, site, {Argument::output("out", out)});
    char letter = 0;
    out.write(&letter);
    return letter;
}

} // namespace

TEST_SUITE("opencl") {
    TEST_CASE("FRESHET_OPENCL_SCHEDULE chooses among the schedules that were translated") {
        const char* const wanted = std::getenv("FRESHET_OPENCL_SCHEDULE");
        REQUIRE(wanted);
        CHECK(schedule_of(naming_its_schedule<Schedules::both>) == wanted[0]);
        CHECK(schedule_of(naming_its_schedule<Schedules::cpu>) == 'c');
        CHECK(schedule_of(naming_its_schedule<Schedules::gpu>) == 'g');
        CHECK(probe("FRESHET_OPENCL_SCHEDULE=fast") ==
              unavailable("opencl", "FRESHET_OPENCL_SCHEDULE is 'fast'; it must be cpu or gpu"));
    }

    TEST_CASE("a failed build names the operation and its line, and quotes the compiler") {
        const std::string text = error_of([] { schedule_of(broken); });
        CHECK(text == Containing("test.br:12: error: name: the OpenCL build failed on "));
        CHECK(text == Containing("misspelt"));
    }

    TEST_CASE("asking for OpenCL without a driver is an error") {
        CHECK(probe("OCL_ICD_VENDORS=/nonexistent") ==
              unavailable("opencl", "no OpenCL driver is installed (PoCL is one for CPUs)"));
    }
}
#endif

} // namespace freshet::test
