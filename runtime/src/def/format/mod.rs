//! Custom forms.

mod params;
