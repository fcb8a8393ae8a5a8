//! NumPy-style selections, checked against a shape.
//!
//! [`Selection::new`] expands the ellipsis, resolves negative indices and clamps slices, so that
//! code further in only sees ranges and lists of positions that are in bounds.
//!
//! ```
//! use zarr_wasm::index::{Pick, Selection, Selector};
//!
//! // NumPy's `array[..., -1]`, for an array of 4 by 6.
//! let selection = Selection::new(&[4, 6], vec![Selector::Ellipsis, Selector::Index(-1)])?;
//! assert_eq!(selection.groups[0].pick, Pick::Range { start: 0, step: 1, count: 4 });
//! assert_eq!(selection.groups[1].pick, Pick::Range { start: 5, step: 1, count: 1 });
//! assert_eq!(selection.shape(), [4]);
//! # Ok::<(), zarr_wasm::Error>(())
//! ```

use super::{product, show, unravel};
use crate::prelude::*;
use core::ops::Range;

/// One entry of a selection. Negative indices count from the end.
#[derive(Debug, Clone, PartialEq)]
pub enum Selector {
    /// One position, which leaves no axis in the result.
    Index(i64),
    /// Python's `start:stop:step`.
    Slice {
        start: Option<i64>,
        stop: Option<i64>,
        step: Option<i64>,
    },
    /// All of every axis that no other selector spans.
    Ellipsis,
    /// A list of positions along one axis. Unlike in NumPy, several lists are not paired up.
    List(Vec<i64>),
    /// A boolean mask, which spans as many axes as `shape` has. `chosen` holds the C-order
    /// positions of its true elements.
    Mask { shape: Vec<u64>, chosen: Vec<u64> },
    /// A list of points that span `rank` axes, so that each has `rank` coordinates.
    Points { rank: usize, coordinates: Vec<i64> },
}

impl Selector {
    /// The whole of one axis.
    pub const ALL: Self = Self::Slice {
        start: None,
        stop: None,
        step: None,
    };

    /// How many axes it spans, with none for an ellipsis.
    fn rank(&self) -> usize {
        match self {
            Self::Ellipsis => 0,
            Self::Mask { shape, .. } => shape.len(),
            Self::Points { rank, .. } => *rank,
            _ => 1,
        }
    }
}

/// What is chosen from some neighbouring axes, which become at most one axis of the result.
#[derive(Debug, Clone, PartialEq)]
pub struct Group {
    /// The axes of the array that it spans. Only points span more than one.
    pub axes: Range<usize>,
    /// What is chosen from them.
    pub pick: Pick,
    /// Whether it leaves no axis in the result, as an integer index does.
    pub dropped: bool,
}

/// The positions that a [`Group`] chooses.
#[derive(Debug, Clone, PartialEq)]
pub enum Pick {
    /// `count` evenly spaced positions along one axis.
    Range { start: u64, step: i64, count: u64 },
    /// C-order positions within the group's axes.
    Points(Vec<u64>),
}

/// The last of `count` evenly spaced positions. It means nothing if there are none.
pub(crate) fn last_position(start: u64, step: i64, count: u64) -> u64 {
    start.wrapping_add_signed(step * (count as i64 - 1))
}

impl Group {
    /// How many elements it chooses.
    pub fn count(&self) -> u64 {
        match &self.pick {
            Pick::Range { count, .. } => *count,
            Pick::Points(points) => points.len() as u64,
        }
    }

    /// The smallest range that holds what is chosen, along each of the group's axes. The group
    /// must not be empty. `shape` is the shape that the selection was made for.
    pub(crate) fn bounds(&self, shape: &[u64]) -> Vec<Range<u64>> {
        let lengths = &shape[self.axes.clone()];
        let nothing = Range {
            start: u64::MAX,
            end: 0,
        };
        let mut bounds = vec![nothing; lengths.len()];
        let mut include = |point: &[u64]| {
            for (range, &coordinate) in bounds.iter_mut().zip(point) {
                range.start = range.start.min(coordinate);
                range.end = range.end.max(coordinate + 1);
            }
        };
        match self.pick {
            Pick::Range { start, step, count } => {
                include(&[start]);
                include(&[last_position(start, step, count)]);
            }
            Pick::Points(ref points) => {
                let mut point = vec![0; lengths.len()];
                for &flat in points {
                    unravel(flat, lengths, &mut point);
                    include(&point);
                }
            }
        }
        bounds
    }
}

