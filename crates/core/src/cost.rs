//! Path costs, exact wherever they can be.

use std::cmp::Ordering;
use std::f64::consts::SQRT_2;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::iter::Sum;
use std::ops::{Add, Mul, Sub};

use crate::{Direction, Point};

/// An exact number of the form a + b√2 or, where costs have no such form, a float.
///
/// √2 is irrational, so two exact costs are equal only if both a and b are, and no comparison needs
/// an epsilon. An inexact cost has the value [`Self::to_f64`]. `Ord`, `Eq` and `Hash` all depend on
/// the value alone.
///
/// ```
/// use pathlab_core::Cost;
/// assert!(Cost::new(0, 70) < Cost::new(99, 0)); // 98.9949… < 99
/// assert_eq!(Cost::new(3, 0), Cost::from_f64(3.0));
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Cost {
    /// The numerator of a, over [`Self::DENOMINATOR`].
    rational_part: i64,
    /// The numerator of b.
    sqrt2_part: i64,
    /// The part that has no exact form. It is never NaN.
    inexact_remainder: f64,
}

impl Cost {
    /// The cost of an empty path.
    pub const ZERO: Self = Self::new(0, 0);
    /// The cost of a straight step.
    pub const ONE: Self = Self::new(1, 0);
    /// The cost of an octile diagonal step.
    pub const SQRT_2: Self = Self::new(0, 1);

    /// Cell costs are multiples of 1/100. A further factor of 12 keeps the mean of two, three or
    /// four cells an integer.
    pub const DENOMINATOR: i64 = 1200;

    /// A positive cost below this is displayed with an exponent, because nine decimals would keep
    /// too few of its digits.
    pub const MIN_WITHOUT_EXPONENT: f64 = 0.001;

    /// The cost `rational_part + sqrt2_part · √2`.
    pub const fn new(rational_part: i64, sqrt2_part: i64) -> Self {
        Self {
            rational_part: rational_part * Self::DENOMINATOR,
            sqrt2_part: sqrt2_part * Self::DENOMINATOR,
            inexact_remainder: 0.0,
        }
    }

    /// A finite cost that has no exact form.
    pub const fn from_f64(cost: f64) -> Self {
        Self { inexact_remainder: cost, ..Self::ZERO }
    }

    /// Whether `self <= other * (1 + tolerance)`. The comparison is exact if `tolerance` is 0.
    pub fn is_at_most(self, other: Self, tolerance: f64) -> bool {
        self <= other || tolerance > 0.0 && self.to_f64() <= other.to_f64() * (1.0 + tolerance)
    }

    /// The integer parts of a and b. With no terrain, they count a path's straight and diagonal
    /// steps.
    #[inline]
    pub const fn counts(self) -> (i64, i64) {
        (self.rational_part / Self::DENOMINATOR, self.sqrt2_part / Self::DENOMINATOR)
    }

    /// The cost as a float, for display and not for comparison.
    pub fn to_f64(self) -> f64 {
        let divide = |numerator: i64| numerator as f64 / Self::DENOMINATOR as f64;
        divide(self.rational_part) + divide(self.sqrt2_part) * SQRT_2 + self.inexact_remainder
    }

    /// The product of the `length` of a step and this cost, which must be rational or inexact.
    pub(crate) fn multiply_by_length(self, length: Self) -> Self {
        length.multiply_by_fraction(self.rational_part)
            + Self::from_f64(self.inexact_remainder * length.to_f64())
    }

    /// The product of `numerator / DENOMINATOR` and this cost, whose a and b must be integers.
    #[inline]
    pub(crate) const fn multiply_by_fraction(self, numerator: i64) -> Self {
        let (rational_part, sqrt2_part) = self.counts();
        Self {
            rational_part: rational_part * numerator,
            sqrt2_part: sqrt2_part * numerator,
            inexact_remainder: 0.0,
        }
    }
}

/// A [`Cost`], or an integer that represents one.
pub trait Additive: Copy + Add<Output = Self> {
    /// The product with `factor`.
    fn multiply(self, factor: u32) -> Self;
}

impl Additive for Cost {
    #[inline]
    fn multiply(self, factor: u32) -> Self {
        self * i64::from(factor)
    }
}

impl Additive for u64 {
    #[inline(always)]
    fn multiply(self, factor: u32) -> Self {
        self * Self::from(factor)
    }
}

impl Additive for u128 {
    #[inline(always)]
    fn multiply(self, factor: u32) -> Self {
        self * Self::from(factor)
    }
}

/// The costs of a straight and a diagonal step.
#[derive(Clone, Copy, Debug)]
pub struct StepCosts<T> {
    /// The cost of a straight step.
    pub straight: T,
    /// The cost of reaching a diagonal neighbour on an obstacle-free grid.
    pub diagonal: T,
}

