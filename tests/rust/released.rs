//! Every public item of release 0.1.0 outside the module `wasm`, with its signature.
//!
//! The functions here are compiled and never called: removing or changing an item is a compile
//! error. New items may be added to the crate, and a renamed one keeps a deprecated alias. Do not
//! edit these files to follow a change, since each line stands for a program that would break.
//!
//! `codec::shuffle::simd` exists only in wasm, where tests/wasm calls it.

#![allow(deprecated, dead_code)]
#![allow(clippy::type_complexity, clippy::extra_unused_lifetimes)]

/// Stands for a value of the type `T`.
fn any<T>() -> T {
    unreachable!("this code is only compiled")
}

/// Checks that an iterator, whose type has no name, gives items of the type `T`.
fn yields<T>(_: impl Iterator<Item = T>) {}

/// Checks that a type implements each of the traits.
macro_rules! implements {
    ($type:ty: $($trait:path),+) => {{
        fn check<T: $($trait +)+>() {}
        check::<$type>();
    }};
}

/// Checks the public fields of a struct that also has private ones.
macro_rules! public_fields {
    ($type:ty { $($field:ident: $field_type:ty,)+ }) => {
        $(let _: $field_type = any::<$type>().$field;)+
    };
}

/// Checks that a struct can be built from these fields. A new field would break such a literal.
macro_rules! all_fields {
    ($name:ident { $($field:ident: $field_type:ty,)+ }) => {
        let _ = $name { $($field: any::<$field_type>(),)+ };
    };
}

/// Checks that each variant can be built, and that a `match` on them all is still exhaustive.
macro_rules! all_variants {
    ($name:ident {
        $($variant:ident $(($($item:ty),+))? $({ $($field:ident: $field_type:ty),+ })?,)+
    }) => {
        $(
            let _ = $name::$variant
                $(($(any::<$item>()),+))?
                $({ $($field: any::<$field_type>()),+ })?;
        )+
        match any::<$name>() {
            $($name::$variant { .. } => {})+
        }
    };
}

mod cf;
mod codec;
mod dtype;
mod index;
mod json;
mod metadata;
mod plan;
mod root;
mod view;
