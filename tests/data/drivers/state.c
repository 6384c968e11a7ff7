/* State that one test must not pass on to the next. */
#include <stdint.h>

#define STATUS (*(volatile uint32_t *)0x40001004)
#define COMMAND (*(volatile uint8_t *)0x40002000)

static int total = 5;
int last[3] = {1, 2, 3};

int add(int amount)
{
    if (total == 5 && last[1] == 2 && amount > 0 && amount < 9) total += amount;
    last[1] = 0;
    return total;
}
int debounce(int pressed)
{
    static int count;
    count = pressed ? count + 1 : 0;
    return count >= 4 ? 1 : 0;
}
int once(void)
{
    static int done;
    if (done) return 0;
    done = 1;
    return 1;
}
int start(void)
{
    if ((STATUS & 0x10) == 0) return 0;
    COMMAND = 3;
    return 1;
}
