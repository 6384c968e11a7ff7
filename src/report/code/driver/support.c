/// mcdc_size
#ifdef __SIZE_TYPE__
typedef __SIZE_TYPE__ mcdc_size;
#else
#include <stddef.h>
typedef size_t mcdc_size;
#endif

/// MCDC_POSIX
/* No header is included, since its names could clash with those of the code under test. */
#if defined __GNUC__ && (defined __unix__ || defined __APPLE__)
#define MCDC_QUOTE(text) #text
#define MCDC_SYMBOL(prefix, name) __asm__(MCDC_QUOTE(prefix) name)
#define MCDC_POSIX(name) MCDC_SYMBOL(__USER_LABEL_PREFIX__, name)
#endif

/// MCDC_PRINT mcdc_list
int printf(const char *, ...);
#if !defined MCDC_PRINT && defined MCDC_POSIX
int mcdc_dprintf(int, const char *, ...) MCDC_POSIX("dprintf");
#define MCDC_PRINT(...) mcdc_dprintf(2, __VA_ARGS__)
#elif !defined MCDC_PRINT
#define MCDC_PRINT printf
#endif
#ifndef MCDC_NO_MAIN
static void mcdc_list(const char *name) { printf("%s\n", name); }
#endif

/// mcdc_test mcdc_failures
static const char *mcdc_test;
static int mcdc_failures;

/// MCDC_FAIL
#define MCDC_FAIL(line, format, ...) \
    (mcdc_failures++, MCDC_PRINT("%s:%d: %s: " format "\n", __FILE__, line, mcdc_test, __VA_ARGS__))

/// mcdc_equal
static int mcdc_equal(const char *one, const char *other)
{
    for (; *one == *other; one++, other++)
        if (!*one) return 1;
    return 0;
}

/// MCDC_NAN MCDC_INFINITY
#ifdef __GNUC__
#define MCDC_NAN __builtin_nanf("")
#define MCDC_INFINITY __builtin_inff()
#else
#define MCDC_INFINITY ((float)(1e300 * 1e300))
#define MCDC_NAN (MCDC_INFINITY * 0.0f)
#endif

/// mcdc_same_float
static int mcdc_same_float(double one, double other) { return (one == other) | ((one != one) & (other != other)); }

/// MCDC_CHECK_INT
#define MCDC_CHECK_INT(actual, expected) mcdc_check_int(__LINE__, #actual, actual, expected)
static void mcdc_check_int(int line, const char *text, long long actual, long long expected)
{
    if (actual != expected) MCDC_FAIL(line, "%s is %lld, not %lld", text, actual, expected);
}

/// MCDC_CHECK_UINT
#define MCDC_CHECK_UINT(actual, expected) mcdc_check_uint(__LINE__, #actual, actual, expected)
static void mcdc_check_uint(int line, const char *text, unsigned long long actual, unsigned long long expected)
{
    if (actual != expected) MCDC_FAIL(line, "%s is %llu, not %llu", text, actual, expected);
}

/// MCDC_CHECK_FLOAT
#define MCDC_CHECK_FLOAT(actual, expected) mcdc_check_float(__LINE__, #actual, actual, expected)
static void mcdc_check_float(int line, const char *text, double actual, double expected)
{
    if (!mcdc_same_float(actual, expected)) MCDC_FAIL(line, "%s is %.17g, not %.17g", text, actual, expected);
}

/// MCDC_CHECK_NULL MCDC_CHECK_NOT_NULL
#define MCDC_CHECK_NULL(actual) mcdc_check_null(__LINE__, #actual, !(actual), 1)
#define MCDC_CHECK_NOT_NULL(actual) mcdc_check_null(__LINE__, #actual, !(actual), 0)
static void mcdc_check_null(int line, const char *text, int actual, int expected)
{
    if (actual != expected) MCDC_FAIL(line, "%s is %s", text, actual ? "null, not non-null" : "non-null, not null");
}

/// mcdc_copy
static void mcdc_copy(volatile void *to, const volatile void *from, mcdc_size size)
{
    while (size--) ((volatile char *)to)[size] = ((const volatile char *)from)[size];
}

/// MCDC_PUT
/* Stores a value where no assignment can: in a constant, or where another type is declared. */
#define MCDC_PUT(address, type, value) mcdc_copy((void *)(address), &(type){value}, sizeof(type))