/// A selection in which every index is in bounds and every axis is accounted for.
#[derive(Debug, Clone, PartialEq)]
pub struct Selection {
    /// The shape that it selects from.
    pub of: Vec<u64>,
    /// The groups span every axis once, in order.
    pub groups: Vec<Group>,
    /// Whether it has only integers, and so gives a scalar.
    pub scalar: bool,
}

/// The name of each axis that has one.
type Names = [Option<String>];

impl Selection {
    /// Checks `selectors` against `shape`. Axes that they leave out at the end are taken whole.
    pub fn new(shape: &[u64], selectors: Vec<Selector>) -> Result<Self> {
        Self::with_names(shape, &[], selectors)
    }

    /// Like [`Self::new`], for axes that may have `names`, by which errors then call them.
    pub fn with_names(shape: &[u64], names: &Names, mut selectors: Vec<Selector>) -> Result<Self> {
        let indexed_axes: usize = selectors.iter().map(Selector::rank).sum();
        let Some(ellipsis_axes) = shape.len().checked_sub(indexed_axes) else {
            fail!(
                InvalidSelection,
                "the selection indexes {indexed_axes} axes, but shape {} has {}",
                show(shape),
                shape.len()
            )
        };
        let ellipses = selectors
            .iter()
            .filter(|selector| matches!(selector, Selector::Ellipsis))
            .count();
        match ellipses {
            0 => selectors.push(Selector::Ellipsis),
            1 => {}
            _ => fail!(InvalidSelection, "a selection can hold only one \"...\""),
        }
        let mut groups: Vec<Group> = Vec::with_capacity(shape.len());
        for selector in selectors {
            let first_axis = groups.last().map_or(0, |group| group.axes.end);
            if let Selector::Ellipsis = selector {
                for axis in first_axis..first_axis + ellipsis_axes {
                    groups.push(resolve_selector(Selector::ALL, shape, names, axis)?);
                }
            } else {
                groups.push(resolve_selector(selector, shape, names, first_axis)?);
            }
        }
        let scalar = ellipses == 0 && groups.iter().all(|group| group.dropped);
        Ok(Self {
            of: shape.to_vec(),
            groups,
            scalar,
        })
    }

    /// Like [`Self::new`], for selectors that are keyed by dimension name. A selector that spans
    /// several axes is keyed by the first of them.
    pub fn by_name(
        shape: &[u64],
        names: &[Option<String>],
        mut named: Vec<(String, Selector)>,
    ) -> Result<Self> {
        for (name, _) in &named {
            check_dimension_name(name, names)?;
        }
        let mut selectors = Vec::new();
        let mut axis = 0;
        while axis < names.len() {
            let entry = named
                .iter()
                .position(|(name, _)| names[axis].as_ref() == Some(name));
            let mut selector = match entry {
                Some(index) => named.swap_remove(index).1,
                None => Selector::ALL,
            };
            if selector.rank() == 0 {
                selector = Selector::ALL;
            }
            axis += selector.rank();
            selectors.push(selector);
        }
        if let Some((name, _)) = named.first() {
            fail!(
                InvalidSelection,
                "dimension \"{name}\" is already selected by a mask or points"
            );
        }
        Self::with_names(shape, names, selectors)
    }

    /// The shape of the result.
    pub fn shape(&self) -> Vec<u64> {
        self.groups
            .iter()
            .filter(|group| !group.dropped)
            .map(Group::count)
            .collect()
    }

    /// Whether every selected element is also inside an array of `shape`.
    pub fn fits(&self, shape: &[u64]) -> bool {
        let Some(bounds) = self.bounds() else {
            return true;
        };
        (0..bounds.len()).all(|axis| bounds[axis].end <= shape[axis])
    }

    /// The smallest box that holds every selected element, or `None` if there are none.
    pub(crate) fn bounds(&self) -> Option<Vec<Range<u64>>> {
        let mut bounds = Vec::with_capacity(self.of.len());
        for group in &self.groups {
            if group.count() == 0 {
                return None;
            }
            bounds.append(&mut group.bounds(&self.of));
        }
        Some(bounds)
    }
}

