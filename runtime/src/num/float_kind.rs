//! The floating-point formats.

macro_rules! float_kinds {
    ($(#[$doc:meta] $kind:ident = $name:literal, $width:literal;)*) => {
        /// One of MLIR's floating-point formats.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum FloatKind {
            $(#[$doc] $kind,)*
        }

        impl FloatKind {
            /// Every format, such that `ALL[kind as usize] == kind`.
            pub const ALL: [FloatKind; 18] = [$(FloatKind::$kind),*];

            /// The name of the type in MLIR text.
            pub const fn name(self) -> &'static str {
                match self {
                    $(FloatKind::$kind => $name,)*
                }
            }

            /// The format whose type has this name in MLIR text.
            pub fn from_name(name: &str) -> Option<FloatKind> {
                match name {
                    $($name => Some(FloatKind::$kind),)*
                    _ => None,
                }
            }

            /// The number of bits in a value.
            #[inline]
            pub const fn width(self) -> u32 {
                match self {
                    $(FloatKind::$kind => $width,)*
                }
            }
        }
    };
}

float_kinds! {
    /// IEEE 754 half precision.
    F16 = "f16", 16;
    /// The upper half of an `f32`.
    BF16 = "bf16", 16;
    /// The exponent of an `f32` and the precision of an `f16`.
    TF32 = "tf32", 19;
    /// IEEE 754 single precision.
    F32 = "f32", 32;
    /// IEEE 754 double precision.
    F64 = "f64", 64;
    /// x87 extended precision.
    F80 = "f80", 80;
    /// IEEE 754 quadruple precision.
    F128 = "f128", 128;
    /// Five exponent bits, laid out as in IEEE 754.
    F8E5M2 = "f8E5M2", 8;
    /// Four exponent bits, laid out as in IEEE 754.
    F8E4M3 = "f8E4M3", 8;
    /// Three exponent bits, laid out as in IEEE 754.
    F8E3M4 = "f8E3M4", 8;
    /// Four exponent bits and no infinity.
    F8E4M3FN = "f8E4M3FN", 8;
    /// Five exponent bits, no infinity and no negative zero.
    F8E5M2FNUZ = "f8E5M2FNUZ", 8;
    /// Four exponent bits, no infinity and no negative zero.
    F8E4M3FNUZ = "f8E4M3FNUZ", 8;
    /// As `f8E4M3FNUZ`, with an exponent bias of 11.
    F8E4M3B11FNUZ = "f8E4M3B11FNUZ", 8;
    /// Positive powers of two, and NaN.
    F8E8M0FNU = "f8E8M0FNU", 8;
    /// Two exponent bits; finite values only.
    F6E2M3FN = "f6E2M3FN", 6;
    /// Three exponent bits; finite values only.
    F6E3M2FN = "f6E3M2FN", 6;
    /// Two exponent bits; finite values only.
    F4E2M1FN = "f4E2M1FN", 4;
}
