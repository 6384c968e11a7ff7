/* What the random functions use. */
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum mode { OFF, ON, AUTO = 3 };
struct bits { unsigned low : 2; int sign : 3; unsigned wide : 11; _Bool on : 1; };
struct node { int key; struct bits bits; unsigned char data[4]; enum mode mode; float gain; struct node *next; };
union word { unsigned whole; unsigned char bytes[4]; short halves[2]; struct bits bits; float real; };

int ask(int what);
int fetch(int *where);
void notify(long what);
extern volatile unsigned short port;
extern int g;

int row[4] = {1, 2};
short level = -3, grid[4][2] = {{1}, {2, 3}};
_Bool flag;
double ratio = 0.25;
struct node shared = {5, {3, -4, 2000, 1}, "xy", ON, 1.5f, &shared}, nodes[4];
struct __attribute__((packed)) { char tag; int count; } packed;

static int hidden = 2;
static const int limit = 40;
static const signed char table[4] = {3, -1, 0, 100};
static const struct bits steps[4] = {{1, 2, 3, 0}, [2] = {.sign = -4, .on = 1}};
static const char *const names[4] = {"", "a", "ab", "\377b"};

static int twice(int a) { return a + a; }
static int bump(void) { return hidden = (hidden + 1) & 7; }
static int clamp(long value, int low, int high) { return value < low ? low : value > high ? high : value; }
static int swap(int *p, int *q) { int old = *p; *p = *q; *q = old; return old; }
static int depth(int n) { return n <= 0 ? 0 : 1 + depth(n % 8 - 1); }
static int weigh(struct node it) { it.key &= 15; return it.key + it.bits.sign + it.data[1]; }
static struct node make(int key) { struct node it = {key, {key, key}, {1, 2}}; return it; }
static int (*const calls_of[4])(int) = {twice, depth, ask, twice};

static int total(int count, ...)
{
    va_list list;
    int sum = 0;
    va_start(list, count);
    while (count--) sum += va_arg(list, int);
    va_end(list);
    return sum;
}

static int f0(int a, unsigned char b, int *p, int *q, struct node *n, double d) { return a ^ b ^ *p; }
