/* Objects of types that are hard to declare or to fill. */
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum mode { OFF, SLOW = 3, FAST };
struct flags { unsigned ready : 1; signed level : 5; unsigned wide : 11; const unsigned sealed : 2; _Bool on : 1; };
union word { uint32_t all; uint8_t bytes[4]; float real; };
struct packet { const uint8_t kind; uint16_t length; uint8_t data[]; };
struct node { struct node *next; int value; };
struct buffer { const uint8_t *bytes; size_t length; };
typedef struct { int depth; } *handle;
typedef const struct { int limit; } fixed;
struct opaque;
struct __attribute__((aligned(64))) line { char tag; };
struct large { char padding[900000]; int last; };
struct __attribute__((packed)) tight { char first; int second; };
struct point { int x; const int y; };
static struct { struct { int inner; } *nameless; enum mode mode; int grid[2][3]; } state;

int by_mode(enum mode mode) { return mode == FAST ? 1 : 0; }
int by_bits(struct flags *f)
{
    if (f->ready && f->level == -7 && f->wide == 1234 && f->sealed == 2 && f->on) return 1;
    f->ready = 1;
    return 0;
}
int by_union(const union word *w) { return w->bytes[1] == 0xAA && w->bytes[3] == 1 ? 1 : 0; }
int by_real(const union word *w) { return w->real > 1.5f ? 1 : 0; }
int by_tail(const struct packet *p) { return p->kind == 2 && p->data[5] == 9 ? 1 : 0; }
int by_list(const struct node *n) { return n && n->next && n->next->value > 3 ? 1 : 0; }
int by_length(const struct buffer *b) { return b->length > 40 && b->bytes[0] == 1 ? 1 : 0; }
int by_handle(handle h) { return h->depth > 4 ? 1 : 0; }
int by_constant(fixed *f) { return f->limit > 4 ? 1 : 0; }
int by_opaque(struct opaque *o) { return o ? 1 : 0; }
int by_void(const void *v) { return ((const uint16_t *)v)[2] == 700 && *(const char *)v == 'x' ? 1 : 0; }
int by_alignment(struct line *l) { return l->tag == '\'' ? 1 : 0; }
int by_size(const struct large *l) { return l->last == 5 ? 1 : 0; }
int by_packing(struct tight *t) { return t->second == -5 ? 1 : 0; }
int by_value(struct point p) { return p.x > 1 && p.y > 2 ? 1 : 0; }
int backwards(const int *end) { return end[-2] == 8 ? 1 : 0; }
int by_text(const char *text) { return strcmp(text, "*/ \"a\\b\"?\?/\n") == 0 ? 1 : 0; }
int by_state(void) { return state.nameless && state.nameless->inner == 3 && state.mode == SLOW && state.grid[1][2] ? 1 : 0; }
int by_rows(int (*rows)[3]) { return rows[1][2] == 6 ? 1 : 0; }
int by_local_type(void *v)
{
    struct local { int first, second; } *l = v;
    return l->second == 77 ? 1 : 0;
}
int by_extremes(int64_t low, uint64_t high) { return low == INT64_MIN && high == UINT64_MAX ? 1 : 0; }
double by_nan(double x) { return x != x ? x : 0.1; }
int aliased(int *a, int *b)
{
    *a = 1;
    *b = 2;
    return *a == 2 ? 1 : 0;
}
