//! Transformations of the variables before a method sees them.
