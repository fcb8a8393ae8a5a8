//! Writes the documents of a copy. Whatever the copy's options leave out is taken from the source.

use super::node::DIMENSIONS_ATTRIBUTE;
use super::{ArrayMetadata, Format, Kind, Node, codec_chain, create, nczarr};
use crate::codec::{CodecSpec, Role, ShardConfig};
use crate::dtype::{DataType, description, named};
use crate::json::{self, Value};
use crate::prelude::*;

/// As [`create::group`], with the source's attributes unless `options` has `attrs`.
pub fn group(source: &Node, options: &Value) -> Result<Node> {
    let mut node = create::group(&without_attributes(options))?;
    adopt_attributes(&mut node, source, &options["attrs"])?;
    Ok(node)
}

/// As [`create::array`], with the source's data type, fill value, codecs and attributes unless
/// `options` has others. Codecs that cannot be written, or not in the new format, give way to the
/// default. A `dtype` that is only `{"name": "struct"}` or `{"name": "structured"}` chooses how v3
/// spells the source's records.
pub fn array(
    source: &Node,
    options: &Value,
    fill: Option<&[u8]>,
    custom: Vec<String>,
) -> Result<Node> {
    let metadata = source.array()?;
    let similarity = Similarity::new(source, &metadata, options);
    let mut new_options = without_attributes(options);

    if similarity.same_dtype {
        check_keeps_item_type(&metadata, options)?;
        let spelling = inherited_dtype(source, &metadata.dtype, options, similarity);
        json::insert(&mut new_options, "dtype", spelling);
    }
    let (dtype, _big_endian) = create::dtype(&new_options)?;

    let mut fill = fill;
    if similarity.same_dtype && options.get("fillValue").is_none() {
        if dtype.size() != metadata.dtype.size() {
            fail!(
                Unsupported,
                "Zarr v3 has no records with padding; use zarrFormat 2"
            );
        }
        fill = Some(&metadata.fill);
        if !metadata.has_fill {
            json::insert(&mut new_options, "fillValue", Value::Null);
        }
    }

    let inherited = inherited_chain(&metadata, similarity);
    let mut node = create_with_inherited_codecs(&new_options, inherited, fill, &custom)?;
    let written = node.array()?;
    adopt_attributes(&mut node, source, &options["attrs"])?;
    nczarr::edit::carry_entry_to_copy(source, &mut node, &written)?;
    Ok(node)
}

/// The `dtype` option that gives a copy the type of its source.
fn inherited_dtype(
    source: &Node,
    dtype: &DataType,
    options: &Value,
    similarity: Similarity,
) -> Value {
    let spelling_states_type =
        !dtype.is_variable() && !nczarr::has_mislabelled_chars(&source.document);
    // Reusing the source's v2 spelling keeps its byte order.
    if similarity.stays_v2 && spelling_states_type {
        return source.document["dtype"].clone();
    }
    let mut description = description::describe(dtype);
    let named_like = json::member(options, "dtype").unwrap_or(&source.document["data_type"]);
    if matches!(dtype, DataType::Struct(_)) && named::is_legacy_record(named_like) {
        json::insert(&mut description, "name", "structured".into());
    }
    description
}

/// Whether a `dtype` option only chooses between the two names that v3 has for records.
fn is_record_spelling(dtype: &Value) -> bool {
    let is_only_a_name = dtype.as_object().is_some_and(|members| members.len() == 1);
    is_only_a_name && matches!(json::text(dtype, "name"), Some("struct" | "structured"))
}

/// Refuses to turn the arrays of `vlen-array` into plain bytes, unless the options ask for that.
fn check_keeps_item_type(source: &ArrayMetadata, options: &Value) -> Result<()> {
    let has_arrays = source.codecs.iter().any(|codec| codec.id() == "vlen-array");
    let names_codecs = options.get("filters").is_some() || !options["codecs"].is_null();
    if has_arrays && !names_codecs && Format::from_options(options)? == Format::V3 {
        fail!(
            Unsupported,
            "Zarr v3 has no vlen-array; use zarrFormat 2, or filters: [] to copy plain bytes"
        );
    }
    Ok(())
}

