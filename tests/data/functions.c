/* Pointers, records, loops, jumps, switches and calls: one function for each thing that is followed or widened. */
#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum state { IDLE, BUSY, FAILED = 7 };
struct frame { uint8_t length; unsigned kind : 3; int16_t data[4]; struct frame *next; };
union word { uint32_t all; uint8_t bytes[4]; };

static const uint8_t lengths[] = { 0, 2, 4, 8 };
static const int limit = 120;
volatile uint16_t status;
int errors;

int receive(struct frame *into);
_Noreturn void halt(void);

int check_frame(const struct frame *f, size_t at)
{
    if (!f || f->length > 8)
        return -1;
    if (f->kind > 7 || (f->next && f->next->length == f->length))
        return -2;
    return at < 4 && f->data[at] > limit ? f->data[0] : lengths[f->kind & 3];
}

int sum_until(const int *values, int count, int stop)
{
    int sum = 0;
    for (int i = 0; i < count && sum < stop; i++) {
        if (values[i] < 0)
            continue;
        sum += values[i];
    }
    do
        count--;
    while (count > 9);
    return count > 9 ? 0 : sum;
}

enum state step(enum state now, bool go)
{
    switch (now) {
    case IDLE:
        if (!go)
            break;
    case BUSY:
        return go || now == IDLE ? BUSY : IDLE;
    default:
        errors++;
    }
    return now == BUSY ? FAILED : now;
}

int poll(int tries)
{
    static unsigned calls;
    struct frame f = { 0 };
    assert(tries > 0);
again:
    if (receive(&f) < 0 && (status & 4))
        goto failed;
    if (++calls > 3 && --tries > 0)
        goto again;
    return f.length > 2;
failed:
    if (errors > 9)
        halt();
    return errors > 9 ? 1 : -1;
}

float scale(float x, int divisor, union word *w)
{
    int *alias = &errors;
    errors = 100 / divisor;
    *alias += 1;
    w->all = (uint32_t)divisor << 2;
    if (divisor == 0 || w->bytes[0] == errors)
        return 0.0f;
    return x * 0.5f > 2.0f && x > 1.0f ? x : -x;
}
