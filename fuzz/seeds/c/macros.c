#include <stdint.h>
#define CAT(a, ...) a ## __VA_ARGS__
#define STR(x) #x
#if defined(CAT) && (1 << 3) > 'a' % 5
#define IN(x) ((x) > 0 && (x) < sizeof STR(x))
#endif
int g(uint8_t n1, char *p) { return IN(CAT(n, 1)) || *p == 'x'; }
