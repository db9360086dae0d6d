//! Conversions between types.

use drr::{Float, Type};

drr::rules! {
    use crate::arith::*;

    /// Chains of casts, and ops that can work on the narrow values instead.
    pub struct Casts;

    // A cast that would not widen, or not narrow, does not verify. So types choose among these rules.
    rule extend_unsigned_again: ExtUI(ExtUI(x)) | ExtSI(ExtUI(x)) => ExtUI(x);
    rule extend_signed_again: ExtSI(ExtSI(x)) => ExtSI(x);
    rule truncate_again: TruncI(TruncI(x) { overflow: f }) { overflow: g } => TruncI(x) { overflow: f & g };
    for Ext in [ExtUI, ExtSI] {
        rule truncate_whole_extension: TruncI(Ext(x)) => x;
        rule truncate_part_of_extension: TruncI(Ext(x)) => Ext(x);
        rule truncate_past_extension: TruncI(Ext(x)) => TruncI(x);
        for Op in [AndI, OrI, XOrI] {
            rule bits_before_extension: Op(Ext(x), Ext(y)) => Ext(Op(x, y));
        }
    }

    /// The bits that the shift fills in are cut off.
    rule truncate_shift: TruncI(ShRSI(x, Int(c)) { exact }): narrow
        if c.to_u64() == Some((width(x.ty()) - width(narrow)).into())
        => TruncI(ShRUI(x, Int(c)) { exact });
    for (Ext, Mul) in [(ExtSI, MulSIExtended), (ExtUI, MulUIExtended)] {
        rule high_half: TruncI(ShRUI(MulI(Ext(x), Ext(y)), Int(c)))
            if c.to_u64() == Some(width(x.ty()).into()) && c.width() / 2 >= width(x.ty())
            => Mul(x, y).high;
    }

    for (Cast, Ext) in [(IndexCast, ExtSI), (IndexCastUI, ExtUI)] {
        rule index_round_trip: Cast(Cast(x): between) if width(between) >= width(x.ty()) => x;
        rule index_of_extension: Cast(Ext(x)) => Cast(x);
    }

    rule bitcast_to_same: Bitcast(x) => x;
    rule bitcast_again: Bitcast(Bitcast(x)) => Bitcast(x);

    pattern Widened(x) = ExtF(x): wide if holds_all(wide, x.ty());

    rule round_whole_extension: TruncF(Widened(x)) => x;
    rule round_part_of_extension: TruncF(Widened(x)): ty if holds_all(ty, x.ty()) => ExtF(x);
    rule round_past_extension: TruncF(Widened(x)) { rounding } => TruncF(x) { rounding };
}

/// The bits in one element.
fn width(ty: Type<'_>) -> u32 {
    ty.element_type().bit_width().unwrap_or(64)
}

/// Whether every float of the type `narrow` is one of the wider type too.
fn holds_all(wide: Type<'_>, narrow: Type<'_>) -> bool {
    let kinds = wide.element_type().float_kind().zip(narrow.element_type().float_kind());
    let Some((wide, narrow)) = kinds.filter(|(wide, narrow)| wide.width() > narrow.width()) else {
        return false;
    };
    let survives = |bits| {
        let value = Float::from_bits(narrow, bits);
        let widened = value.convert(wide);
        if value.is_nan() {
            widened.is_nan()
        } else {
            widened.convert(narrow) == value && value.convert_exact(wide).is_some()
        }
    };
    // Only the smallest formats can have more range or precision than a wider one.
    narrow.width() > 8 || wide.width() >= 32 || (0..1 << narrow.width()).all(survives)
}
