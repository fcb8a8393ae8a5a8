//! The codec plug-ins. Each Cargo feature makes one.

#[cfg(any(feature = "image", feature = "rare"))]
mod chunk;
#[cfg(feature = "deflate")]
mod deflate;
#[cfg(feature = "image")]
mod image;
#[cfg(feature = "rare")]
mod rare;
