//! The crate's one error type.

use alloc::string::String;
use core::fmt;

/// What went wrong, in terms a caller can act on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ErrorKind {
    InvalidMetadata,
    InvalidSelection,
    InvalidValue,
    Unsupported,
    CorruptChunk,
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

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error {
    pub kind: ErrorKind,
    pub message: String,
}

pub type Result<T> = core::result::Result<T, Error>;

impl Error {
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

    #[deprecated(note = "renamed to `with_context`")]
    pub fn within(self, place: &str) -> Self {
        self.with_context(place)
    }

    /// Blames the caller's argument, for a parser that also reads stored metadata.
    pub fn of_argument(mut self) -> Self {
        if self.kind == ErrorKind::InvalidMetadata {
            self.kind = ErrorKind::InvalidValue;
        }
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl core::error::Error for Error {}

macro_rules! error {
    ($kind:ident, $($message:tt)*) => {
        $crate::Error::new($crate::ErrorKind::$kind, format_args!($($message)*))
    };
}

macro_rules! fail {
    ($($error:tt)*) => {
        return Err(error!($($error)*))
    };
}