/// Copies the source's own document, with the `shape`, `dimensionNames` and `attrs` of `options`.
///
/// The result keeps even the codecs that can be read but not written. So it suits only a copy that
/// moves the stored bytes without decoding them.
pub fn twin(source: &Node, options: &Value) -> Result<Node> {
    let shape = json::lengths(&options["shape"], "shape")?;
    let mut written = source.array()?;
    let mut node = source.clone();
    if shape != written.shape {
        node.set_shape(&options["shape"])?;
        written.shape = shape;
    }

    let names = options["dimensionNames"].clone();
    create::check_dimension_names(&names, written.shape.len(), node.format)?;
    node.set_attributes(json::Object::default());
    match node.format {
        Format::V2 => json::insert(&mut node.zattrs, DIMENSIONS_ATTRIBUTE, names),
        Format::V3 if names.is_null() => json::remove(&mut node.document, "dimension_names"),
        Format::V3 => json::insert(&mut node.document, "dimension_names", names),
    }
    adopt_attributes(&mut node, source, &options["attrs"])?;
    nczarr::edit::carry_entry_to_copy(source, &mut node, &written)?;
    Ok(node)
}

/// Whether an object that is stored for one array holds the same elements for the other.
pub fn same_encoding(first: &ArrayMetadata, second: &ArrayMetadata) -> bool {
    if first.dtype != second.dtype || first.grid != second.grid || first.fill != second.fill {
        return false;
    }
    if first.codecs == second.codecs {
        return true;
    }
    match (canonical_codecs(first), canonical_codecs(second)) {
        (Some(first_codecs), Some(second_codecs)) => first_codecs == second_codecs,
        _ => false,
    }
}

/// An array's codecs in one spelling for both formats, or `None` if there is no such spelling.
fn canonical_codecs(array: &ArrayMetadata) -> Option<Value> {
    let has_special_serializer = array.codecs.iter().any(|codec| match codec.id() {
        "sharding_indexed" => true,
        "packbits" | "pcodec" => codec.role() == Some(Role::ArrayToBytes),
        _ => false,
    });
    let chain = PortableChain::new(&array.codecs);
    // Each format passes other byte orders and types to its filters, so chains with filters are
    // the same only if they are spelled the same.
    if has_special_serializer || !chain.filters.is_empty() {
        return None;
    }
    let codecs = [chain.transposes, chain.compressors].concat();
    codec_chain::print_v3(
        codecs,
        array.shape.len(),
        &array.dtype,
        chain.big_endian,
        &[],
    )
    .ok()
}

/// What a copy has in common with its source, which decides what it can inherit.
#[derive(Clone, Copy)]
struct Similarity {
    /// The options name no data type.
    same_dtype: bool,
    /// The options name no memory order, and keep the number of axes.
    same_axis_order: bool,
    /// Both arrays are in v2.
    stays_v2: bool,
}

impl Similarity {
    fn new(source: &Node, metadata: &ArrayMetadata, options: &Value) -> Self {
        let same_rank = options["shape"].as_array().map(Vec::len) == Some(metadata.shape.len());
        Self {
            same_dtype: options.get("dtype").is_none_or(is_record_spelling),
            same_axis_order: same_rank && json::member(options, "order").is_none(),
            stays_v2: source.format == Format::V2 && options["zarrFormat"] == 2,
        }
    }
}

/// A codec chain without what v2 and v3 spell differently: the shard around it, and the step from
/// elements to bytes.
#[derive(Default)]
struct PortableChain {
    transposes: Vec<CodecSpec>,
    /// The array-to-array codecs other than transposes.
    filters: Vec<CodecSpec>,
    /// The codecs that work on bytes, checksums included.
    compressors: Vec<CodecSpec>,
    /// The byte order of the step from elements to bytes.
    big_endian: bool,
}

impl PortableChain {
    fn new(codecs: &[CodecSpec]) -> Self {
        let mut chain = Self::default();
        for codec in codecs {
            let mut codec = codec.clone();
            // Only v2 repeats the name of a codec in its configuration.
            json::remove(&mut codec.config, "id");
            match (codec.id(), codec.role()) {
                ("sharding_indexed", _) => return Self::inside_shard(&codec, chain.filters),
                ("transpose", _) => chain.transposes.push(codec),
                // Like filters, these say how elements are stored, and suit only their data type.
                ("vlen-array" | "json2" | "categorize", _) => chain.filters.push(codec),
                (_, Some(Role::ArrayToArray)) => chain.filters.push(codec),
                (_, Some(Role::ArrayToBytes)) => chain.big_endian = writes_big_endian(&codec),
                // A reader skips an unknown codec that is optional.
                (_, None) if codec.optional => {}
                _ => chain.compressors.push(codec),
            }
        }
        chain
    }

