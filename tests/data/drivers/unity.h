/* As much of the interface of the test framework Unity as drivers use. */
#include <setjmp.h>

#define UNITY_COUNTER_TYPE int
static struct { int NumberOfTests, TestFailures; jmp_buf way_out; } Unity;
void setUp(void);
void tearDown(void);

#define TEST_IGNORE_MESSAGE(message) longjmp(Unity.way_out, 1)
#define TEST_ASSERT_TRUE(claim) do { if (!(claim)) { Unity.TestFailures++; longjmp(Unity.way_out, 1); } } while (0)
#define TEST_ASSERT_MESSAGE(claim, message) TEST_ASSERT_TRUE(claim)
#define TEST_ASSERT_NULL(pointer) TEST_ASSERT_TRUE(!(pointer))
#define TEST_ASSERT_NOT_NULL(pointer) TEST_ASSERT_TRUE(pointer)
#define TEST_ASSERT_EQUAL_INT(expected, actual) TEST_ASSERT_TRUE((long long)(expected) == (long long)(actual))
#define TEST_ASSERT_EQUAL_UINT TEST_ASSERT_EQUAL_INT
#define UNITY_BEGIN() (Unity.NumberOfTests = Unity.TestFailures = 0)
#define UNITY_END() unity_print("%d tests, %d failures\n", Unity.NumberOfTests, Unity.TestFailures)

/* A driver may have put a stub in the place of printf. */
int unity_print(const char *, ...) MCDC_POSIX("printf");

static void UnityDefaultTestRun(void (*test)(void), const char *name, int line)
{
    (void)name, (void)line;
    Unity.NumberOfTests++;
    setUp();
    if (!setjmp(Unity.way_out)) test();
    tearDown();
}
