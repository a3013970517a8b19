#include <complex.h>
#include <stdio.h>

typedef struct { float a, b, c; } floats;
typedef struct { int a; double b; } mixed;
typedef struct { long a[3]; } large;
typedef struct { signed char a[3]; } bytes;
typedef struct { long double a; } extended;
typedef struct { long a, b; } longs;
typedef struct {
  void *base;
  long length;
  int version;
  signed char rank, type, attribute, extra;
  struct { long lower, extent, stride; } dim[];
} descriptor;

mixed called_back(floats, large, float complex);

floats structs(floats w, mixed x, large y, bytes z) {
  return (floats){w.a + w.b * 10 + w.c * 100, x.a + x.b * 10, y.a[2] + z.a[2] * 100};
}

large one_integer_register_left(long a, long b, long c, long d, longs x, long e, signed char f) {
  return (large){{a + b + c + d, x.a * 10 + x.b, e * 100 + f}};
}

double complex one_float_register_left(double complex a, double complex b, double complex c,
                                       double d, double complex e, double f) {
  return a + b * 10 + c * 100 + d * 1e3 + e * 1e4 + f * 1e5;
}

extended oddities(extended x, float complex z, long double complex q, char letter, _Bool flag) {
  return (extended){x.a + cimagf(z) * 10 + cimagl(q) * 100 + letter * 1e3 + flag * 1e6};
}

void describe(descriptor *matrix, descriptor *text) {
  large kept = {{1, 2, 3}};
  mixed answer = called_back((floats){1, 2, 3}, kept, 4 + 5 * I);
  printf("%d %ld %ld %ld\n", matrix->rank, matrix->dim[0].extent, matrix->dim[0].stride, text->length);
  printf("%d %g %ld\n", answer.a, answer.b, kept.a[2]);
}
