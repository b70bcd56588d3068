#include "core/call_checks.h"

#include "core/failure.h"
#include "core/storage.h"
#include "freshet/call_checks.h"

namespace freshet {
namespace {

void check_use(const Use& use, const Shape& swept) {
    if (use.kind == Use::Kind::push) return require_pushable(*use.written);
    if (use.shape.rank() == 0) throw Failure(use.name + std::string(" was never given a shape"));
    require_valid(use.shape, 1, use.name);
    if (use.kind == Use::Kind::table && use.shape != *use.declared) {
        throw Failure(use.name + (" is declared " + describe(*use.declared)) +
                      ", but its stream is " + describe(use.shape));
    }
    if (use.kind == Use::Kind::input) require_elements(use.name, use.shape, swept);
    if (use.kind == Use::Kind::fetched_into) require_index_for(use.shape, swept);
    if (swept.count() == 0) return;
    if (use.kind == Use::Kind::target) block_size(swept, use.shape);
    if (use.written) use.written->storage()->require_writable();
}

} // namespace

void require_elements(const char* name, const Shape& own, const Shape& swept) {
    if (own.count() != 0 || swept.count() == 0) return;
    throw Failure(name + (" is empty, " + describe(own)) + ", and cannot supply elements for " +
                  describe(swept));
}

void require_one_shape(const char* first_name, const Shape& first, const char* name,
                       const Shape& own) {
    if (own == first) return;
    throw Failure(std::string("its outputs differ in shape: ") + first_name + " is " +
                  describe(first) + " and " + name + " is " + describe(own));
}

void require_index_for(const Shape& destination, const Shape& index) {
    if (destination == index) return;
    throw Failure("the index is " + describe(index) + " but the destination is " +
                  describe(destination));
}

void require_pushable(const UntypedStream& variable) {
    if (!variable.refuses_pushes()) return;
    throw Failure("the caller must pass a whole stream for a kernel to push to, and not a domain "
                  "or an empty handle");
}

Point block_size(const Shape& input, const Shape& target) {
    const auto along = [&](Index from, Index to) {
        if (to == 0 || from % to != 0) {
            throw Failure("cannot reduce " + describe(input) + " into " + describe(target) +
                          ": each extent of the target must divide the input's");
        }
        return from / to;
    };
    const Point& from = input.extent();
    const Point& to = target.extent();
    return {along(from.x, to.x), along(from.y, to.y), along(from.z, to.z), along(from.w, to.w)};
}

void check_call(const char* operation, const Site& site, const Shape& swept,
                std::initializer_list<Use> uses) {
    as_operation(operation, site, [&] {
        const Use* first_output = nullptr;
        for (const Use& use : uses) {
            const bool is_output = use.kind == Use::Kind::output;
            if (is_output && use.written && use.written->is_shapeless()) continue;
            check_use(use, swept);
            if (is_output && !first_output) first_output = &use;
            if (is_output)
                require_one_shape(first_output->name, first_output->shape, use.name, use.shape);
        }
    });
}

} // namespace freshet
