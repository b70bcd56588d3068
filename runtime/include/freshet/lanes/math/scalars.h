// One value goes through the same steps as a lane, so that it gets the same bits.

namespace freshet::cpu::FRESHET_COPY {

#define FRESHET_OF_ONE_VALUE(name)                                                                 \
    template <typename T, typename... Others>                                                      \
    FRESHET_INLINE std::enable_if_t<std::is_floating_point_v<T>, T> name(T x, Others... others) {  \
        return name(Simd<T, 1>(x), Simd<Others, 1>(others)...).raw;                                \
    }

FRESHET_OF_ONE_VALUE(simd_acos)
FRESHET_OF_ONE_VALUE(simd_asin)
FRESHET_OF_ONE_VALUE(simd_atan)
FRESHET_OF_ONE_VALUE(simd_atan2)
FRESHET_OF_ONE_VALUE(simd_cos)
FRESHET_OF_ONE_VALUE(simd_cosh)
FRESHET_OF_ONE_VALUE(simd_exp)
FRESHET_OF_ONE_VALUE(simd_exp2)
FRESHET_OF_ONE_VALUE(simd_fmod)
FRESHET_OF_ONE_VALUE(simd_ldexp)
FRESHET_OF_ONE_VALUE(simd_log)
FRESHET_OF_ONE_VALUE(simd_log10)
FRESHET_OF_ONE_VALUE(simd_log2)
FRESHET_OF_ONE_VALUE(simd_logb)
FRESHET_OF_ONE_VALUE(simd_pow)
FRESHET_OF_ONE_VALUE(simd_sin)
FRESHET_OF_ONE_VALUE(simd_sinh)
FRESHET_OF_ONE_VALUE(simd_tan)
FRESHET_OF_ONE_VALUE(simd_tanh)

#undef FRESHET_OF_ONE_VALUE

} // namespace freshet::cpu::FRESHET_COPY
