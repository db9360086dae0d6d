//! `Int` and `Float` against plain arithmetic.

use drr::{Float, FloatKind, Int, Rounding};

fn int(width: u32, value: i128) -> Int {
    Int::fit(width, value).unwrap()
}

fn all(width: u32) -> impl Iterator<Item = Int> + Clone {
    (0..1 << width).map(move |bits| Int::new(width, bits).unwrap())
}

#[test]
fn small_widths_agree_with_exact_arithmetic() {
    for width in 0..=5 {
        let wrap = |value: i128| Int::new(width, value as u128).unwrap();
        let signed = |value: i128| Some(wrap(value)).filter(|int| int.to_i128() == value);
        let unsigned = |value: i128| Some(wrap(value)).filter(|int| int.to_u128() as i128 == value);
        for (a, b) in all(width).flat_map(|a| all(width).map(move |b| (a, b))) {
            let (sa, sb, ua, ub) =
                (a.to_i128(), b.to_i128(), a.to_u128() as i128, b.to_u128() as i128);
            assert_eq!(
                [a + b, a - b, a * b, -a, !a],
                [sa + sb, sa - sb, sa * sb, -sa, !sa].map(wrap)
            );
            assert_eq!([a << b, a.lshr(b), a.ashr(b)], [ua << ub, ua >> ub, sa >> ub].map(wrap));
            assert_eq!(
                [a.smul_high(b), a.umul_high(b)],
                [(sa * sb) >> width, (ua * ub) >> width].map(wrap)
            );
            assert_eq!(
                [a.checked_sadd(b), a.checked_ssub(b), a.checked_smul(b)],
                [sa + sb, sa - sb, sa * sb].map(signed)
            );
            assert_eq!(
                [a.checked_uadd(b), a.checked_usub(b), a.checked_umul(b)],
                [ua + ub, ua - ub, ua * ub].map(unsigned)
            );
            assert_eq!(
                [a.slt(b), a.sge(b), a.ult(b), a.ugt(b)],
                [sa < sb, sa >= sb, ua < ub, ua > ub]
            );
            let in_range = ub < width.into();
            assert_eq!(a.checked_sshl(b), signed(sa << ub).filter(|_| in_range));
            assert_eq!(a.checked_ushl(b), unsigned(ua << ub).filter(|_| in_range));

            let divisions = [
                a.sdiv(b),
                a.sdiv_floor(b),
                a.sdiv_ceil(b),
                a.srem(b),
                a.udiv(b),
                a.udiv_ceil(b),
                a.urem(b),
            ];
            if b == 0 {
                assert_eq!(divisions, [None; 7]);
                continue;
            }
            let (s, u) = (sa as f64 / sb as f64, ua as f64 / ub as f64);
            assert_eq!(
                divisions[..4],
                [s.trunc() as i128, s.floor() as i128, s.ceil() as i128, sa % sb].map(signed)
            );
            assert_eq!(
                divisions[4..],
                [u.floor() as i128, u.ceil() as i128, ua % ub].map(unsigned)
            );
        }
    }
}

#[test]
fn the_extremes_of_every_width_behave() {
    for width in 2..=128 {
        let (one, ones) = (int(width, 1), int(width, -1));
        let min = one << (width - 1);
        assert!(
            min.is_signed_min()
                && (min - 1).is_signed_max()
                && ones.is_all_ones()
                && !ones.is_signed_min()
        );
        assert_eq!(
            [min.sdiv(ones), min.sdiv_floor(ones), min.sdiv_ceil(ones), min.checked_smul(ones)],
            [None; 4]
        );
        assert_eq!(min.srem(ones), Some(one - 1));
        assert_eq!(
            [ones.umul_high(ones), ones.smul_high(ones), min.smul_high(min)],
            [ones - 1, one - 1, min.lshr(1)]
        );
        assert_eq!(
            (min.exact_log2(), min.leading_zeros(), (one - 1).trailing_zeros()),
            (Some(width - 1), 0, width)
        );
        assert_eq!(
            [one << width, ones.lshr(width), ones.ashr(-1), min.abs()],
            [one - 1, one - 1, ones, min]
        );
        assert!(
            min.fits_signed(width) && !min.fits_signed(width - 1) && !ones.fits_unsigned(width - 1)
        );
    }
    assert_eq!((Int::new(129, 0), int(8, 1).zext(129), int(8, 1).trunc(9)), (None, None, None));
}

#[test]
fn a_literal_fits_by_either_reading() {
    let c = int(8, 255);
    assert!(c == 255 && c == -1 && c != 511 && c != -257);
    assert!(c.slt(0) && c.ult(256) && c.ugt(-1) && c + 1 == 0 && 1 - c == 2);
    assert_eq!([Int::fit(8, 256), Int::fit(8, -129), Int::fit(0, -1), Int::fit(0, 1)], [None; 4]);
    assert!(int(128, -1) == u128::MAX && int(127, -1) != u128::MAX);
}

