/* Runs generated functions, and prints the conditions that each call evaluates. */
#include <setjmp.h>
#include <stdio.h>

int g;
volatile int port;
pair s;

static char trace[1 << 14];
static int length, answers[32], meddles;
static jmp_buf stopped;

int probe(int number, int value) {
    if (length < (int)sizeof trace - 16) length += sprintf(trace + length, " %d%c", number, value ? 'T' : 'F');
    port = (port + meddles) & 3;
    return value;
}

int ask(int site) {
    int answer = answers[site];
    g ^= meddles, s.x += meddles, s.low += meddles;
    answers[site] ^= meddles;
    return answer;
}

void poke(int *where) { *where += 1; }

void stop(void) { longjmp(stopped, 1); }

typedef int function(int, byte, unsigned, int *, int *);
static int a, p[1], q[1];
static byte b;
static unsigned c;

static void call(function *f, int *p, int *q) {
    trace[length = 0] = 0;
    if (!setjmp(stopped)) f(a, b, c, p, q);
}

static int is_new(int number) {
    static unsigned long long seen[1 << 22];
    unsigned long long hash = 14695981039346656037ull + number;
    for (int at = 0; at < length; at++) hash = (hash ^ trace[at]) * 1099511628211ull;
    int was = seen[hash >> 42] == hash;
    seen[hash >> 42] = hash;
    return !was;
}

/* Every small value of the parameters and of `g`, with each way in which the pointers can alias; the rest at random. */
static void exhaust(int number, function *f) {
    unsigned long long random = number;
#define NEXT ((int)((random = random * 6364136223846793005ull + 1442695040888963407ull) >> 33) % 5 - 1)
    for (int code = 0; code < 5 * 5 * 5 * 5 * 4 * 3; code++) {
        int *targets[4][2] = {{p, q}, {p, p}, {&g, &s.x}, {q, &g}}, *const *pointers = targets[code / 625 % 4];
        a = code % 5 - 1, b = code / 5 % 5 - 1, c = code / 25 % 5 - 1, g = code / 125 % 5 - 1;
        *p = NEXT, *q = NEXT, s.x = NEXT, s.low = NEXT, s.sign = NEXT, s.y = NEXT, port = NEXT, meddles = NEXT & 1;
        for (int site = 0; site < 32; site++) answers[site] = NEXT;
        call(f, pointers[0], pointers[1]);
        if (is_new(number)) printf("%d%s\n", number, trace);
    }
}
