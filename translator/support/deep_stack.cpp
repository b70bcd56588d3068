#include "support/deep_stack.h"

#include <boost/context/fiber.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>

#include <future>

namespace freshet {

// A fiber, since a second thread would make every reference count and allocation atomic.
void with_deep_stack(const std::function<void()>& work) {
    namespace context = boost::context;
    // Only the pages that are touched take memory.
    constexpr std::size_t stack_bytes = std::size_t{512} << 20U;
    std::packaged_task<void()> task(work);
    context::fiber(std::allocator_arg, context::protected_fixedsize_stack(stack_bytes),
                   [&](context::fiber&& caller) {
                       task();
                       return std::move(caller);
                   })
        .resume();
    task.get_future().get();
}

} // namespace freshet
