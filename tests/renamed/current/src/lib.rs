//! Empty: the example of this package is the test.
