#define BOTH(a, b) ((a) && (b))
#define POSITIVE(x) ((x) > 0)
#define REQUIRE(c) do { if (!(c)) return -1; } while (0)
#define PLAIN(x) x
#define ON 1

static inline int between(int x, int low, int high) { return x >= low && x <= high; }
