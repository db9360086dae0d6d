//! The dialect! and rules! macros of drr.

#![forbid(unsafe_code)]

mod diagnostics;
mod shape;
