//! A permutation test of whether two networks differ, and where.
