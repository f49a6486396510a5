//! Builds the Python bindings for their tests, as a crate of their own beside the library that the other tests use.
//!
//! That saves compiling the library a second time, and proves that the bindings use nothing but its public API.

use ashfield::*;

#[path = "../../src/python/mod.rs"]
mod python;
