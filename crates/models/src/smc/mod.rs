//! G-Wishart models of several graphs, sampled by sequential Monte Carlo.