impl<T: Additive> StepCosts<T> {
    /// The cost of one step.
    #[inline(always)]
    pub fn get_step_cost(self, direction: Direction) -> T {
        if direction.is_diagonal() { self.diagonal } else { self.straight }
    }

    /// The cost from `from` to `to` on an obstacle-free grid.
    #[inline(always)]
    pub fn compute_distance(self, from: Point, to: Point) -> T {
        let (max_delta, min_delta) = from.get_sorted_deltas(to);
        self.straight.multiply(max_delta - min_delta) + self.diagonal.multiply(min_delta)
    }

    /// Both costs multiplied by `factor`.
    pub fn multiply(self, factor: u32) -> Self {
        Self { straight: self.straight.multiply(factor), diagonal: self.diagonal.multiply(factor) }
    }
}

impl Cost {
    /// 2⁵⁶, which exceeds the magnitude of every exact cost.
    const FIXED_POINT_SCALE: f64 = (1_u64 << 56) as f64;

    #[inline]
    fn is_exact(self) -> bool {
        self.are_both_exact(self)
    }

    #[inline]
    fn are_both_exact(self, other: Self) -> bool {
        // One test covers both remainders. The shift drops the sign of a negative zero.
        (self.inexact_remainder.to_bits() | other.inexact_remainder.to_bits()) << 1 == 0
    }

    /// Compares two costs of which at least one is inexact.
    fn compare_inexact_pair(&self, other: &Self) -> Ordering {
        if self.is_exact() {
            self.compare_exact_with_float(*other)
        } else if other.is_exact() {
            other.compare_exact_with_float(*self).reverse()
        } else {
            compare_floats(self.to_f64(), other.to_f64())
        }
    }

    /// The numerators of a and b, multiplied by [`Self::FIXED_POINT_SCALE`]. An inexact cost is
    /// rounded towards zero, and saturates.
    fn to_fixed_point(self) -> (i128, i128) {
        let scale = Self::FIXED_POINT_SCALE as i128;
        if self.is_exact() {
            return (i128::from(self.rational_part) * scale, i128::from(self.sqrt2_part) * scale);
        }
        let value = (self.to_f64() * Self::FIXED_POINT_SCALE) as i128;
        (value.clamp(-scale * scale, scale * scale) * i128::from(Self::DENOMINATOR), 0)
    }

    /// Compares this exact cost with the inexact `other`. Rounding `self` to a float could reverse
    /// the order of two exact costs, so the comparison would not be transitive.
    #[cold]
    fn compare_exact_with_float(self, other: Self) -> Ordering {
        let ((own_rational, b), (other_rational, _)) =
            (self.to_fixed_point(), other.to_fixed_point());
        let a = other_rational - own_rational;
        // As in `cmp`, but the squares need 256 bits.
        let multiply_wide = |left: i128, right: i128| {
            let (low_bits, high_bits) = left.unsigned_abs().carrying_mul(right.unsigned_abs(), 0);
            (high_bits, low_bits)
        };
        let magnitude_order = multiply_wide(2 * b, b).cmp(&multiply_wide(a, a));
        let truncated_part = (other.to_f64() * Self::FIXED_POINT_SCALE).fract();
        (b.signum().cmp(&a.signum()))
            .then(if b < 0 { magnitude_order.reverse() } else { magnitude_order })
            .then(compare_floats(0.0, truncated_part))
    }
}

/// Like `total_cmp`, except that the two zeros are equal.
#[inline]
fn compare_floats(left: f64, right: f64) -> Ordering {
    (left + 0.0).total_cmp(&(right + 0.0))
}

impl Ord for Cost {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        if !self.are_both_exact(*other) {
            return self.compare_inexact_pair(other);
        }
        // a < b·√2 exactly when a·|a| < 2·b·|b|: squaring keeps the order if it keeps the sign.
        let square_with_sign = |n: i64| i128::from(n) * i128::from(n.abs());
        let (a, b) = (self.rational_part - other.rational_part, other.sqrt2_part - self.sqrt2_part);
        square_with_sign(a).cmp(&(2 * square_with_sign(b)))
    }
}

impl PartialEq for Cost {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        if self.are_both_exact(*other) {
            (self.rational_part, self.sqrt2_part) == (other.rational_part, other.sqrt2_part)
        } else {
            self.cmp(other).is_eq()
        }
    }
}

impl Eq for Cost {}

impl Hash for Cost {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.to_fixed_point().hash(state);
    }
}

impl PartialOrd for Cost {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Add for Cost {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self {
            rational_part: self.rational_part + other.rational_part,
            sqrt2_part: self.sqrt2_part + other.sqrt2_part,
            inexact_remainder: self.inexact_remainder + other.inexact_remainder,
        }
    }
}

