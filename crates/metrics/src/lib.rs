//! Scores of one estimate against the truth, and their summaries over replicates.
//!
//! A quantity that is undefined, such as the true positive rate of an empty graph, is `None`
//! and never 0.

mod confusion;
mod ranking;
mod score;
mod summary;

pub use confusion::Confusion;
pub use ranking::{Ranking, brier};
pub use score::{Score, Statistic, is_built_in, rank_of, score};
pub use summary::{mean, median, paired_difference, proportion};
