//! The scorers, called as users call them.

mod signatures;
