//! Typed tables to and from Parquet and CSV files.