#[test]
fn every_narrow_float_survives_widening_and_rounds_to_its_neighbours() {
    for kind in FloatKind::ALL.into_iter().filter(|kind| kind.width() <= 8) {
        let values: Vec<Float> =
            (0..1 << kind.width()).map(|bits| Float::from_bits(kind, bits)).collect();
        for &value in &values {
            let back = Float::from_f64(kind, value.to_f64());
            assert!(back == value || (back.is_nan() && value.is_nan()), "{value:?}");
        }
        let positive: Vec<Float> =
            values.into_iter().filter(|value| value.is_finite() && !value.is_negative()).collect();
        for pair in positive.windows(2) {
            let (low, high) = (pair[0], pair[1]);
            let between =
                |part: f64| Float::from(low.to_f64() + (high.to_f64() - low.to_f64()) * part);
            let even =
                if low.to_bits() % 2 == 0 && kind != FloatKind::F8E8M0FNU { low } else { high };
            assert_eq!([0.4, 0.5, 0.6].map(|part| between(part).convert(kind)), [low, even, high]);
            let modes = [Rounding::Down, Rounding::TowardZero, Rounding::Up, Rounding::NearestAway];
            assert_eq!(
                modes.map(|mode| between(0.5).convert_rounding(kind, mode)),
                [low, low, high, high]
            );
        }
    }
}

#[test]
fn formats_have_their_published_ranges() {
    use FloatKind::*;
    let largest = [
        (F8E5M2, 57344.0),
        (F8E4M3, 240.0),
        (F8E3M4, 15.5),
        (F8E4M3FN, 448.0),
        (F8E5M2FNUZ, 57344.0),
    ];
    let more = [
        (F8E4M3FNUZ, 240.0),
        (F8E4M3B11FNUZ, 30.0),
        (F6E2M3FN, 7.5),
        (F6E3M2FN, 28.0),
        (F4E2M1FN, 6.0),
    ];
    for (kind, largest) in largest.into_iter().chain(more) {
        let values = (0..1 << kind.width())
            .map(|bits| Float::from_bits(kind, bits))
            .filter(|value| value.is_finite());
        assert_eq!(values.map(Float::to_f64).fold(0.0, f64::max), largest, "{kind:?}");
    }
    assert!(Float::from_f64(F8E4M3FNUZ, 1e9).is_nan() && Float::from_f64(F4E2M1FN, -1e9) == -6.0);
    assert!(Float::from_f64(F8E4M3FNUZ, -0.0) == 0.0 && Float::from_f64(F16, -0.0) != 0.0);
}

#[test]
fn single_precision_agrees_with_the_hardware() {
    let edges = [
        0.0,
        -0.0,
        1.0,
        -1.5,
        0.1,
        3.0,
        1e-45,
        f32::MAX,
        f32::MIN_POSITIVE,
        f32::INFINITY,
        f32::NAN,
    ];
    for (x, y) in edges.into_iter().flat_map(|x| edges.map(|y| (x, y))) {
        let (a, b) = (Float::from(x), Float::from(y));
        for (ours, theirs) in [
            (a + b, x + y),
            (a - b, x - y),
            (a * b, x * y),
            (a / b, x / y),
            (a % b, x % y),
            (-a, -x),
        ] {
            assert!(
                ours == Float::from(theirs) || (ours.is_nan() && theirs.is_nan()),
                "{x} and {y}: {ours} is not {theirs}"
            );
        }
        assert_eq!(a.compare(b), x.partial_cmp(&y));
        assert_eq!(
            (a.minimum(b).is_nan(), a.max_num(b).is_nan()),
            (x.is_nan() || y.is_nan(), x.is_nan() && y.is_nan())
        );
    }
    assert!(
        Float::from(0.0).minimum((-0.0).into()) == -0.0
            && Float::from(-0.0).max_num(0.0.into()) == 0.0
    );
    assert_eq!(
        [4.0, 3.0].map(|value| Float::from(value).exact_inverse()),
        [Some(0.25.into()), None]
    );
}

#[test]
fn conversions_between_integers_and_floats_round_once() {
    let just_past_a_tie = (1u128 << 126) + (1 << 102) + 1;
    for bits in [0, 1, (1 << 24) + 1, just_past_a_tie, 1 << 127, u128::MAX] {
        let value = Int::new(128, bits).unwrap();
        assert_eq!(Float::from_unsigned(FloatKind::F32, value), Float::from(bits as f32));
        assert_eq!(Float::from_signed(FloatKind::F64, value), Float::from(bits as i128 as f64));
    }
    let signed =
        [-128.9, 127.9, 128.0, -0.5, f64::NAN, 1e60].map(|value| Float::from(value).to_signed(8));
    assert_eq!(signed, [Some(int(8, -128)), Some(int(8, 127)), None, Some(int(8, 0)), None, None]);
    let unsigned = [255.9, 256.0, -0.5, -1.0].map(|value| Float::from(value).to_unsigned(8));
    assert_eq!(unsigned, [Some(int(8, 255)), None, Some(int(8, 0)), None]);
    assert_eq!([0.5, 1.0].map(|value| Float::from(value).to_signed(0)), [Some(int(0, 0)), None]);
}

#[test]
fn rust_integers_keep_their_width() {
    assert_eq!(Some(Int::from(-1_i8)), Int::new(8, 255));
    assert_eq!(Some(Int::from(i128::MIN)), Int::new(128, 1 << 127));
    assert_eq!(Int::from(i64::from(i32::MIN)).to_i32(), Some(i32::MIN));
    assert_eq!(Int::from(1_i64 << 31).to_i32(), None);
}
