//! The codec plug-ins. Each Cargo feature makes one.

#[cfg(feature = "deflate")]
mod deflate;
#[cfg(any(
    feature = "bz2",
    feature = "categorize",
    feature = "json2",
    feature = "lzma",
    feature = "pcodec"
))]
mod rare;
