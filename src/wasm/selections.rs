//! Reads selections as JavaScript passes them, and checks them against a shape.

use super::boundary::{from_js, to_js, to_lengths};
use crate::index::{self, Group, Pick, Selection, unravel};
use crate::prelude::*;
use js_sys::{Float64Array, Uint8Array};
use serde::{Deserialize, Serialize};
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

/// One entry of a selection, not yet checked against a shape.
#[derive(Tsify, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum CoreSelector {
    Index(f64),
    Slice {
        #[tsify(optional)]
        start: Option<f64>,
        #[tsify(optional)]
        stop: Option<f64>,
        #[tsify(optional)]
        step: Option<f64>,
    },
    Ellipsis,
    /// A list of points, each of which has `rank` coordinates. A list of indices has a rank of 1.
    /// An empty list of points has a rank of 0, because it cannot say how many axes it spans.
    Points {
        rank: usize,
        #[serde(with = "serde_wasm_bindgen::preserve")]
        #[tsify(type = "Float64Array")]
        coordinates: Float64Array,
    },
    Mask {
        shape: Vec<f64>,
        #[serde(with = "serde_wasm_bindgen::preserve")]
        #[tsify(type = "Uint8Array")]
        bits: Uint8Array,
    },
}

/// A whole selection, not yet checked against a shape.
#[derive(Tsify, Deserialize)]
pub struct CoreSelection {
    selectors: Vec<CoreSelector>,
    /// The dimension that each selector is for. Empty if they go by position.
    dimensions: Vec<String>,
}

/// The bounds of a slice are clamped to this. It is longer than any axis, and small enough that
/// arithmetic on it does not overflow.
const LARGEST_BOUND: f64 = 1e16;

/// The positions of a mask's true elements. The mask is copied into wasm a slab at a time, so a
/// sparse one takes little memory.
fn true_positions(bits: &Uint8Array) -> Result<Vec<u64>> {
    const SLAB_LENGTH: u32 = 1 << 20;
    let mut positions = Vec::new();
    for start in (0..bits.length()).step_by(SLAB_LENGTH as usize) {
        let end = start.saturating_add(SLAB_LENGTH).min(bits.length());
        let slab = bits.subarray(start, end).to_vec();
        let true_count = slab.iter().filter(|&&bit| bit != 0).count();
        if positions.try_reserve(true_count).is_err() {
            fail!(
                LimitExceeded,
                "there is no memory for a mask with so many true elements; select in parts"
            );
        }
        for (position, bit) in (u64::from(start)..).zip(slab) {
            if bit != 0 {
                positions.push(position);
            }
        }
    }
    Ok(positions)
}

impl CoreSelector {
    /// How many axes it spans.
    fn rank(&self) -> usize {
        match self {
            Self::Index(_) | Self::Slice { .. } => 1,
            Self::Ellipsis => 0,
            Self::Points { rank, .. } => *rank,
            Self::Mask { shape, .. } => shape.len(),
        }
    }

    /// Converts it to the crate's own selector. `spare_axes` is the number of axes that no selector
    /// spans, all of which an empty list of points takes.
    fn parse(self, spare_axes: usize) -> Result<index::Selector> {
        let bound = |bound: Option<f64>| {
            bound.map(|bound| bound.clamp(-LARGEST_BOUND, LARGEST_BOUND) as i64)
        };
        Ok(match self {
            Self::Index(index) => index::Selector::Index(index as i64),
            Self::Slice { start, stop, step } => index::Selector::Slice {
                start: bound(start),
                stop: bound(stop),
                step: bound(step),
            },
            Self::Ellipsis => index::Selector::Ellipsis,
            Self::Points { rank, coordinates } => index::Selector::Points {
                rank: if rank == 0 { spare_axes.max(1) } else { rank },
                coordinates: coordinates
                    .to_vec()
                    .into_iter()
                    .map(|index| index as i64)
                    .collect(),
            },
            Self::Mask { shape, bits } => index::Selector::Mask {
                shape: to_lengths(&shape),
                chosen: true_positions(&bits)?,
            },
        })
    }
}

