int limit;

static int worn(int mm) {
    if (mm < 10) return 0;
    return mm > 5 && mm != limit;
}
