// What `map` and `fold` can compute from the inputs a to f and the parameters p, q and r.

#define FORMULA(name, value)                                                                         \
  namespace formulas {                                                                               \
  __device__ inline Real name(Real a, Real b, Real c, Real d, Real e, Real f, Real p, Real q, Real r) { \
    return value;                                                                                    \
  }                                                                                                  \
  }

__device__ inline Real lesser(Real x, Real y, bool keeps_nan) { return keeps_nan && (x != x || y != y) ? x + y : fmin(x, y); }
__device__ inline Real greater(Real x, Real y, bool keeps_nan) { return -lesser(-x, -y, keeps_nan); }
__device__ inline Real squared(Real x) { return x * x; }
__device__ inline Real normal_share(Real x) { return (1 + erf(x * Real(0.7071067811865476))) / 2; }
__device__ inline Real normal_density(Real x) { return exp(-x * x / 2) * Real(0.3989422804014327); }
__device__ inline Real approximate_share(Real x) { return sigmoid(Real(1.5957691216057308) * x * (1 + Real(0.044715) * x * x)); }
__device__ inline Real approximate_density(Real x) {
  return approximate_share(x) * approximate_share(-x) * Real(1.5957691216057308) * (1 + Real(0.134145) * x * x);
}

FORMULA(identity, a)
FORMULA(absolute, fabs(a))
FORMULA(negated, -a)
FORMULA(reciprocal, 1 / a)
FORMULA(square, a * a)
FORMULA(one_for_zero, a == 0 ? 1 : a)
FORMULA(ceiling, ceil(a))
FORMULA(floored, floor(a))
FORMULA(cosine, cos(a))
FORMULA(sine, sin(a))
FORMULA(tangent, tan(a))
FORMULA(exponential, exp(a))
FORMULA(logarithm, log(a))
FORMULA(error_function, erf(a))
FORMULA(inverse_root, 1 / sqrt(a + b))

// The operands are scaled by p and q. With r, a NaN wins a comparison.
FORMULA(root, sqrt(p * a))
FORMULA(complement, 1 - p * a)
FORMULA(add, scaled(p, a) + scaled(q, b))
FORMULA(add_with_bias, scaled(p, a) + scaled(q, b) + c)
FORMULA(multiply, p * a * (q * b))
FORMULA(minimum, lesser(p * a, q * b, r))
FORMULA(maximum, greater(p * a, q * b, r))

FORMULA(sum, a + b)
FORMULA(product, a * b)
FORMULA(product_of_three, a * b * c)
FORMULA(difference, a - b)
FORMULA(quotient, a / b)
FORMULA(add_square, a + b * b)
FORMULA(truncated_remainder, fmod(a, b))
FORMULA(floored_remainder, a - b * floor(a / b))
FORMULA(power, pow(a, b))
FORMULA(angle, atan2(a, b))
FORMULA(equal, a == b)
FORMULA(unequal, a != b)
FORMULA(above, a > b)
FORMULA(at_least, a >= b)
FORMULA(below, a < b)
FORMULA(at_most, a <= b)
FORMULA(both, a != 0 && b != 0)
FORMULA(either, a != 0 || b != 0)
FORMULA(is_zero, a == 0)
FORMULA(choose, c != 0 ? a : b)
FORMULA(choose_if_below, c < d ? a : b)
FORMULA(interpolate, a * (1 - c) + b * c * p)

// Activations of a, and their gradients from a, the incoming gradient b and, where named so, the output c.
FORMULA(clipped, lesser(greater(a, 0, r), p, r))
FORMULA(clipped_gradient, a > 0 && a <= p ? b : 0)
FORMULA(leaky, a < p ? p + r * (a - p) : a > q ? q : a)
FORMULA(leaky_gradient, a <= p ? r * b : a < q ? b : 0)
FORMULA(logistic, sigmoid(a))
FORMULA(logistic_gradient, b * sigmoid(a) * sigmoid(-a))
FORMULA(logistic_gradient_by_output, b * c * (1 - c))
FORMULA(hyperbolic, tanh(a))
FORMULA(hyperbolic_gradient, b * (1 - squared(tanh(a))))
FORMULA(hyperbolic_gradient_by_output, b * (1 - c * c))
FORMULA(elu, a > 0 ? a : p * expm1(a))
FORMULA(elu_gradient, a > 0 ? b : b * p * exp(a))
FORMULA(elu_gradient_by_output, c >= 0 ? b : b * (c + p))
FORMULA(swish, a * sigmoid(p * a))
FORMULA(swish_gradient, b * sigmoid(p * a) * (1 + p * a * sigmoid(-p * a)))
FORMULA(softplus, (fmax(p * a, Real(0)) + log1p(exp(-fabs(p * a)))) / p)
FORMULA(softplus_gradient, b * sigmoid(p * a))
FORMULA(gelu, a * normal_share(a))
FORMULA(gelu_gradient, b * (normal_share(a) + a * normal_density(a)))
FORMULA(approximate_gelu, a * approximate_share(a))
FORMULA(approximate_gelu_gradient, b * (approximate_share(a) + a * approximate_density(a)))

// Softmax of a, whose greatest value is b and whose exponentials sum to c; its gradient from the output a.
FORMULA(shifted_exponential, exp(a - b))
FORMULA(softmax, exp(a - b) * (1 / c))
FORMULA(log_softmax, a - b - log(c))
FORMULA(softmax_gradient, a * (b - c))
FORMULA(log_softmax_gradient, b - exp(a) * c)

// Normalisation of a, with mean b, inverse deviation c, scale d and bias e.
FORMULA(squared_distance, squared(a - b))
FORMULA(normalised, (a - b) * c * d + e)
FORMULA(normalised_gradient, c * (b * d - e - a * f))

// Local response normalisation of a, where b is the sum of the squares around it.
FORMULA(response, a * pow(p + q * b, -r))
FORMULA(response_share, a * c / (p + q * b))
FORMULA(response_gradient, c * pow(p + q * b, -r) - 2 * q * r * a * d)
