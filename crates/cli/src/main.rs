//! The `gaussnet` program.

fn main() {}
