/* Control code of the kinds that the benchmark of kill rates is about: thresholds, modes, timers, tables and alarms. */

#include <stdbool.h>
#include <stdint.h>

/* A battery pack */

#define CELLS 4
#define CELL_MAX_MV 4200
#define CELL_MIN_MV 2800
#define BALANCE_GAP_MV 30

struct pack {
    uint16_t cell_mv[CELLS];
    int16_t current_da;
    int8_t celsius;
    uint8_t balancing;
    bool is_charging;
};

enum { OVERVOLTAGE = 1, UNDERVOLTAGE = 2, OVERCURRENT = 4, TOO_HOT = 8, TOO_COLD = 16 };

unsigned pack_faults(const struct pack *pack)
{
    unsigned faults = 0;
    for (int i = 0; i < CELLS; i++) {
        if (pack->cell_mv[i] > CELL_MAX_MV) faults |= OVERVOLTAGE;
        if (pack->cell_mv[i] < CELL_MIN_MV && !pack->is_charging) faults |= UNDERVOLTAGE;
    }
    if (pack->current_da > 1500 || pack->current_da < -400) faults |= OVERCURRENT;
    if (pack->celsius >= 60 || (pack->is_charging && pack->celsius >= 45)) faults |= TOO_HOT;
    if (pack->celsius < -20 || (pack->is_charging && pack->celsius < 0)) faults |= TOO_COLD;
    return faults;
}

void balance(struct pack *pack)
{
    uint16_t lowest = pack->cell_mv[0];
    for (int i = 1; i < CELLS; i++)
        if (pack->cell_mv[i] < lowest) lowest = pack->cell_mv[i];
    pack->balancing = 0;
    if (!pack->is_charging || lowest < 3400 || pack->celsius > 50) return;
    for (int i = 0; i < CELLS; i++)
        if (pack->cell_mv[i] - lowest > BALANCE_GAP_MV) pack->balancing |= (uint8_t)(1 << i);
}

int charge_limit_da(int8_t celsius, uint8_t percent, bool is_fast)
{
    if (celsius < 0 || celsius > 45 || percent >= 100) return 0;
    int limit = is_fast && celsius >= 15 && percent < 80 ? 400 : 150;
    if (celsius < 10 || percent > 95) limit /= 3;
    return limit;
}

/* Cruise control */

enum mode { OFF, READY, HOLDING, OVERRIDDEN };

struct cruise {
    enum mode mode;
    uint8_t target_kph;
};

struct controls {
    uint8_t speed_kph;
    uint8_t pedal_percent;
    uint8_t gear;
    bool is_on, wants_set, wants_resume, is_braking;
};

void cruise_step(struct cruise *cruise, const struct controls *in)
{
    bool may_hold = in->speed_kph >= 30 && in->speed_kph <= 180 && in->gear >= 3 && !in->is_braking;
    if (!in->is_on) {
        cruise->mode = OFF;
        cruise->target_kph = 0;
        return;
    }
    switch (cruise->mode) {
    case OFF:
        cruise->mode = READY;
        break;
    case READY:
        if (may_hold && in->wants_set) {
            cruise->target_kph = in->speed_kph;
            cruise->mode = HOLDING;
        } else if (may_hold && in->wants_resume && cruise->target_kph > 0) {
            cruise->mode = HOLDING;
        }
        break;
    case HOLDING:
        if (!may_hold || in->speed_kph + 15 < cruise->target_kph) cruise->mode = READY;
        else if (in->pedal_percent > 20) cruise->mode = OVERRIDDEN;
        break;
    case OVERRIDDEN:
        if (!may_hold) cruise->mode = READY;
        else if (in->pedal_percent < 5 && in->speed_kph <= cruise->target_kph + 10) cruise->mode = HOLDING;
        break;
    }
}

struct regulator {
    int16_t gain, integral, low, high;
};

int regulate(struct regulator *r, int16_t error)
{
    int32_t output = (int32_t)r->gain * error / 16 + r->integral;
    bool winds_up = (output >= r->high && error > 0) || (output <= r->low && error < 0);
    if (!winds_up && error > -200 && error < 200) r->integral = (int16_t)(r->integral + error / 4);
    if (output > r->high) return r->high;
    if (output < r->low) return r->low;
    return (int)output;
}

int choose_gear(uint8_t gear, uint16_t rpm, uint8_t pedal_percent, uint16_t ms_since_shift)
{
    if (gear < 1 || gear > 6) return 0;
    if (ms_since_shift < 800 && rpm < 6500) return gear;
    if (gear < 6 && rpm > 2200 + 35 * pedal_percent) return gear + 1;
    if (gear > 1 && (rpm < 1100 || (pedal_percent > 90 && rpm < 3500))) return gear - 1;
    return gear;
}

