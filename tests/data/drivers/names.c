/* A freestanding source that takes the names which a driver could want. */
typedef unsigned char size_t;
typedef enum { false, true } bool;
typedef struct { int used; } pool;
typedef int result;
enum slot { free, taken };
struct holder { pool *pool; enum slot slot; int next; };
#define NULL 0
#define min(a, b) ((a) < (b) ? (a) : (b))

static int fork, index, test_claim_1, zero, answer;
result probe(size_t size);

static int mmap(int code) { return code > 2 ? fork : index; }
static int waitpid(int x) { return x > 1 ? 1 : test_claim_1 + zero + answer; }
bool claim(struct holder *h)
{
    if (h == NULL || h->slot == free || h->pool->used > 2 || h->next == 4) return false;
    return probe(3) > mmap(min(h->next, 3)) ? true : false;
}
int main(void)
{
    if (waitpid(fork) > 3) return 1;
}

#define next (h->next)
#define test 1
#define name 2
#define at 3
