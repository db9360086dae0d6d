//! How the hexadecimal form of dense elements differs from the way they are stored.

use std::borrow::Cow;

use crate::builtin::Layout;

/// Booleans are written eight to a byte.
fn is_packed(layout: Layout) -> bool {
    layout.width == 1 && !layout.complex
}

/// Stored data from what text holds for `count` elements.
pub(super) fn unpack(layout: Layout, bytes: Vec<u8>, count: u64) -> Option<Vec<u8>> {
    match bytes[..] {
        [0x00 | 0xFF] if is_packed(layout) => Some(bytes),
        _ if is_packed(layout) => (bytes.len() as u64 == count.div_ceil(8)).then(|| {
            (0..count as usize).map(|index| bytes[index / 8] >> (index % 8) & 1).collect()
        }),
        _ => Some(bytes),
    }
}

/// What text holds for stored data that is not a splat.
pub(super) fn pack(layout: Layout, bytes: &[u8]) -> Cow<'_, [u8]> {
    if is_packed(layout) {
        bytes.chunks(8).map(|bits| bits.iter().rev().fold(0, |byte, bit| byte << 1 | bit)).collect()
    } else {
        Cow::Borrowed(bytes)
    }
}
