#include "emit/legalize/legalize.h"

#include "ir/passes.h"

#include <algorithm>

namespace freshet::emit {

ir::Module legalized(ir::Module module, Target target, bool fast_math) {
    const Capabilities& own = capabilities_of(target);
    if (std::ranges::count(own.rewrites, Rewrite{pack_fields}) > 0) pack_constants(module);
    // A function goes through all of them while it is in the cache. Its new helpers follow it.
    module.for_each_function([&](ir::Function& function) {
        ir::validate(function, module, "schedule");
        if (function.kind == ir::Function::Kind::driver) // which only passes values on
            return expand_intrinsics(function, {module, own, fast_math});
        for (const Rewrite rewrite : own.rewrites) rewrite(function, {module, own, fast_math});
        ir::validate(function, module, "legalize");
    });
    if (own.keep_exact && !fast_math) own.keep_exact(module);
    return module;
}

} // namespace freshet::emit
