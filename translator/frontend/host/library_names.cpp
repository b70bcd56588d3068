#include "frontend/host/library_names.h"

#include "frontend/host/tokens.h"

namespace freshet::host {

bool is_library_function(std::string_view name) {
    constexpr std::string_view of_cpp =
        "accumulate adjacent_difference advance apply binary_search clamp copy copy_backward "
        "copy_if copy_n count count_if destroy equal erase exchange exclusive_scan fill fill_n "
        "find "
        "find_if flush for_each for_each_n generate generate_n get getline inclusive_scan "
        "inner_product inplace_merge invoke iota iter_swap lock make_heap max merge min minmax "
        "mismatch move move_backward next_permutation nth_element partial_sort partial_sum "
        "partition pop_heap prev_permutation print push_heap random_shuffle reduce remove "
        "remove_copy remove_if replace replace_copy replace_if reverse reverse_copy rotate "
        "rotate_copy sample search set_difference set_intersection set_union shift_left "
        "shift_right "
        "shuffle sort sort_heap stable_partition stable_sort swap swap_ranges terminate tie "
        "transform transform_reduce unique unique_copy visit";
    constexpr std::string_view of_c =
        "abort accept access alarm bcopy bind bzero clock close connect crypt div dup encrypt exit "
        "fork free frexp gamma index kill link listen modf nice open pause perror pipe poll puts "
        "qsort raise rand random read recv rename rewind select send shutdown signal sincos sleep "
        "srand stat swab sync system time times truncate unlink wait write";
    return is_among(name, of_cpp) || is_among(name, of_c);
}

} // namespace freshet::host
