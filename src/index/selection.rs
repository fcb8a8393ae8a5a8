//! NumPy-style selections, checked against a shape.

use super::{product, show};
use crate::prelude::*;

/// One entry of a selection. Negative indices count from the end.
#[derive(Debug, Clone, PartialEq)]
pub enum Selector {
    Index(i64),
    Slice {
        start: Option<i64>,
        stop: Option<i64>,
        step: Option<i64>,
    },
    Ellipsis,
    /// Applies to its own axis alone.
    List(Vec<i64>),
    /// Spans as many axes as `shape` has. `chosen` holds the C-order positions of its true elements.
    Mask {
        shape: Vec<u64>,
        chosen: Vec<u64>,
    },
    /// Spans `rank` axes, with `rank` coordinates to a point.
    Points {
        rank: usize,
        coordinates: Vec<i64>,
    },
}

impl Selector {
    pub const ALL: Self = Self::Slice {
        start: None,
        stop: None,
        step: None,
    };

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
    pub axes: core::ops::Range<usize>,
    pub pick: Pick,
    /// An integer index leaves no axis in the result.
    pub dropped: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Pick {
    Range {
        start: u64,
        step: i64,
        count: u64,
    },
    /// C-order positions within the group's axes.
    Points(Vec<u64>),
}

impl Group {
    pub fn count(&self) -> u64 {
        match &self.pick {
            Pick::Range { count, .. } => *count,
            Pick::Points(points) => points.len() as u64,
        }
    }
}

/// A selection in which every index is in bounds and every axis is accounted for.
#[derive(Debug, Clone, PartialEq)]
pub struct Selection {
    /// The shape that it selects from.
    pub of: Vec<u64>,
    pub groups: Vec<Group>,
    /// Whether it has only integers, and so gives a scalar.
    pub scalar: bool,
}

impl Selection {
    pub fn new(shape: &[u64], mut selectors: Vec<Selector>) -> Result<Self> {
        let used: usize = selectors.iter().map(Selector::rank).sum();
        let Some(spare) = shape.len().checked_sub(used) else {
            fail!(
                InvalidSelection,
                "the selection indexes {used} axes, but shape {} has {}",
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
            let axis = groups.last().map_or(0, |group| group.axes.end);
            if let Selector::Ellipsis = selector {
                for axis in axis..axis + spare {
                    groups.push(resolve(Selector::ALL, shape, axis)?);
                }
            } else {
                groups.push(resolve(selector, shape, axis)?);
            }
        }
        let scalar = ellipses == 0 && groups.iter().all(|group| group.dropped);
        Ok(Self {
            of: shape.to_vec(),
            groups,
            scalar,
        })
    }

    /// From selectors keyed by dimension name. One that spans several axes is keyed by its first.
    pub fn by_name(
        shape: &[u64],
        names: &[Option<String>],
        mut named: Vec<(String, Selector)>,
    ) -> Result<Self> {
        for (name, _) in &named {
            match names
                .iter()
                .filter(|known| known.as_ref() == Some(name))
                .count()
            {
                1 => {}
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
        let (mut selectors, mut axis) = (Vec::new(), 0);
        while axis < names.len() {
            let given = named
                .iter()
                .position(|(name, _)| names[axis].as_ref() == Some(name));
            let selector = given
                .map(|at| named.swap_remove(at).1)
                .filter(|selector| selector.rank() > 0);
            axis += selector.as_ref().map_or(1, Selector::rank);
            selectors.push(selector.unwrap_or(Selector::ALL));
        }
        if let Some((name, _)) = named.first() {
            fail!(
                InvalidSelection,
                "dimension \"{name}\" is already selected by a mask or points"
            );
        }
        Self::new(shape, selectors)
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
        let inside = |group: &Group| match &group.pick {
            Pick::Range { start, step, count } => {
                (*start).max(start.wrapping_add_signed(step * (*count as i64 - 1)))
                    < shape[group.axes.start]
            }
            Pick::Points(points) => {
                let mut point = vec![0; group.axes.len()];
                points.iter().all(|&flat| {
                    super::unravel(flat, &self.of[group.axes.clone()], &mut point);
                    point
                        .iter()
                        .zip(&shape[group.axes.clone()])
                        .all(|(at, length)| at < length)
                })
            }
        };
        self.groups.iter().any(|group| group.count() == 0) || self.groups.iter().all(inside)
    }
}

fn resolve(selector: Selector, shape: &[u64], axis: usize) -> Result<Group> {
    let (axes, dropped) = (
        axis..axis + selector.rank(),
        matches!(selector, Selector::Index(_)),
    );
    let lengths = &shape[axes.clone()];
    if lengths.is_empty() {
        fail!(
            InvalidSelection,
            "a mask or points must span at least one axis"
        );
    }
    let pick = match selector {
        Selector::Index(index) => Pick::Range {
            start: position(index, shape, axis)?,
            step: 1,
            count: 1,
        },
        Selector::Slice { start, stop, step } => {
            slice(start, stop, step.unwrap_or(1), shape[axis] as i64)?
        }
        Selector::Ellipsis => unreachable!("an ellipsis spans no axes"),
        Selector::Mask { shape: given, .. } if given != lengths => {
            fail!(
                InvalidSelection,
                "a mask of shape {} does not match {} at axis {axis}",
                show(&given),
                show(lengths)
            )
        }
        Selector::Mask { chosen, .. } => Pick::Points(chosen),
        Selector::List(coordinates) | Selector::Points { coordinates, .. } => {
            if product(lengths) == u64::MAX {
                fail!(
                    LimitExceeded,
                    "points cannot span axes that hold 2^64 elements or more"
                );
            }
            let flatten = |point: &[i64]| {
                let mut along = point.iter().zip(axes.clone());
                along.try_fold(0, |flat, (&index, axis)| {
                    Ok(flat * shape[axis] + position(index, shape, axis)?)
                })
            };
            Pick::Points(
                coordinates
                    .chunks_exact(axes.len())
                    .map(flatten)
                    .collect::<Result<_>>()?,
            )
        }
    };
    Ok(Group {
        axes,
        pick,
        dropped,
    })
}

fn position(index: i64, shape: &[u64], axis: usize) -> Result<u64> {
    let length = shape[axis];
    match if index < 0 {
        length.checked_add_signed(index)
    } else {
        Some(index as u64)
    } {
        Some(position) if position < length => Ok(position),
        _ => fail!(
            InvalidSelection,
            "index {index} is out of bounds for axis {axis} of length {length}"
        ),
    }
}

/// Python's `slice.indices`.
fn slice(start: Option<i64>, stop: Option<i64>, step: i64, length: i64) -> Result<Pick> {
    if step == 0 {
        fail!(InvalidSelection, "the step of a slice cannot be 0");
    }
    let (low, high) = if step > 0 {
        (0, length)
    } else {
        (-1, length - 1)
    };
    let clamp = |index: i64| (if index < 0 { index + length } else { index }).clamp(low, high);
    let start = start.map_or(if step > 0 { low } else { high }, clamp);
    let stop = stop.map_or(if step > 0 { high } else { low }, clamp);
    let count = (((stop - start) * step.signum()).max(0) as u64).div_ceil(step.unsigned_abs());
    Ok(Pick::Range {
        start: start.max(0) as u64,
        step: if count > 1 { step } else { 1 },
        count,
    })
}
