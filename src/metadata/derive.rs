//! The documents of a copy: what its options leave out is as in the source.

use super::node::DIMENSIONS;
use super::{ArrayMetadata, Format, Kind, Node, create};
use crate::codec::{CodecSpec, Role, ShardConfig};
use crate::dtype::{DataType, description};
use crate::json::{self, Value};
use crate::prelude::*;

/// A chain without what v2 and v3 spell differently: the shard around it, and the step from elements to bytes.
struct Chain {
    transposes: Vec<CodecSpec>,
    filters: Vec<CodecSpec>,
    compressors: Vec<CodecSpec>,
    big_endian: bool,
}

impl Chain {
    fn of(codecs: &[CodecSpec]) -> Self {
        let mut chain = Self {
            transposes: Vec::new(),
            filters: Vec::new(),
            compressors: Vec::new(),
            big_endian: false,
        };
        for codec in codecs {
            let mut codec = codec.clone();
            codec
                .config
                .as_object_mut()
                .map(|config| config.shift_remove("id"));
            match (codec.id(), codec.role()) {
                ("sharding_indexed", _) => {
                    let inner = Self::of(
                        &ShardConfig::parse(&codec.config).map_or(Vec::new(), |shard| shard.codecs),
                    );
                    return Self {
                        filters: [chain.filters, inner.filters].concat(),
                        ..inner
                    };
                }
                ("transpose", _) => chain.transposes.push(codec),
                (_, Some(Role::ArrayToArray)) => chain.filters.push(codec),
                (_, Some(Role::ArrayToBytes)) => {
                    let spelling = json::text(&codec.config, "dtype").unwrap_or_default();
                    chain.big_endian = codec.config["endian"] == "big" || spelling.starts_with('>');
                }
                (_, None) if codec.optional => {}
                _ => chain.compressors.push(codec),
            }
        }
        chain
    }
}

fn narrows(filter: &CodecSpec) -> bool {
    json::member(&filter.config, "astype").is_some_and(|astype| *astype != filter.config["dtype"])
}

/// Whether encoding again, in other chunks, gives back exactly the values that were decoded.
fn is_repeatable(filter: &CodecSpec, dtype: &DataType) -> bool {
    filter.id() != "delta"
        || (matches!(dtype, DataType::Int(_) | DataType::UInt(_)) && !narrows(filter))
}

fn spelled(codecs: &[CodecSpec]) -> Value {
    codecs
        .iter()
        .map(|codec| json::from_extension(&codec.name, codec.config.clone()))
        .collect()
}

/// Gives `node` the source's attributes as they are spelled there, and then makes them equal to `wanted`.
fn adopt_attributes(node: &mut Node, source: &Node, wanted: &Value) -> Result<()> {
    let names = node.attributes()[DIMENSIONS].clone();
    let mut wanted = wanted
        .as_object()
        .or(source.attributes().as_object())
        .cloned()
        .unwrap_or_default();
    if node.kind == Kind::Array {
        wanted.shift_remove(DIMENSIONS);
        wanted.extend((!names.is_null()).then(|| (DIMENSIONS.into(), names)));
    }
    let mut kept = source.attributes().as_object().cloned().unwrap_or_default();
    kept.retain(|name, _| wanted.contains_key(name));
    node.set_attributes(kept);
    node.update_attributes(&Value::Object(wanted), &[])
}

fn without(options: &Value, key: &str) -> Value {
    let mut options = options.clone();
    options
        .as_object_mut()
        .map(|members| members.shift_remove(key));
    options
}

pub fn group(source: &Node, options: &Value) -> Result<Node> {
    let mut node = create::group(&without(options, "attrs"))?;
    adopt_attributes(&mut node, source, &options["attrs"]).map(|()| node)
}