/* Brakes */

void set_valve(int wheel, int position);

void anti_lock(int wheel, uint16_t wheel_cms, uint16_t vehicle_cms, int16_t acceleration)
{
    if (vehicle_cms < 200 || wheel_cms > vehicle_cms) {
        set_valve(wheel, 0);
        return;
    }
    uint32_t slip = 100u * (uint32_t)(vehicle_cms - wheel_cms) / vehicle_cms;
    if (slip > 25 && acceleration < 0) set_valve(wheel, 2);
    else if (slip > 12 || acceleration < -1500) set_valve(wheel, 1);
    else set_valve(wheel, 0);
}

int vote(int16_t a, int16_t b, int16_t c, int16_t *value)
{
    bool ab = a - b <= 8 && b - a <= 8, bc = b - c <= 8 && c - b <= 8, ac = a - c <= 8 && c - a <= 8;
    if (ab && bc && ac) *value = (int16_t)((a + b + c) / 3);
    else if (ab) *value = (int16_t)((a + b) / 2);
    else if (bc) *value = (int16_t)((b + c) / 2);
    else if (ac) *value = (int16_t)((a + c) / 2);
    else return -1;
    return ab + bc + ac;
}

/* A boiler */

int16_t read_decicelsius(int sensor);
uint16_t read_millibar(void);
void set_burner(bool is_on);
void raise_alarm(int code);

int16_t setpoint = 600;
uint16_t seconds_in_state;
bool is_burning;

void boiler_step(bool has_demand)
{
    int16_t flow = read_decicelsius(0);
    uint16_t pressure = read_millibar();
    bool is_unsafe = flow > 950 || flow < -300 || pressure < 500 || pressure > 3000;
    bool was_burning = is_burning;
    if (is_unsafe) {
        is_burning = false;
        raise_alarm(pressure < 500 ? 2 : 1);
    } else if (is_burning) {
        if (!has_demand || (flow >= setpoint + 30 && seconds_in_state >= 60)) is_burning = false;
    } else if (has_demand && flow <= setpoint - 50 && seconds_in_state >= 180) {
        is_burning = true;
    }
    if (is_burning != was_burning) {
        seconds_in_state = 0;
        set_burner(is_burning);
    } else if (seconds_in_state < 3600) {
        seconds_in_state++;
    }
}

static const int16_t outside[] = {-200, -50, 100, 180};
static const int16_t supply[] = {750, 620, 430, 250};

int heating_curve(int16_t decicelsius)
{
    if (decicelsius <= outside[0]) return supply[0];
    for (int i = 1; i < 4; i++)
        if (decicelsius < outside[i])
            return supply[i - 1] + (supply[i] - supply[i - 1]) * (decicelsius - outside[i - 1]) / (outside[i] - outside[i - 1]);
    return 0;
}

/* Inputs and messages */

struct debouncer {
    uint8_t count;
    bool state;
};

bool debounce(struct debouncer *d, bool raw)
{
    if (raw == d->state) {
        d->count = 0;
    } else if ((raw && d->count >= 3) || d->count >= 10) {
        d->state = raw;
        d->count = 0;
    } else {
        d->count++;
    }
    return d->state;
}

struct frame {
    uint16_t id;
    uint8_t length, counter, data[8];
};

int check_frame(const struct frame *frame, uint8_t last_counter, uint16_t age_ms)
{
    if (frame->id < 0x100 || frame->id > 0x17f) return 1;
    if (frame->length < 2 || frame->length > 8) return 2;
    unsigned step = (unsigned)(frame->counter - last_counter) & 15;
    if (age_ms <= 100 && (step == 0 || step > 2)) return 3;
    uint8_t sum = 0;
    for (int i = 0; i < frame->length - 1; i++) sum = (uint8_t)(sum + frame->data[i]);
    return sum == frame->data[frame->length - 1] ? 0 : 4;
}

int window_motor(int8_t request, uint16_t position_mm, uint16_t current_ma, bool is_locked)
{
    bool is_pinching = request > 0 && current_ma > 9000 && position_mm >= 4 && position_mm <= 200;
    if (is_pinching) return -2;
    if (is_locked || current_ma > 15000) return 0;
    if (request > 0 && position_mm > 0) return 1;
    return request < 0 && position_mm < 450 ? -1 : 0;
}
