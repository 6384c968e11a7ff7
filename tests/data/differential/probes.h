/* Prints each new way in which a decision or a switch is evaluated: the test, its number, its outcome, its conditions. */
int probe_print(int, const char *, ...) __asm__("dprintf");
void probe_exit(int) __asm__("_exit");

#ifndef PROBE_TEST
#define PROBE_TEST "any"
#endif

static struct probe { const char *test; int site; long long outcome; char conditions[64]; } probes[1 << 12];
static unsigned probe_count;

static void probe_flush(void)
{
    static unsigned long long seen[1 << 16];
    for (struct probe *it = probes; it < probes + probe_count; it++) {
        unsigned long long hash = (((unsigned long)it->test * 1000003 + it->site) * 1000003 + it->outcome) * 1000003;
        for (const char *value = it->conditions; *value; value++) hash = hash * 131 + *value;
        if (seen[hash % 65521] != hash) probe_print(1, "%s %d %lld %s\n", it->test, it->site, it->outcome, it->conditions);
        seen[hash % 65521] = hash;
    }
    probe_count = 0;
}

static void probe(int site, long long outcome, const char *conditions)
{
    static long fuel = 20000000;
    struct probe *it = &probes[probe_count++];
    *it = (struct probe){PROBE_TEST, site, outcome};
    for (int at = 0; conditions[at]; at++) it->conditions[at] = conditions[at];
#ifdef PROBE_WAITS
    if (probe_count < 1 << 12) return;
#endif
    probe_flush();
    if (!fuel--) probe_exit(77);
}

#define DECISION(site, blank, ...) \
    ({ char probe_##site[] = blank; int probe_outcome = !!(__VA_ARGS__); probe(site, probe_outcome, probe_##site); probe_outcome; })
#define CONDITION(site, at, ...) ((probe_##site[at] = (__VA_ARGS__) ? '1' : '0') == '1')
#define SWITCH(site, ...) switch (({ __auto_type probe_value = +(__VA_ARGS__); probe(site, probe_value, "-"); probe_value; }))
