/* The standard headers that the built-in preprocessor knows. It defines __mcdc_NAME to ask for NAME.h. */

#ifdef __mcdc_assert
#undef assert
#ifdef NDEBUG
#define assert(e) ((void)0)
#else
_Noreturn void abort(void);
#define assert(e) ((e) ? (void)0 : abort())
#endif
#define static_assert _Static_assert
#endif

#ifdef __mcdc_iso646
#define and &&
#define and_eq &=
#define bitand &
#define bitor |
#define compl ~
#define not !
#define not_eq !=
#define or ||
#define or_eq |=
#define xor ^
#define xor_eq ^=
#endif

#ifdef __mcdc_stdbool
#define bool _Bool
#define true 1
#define false 0
#endif

#ifdef __mcdc_stdnoreturn
#define noreturn _Noreturn
#endif

#if defined __mcdc_stddef || defined __mcdc_stdint
#if __mcdc_long == 64
#define __mcdc_word long
#else
#define __mcdc_word int
#endif
#endif

#ifdef __mcdc_stddef
#define NULL ((void *)0)
#define offsetof(type, member) __builtin_offsetof(type, member)
typedef unsigned __mcdc_word size_t;
typedef __mcdc_word ptrdiff_t;
#endif

#ifdef __mcdc_limits
#define CHAR_BIT 8
#define SCHAR_MIN (-128)
#define SCHAR_MAX 127
#define UCHAR_MAX 255
#define CHAR_MIN (__mcdc_signed_char ? -128 : 0)
#define CHAR_MAX (__mcdc_signed_char ? 127 : 255)
#define SHRT_MIN (-32767 - 1)
#define SHRT_MAX 32767
#define USHRT_MAX 0xffff
#if __mcdc_int == 16
#define INT_MAX 32767
#else
#define INT_MAX 2147483647
#endif
#define INT_MIN (-INT_MAX - 1)
#define UINT_MAX (INT_MAX * 2u + 1u)
#if __mcdc_long == 64
#define LONG_MAX 9223372036854775807L
#else
#define LONG_MAX 2147483647L
#endif
#define LONG_MIN (-LONG_MAX - 1)
#define ULONG_MAX (LONG_MAX * 2ul + 1ul)
#define LLONG_MAX 9223372036854775807LL
#define LLONG_MIN (-LLONG_MAX - 1)
#define ULLONG_MAX 0xffffffffffffffffULL
#endif

#ifdef __mcdc_stdint
typedef signed char int8_t;
typedef unsigned char uint8_t;
typedef short int16_t;
typedef unsigned short uint16_t;
#if __mcdc_int == 16
typedef long int32_t;
typedef unsigned long uint32_t;
#define INT32_C(n) n##L
#define UINT32_C(n) n##UL
#define UINT16_C(n) n##U
#else
typedef int int32_t;
typedef unsigned uint32_t;
#define INT32_C(n) n
#define UINT32_C(n) n##U
#define UINT16_C(n) n
#endif
typedef long long int64_t, intmax_t;
typedef unsigned long long uint64_t, uintmax_t;
typedef __mcdc_word intptr_t;
typedef unsigned __mcdc_word uintptr_t;
#define INT8_C(n) n
#define UINT8_C(n) n
#define INT16_C(n) n
#define INT64_C(n) n##LL
#define UINT64_C(n) n##ULL
#define INT8_MIN (-128)
#define INT8_MAX 127
#define UINT8_MAX 255
#define INT16_MIN (-32767 - 1)
#define INT16_MAX 32767
#define UINT16_MAX 0xffff
#define INT32_MIN (-2147483647 - 1)
#define INT32_MAX 2147483647
#define UINT32_MAX 0xffffffff
#define INT64_MIN (-INT64_MAX - 1)
#define INT64_MAX 9223372036854775807LL
#define UINT64_MAX 0xffffffffffffffffULL
#if __mcdc_long == 64
#define SIZE_MAX UINT64_MAX
#elif __mcdc_int == 32
#define SIZE_MAX UINT32_MAX
#else
#define SIZE_MAX UINT16_MAX
#endif
#endif