impl Sub for Cost {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self {
            rational_part: self.rational_part - other.rational_part,
            sqrt2_part: self.sqrt2_part - other.sqrt2_part,
            inexact_remainder: self.inexact_remainder - other.inexact_remainder,
        }
    }
}

impl Mul<i64> for Cost {
    type Output = Self;

    #[inline]
    fn mul(self, factor: i64) -> Self {
        Self {
            rational_part: self.rational_part * factor,
            sqrt2_part: self.sqrt2_part * factor,
            inexact_remainder: self.inexact_remainder * factor as f64,
        }
    }
}

impl Sum for Cost {
    fn sum<I: Iterator<Item = Self>>(costs: I) -> Self {
        costs.fold(Self::ZERO, Add::add)
    }
}

/// Nine decimals, as in `1.414213562` or `3.000000000e-8`.
impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cost = self.to_f64();
        if cost > 0.0 && cost < Self::MIN_WITHOUT_EXPONENT {
            write!(f, "{cost:.9e}")
        } else {
            write!(f, "{cost:.9}")
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comparison_is_exact_where_floats_are_equal() {
        assert!(Cost::new(0, 543_339_720) < Cost::new(768_398_401, 0));
        assert!(Cost::new(0, 225_058_681) > Cost::new(318_281_039, 0));
    }

    /// Exact costs that floats cannot order, the floats around each, and sums of both kinds.
    fn generate_close_costs() -> Vec<Cost> {
        let pell_pairs = std::iter::successors(Some((1, 1)), |&(a, b)| Some((a + 2 * b, a + b)));
        let mut exact_costs = vec![Cost::ZERO, Cost::ONE.multiply_by_fraction(120)];
        for (a, b) in pell_pairs.take(40).step_by(3) {
            exact_costs.extend([Cost::new(a, 0), Cost::new(0, b), Cost::new(a, -b)]);
        }
        let mut costs = Vec::from([1e-300, 1e300, f64::MAX].map(Cost::from_f64));
        for cost in exact_costs {
            let value = cost.to_f64();
            costs.extend([value.next_down(), value, value.next_up()].map(Cost::from_f64));
            costs.extend([cost, cost + Cost::from_f64(1e-20), cost - Cost::from_f64(value)]);
        }
        costs.iter().flat_map(|&cost| [cost, cost * -1]).collect()
    }

    #[test]
    fn ord_eq_and_hash_form_consistent_total_order() {
        use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
        let compute_hash = |cost| BuildHasherDefault::<DefaultHasher>::new().hash_one(cost);
        let costs = generate_close_costs();
        // A comparison is a total order exactly if it agrees with the ranks that it induces.
        let compute_rank = |cost| costs.iter().filter(|&other| other < cost).count();
        let ranked_costs: Vec<_> = costs.iter().map(|cost| (cost, compute_rank(cost))).collect();
        for &(left, left_rank) in &ranked_costs {
            for &(right, right_rank) in &ranked_costs {
                assert_eq!(left.cmp(right), left_rank.cmp(&right_rank), "{left:?} {right:?}");
                assert_eq!(left == right, left_rank == right_rank, "{left:?} {right:?}");
                assert!(left != right || compute_hash(left) == compute_hash(right));
            }
        }
    }

    #[test]
    fn exact_and_inexact_costs_compare_by_value() {
        assert_eq!(Cost::from_f64(-0.0), Cost::ZERO);
        assert_eq!(Cost::ONE + Cost::from_f64(2.0), Cost::new(3, 0));
        assert!(Cost::from_f64(SQRT_2.next_down()) < Cost::SQRT_2);
        assert!(Cost::SQRT_2 < Cost::from_f64(SQRT_2));
        assert!(Cost::SQRT_2 * -1 > Cost::from_f64(-SQRT_2));
        assert!(Cost::ZERO < Cost::from_f64(1e-300));
    }

    #[test]
    fn display_keeps_significant_digits_of_small_costs() {
        assert_eq!(
            [0.0, SQRT_2 * 1e-9, 0.001, 1e12].map(|cost| Cost::from_f64(cost).to_string()),
            ["0.000000000", "1.414213562e-9", "0.001000000", "1000000000000.000000000"]
        );
    }

    #[test]
    fn comparison_matches_floats_for_small_costs() {
        let iter_costs = || {
            (0..12).flat_map(|rational_part| {
                (0..12).map(move |sqrt2_part| Cost::new(rational_part, sqrt2_part))
            })
        };
        for (a, b) in iter_costs().flat_map(|a| iter_costs().map(move |b| (a, b))) {
            assert_eq!(a.cmp(&b), a.to_f64().total_cmp(&b.to_f64()), "{a:?} {b:?}");
        }
    }
}
