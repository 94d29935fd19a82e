//! Scores and summaries of estimated networks for gaussnet.
