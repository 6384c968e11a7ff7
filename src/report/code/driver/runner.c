static const struct mcdc_case {
    const char *name;
    void (*run)(void);
    int needs_fresh_process; //? NEEDS_FRESH_PROCESS
    int line; //? WITH_UNITY
} mcdc_cases[] = {
CASES
};

static const struct mcdc_case *mcdc_current;

static void mcdc_run_current(void)
{
    const int before = mcdc_failures; //? WITH_UNITY
    mcdc_current->run();
    mcdc_check_calls(); //? mcdc_stubs
    TEST_ASSERT_MESSAGE(mcdc_failures == before, "a stub is not called as expected"); //? WITH_UNITY
}

static void mcdc_run(const struct mcdc_case *test)
{
    const UNITY_COUNTER_TYPE before = Unity.TestFailures; //? WITH_UNITY
    mcdc_current = test;
    mcdc_test = test->name;
    mcdc_reset(); //? mcdc_reset
    mcdc_run_current(); //? WITHOUT_UNITY
    UnityDefaultTestRun(mcdc_run_current, test->name, test->line); //? WITH_UNITY
    mcdc_failures += Unity.TestFailures != before; //? WITH_UNITY
    mcdc_reset(); //? mcdc_reset
    mcdc_stubs = 0; //? mcdc_stubs
    mcdc_failing = 0; //? mcdc_may_allocate
    mcdc_allocations = 0; //? mcdc_may_allocate
    mcdc_free_all(); //? mcdc_objects
    mcdc_unmap_all(); //? mcdc_map
    mcdc_test = 0;
}

/// NEEDS_FRESH_PROCESS
/* Nothing can reset a static local, so a test that changes one is run in a process of its own. */
static void mcdc_run_apart(const struct mcdc_case *test)
{
#ifdef MCDC_POSIX
    int child, status = 1;
    mcdc_fflush(0);
    child = mcdc_fork();
    if (child == 0) {
        mcdc_failures = 0;
        mcdc_run(test);
        mcdc_exit(mcdc_failures != 0);
    }
    if (child > 0) mcdc_waitpid(child, &status, 0);
    if (status != 0) MCDC_PRINT("%s: %s: its process has failed\n", __FILE__, test->name);
    mcdc_failures += status != 0;
    Unity.NumberOfTests++; //? WITH_UNITY
    Unity.TestFailures += status != 0; //? WITH_UNITY
#else
    MCDC_PRINT("%s is skipped: it is run only if it is named alone\n", test->name);
#endif
}

/// mcdc_tests
int mcdc_tests(void);

int mcdc_tests(void)
{
    const struct mcdc_case *test;
    (void)mcdc_equal; /* Only main may need it. */
    mcdc_failures = 0;
    for (test = mcdc_cases; test->name; test++)
        (test->needs_fresh_process ? mcdc_run_apart : mcdc_run)(test); //? NEEDS_FRESH_PROCESS
        mcdc_run(test); //? SHARES_PROCESS
    return mcdc_failures;
}

#ifndef MCDC_NO_MAIN
#undef main
void setUp(void) {} //? WITH_UNITY
void tearDown(void) {} //? WITH_UNITY

int main(int argc, char **argv)
{
    const struct mcdc_case *test;
    int at;
    if (argc > 1 ? mcdc_equal(argv[1], "--list") : 0) {
        for (test = mcdc_cases; test->name; test++) mcdc_list(test->name);
        return 0;
    }
    UNITY_BEGIN(); //? WITH_UNITY
    if (argc <= 1) mcdc_tests();
    for (at = 1; at < argc; at++) {
        for (test = mcdc_cases; test->name; test++)
            if (mcdc_equal(test->name, argv[at])) break;
        if (!test->name) {
            MCDC_PRINT("there is no test %s; --list gives their names\n", argv[at]);
            return 2;
        }
        ((test->needs_fresh_process & (argc > 2)) ? mcdc_run_apart : mcdc_run)(test); //? NEEDS_FRESH_PROCESS
        mcdc_run(test); //? SHARES_PROCESS
    }
    UNITY_END(); //? WITH_UNITY
    return mcdc_failures != 0;
}
#endif
