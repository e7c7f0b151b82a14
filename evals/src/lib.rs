//! A small help desk.
