// Random numbers for kernels: David Thomas's multiply-with-carry generator MWC64X.
//
//     Random random = random_stream(frame, 2);   // Two numbers for this work item in this frame.
//     float x = random_float(&random), y = random_float(&random);
//
// Every stream is a different stretch of one sequence, about 2^63 numbers long. Do not seed a
// state with a small counter instead: neighbours' first numbers would be correlated.

#ifndef CARDIOID_RANDOM_H
#define CARDIOID_RANDOM_H

#define RANDOM_MULTIPLIER 4294883355UL
#define RANDOM_MODULUS ((RANDOM_MULTIPLIER << 32) - 1)
#define RANDOM_ORIGIN 0x9e3779b97f4a7c15UL

typedef struct {
    ulong state; // The carry c in the high half, and x in the low half.
} Random;

uint random_uint(Random *random)
{
    uint x = (uint)random->state, c = (uint)(random->state >> 32);
    random->state = x * RANDOM_MULTIPLIER + c;
    return x ^ c;
}

// From 0 up to but not including 1.
float random_float(Random *random)
{
    return (random_uint(random) >> 8) * 0x1p-24f;
}

// a * b * MULTIPLIER^2, modulo the modulus. MULTIPLIER is the inverse of 2^32, so each of the two
// rounds, like a step of the generator, shortens the product by 32 bits without a division.
ulong random_product(ulong a, ulong b)
{
    ulong high = mul_hi(a, b), low = a * b;
    ulong term = (uint)low * RANDOM_MULTIPLIER;
    low = (high << 32 | low >> 32) + term;
    high = (high >> 32) + (low < term);

    term = (uint)low * RANDOM_MULTIPLIER;
    low = (high << 32 | low >> 32) + term;
    bool too_large = high >> 32 || low < term || low >= RANDOM_MODULUS;
    return too_large ? low - RANDOM_MODULUS : low;
}

// The generator `distance` numbers into the sequence. A step multiplies the state by MULTIPLIER,
// so this is a power, found by squaring.
Random random_at(ulong distance)
{
    Random random = {RANDOM_ORIGIN};
    ulong power = 1UL << 32; // One step: 1 / MULTIPLIER, since random_product multiplies by MULTIPLIER^2.
    for (; distance > 0; distance >>= 1) {
        if (distance & 1)
            random.state = random_product(random.state, power);
        power = random_product(power, power);
    }
    return random;
}

// This work item's stream in `frame`. Streams never overlap while each takes at most
// `numbers_per_item` numbers and the grid keeps its size.
Random random_stream(ulong frame, ulong numbers_per_item)
{
    ulong items = (ulong)get_global_size(0) * get_global_size(1);
    ulong item = (ulong)get_global_id(1) * get_global_size(0) + get_global_id(0);
    return random_at((frame * items + item) * numbers_per_item);
}

#endif
