//! The crate's one error type.

use alloc::string::String;
use core::fmt;

/// What went wrong, in terms a caller can act on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ErrorKind {
    /// A stored document is malformed.
    InvalidMetadata,
    /// A selection or a choice of fields does not suit the array.
    InvalidSelection,
    /// An argument is malformed, or a value does not fit its data type.
    InvalidValue,
    /// The input may be valid, but this crate or this build of it cannot handle it.
    Unsupported,
    /// Stored bytes do not decode to the chunk that the metadata describes.
    CorruptChunk,
    /// Something is larger than [`crate::Limits`] or the available memory allows.
    LimitExceeded,
    /// A custom codec has no answer yet; see [`crate::codec::CustomCodecs`].
    Pending,
}

impl ErrorKind {
    /// The `code` of the matching `ZarrError` in JavaScript.
    pub fn code(self) -> &'static str {
        match self {
            Self::InvalidMetadata => "INVALID_METADATA",
            Self::InvalidSelection => "INVALID_SELECTION",
            Self::InvalidValue => "INVALID_VALUE",
            Self::Unsupported => "UNSUPPORTED",
            Self::CorruptChunk => "CORRUPT_CHUNK",
            Self::LimitExceeded => "LIMIT_EXCEEDED",
            Self::Pending => "PENDING",
        }
    }
}

/// Why an operation failed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error {
    /// The category, for a program to act on.
    pub kind: ErrorKind,
    /// The explanation, for a person to read.
    pub message: String,
}

/// The result of anything in this crate that can fail.
pub type Result<T> = core::result::Result<T, Error>;

impl Error {
    /// An error of this kind. It formats the message out of line, which keeps its callers small.
    #[cold]
    #[inline(never)]
    pub fn new(kind: ErrorKind, message: fmt::Arguments) -> Self {
        Self {
            kind,
            message: alloc::fmt::format(message),
        }
    }

    /// Puts where the error happened in front of its message.
    #[cold]
    #[inline(never)]
    pub fn with_context(self, place: &str) -> Self {
        Self::new(self.kind, format_args!("{place}: {}", self.message))
    }

    /// A deprecated name of [`Self::with_context`].
    #[deprecated(note = "renamed to `with_context`")]
    pub fn within(self, place: &str) -> Self {
        self.with_context(place)
    }

    /// Turns [`ErrorKind::InvalidMetadata`] into [`ErrorKind::InvalidValue`]. This is for when a
    /// parser of stored metadata was given the caller's argument instead.
    pub fn of_argument(mut self) -> Self {
        if self.kind == ErrorKind::InvalidMetadata {
            self.kind = ErrorKind::InvalidValue;
        }
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl core::error::Error for Error {}

/// Makes an [`Error`] from the name of an [`ErrorKind`] and the arguments of `format!`.
macro_rules! error {
    ($kind:ident, $($message:tt)*) => {
        $crate::Error::new($crate::ErrorKind::$kind, format_args!($($message)*))
    };
}

/// Returns an error from the enclosing function. It takes the same arguments as `error!`.
macro_rules! fail {
    ($($error:tt)*) => {
        return Err(error!($($error)*))
    };
}