/// MCDC_BYTES
/* Stores the bytes of a string, without its terminator. */
#define MCDC_BYTES(address, text) mcdc_copy((void *)(address), text, sizeof text - 1)

/// MCDC_SET_ERRNO
#define MCDC_SET_ERRNO(value) (errno = (value))

/// MCDC_RESET
/* Saves a variable the first time, and gives it that value back each later time. */
#define MCDC_RESET(variable) do { \
    static char mcdc_saved[sizeof(variable)], mcdc_is_saved; \
    mcdc_restore((void *)&(variable), mcdc_saved, sizeof mcdc_saved, &mcdc_is_saved); \
} while (0)
static void mcdc_restore(void *variable, char *saved, mcdc_size size, char *is_saved)
{
    if (*is_saved) mcdc_copy(variable, saved, size);
    else mcdc_copy(saved, variable, size);
    *is_saved = 1;
}

/// mcdc_own mcdc_objects
void *calloc(mcdc_size, mcdc_size);
void free(void *);
void exit(int);

/* What the running test has allocated. */
static struct mcdc_object { struct mcdc_object *next; void *start; } *mcdc_objects;

static void *mcdc_own(void *start)
{
    struct mcdc_object *object = calloc(1, sizeof *object);
    void *volatile hidden = start; /* The compiler would warn of its size on paths that the test does not take. */
    if (!start | !object) {
        MCDC_PRINT("%s: out of memory\n", mcdc_test);
        exit(2);
    }
    object->start = start;
    object->next = mcdc_objects;
    mcdc_objects = object;
    return hidden;
}

static void mcdc_free_all(void)
{
    while (mcdc_objects) {
        struct mcdc_object *object = mcdc_objects;
        mcdc_objects = object->next;
        free(object->start);
        free(object);
    }
}

/// mcdc_new
/* An object of zeros, which lasts until the test ends. */
static void *mcdc_new(mcdc_size size) { return mcdc_own(calloc(1, size)); }

/// mcdc_new_within
/* An object with some bytes before it, at an address that is a multiple of the alignment. */
static void *mcdc_new_within(mcdc_size before, mcdc_size size, mcdc_size alignment)
{
    char *address = (char *)mcdc_new(before + size + alignment - 1) + before;
    return address + (alignment - (mcdc_size)address % alignment) % alignment;
}

/// mcdc_disown
static void mcdc_disown(void *start)
{
    struct mcdc_object **link, *object;
    for (link = &mcdc_objects; (object = *link) != 0; link = &object->next) {
        if (object->start == start) {
            *link = object->next;
            free(object);
            return;
        }
    }
}

/// mcdc_may_allocate MCDC_FAIL_ALLOCATIONS
/* The allocations of the code under test are numbered from 1 in each test. Those with these numbers fail. */
#define MCDC_FAIL_ALLOCATIONS(...) do { \
    static const long mcdc_numbers[] = {__VA_ARGS__, 0}; \
    mcdc_failing = mcdc_numbers; \
} while (0)
static const long *mcdc_failing;
static long mcdc_allocations;

static int mcdc_may_allocate(void)
{
    if (!mcdc_failing) return 1;
    if (++mcdc_allocations != *mcdc_failing) return 1;
    mcdc_failing++;
    return 0;
}

static void *mcdc_allocated(void *start) { return (!start | !mcdc_test) ? start : mcdc_own(start); }

/// mcdc_malloc
void *malloc(mcdc_size);
void *mcdc_malloc(mcdc_size size) { return mcdc_may_allocate() ? mcdc_allocated(malloc(size)) : 0; }

/// mcdc_calloc
void *mcdc_calloc(mcdc_size count, mcdc_size size)
{
    return mcdc_may_allocate() ? mcdc_allocated(calloc(count, size)) : 0;
}

/// mcdc_realloc
void *realloc(void *, mcdc_size);
void *mcdc_realloc(void *start, mcdc_size size)
{
    void *volatile hidden = start;
    if (!mcdc_may_allocate()) return 0;
    mcdc_disown(start);
    return mcdc_allocated(realloc(hidden, size));
}

