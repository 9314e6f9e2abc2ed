// LANES is how many pixels a work item takes side by side: one on a GPU, and a vector of them on a
// CPU, whose compiler will not vectorise a loop that exits early.

#ifndef INLINE
#define INLINE __attribute__((always_inline))
#endif

#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)

#if LANES == 1
#define VECTOR(type) type
#define ANY(mask) (mask)
#else
#define VECTOR(type) JOIN(type, LANES)
#define ANY(mask) any(mask)
#endif

typedef VECTOR(float) floats;
typedef VECTOR(int) ints;
typedef VECTOR(uint) uints;

#define LANE(type, vector, lane) (((type *)&(vector))[lane])
#define CONVERT(type, vector) JOIN(convert_, VECTOR(type))(vector)
#define AS(type, vector) JOIN(as_, VECTOR(type))(vector)
