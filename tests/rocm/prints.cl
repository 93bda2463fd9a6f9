/* ROCm would misprint most of these formats, if they were passed on as they stand. */

kernel void forms(global int *io)
{
    int n = *io;
    *io = printf("%hhd %v2hhd %v16hlu\n", (char)n, (char2)(n, 1), (uint16)1);
    printf("%s|%3s|%-5.2s|%d: 100%%\n", "", "", "abc", n);
    printf("roughly %.1v3hlf, withheld %d, \\n\n", (float3)(n, 0.5f, INFINITY), 100 * n);
    printf("%ld %lx %c %e\n", (long)n << 32, (ulong)n, 68 + n, n * 1e100);
}

/* More than ROCm's buffer holds. */
kernel void flood(global int *successes)
{
    for (int i = 0; i < 520; i++)
        atomic_add(successes, printf("%.0v16lu\n", (ulong16)0) + 1);
}
