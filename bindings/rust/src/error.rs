use std::fmt;

/// Why something failed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// PTX or a fat binary is damaged.
    Parse(String),
    /// Source could not be compiled or translated.
    Translation(String),
    /// A launch was invalid, or its kernel faulted.
    Runtime {
        /// The kernel's name.
        kernel: String,
        /// What happened, and in which thread.
        message: String,
    },
    /// There is too little memory, or a buffer does not suit its use.
    Memory(String),
    /// The device is absent, or cannot do this.
    Backend(String),
}

/// The result of all that can fail here.
pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub(crate) fn in_kernel(kernel: &str, message: impl Into<String>) -> Self {
        Self::Runtime { kernel: kernel.to_owned(), message: message.into() }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Runtime { kernel, message } => write!(out, "kernel '{kernel}': {message}"),
            Self::Parse(text)
            | Self::Translation(text)
            | Self::Memory(text)
            | Self::Backend(text) => out.write_str(text),
        }
    }
}

impl std::error::Error for Error {}
