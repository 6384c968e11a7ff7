/* Decisions whose records are hard to match. The tests in main are lopsided, so that a mix-up shows. */
#include "macros.h"

int limit;

static int part_of_a_macro(int a, int b, int c, int d)
{
    if (BOTH(a, b) || c) return 1;
    return BOTH(d, b);
}

static int in_arguments(int a, int b, int c, int d)
{
    REQUIRE(a || (b || (c && d)));
    if (POSITIVE(a) && POSITIVE(b)) return 1;
    return between(a, c, d);
}

static int with_a_constant(int a, int b) { return a && ON && b; }

static int on_one_line(int a, int b, int c, int d)
{
    int x = 0; if (a && b) x = 1; if (c || !(PLAIN(d))) x += 2;
    return x;
}

static int negated(int a, int b, int c)
{
    if (!(a && !b)) return c > limit ? 7 : a + 3;
    return 0;
}

static int in_a_loop(unsigned char count, int is_armed)
{
    int total = 0;
    for (int at = 0; at < count && is_armed; at++) total += 2;
    return total;
}

int main(void)
{
    part_of_a_macro(1, 0, 0, 1); part_of_a_macro(1, 0, 1, 0);
    in_arguments(0, 0, 1, 0); in_arguments(0, 1, 0, 0); in_arguments(1, 0, 2, 0);
    with_a_constant(1, 1); with_a_constant(1, 0);
    on_one_line(1, 1, 0, 1); on_one_line(0, 0, 0, 1);
    negated(0, 0, 5);
    in_a_loop(0, 1);
    return 0;
}