/// As [`create::array`]. Codecs that cannot be written, or not in the new format, give way to the default.
pub fn array(
    source: &Node,
    options: &Value,
    fill: Option<&[u8]>,
    custom: Vec<String>,
) -> Result<Node> {
    let (old, mut given) = (source.array()?, without(options, "attrs"));
    let same_type = options.get("dtype").is_none();
    let stays_v2 = source.format == Format::V2 && options["zarrFormat"] == 2;
    if same_type {
        // v2's own spelling has the byte order.
        let spelling = json::member(&source.document, "dtype")
            .filter(|_| stays_v2 && !old.dtype.is_variable());
        json::insert(
            &mut given,
            "dtype",
            spelling
                .cloned()
                .unwrap_or_else(|| description::describe(&old.dtype)),
        );
    }
    let dtype = create::dtype(&given)?.0;
    let mut fill = fill;
    if same_type && options.get("fillValue").is_none() {
        if dtype.size() != old.dtype.size() {
            fail!(
                Unsupported,
                "Zarr v3 has no records with padding; use zarrFormat 2"
            );
        }
        fill = Some(&old.fill);
        if !old.has_fill {
            json::insert(&mut given, "fillValue", Value::Null);
        }
    }

    let mut chain = Chain::of(&old.codecs);
    // Only in v2 does zarr-python give a filter big-endian elements, or take another type from `quantize`.
    let suits = |filter: &CodecSpec| {
        stays_v2 || !(chain.big_endian || (filter.id() == "quantize" && narrows(filter)))
    };
    chain
        .filters
        .retain(|filter| same_type && is_repeatable(filter, &old.dtype) && suits(filter));
    if json::member(options, "order").is_some()
        || options["shape"].as_array().map(Vec::len) != Some(old.shape.len())
    {
        chain.transposes.clear();
    }
    if !same_type {
        // These sizes follow from the data type.
        for config in chain
            .compressors
            .iter_mut()
            .filter_map(|codec| codec.config.as_object_mut())
        {
            config.retain(|key, _| key != "typesize" && key != "elementsize");
        }
    }
    let filters = spelled(&[chain.transposes, chain.filters].concat());
    let inherited = [
        ("compressor", spelled(&chain.compressors)),
        ("filters", filters),
    ];
    let attempt = |chosen: &[(&str, Value)]| {
        let mut options = given.clone();
        for (key, codecs) in chosen
            .iter()
            .filter(|(key, _)| given.get(key).is_none() && given["codecs"].is_null())
        {
            json::insert(&mut options, key, codecs.clone());
        }
        create::array(&options, fill, custom.clone())
    };
    let mut node = attempt(&inherited)
        .or_else(|_| attempt(&inherited[..1]))
        .or_else(|_| attempt(&[]))?;
    adopt_attributes(&mut node, source, &options["attrs"]).map(|()| node)
}

/// The source's own document, with the `shape`, `dimensionNames` and `attrs` of `options`. It keeps
/// everything that only reading supports, and so suits only a copy of stored bytes.
pub fn twin(source: &Node, options: &Value) -> Result<Node> {
    let (mut node, names) = (source.clone(), options["dimensionNames"].clone());
    if json::lengths(&options["shape"], "shape")? != source.array()?.shape {
        node.set_shape(&options["shape"])?;
    }
    create::check_names(&names, source.array()?.shape.len(), node.format)?;
    node.set_attributes(Default::default());
    match node.format {
        Format::V2 => json::insert(&mut node.zattrs, DIMENSIONS, names),
        Format::V3 if names.is_null() => node.document = without(&node.document, "dimension_names"),
        Format::V3 => json::insert(&mut node.document, "dimension_names", names),
    }
    adopt_attributes(&mut node, source, &options["attrs"]).map(|()| node)
}

/// Whether an object that is stored for one array holds the same elements for the other.
pub fn same_encoding(a: &ArrayMetadata, b: &ArrayMetadata) -> bool {
    // Each format passes other byte orders and types to its filters, so those are the same only as spelled.
    let plain = |array: &ArrayMetadata| {
        let (chain, sharded) = (
            Chain::of(&array.codecs),
            array
                .codecs
                .iter()
                .any(|codec| codec.id() == "sharding_indexed"),
        );
        let mut serializers = array
            .codecs
            .iter()
            .filter(|codec| codec.role() == Some(Role::ArrayToBytes));
        let usual = serializers.all(|codec| !matches!(codec.id(), "packbits" | "pcodec"));
        (usual && !sharded && chain.filters.is_empty()).then_some(())?;
        let codecs = [chain.transposes, chain.compressors].concat();
        create::v3_codecs(codecs, array.shape.len(), &array.dtype, chain.big_endian).ok()
    };
    (&a.dtype, &a.grid, &a.fill) == (&b.dtype, &b.grid, &b.fill)
        && (a.codecs == b.codecs || plain(a).is_some_and(|codecs| Some(codecs) == plain(b)))
}
