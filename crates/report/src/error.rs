//! The errors of reporting.

use gaussnet_tables::frame::FileError;

/// Why a report could not be made.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A file could not be written.
    #[error(transparent)]
    File(#[from] FileError),
    /// A figure or page could not be rendered.
    #[error("cannot render {0}")]
    Render(String),
}

/// A result whose error is an [`Error`].
pub type Result<T> = std::result::Result<T, Error>;
