#include "emit/reserved.h"

#include "frontend/host/tokens.h"
#include "ir/intrinsics.h"
#include "support/ascii.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ranges>
#include <unordered_set>

namespace freshet::emit {
namespace {

using host::is_among;

constexpr std::string_view cpp_words =
    "alignas alignof and and_eq asm auto bitand bitor bool catch char8_t char16_t char32_t class "
    "compl concept consteval constexpr constinit const_cast co_await co_return co_yield decltype "
    "delete dynamic_cast enum explicit export extern false friend inline mutable namespace new "
    "noexcept not not_eq nullptr operator or or_eq private protected public register "
    "reinterpret_cast requires static_assert static_cast template this thread_local throw true try "
    "typeid typename typeof union using virtual volatile wchar_t xor xor_eq std freshet main "
    "NULL NAN INFINITY EOF BUFSIZ MAXFLOAT RAND_MAX errno stdin stdout stderr linux unix i386 "
    "assert offsetof alloca strdupa math_errhandling NDEBUG SNAN SNANF SNANL BIG_ENDIAN "
    "LITTLE_ENDIAN BYTE_ORDER EDOM ERANGE EINVAL EIO EPERM EXIST EEXIST ETIME NZERO MAX_INPUT";

/// Macros of C and POSIX that no prefix below covers. nvcc's headers bring them into every file.
constexpr std::string_view system_macros =
    "AIO_PRIO_DELTA_MAX BC_BASE_MAX BC_DIM_MAX BC_SCALE_MAX BC_STRING_MAX BOOL_MAX BOOL_WIDTH "
    "CHARCLASS_NAME_MAX CLOCKS_PER_SEC COLL_WEIGHTS_MAX DELAYTIMER_MAX EXPR_NEST_MAX FILENAME_MAX "
    "FOPEN_MAX HOST_NAME_MAX INTTYPE INT_WIDTH IOV_MAX LINE_MAX LOGIN_NAME_MAX L_ctermid L_cuserid "
    "L_tmpnam MAX_CANON MAX_KERNEL_ARGS MAX_KERNEL_NAME_LENGTH MAX_WORK_DIM MB_CUR_MAX MB_LEN_MAX "
    "MQ_PRIO_MAX NAME_MAX NFDBITS NGROUPS_MAX PATH_MAX PDP_ENDIAN PIPE_BUF P_tmpdir RE_DUP_MAX "
    "RTSIG_MAX SEM_VALUE_MAX SIZE_WIDTH SNANF32 SNANF32X SNANF64 SNANF64X SNANF128 SSIZE_MAX "
    "TIMER_ABSTIME TIME_UTC TMP_MAX TTY_NAME_MAX WCONTINUED WEXITED WNOHANG WNOWAIT WORD_BIT "
    "WSTOPPED WUNTRACED DOMAIN SING OVERFLOW UNDERFLOW TLOSS PLOSS HUGE";

/// Those that take arguments, and so trouble only a function.
constexpr std::string_view system_function_macros =
    "WEXITSTATUS WIFCONTINUED WIFEXITED WIFSIGNALED WIFSTOPPED WSTOPSIG WTERMSIG assert_perror "
    "be16toh be32toh be64toh htobe16 htobe32 htobe64 htole16 htole32 htole64 le16toh le32toh "
    "le64toh isascii toascii issubnormal strndupa";

constexpr std::string_view device_words =
    "kernel global local constant generic restrict read_only write_only read_write uniform pipe "
    "complex imaginary size_t ptrdiff_t intptr_t uintptr_t event_t sampler_t queue_t ndrange_t "
    "clk_event_t reserve_id_t vec_step kernel_exec threadIdx blockIdx blockDim gridDim warpSize "
    "dim3 Index Point Layout Box barrier get_global_id get_local_id stream_out finish_stores "
    "load_items store_items FreshetItems shuffle_up shuffle_down Sweep Operand ReductionCut "
    "TeamShare MapGrid RowRun ScanThread "
    "load_first_int load_first_uint load_first_long load_first_ulong load_first_float "
    "load_first_double "
    "pack_words any_lane fetch_lanes low_half high_half lane_count "
    "Lanes Mask vload16 vstore16 freshet_plain freshet_avx2 "
    "freshet_avx512 "
    "get_group_id publish awaited prefix_sums_uint prefix_sums_ulong prefix_sums_float "
    "prefix_sums_double atomicAdd atomicAnd atomicMax atomicMin atomicOr atomicXor atomic_add "
    "atomic_and atomic_max atomic_min atomic_or atomic_xor "
    "vload3 vstore3 cpu_entries cuda_entries hip_entries opencl_source printf signbit isnormal "
    "fpclassify";

constexpr std::string_view built_in_functions =
    "abs_diff acosh acospi add_sat asinh asinpi atan2pi atanh atanpi bitselect cbrt clz copysign "
    "cospi ctz erf erfc exp10 expm1 fabs fdim fmax fmin fract frexp hadd hypot ilogb lgamma "
    "lgamma_r log1p mad mad24 mad_hi mad_sat maxmag minmag mix modf mul24 mul_hi nan nextafter "
    "popcount pown powr prefetch remainder remquo rhadd rint rootn rotate select shuffle shuffle2 "
    "sincos sinpi sub_sat tanpi tgamma upsample mem_fence read_mem_fence write_mem_fence isequal "
    "isnotequal isgreater isgreaterequal isless islessequal islessgreater isordered isunordered "
    "wait_group_events to_global to_local to_private fast_length fast_distance fast_normalize "
    "memcpy memset";

/// float16, half, uchar8 and the rest of OpenCL's.
bool is_vector_type(std::string_view name) {
    const std::size_t digits = name.find_first_of("0123456789");
    return is_among(name.substr(0, digits),
                    "bool char uchar short ushort int uint long ulong longlong "
                    "ulonglong half float double quad") &&
           (digits == std::string_view::npos || is_among(name.substr(digits), "1 2 3 4 8 16"));
}

} // namespace

bool is_reserved_in_cpp(std::string_view name) {
    return is_among(name, cpp_words) || is_among(name, system_macros);
}

bool is_reserved_in_kernels(std::string_view name) {
    // Every local of every function is looked up.
    static const auto words = [] {
        std::unordered_set<std::string_view> all;
        for (const std::string_view list : {cpp_words, system_macros, device_words}) {
            for (const auto word : std::views::split(list, ' '))
                all.emplace(word.begin(), word.end());
        }
        return all;
    }();
    // OpenCL's wide lanes are named so.
    const bool is_wide = name.ends_with("16x2") || name.ends_with("16x4");
    return words.contains(name) || is_vector_type(is_wide ? name.substr(0, name.size() - 2) : name);
}

bool is_reserved_at_file_scope(std::string_view name) {
    const auto is_function = [](std::string_view word) {
        const ir::IntrinsicFacts* facts = ir::find_intrinsic(word);
        const bool is_only_brooks = is_among(word, "frac lerp saturate");
        return (facts && !is_only_brooks) || is_among(word, built_in_functions);
    };
    constexpr std::array<std::string_view, 15> families{
        "get_",       "convert_",    "as_",         "native_",    "half_",
        "atomic_",    "atom_",       "async_work_", "vload",      "vstore",
        "read_image", "write_image", "work_group_", "sub_group_", "make_"};
    // Every name of a family ends otherwise than the suffixes that mend a name do.
    const bool is_of_family =
        !name.ends_with('_') && std::ranges::any_of(families, [&](std::string_view prefix) {
            return name.starts_with(prefix);
        });
    return is_reserved_in_kernels(name) || is_function(name) || is_of_family ||
           is_among(name, system_function_macros) ||
           (name.ends_with('f') && is_function(name.substr(0, name.size() - 1)));
}

std::string unnested(std::string name) {
    for (std::size_t at = name.find("::"); at != std::string::npos; at = name.find("::", at))
        name.replace(at, 2, "_s_");
    return name;
}

std::string record_name(const ir::Record& record) {
    if (record.kind == ir::Record::Kind::block) {
        const ir::Field& array = record.fields[0];
        return fmt::format(
            "{}_{}", array.type.record ? record_name(*array.type.record) : name_of(array.type),
            fmt::join(array.dimensions, "x"));
    }
    if (record.kind != ir::Record::Kind::users) return record.name;
    const std::string name = without_reserved_prefix(in_ascii(unnested(record.name)));
    const bool is_like_lanes =
        name.ends_with("_lanes") || name.ends_with("_lanes2") || name.ends_with("_lanes4");
    return is_reserved_at_file_scope(name) || is_like_lanes ? name + '_' : name;
}

std::string field_name(const ir::Record& record, const std::string& field) {
    std::string name = without_reserved_prefix(in_ascii(field));
    while (is_reserved_in_kernels(name) || (name != field && record.find(name))) name += '_';
    return name;
}

std::string without_reserved_prefix(std::string_view name) {
    constexpr auto prefixes = std::to_array<std::string_view>(
        {"simd_",   "_",        "M_",          "FLT_",     "DBL_",      "LDBL_",    "HALF_",
         "FP_",     "HUGE_VAL", "CHAR_",       "SCHAR_",   "UCHAR_",    "SHRT_",    "USHRT_",
         "INT_M",   "UINT_",    "LONG_",       "ULONG_",   "LLONG_",    "ULLONG_",  "SIZE_MAX",
         "CL_",     "CLK_",     "cl_",         "CUDA",     "cuda",      "FRESHET_", "POCL_",
         "EXIT_",   "image1d",  "image2d",     "image3d",  "INT8_",     "INT16_",   "INT32_",
         "INT64_",  "MATH_ERR", "UINT8_",      "UINT16_",  "UINT32_",   "UINT64_",  "INTMAX_",
         "INTPTR_", "UINTMAX_", "UINTPTR_",    "INT_FAST", "INT_LEAST", "PTRDIFF_", "SIG_ATOMIC_",
         "WCHAR_",  "WINT_",    "ATOMIC_",     "ADJ_",     "MOD_",      "STA_",     "CLOCK_",
         "FD_",     "NL_",      "PTHREAD_",    "RENAME_",  "SEEK_",     "XATTR_",   "CLANG_",
         "LLVM_",   "SPIR_",    "IMG_RO_",     "IMG_RW_",  "IMG_WO_",   "CU_",      "cles_",
         "HIP_",    "ROCM_",    "Geometry_of_"});
    const bool is_reserved = std::ranges::any_of(
        prefixes, [&](std::string_view prefix) { return name.starts_with(prefix); });
    std::string result = (is_reserved ? (name[0] == '_' ? "my" : "my_") : "") + std::string(name);
    std::ranges::replace(result, '$', 'S');
    return result;
}

} // namespace freshet::emit