    /// The chain of the chunks in a shard, after the filters that apply to the whole shard.
    fn inside_shard(sharding: &CodecSpec, outer_filters: Vec<CodecSpec>) -> Self {
        let mut chain = match ShardConfig::parse(&sharding.config) {
            Ok(shard) => Self::new(&shard.codecs),
            Err(_) => Self::default(),
        };
        chain.filters = [outer_filters, chain.filters].concat();
        chain
    }
}

/// Whether a serializer is big-endian, as either v3's `endian` or v2's `dtype` says it.
fn writes_big_endian(serializer: &CodecSpec) -> bool {
    let v2_dtype = json::text(&serializer.config, "dtype").unwrap_or_default();
    serializer.config["endian"] == "big" || v2_dtype.starts_with('>')
}

/// The codecs of the source that still suit the copy.
fn inherited_chain(source: &ArrayMetadata, similarity: Similarity) -> PortableChain {
    let mut chain = PortableChain::new(&source.codecs);
    if !similarity.same_axis_order {
        chain.transposes.clear();
    }
    if !similarity.same_dtype {
        chain.filters.clear();
        // These sizes follow from the data type.
        for compressor in &mut chain.compressors {
            json::remove(&mut compressor.config, "typesize");
            json::remove(&mut compressor.config, "elementsize");
        }
    }
    chain.filters.retain(|filter| {
        // Only in v2 does zarr-python give a filter big-endian elements, or take another type
        // from `quantize`.
        let needs_v2 = chain.big_endian || (filter.id() == "quantize" && changes_dtype(filter));
        is_repeatable(filter, &source.dtype) && (similarity.stays_v2 || !needs_v2)
    });
    chain
}

/// Whether a filter stores its output as another type than its input.
fn changes_dtype(filter: &CodecSpec) -> bool {
    json::member(&filter.config, "astype").is_some_and(|astype| *astype != filter.config["dtype"])
}

/// Whether encoding again, in other chunks, gives back exactly the values that were decoded.
fn is_repeatable(filter: &CodecSpec, dtype: &DataType) -> bool {
    if filter.id() != "delta" {
        return true;
    }
    matches!(dtype, DataType::Int(_) | DataType::UInt(_)) && !changes_dtype(filter)
}

/// Creates the array with as much of `inherited` as can be written: all of it, or else only its
/// compressors, or else none of it. Codecs that `options` names always take precedence.
fn create_with_inherited_codecs(
    options: &Value,
    inherited: PortableChain,
    fill: Option<&[u8]>,
    custom: &[String],
) -> Result<Node> {
    let filters = [inherited.transposes, inherited.filters].concat();
    let with_compressors = with_default_codecs(options, "compressor", &inherited.compressors);
    let with_all = with_default_codecs(&with_compressors, "filters", &filters);
    let create = |options: &Value| create::array(options, fill, custom.to_vec());
    create(&with_all)
        .or_else(|_| create(&with_compressors))
        .or_else(|_| create(options))
}

/// The options with `key` set to `codecs`, unless they already have `key` or a whole chain.
fn with_default_codecs(options: &Value, key: &str, codecs: &[CodecSpec]) -> Value {
    let mut options = options.clone();
    if options.get(key).is_none() && options["codecs"].is_null() {
        let spellings = codecs
            .iter()
            .map(|codec| json::from_extension(&codec.name, codec.config.clone()))
            .collect();
        json::insert(&mut options, key, spellings);
    }
    options
}

/// The options without `attrs`, which [`adopt_attributes`] applies once the node is made.
fn without_attributes(options: &Value) -> Value {
    let mut options = options.clone();
    json::remove(&mut options, "attrs");
    options
}

/// Gives `node` the `requested` attributes, or the source's if that is not an object. Those that
/// are as in the source keep the spelling and the order that they have there.
fn adopt_attributes(node: &mut Node, source: &Node, requested: &Value) -> Result<()> {
    let mut wanted = match requested {
        Value::Object(attributes) => attributes.clone(),
        _ => source.cloned_attributes(),
    };
    if node.kind == Kind::Array {
        // The dimension names are those that the new array was made with.
        wanted.shift_remove(DIMENSIONS_ATTRIBUTE);
        if let Some(names) = json::member(node.attributes(), DIMENSIONS_ATTRIBUTE) {
            wanted.insert(DIMENSIONS_ATTRIBUTE.into(), names.clone());
        }
    }
    let mut kept = source.cloned_attributes();
    kept.retain(|name, _| wanted.contains_key(name));
    node.set_attributes(kept);
    node.update_attributes(&Value::Object(wanted), &[])
}
