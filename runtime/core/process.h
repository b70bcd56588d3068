// Two moments at which a driver stops working. A forked child has none of its threads, and at exit
// it tears itself down, perhaps before the program's own destructors have run.
#pragma once

#include <functional>

namespace freshet {

/// How many forks lie between this process and the one that first asked.
int fork_depth();

/// Call it whenever a driver may have made static objects. From the moment that those are
/// destroyed, drivers_are_gone().
void expect_teardown();
bool drivers_are_gone();

/// Runs work that has OpenMP regions. In a forked child it gets a new thread, because the pool of
/// the old one is gone and OpenMP would wait for it.
void with_threads(const std::function<void()>& work);

} // namespace freshet
