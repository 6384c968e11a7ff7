typedef struct { unsigned on : 1; int v[2]; } S;
enum E { A, B = 4 };
static int seen;
int f(S *s, enum E e, double d) {
    for (int i = 0; i < 2 && s; i++) if (s->v[i] > seen++) goto out;
    switch (e) { case A: d /= 2; default: break; }
    do e >>= 1; while (e & B);
out:
    return s && s->on ? d > 0.5 : !e;
}