/// mcdc_strdup
char *mcdc_strdup(const char *text)
{
    mcdc_size size = 0;
    char *copy;
    while (text[size++]) continue;
    copy = mcdc_malloc(size);
    if (copy) mcdc_copy(copy, text, size);
    return copy;
}

/// mcdc_free
void mcdc_free(void *start)
{
    void *volatile hidden = start; /* The compiler would warn of checks after calls that may free, and do not. */
    mcdc_disown(start);
    free(hidden);
}

/// mcdc_unexpected
static void mcdc_unexpected(const char *name)
{
    mcdc_failures++;
    MCDC_PRINT("%s: %s: %s is called, and should not be\n", __FILE__, mcdc_test ? mcdc_test : "no test", name);
}

/// mcdc_never_returns
void exit(int);
static void mcdc_never_returns(const char *name)
{
    mcdc_unexpected(name);
    exit(1);
}

/// mcdc_stubs
/* The stubs that the running test expects to be called. */
typedef void (*mcdc_function)(void);
static struct mcdc_stub {
    struct mcdc_stub *next;
    const char *name;
    mcdc_function answer;
    long calls, expected;
    int line;
} *mcdc_stubs;

static void mcdc_check_calls(void)
{
    const struct mcdc_stub *stub;
    for (stub = mcdc_stubs; stub; stub = stub->next)
        if ((stub->expected >= 0) & (stub->calls != stub->expected))
            MCDC_FAIL(stub->line, "the number of calls of %s is %ld, not %ld", stub->name, stub->calls, stub->expected);
}

/// MCDC_EXPECT
/* Says how often a stub is called, and which function answers. Without one, the result is 0. */
#define MCDC_ANY_NUMBER (-1)
#define MCDC_EXPECT(name, count, answer) do { \
    static struct mcdc_stub mcdc_stub; \
    mcdc_expect(&mcdc_stub, __LINE__, name, count, (mcdc_function)(answer)); \
} while (0)
static void mcdc_expect(struct mcdc_stub *stub, int line, const char *name, long count, mcdc_function answer)
{
    stub->next = mcdc_stubs;
    stub->name = name;
    stub->answer = answer;
    stub->calls = 0;
    stub->expected = count;
    stub->line = line;
    mcdc_stubs = stub;
}

/// mcdc_enter
/* The number of the present call among those of its stub, from 1. */
static long mcdc_call;

/* Counts a call of a stub, and gives the function that answers it. */
static mcdc_function mcdc_enter(const char *name)
{
    struct mcdc_stub *stub;
    for (stub = mcdc_stubs; stub; stub = stub->next) {
        if (mcdc_equal(stub->name, name)) {
            mcdc_call = ++stub->calls;
            return stub->answer;
        }
    }
    mcdc_unexpected(name);
    return 0;
}

/// mcdc_map
/* Gives the test 4,096 bytes at a fixed address, if nothing else lies there. */
#if defined MCDC_POSIX && defined __linux__
void *mcdc_mmap(void *, mcdc_size, int, int, int, long) MCDC_POSIX("mmap");
int mcdc_munmap(void *, mcdc_size) MCDC_POSIX("munmap");
static void *mcdc_pages[MCDC_MOST_PAGES];
static int mcdc_page_count;

static int mcdc_map(mcdc_size address)
{
    enum { read_and_write = 0x3, private_and_anonymous = 0x22 };
    void *page = mcdc_mmap((void *)address, 4096, read_and_write, private_and_anonymous, -1, 0);
    if (page != (void *)-1) mcdc_pages[mcdc_page_count++] = page;
    return page == (void *)address;
}

static void mcdc_unmap_all(void)
{
    while (mcdc_page_count) mcdc_munmap(mcdc_pages[--mcdc_page_count], 4096);
}
#else
#define mcdc_map(address) 0
#define mcdc_unmap_all() (void)0
#endif

/// MCDC_SKIP
#define MCDC_SKIP(why) do { MCDC_PRINT("%s is skipped: %s\n", mcdc_test, why); return; } while (0)

/// mcdc_fork
#ifdef MCDC_POSIX
int mcdc_fork(void) MCDC_POSIX("fork");
int mcdc_waitpid(int, int *, int) MCDC_POSIX("waitpid");
int mcdc_fflush(void *) MCDC_POSIX("fflush");
void mcdc_exit(int) MCDC_POSIX("exit");
#endif

