// What the generated driver of a kernel that was split can ask for. The driver says which passes
// run, on what, and how long each stream lasts. The runtime sees to it that they act as one kernel
// does, which reads all its inputs before it writes any output.
#pragma once

#include <cstddef>
#include <initializer_list>

namespace freshet {

class Argument;
struct Kernel;

class Passes {
public:
    using Numbers = std::initializer_list<std::size_t>;

    // These take the number of one of the whole kernel's arguments.
    /// A constant, an input or a gather.
    virtual Argument given(std::size_t number) = 0;
    /// What an output held before the first pass.
    virtual Argument old_value(std::size_t number) = 0;
    /// Just the shape of a stream.
    virtual Argument extent(std::size_t number) = 0;
    virtual Argument output(std::size_t number) = 0;

    // These take that of a stream which carries values between passes.
    virtual Argument save(std::size_t number, const char* name, std::size_t element_size) = 0;
    virtual Argument load(std::size_t number, const char* name) = 0;
    virtual void release(Numbers numbers) = 0;

    /// `read_later` are the arguments that later passes read.
    virtual void run(const Kernel& pass, std::initializer_list<Argument> arguments,
                     Numbers read_later) = 0;
    /// The last pass is left to the caller, since it may reduce.
    virtual void finish(const Kernel& pass, std::initializer_list<Argument> arguments) = 0;

    Passes(const Passes&) = delete;
    Passes& operator=(const Passes&) = delete;

protected:
    Passes() = default;
    ~Passes() = default;
};

} // namespace freshet