/// Fails unless exactly one dimension has this name.
fn check_dimension_name(name: &str, names: &[Option<String>]) -> Result<()> {
    let matches = names.iter().filter(|known| known.as_deref() == Some(name));
    match matches.count() {
        1 => Ok(()),
        0 => {
            let known: crate::json::Value = names.iter().cloned().collect();
            fail!(
                InvalidSelection,
                "there is no dimension \"{name}\"; the names are {known}"
            )
        }
        _ => fail!(
            InvalidSelection,
            "several dimensions are named \"{name}\"; select by position"
        ),
    }
}

/// Checks a selector that spans the axes of `shape` from `axis` on.
fn resolve_selector(
    selector: Selector,
    shape: &[u64],
    names: &Names,
    axis: usize,
) -> Result<Group> {
    let axes = axis..axis + selector.rank();
    let dropped = matches!(selector, Selector::Index(_));
    let lengths = &shape[axes.clone()];
    if lengths.is_empty() {
        fail!(
            InvalidSelection,
            "a mask or points must span at least one axis"
        );
    }
    let pick = match selector {
        Selector::Index(index) => Pick::Range {
            start: resolve_index(index, shape, names, axis)?,
            step: 1,
            count: 1,
        },
        Selector::Slice { start, stop, step } => {
            resolve_slice(start, stop, step.unwrap_or(1), shape[axis] as i64)?
        }
        Selector::Ellipsis => unreachable!("an ellipsis spans no axes"),
        Selector::Mask {
            shape: mask_shape,
            chosen,
        } => {
            if mask_shape != lengths {
                fail!(
                    InvalidSelection,
                    "a mask of shape {} does not match {} at axis {axis}",
                    show(&mask_shape),
                    show(lengths)
                );
            }
            Pick::Points(chosen)
        }
        Selector::List(coordinates) | Selector::Points { coordinates, .. } => {
            resolve_points(&coordinates, shape, names, axes.clone())?
        }
    };
    Ok(Group {
        axes,
        pick,
        dropped,
    })
}

/// The position that an index stands for, where negative ones count from the end.
fn resolve_index(index: i64, shape: &[u64], names: &Names, axis: usize) -> Result<u64> {
    let length = shape[axis];
    let position = if index < 0 {
        length.checked_add_signed(index)
    } else {
        Some(index as u64)
    };
    if let Some(position) = position.filter(|&position| position < length) {
        return Ok(position);
    }
    let dimension = match names.get(axis) {
        Some(Some(name)) => format!(" (dimension \"{name}\")"),
        _ => String::new(),
    };
    fail!(
        InvalidSelection,
        "index {index} is out of bounds for axis {axis} of length {length}{dimension}"
    )
}

/// Turns the coordinates of points into C-order positions within `axes`.
fn resolve_points(
    coordinates: &[i64],
    shape: &[u64],
    names: &Names,
    axes: Range<usize>,
) -> Result<Pick> {
    if product(&shape[axes.clone()]) == u64::MAX {
        fail!(
            LimitExceeded,
            "points cannot span axes that hold 2^64 elements or more"
        );
    }
    let mut positions = Vec::with_capacity(coordinates.len() / axes.len());
    for point in coordinates.chunks_exact(axes.len()) {
        let mut flat = 0;
        for (&index, axis) in point.iter().zip(axes.clone()) {
            flat = flat * shape[axis] + resolve_index(index, shape, names, axis)?;
        }
        positions.push(flat);
    }
    Ok(Pick::Points(positions))
}

/// Clamps a slice to an axis of `length`, as Python's `slice.indices` does.
fn resolve_slice(start: Option<i64>, stop: Option<i64>, step: i64, length: i64) -> Result<Pick> {
    if step == 0 {
        fail!(InvalidSelection, "the step of a slice cannot be 0");
    }
    // A slice that runs backwards stops at -1, just before the first element.
    let default_start = if step > 0 { 0 } else { length - 1 };
    let default_stop = if step > 0 { length } else { -1 };
    let lowest = default_start.min(default_stop);
    let highest = default_start.max(default_stop);
    let clamp = |index: i64| {
        let position = if index < 0 { index + length } else { index };
        position.clamp(lowest, highest)
    };
    let start = start.map_or(default_start, clamp);
    let stop = stop.map_or(default_stop, clamp);
    let distance = ((stop - start) * step.signum()).max(0) as u64;
    let count = distance.div_ceil(step.unsigned_abs());
    Ok(Pick::Range {
        start: start.max(0) as u64,
        step: if count > 1 { step } else { 1 },
        count,
    })
}
