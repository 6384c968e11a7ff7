/* Calls the functions with random inputs. A call that traps has done something undefined, and does not count. */
#include <setjmp.h>
#include <signal.h>

#define PROBE_WAITS
#include "code.c"

static unsigned long long state = 1;
static sigjmp_buf trap;

static unsigned below(unsigned end)
{
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (state >> 33) % end;
}

static int any(void)
{
    static const int edges[] = {7, 40, 97, 100, 255, 256, -128, -129, 65536, 0x7fffffff, -0x7fffffff - 1};
    return below(5) ? (int)below(7) - 2 : edges[below(sizeof edges / sizeof *edges)];
}

static double any_real(void) { return below(20) ? any() / 4.0 : below(2) ? NAN : INFINITY; }

int g, spare[8];
volatile unsigned short port;

/* A function from elsewhere may change whatever it can name. */
int ask(int what) { g = below(4) ? g : any(); row[1] = below(4) ? row[1] : any(); port = any(); return any(); }
int fetch(int *where) { *where = below(2) ? *where : any(); return any(); }
void notify(long what) { shared.key = any(); }

static void fill(struct node *it)
{
    struct node *next[] = {0, &shared, &nodes[below(4)]};
    *it = (struct node){any(), {any(), any(), any(), any()}, {any(), any(), any(), any()}, any(), any_real(), next[below(3)]};
}

static void leave(int signal) { siglongjmp(trap, 1); }

int main(void)
{
    static int (*const functions[])(int, unsigned char, int *, int *, struct node *, double) = {FUNCTIONS};
    static long round;
    for (int at = 0; at < 3; at++)
        sigaction((int[]){SIGILL, SIGTRAP, SIGSEGV}[at], &(struct sigaction){.sa_handler = leave, .sa_flags = SA_NODEFER}, 0);
    sigsetjmp(trap, 0);
    while (probe_count = 0, round++ < 30000) {
        int *pointers[] = {spare, spare, spare + 1, spare + 4, row, &g, &shared.key};
        unsigned choices = sizeof pointers / sizeof *pointers;
        for (int at = 0; at < 4; at++) {
            fill(&nodes[at]);
            row[at] = any(), grid[at][1] = any(), spare[at] = any(), spare[at + 4] = any();
        }
        fill(&shared);
        g = any(), port = any(), level = any(), flag = below(2), ratio = any_real(), packed.count = any();
        functions[below(sizeof functions / sizeof *functions)](
            any(), any(), pointers[below(choices)], pointers[below(choices)], below(8) ? &nodes[below(4)] : below(2) ? &shared : 0, any_real());
        probe_flush();
    }
    return 0;
}
