//! The encoding of values that have a fixed size.

use crate::{Point, StepCosts};

/// A value that an index file stores in a fixed number of bytes. The encoding is the same on every
/// platform. Implement it for a struct with [`implement_fixed_codec!`](crate::implement_fixed_codec).
pub trait FixedCodec: Sized {
    /// The size of the encoding, which must not be 0.
    const BYTE_COUNT: usize;

    /// Overwrites the first [`Self::BYTE_COUNT`] of `bytes`, and returns the rest.
    fn encode_into<'a>(&self, bytes: &'a mut [u8]) -> &'a mut [u8];

    /// Decodes the first [`Self::BYTE_COUNT`] of `bytes`, and advances the slice past them. It must
    /// accept any values, because it runs before the checksum is verified.
    fn decode_from(bytes: &mut &[u8]) -> Self;
}

/// Implements [`FixedCodec`] for a struct, given all of its fields. Those of a tuple struct are
/// `0`, `1` and so on.
///
/// ```
/// struct Portal { cell: pathlab_core::Point, cost: f32 }
/// pathlab_core::implement_fixed_codec!(Portal { cell, cost });
/// assert_eq!(<Portal as pathlab_core::FixedCodec>::BYTE_COUNT, 12);
/// ```
#[macro_export]
macro_rules! implement_fixed_codec {
    ($type:ty { $($field:tt),+ $(,)? }) => {
        impl $crate::FixedCodec for $type {
            const BYTE_COUNT: usize =
                0 $(+ $crate::get_field_byte_count(|value: &Self| &value.$field))+;

            #[inline(always)]
            fn encode_into<'a>(&self, bytes: &'a mut [u8]) -> &'a mut [u8] {
                $(let bytes = $crate::FixedCodec::encode_into(&self.$field, bytes);)+
                bytes
            }

            #[inline(always)]
            fn decode_from(bytes: &mut &[u8]) -> Self {
                Self { $($field: $crate::FixedCodec::decode_from(bytes)),+ }
            }
        }
    };
}

/// Infers the type of a field from its accessor, so that the macro needs only the field's name.
#[doc(hidden)]
pub const fn get_field_byte_count<S, F: FixedCodec>(_get_field: fn(&S) -> &F) -> usize {
    F::BYTE_COUNT
}

macro_rules! implement_for_numbers {
    ($($type:ty),+) => {$(
        impl FixedCodec for $type {
            const BYTE_COUNT: usize = size_of::<Self>();

            #[inline(always)]
            fn encode_into<'a>(&self, bytes: &'a mut [u8]) -> &'a mut [u8] {
                let (target, remainder) = bytes.split_first_chunk_mut().expect(SHORT_SLICE);
                *target = self.to_le_bytes();
                remainder
            }

            #[inline(always)]
            fn decode_from(bytes: &mut &[u8]) -> Self {
                let (source, remainder) = bytes.split_first_chunk().expect(SHORT_SLICE);
                *bytes = remainder;
                Self::from_le_bytes(*source)
            }
        }
    )+};
}

const SHORT_SLICE: &str = "`bytes` has at least BYTE_COUNT bytes";

implement_for_numbers!(u8, u16, u32, u64, i8, i16, i32, i64, f32, f64);
implement_fixed_codec!(Point { x, y });
implement_fixed_codec!(StepCosts<u64> { straight, diagonal });

impl FixedCodec for bool {
    const BYTE_COUNT: usize = 1;

    #[inline(always)]
    fn encode_into<'a>(&self, bytes: &'a mut [u8]) -> &'a mut [u8] {
        u8::from(*self).encode_into(bytes)
    }

    #[inline(always)]
    fn decode_from(bytes: &mut &[u8]) -> Self {
        u8::decode_from(bytes) != 0
    }
}

impl<T: FixedCodec, const N: usize> FixedCodec for [T; N] {
    const BYTE_COUNT: usize = N * T::BYTE_COUNT;

    #[inline(always)]
    fn encode_into<'a>(&self, bytes: &'a mut [u8]) -> &'a mut [u8] {
        self.iter().fold(bytes, |bytes, element| element.encode_into(bytes))
    }

    #[inline(always)]
    fn decode_from(bytes: &mut &[u8]) -> Self {
        std::array::from_fn(|_| T::decode_from(bytes))
    }
}

impl<A: FixedCodec, B: FixedCodec> FixedCodec for (A, B) {
    const BYTE_COUNT: usize = A::BYTE_COUNT + B::BYTE_COUNT;

    #[inline(always)]
    fn encode_into<'a>(&self, bytes: &'a mut [u8]) -> &'a mut [u8] {
        self.1.encode_into(self.0.encode_into(bytes))
    }

    #[inline(always)]
    fn decode_from(bytes: &mut &[u8]) -> Self {
        (A::decode_from(bytes), B::decode_from(bytes))
    }
}
