//! The dialect! and rules! macros of drr.

#![forbid(unsafe_code)]
