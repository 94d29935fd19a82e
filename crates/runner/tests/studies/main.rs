//! The runner's promises, tested with a toy generator and toy methods.

mod failures;
mod files;
mod fuzz;
mod grid;
mod same_rows;
mod storage;
mod toy;
