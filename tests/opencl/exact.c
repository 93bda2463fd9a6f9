/* The start of test_math.py's reference, in long double. T is the type under test, with DIGITS and TOP_EXPONENT. */
#define _GNU_SOURCE
#include <limits.h>
#include <math.h>

/* Of shift + x half turns. */
static long double half_turns(long double x, long double shift)
{
    long double turn = remainderl(remainderl(x, 2) + shift, 2);
    long double sine = sinl(M_PIl * copysignl(fminl(fabsl(turn), 1 - fabsl(turn)), turn));
    return sine != 0 ? sine : shift ? 0 : x * 0;
}

static long double power_of_positive(long double x, long double y)
{
    int is_undefined = x < 0 || isunordered(x, y) || (y == 0 && (x == 0 || isinf(x))) || (x == 1 && isinf(y));
    return is_undefined ? NAN : powl(fabsl(x), y);
}

static long double root(long double x, int degree)
{
    long double size = powl(fabsl(x), 1.0L / degree);
    return degree % 2 ? copysignl(size, x) : degree && !(x < 0) ? size : NAN;
}

/* The lowest seven bits of the rounded quotient, with its sign. */
static int quotient_bits(long double x, long double y)
{
    if (!isfinite(x) || !isfinite(y) || y == 0)
        return 0;
    long double part = fmodl(x, 128 * y);
    return (int)lrintl((part - remainderl(x, y)) / y) % 128;
}

static long double fraction(long double x)
{
    return isnan(x) || x == 0 ? x : isinf(x) ? copysignl(0, x) : fminl(x - floorl(x), 1 - ldexpl(1, -DIGITS));
}

static long double unit_in_last_place(long double x)
{
    return ldexpl(1, (int)fmin(fmax(ilogbl(x), 2 - TOP_EXPONENT), TOP_EXPONENT - 1) + 1 - DIGITS);
}

static long double neighbour(long double x, long double y)
{
    if (isunordered(x, y) || x == y)
        return isnan(x) ? x : y;
    long double from = isinf(x) ? copysignl(ldexpl(1, TOP_EXPONENT), x) : x;
    long double step = unit_in_last_place(nextafterl(from, y));
    return copysignl(from + (y > x ? step : -step), x == 0 ? y : x);
}

/* The first component of normalize((x, y)). */
static long double direction(long double x, long double y)
{
    if (isinf(x) || isinf(y))
        return direction(isinf(x) ? copysignl(1, x) : 0 * x, isinf(y) ? 1 : 0 * y);
    return x == 0 && y == 0 ? x : x / hypotl(x, y);
}

/* A result that is rounded correctly counts as 0. One that `is_prescribed` must be exact, if it can be. */
static double ulps(double found, long double exact, int is_prescribed)
{
    if (isnan(found) || isnan(exact))
        return isnan(found) && isnan(exact) ? 0 : INFINITY;
    if (found == exact || found == (T)exact)
        return !signbit(found) == !signbit(exact) ? 0 : INFINITY;
    if (is_prescribed && exact == (T)exact)
        return INFINITY;
    long double top = ldexpl(1, TOP_EXPONENT);
    return fabsl(fmaxl(-top, fminl(found, top)) - fmaxl(-top, fminl(exact, top))) / unit_in_last_place(exact);
}