impl CoreSelection {
    /// Reads the packed form of a selection that has only indices and slices, by position.
    pub fn unpack_basic(words: &[f64]) -> Self {
        let given = |word: f64| (!word.is_nan()).then_some(word);
        let selector = |&[is_index, start, stop, step]: &[f64; 4]| {
            if is_index == 1.0 {
                return CoreSelector::Index(start);
            }
            CoreSelector::Slice {
                start: given(start),
                stop: given(stop),
                step: given(step),
            }
        };
        Self {
            selectors: words.as_chunks().0.iter().map(selector).collect(),
            dimensions: Vec::new(),
        }
    }

    /// Checks the selection against an array with this shape and these dimension names.
    pub fn resolve(self, shape: &[u64], names: Option<&[Option<String>]>) -> Result<Selection> {
        let spanned_axes: usize = self.selectors.iter().map(CoreSelector::rank).sum();
        let spare_axes = shape.len().saturating_sub(spanned_axes);
        let mut selectors = Vec::with_capacity(self.selectors.len());
        for selector in self.selectors {
            selectors.push(selector.parse(spare_axes)?);
        }
        match (self.dimensions.first(), names) {
            (None, _) => Selection::with_names(shape, names.unwrap_or_default(), selectors),
            (Some(_), Some(names)) => Selection::by_name(
                shape,
                names,
                self.dimensions.into_iter().zip(selectors).collect(),
            ),
            (Some(name), None) => fail!(
                InvalidSelection,
                "there is no dimension \"{name}\": the array has no dimension names"
            ),
        }
    }
}

/// The axes that a selection is made from.
#[derive(Tsify, Deserialize)]
pub struct NamedShape {
    shape: Vec<f64>,
    #[tsify(type = "(string | null)[]")]
    names: Vec<Option<String>>,
}

/// What a selection takes from one axis, or from several axes that become one in the result. Every
/// position in it is in bounds.
#[derive(Tsify, Serialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Choice {
    /// One position, which leaves no axis.
    Index { index: u64 },
    /// `count` evenly spaced positions. A step of 0 repeats the first.
    Range { start: u64, step: i64, count: u64 },
    /// A list of points, each of which has `rank` coordinates.
    Points {
        rank: usize,
        #[serde(with = "serde_wasm_bindgen::preserve")]
        #[tsify(type = "Float64Array")]
        coordinates: Float64Array,
    },
}

/// A selection that has been checked against a shape.
#[derive(Tsify, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ResolvedSelection {
    /// The choices, which together cover every axis in order.
    choices: Vec<Choice>,
    /// Whether the selection has only integers, and so gives a scalar.
    is_scalar: bool,
}

fn choice_of(group: &Group, shape: &[u64]) -> Choice {
    match group.pick {
        Pick::Range { start, .. } if group.dropped => Choice::Index { index: start },
        Pick::Range { start, step, count } => Choice::Range { start, step, count },
        Pick::Points(ref positions) => {
            let lengths = &shape[group.axes.clone()];
            let mut point = vec![0; lengths.len()];
            let mut coordinates = Vec::with_capacity(positions.len() * lengths.len());
            for &position in positions {
                unravel(position, lengths, &mut point);
                coordinates.extend(point.iter().map(|&coordinate| coordinate as f64));
            }
            Choice::Points {
                rank: lengths.len(),
                coordinates: coordinates[..].into(),
            }
        }
    }
}

/// Checks a selection against a shape, and resolves its negative indices, slices and masks.
#[wasm_bindgen(js_name = resolveSelection)]
pub fn resolve_selection(
    selection: Ts<CoreSelection>,
    axes: Ts<NamedShape>,
) -> Result<Ts<ResolvedSelection>> {
    let axes = from_js(&axes);
    let shape = to_lengths(&axes.shape);
    let selection = from_js(&selection).resolve(&shape, Some(&axes.names))?;
    Ok(to_js(&ResolvedSelection {
        choices: selection
            .groups
            .iter()
            .map(|group| choice_of(group, &shape))
            .collect(),
        is_scalar: selection.scalar,
    }))
}
