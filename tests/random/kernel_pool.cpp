#include "kernel_pool.h"

namespace random_programs {

KernelPtr KernelPool::kernel(Family family, const Element& element, int rank) {
    const bool has_rank = family == Family::stencil || family == Family::pick ||
                          family == Family::spread || family == Family::filter ||
                          family == Family::locate;
    const bool is_common = element.window.rank == 0 && !has_rank && family != Family::generate;
    const bool is_frequent =
        family == Family::stencil || family == Family::filter || family == Family::locate;
    const int variant = dice_->below(is_common ? 4 : is_frequent ? 2 : 1);
    KernelPtr& kernel = kernels_[{family, element, has_rank ? rank : 0, variant}];
    if (!kernel) {
        kernel = std::make_shared<Kernel>(
            family == Family::reduce || family == Family::combine
                ? make_reduction(element.type, family == Family::reduce, theme_, *dice_)
                : make_kernel(family, element, rank, *this, *dice_));
    }
    return kernel;
}

Shape KernelPool::window(int rank) {
    Shape& window = windows_[{rank, dice_->below(2)}];
    while (window.rank < rank) {
        window.extent[window.rank] = window.count() > 3
                                         ? dice_->between(1, window.count() > 6 ? 1 : 2)
                                         : dice_->pick({1, 2, 2, 3, 3, 3, 4});
        ++window.rank;
    }
    return window;
}

} // namespace random_programs
