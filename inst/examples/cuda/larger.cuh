#pragma once

// As max() in R: NA wins over NaN, and both over any number.
__device__ double larger(double a, double b);
