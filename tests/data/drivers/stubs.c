/* Functions and variables from elsewhere. */
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct reading { int value; char unit; };
struct device { int (*poll)(struct device *, const char *); void (*done)(void); };
struct secret;
typedef int filter(int);

int sense(int channel);
void fetch(uint8_t address[6]);
struct reading measure(void);
struct reading *find(int key);
int fill(void *buffer, size_t size);
filter *choose(void);
void note(const char *format, ...);
void note_list(const char *format, va_list list);
int lookup(int key) __attribute__((pure));
void panic(void) __attribute__((noreturn));
int write(int port);
extern int threshold;
extern int history[];
extern const int limits[];
extern const struct reading reference;
extern struct secret the_secret;

static void *(*allocate)(size_t) = malloc;

inline int twice(int x) { return x > 100 ? 200 : 2 * (x < 0 ? 0 : x); }

int two_channels(void) { return sense(1) > 3 && sense(2) < -3 ? twice(1) : 0; }
int patient(void)
{
    int tries = 0;
    while (tries < 20 && sense(0) == 0) tries++;
    return tries;
}
int by_output(void)
{
    uint8_t address[6] = {1, 1, 1, 1, 1, 1};
    fetch(address);
    return address[2] == 0 && address[5] == 0xEE ? 1 : 0;
}
int by_buffer(void)
{
    struct reading r = {0, 0};
    return fill(&r, sizeof r) == 0 && r.value == 1000 && r.unit == 'V' ? 1 : 0;
}
int by_record(void) { return measure().unit == 'A' ? 1 : 0; }
int by_object(void)
{
    struct reading *r = find(4);
    return r && r->value > 9 ? 1 : 0;
}
int by_callback(struct device *d)
{
    if (d->poll && d->poll(d, "x") > 2 && d->done) d->done();
    return 0;
}
int by_given_callback(void)
{
    filter *f = choose();
    return f && f(3) == 4 ? 1 : 0;
}
int by_pure(int key) { return lookup(key) > 7 ? 1 : 0; }
int by_variables(void) { return threshold > 5 && history[9] == 2 && limits[3] == 11 && reference.value == 6 ? 1 : 0; }
int by_address(struct secret *s) { return s == &the_secret ? 1 : 0; }
int by_port(void) { return write(2) == 1 ? 1 : 0; }
int by_system(void)
{
    const char *home = getenv("HOME");
    if (home && home[0] == '/') return 1;
    return printf("%d", 1) < 0 ? -1 : 0;
}
void say(int level, const char *format, ...)
{
    va_list list;
    if (level > 9) panic();
    va_start(list, format);
    if (level > 1) note_list(format, list);
    else note(format, level);
    va_end(list);
}
char *copy_of(char first)
{
    char *one = allocate(2), *two = calloc(1, 2), *more;
    if (!one || !two) return NULL;
    two[0] = first;
    more = realloc(two, 9);
    return more ? more : two;
}
void release(struct reading *r)
{
    if (r && r->value == 1) free(r);
}
