//! A set of elements as a product of factors, each of which knows where its share goes in the
//! result.
//!
//! For example, these two factors and an origin of 100 make a piece of six elements:
//!
//! ```text
//! axis 0, a progression   positions 4, 6      output offsets 0, 10
//! axis 1, points          positions 9, 2, 5   output offsets 0, 1, 2
//! ```
//!
//! The element at `(6, 5)` goes to offset 100 + 10 + 2 of the result.

use super::{Points, Progression};
use crate::index::Offsets;
use crate::prelude::*;

/// What a piece takes from one axis, or from several axes together.
#[derive(Debug, Clone, PartialEq)]
pub enum Factor {
    /// Evenly spaced positions along the given axis.
    Along(usize, Progression),
    /// Listed elements, on any axes.
    Points(Points),
}

impl Factor {
    /// The axes that it has coordinates for.
    pub fn axes(&self) -> &[usize] {
        match self {
            Self::Along(axis, _) => core::slice::from_ref(axis),
            Self::Points(points) => &points.axes,
        }
    }

    /// Its output offsets: where its elements go in the result.
    pub fn aims(&self) -> Offsets {
        match self {
            Self::Along(_, progression) => Offsets::Stride {
                start: 0,
                step: progression.aim as i64,
                count: progression.count,
            },
            Self::Points(points) => Offsets::List(points.aims.clone()),
        }
    }

    /// Lists its elements one by one.
    pub(super) fn into_points(self) -> Result<Points> {
        match self {
            Self::Along(axis, progression) => Points::from_progression(axis, progression),
            Self::Points(points) => Ok(points),
        }
    }
}

/// Lists every combination of one element of each factor.
pub(super) fn combine_factors(factors: Vec<Factor>) -> Result<Points> {
    // The product of no factors is one element, which has no coordinates.
    let mut combined = Points {
        axes: Vec::new(),
        coordinates: Vec::new(),
        aims: vec![0],
    };
    for factor in factors {
        combined = combined.product(&factor.into_points()?)?;
    }
    Ok(combined)
}

/// A selection from one view or array, together with the places of its elements in the result.
///
/// Its elements are every combination of one element of each factor. An element goes to `origin`
/// plus the sum of its output offsets in the factors.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Piece {
    /// An offset in the result that is added to all the others.
    pub origin: u64,
    /// Between them, the factors have each axis once.
    pub factors: Vec<Factor>,
    /// Further output offsets, at each of which the same elements are repeated.
    pub repeats: Vec<Offsets>,
}

impl Piece {
    /// Removes and returns the factors that have any of these axes.
    pub(super) fn take_factors(&mut self, axes: &[usize]) -> Vec<Factor> {
        let has_any = |factor: &mut Factor| factor.axes().iter().any(|axis| axes.contains(axis));
        self.factors.extract_if(.., has_any).collect()
    }

    /// Removes and returns the factor that has this axis.
    pub(super) fn take_factor(&mut self, axis: usize) -> Factor {
        let mut factors = self.take_factors(&[axis]);
        factors.pop().expect("every axis has a factor")
    }

    /// Gives every axis the number that `new_number` has for it.
    pub(super) fn renumber_axes(&mut self, new_number: &dyn Fn(usize) -> usize) {
        for factor in &mut self.factors {
            let axes = match factor {
                Factor::Along(axis, _) => core::slice::from_mut(axis),
                Factor::Points(points) => &mut points.axes,
            };
            for axis in axes {
                *axis = new_number(*axis);
            }
        }
    }

    /// A copy that has one more factor, and begins `output_offset` further into the result.
    pub(super) fn with_factor(&self, output_offset: u64, factor: Factor) -> Self {
        let mut piece = self.clone();
        piece.origin += output_offset;
        piece.factors.push(factor);
        piece
    }

    /// A copy that also has the progressions of a box, which are along `axes`.
    pub(super) fn with_box(&self, axes: &[usize], placed: &PlacedBox) -> Self {
        let mut piece = self.clone();
        piece.origin += placed.output_offset;
        for (&axis, &progression) in axes.iter().zip(&placed.progressions) {
            piece.factors.push(Factor::Along(axis, progression));
        }
        piece
    }

    /// Makes it a selection that an array takes: the factors are in the order of their axes, and
    /// each is on neighbouring axes. So points on axes 2 and 0 are combined with the factor on axis
    /// 1, into points on axes 0, 1 and 2.
    pub(super) fn into_selection(mut self) -> Result<Self> {
        let mut ordered = Vec::new();
        let mut first_axis = 0;
        while !self.factors.is_empty() {
            let (mut group, axes) = self.take_interleaved_factors(first_axis);
            first_axis += axes.len();
            if let [only] = &group[..]
                && only.axes() == axes
            {
                ordered.append(&mut group);
                continue;
            }
            let points = combine_factors(group)?;
            let columns: Vec<usize> = axes.iter().map(|&axis| points.column(axis)).collect();
            let in_axis_order = points.map(axes, &mut |point, out| {
                out.extend(columns.iter().map(|&column| point[column]));
            })?;
            ordered.push(Factor::Points(in_axis_order));
        }
        self.factors = ordered;
        Ok(self)
    }

    /// Removes the fewest factors that cover a range of axes from `first_axis` on without a gap.
    /// Returns them and those axes.
    fn take_interleaved_factors(&mut self, first_axis: usize) -> (Vec<Factor>, Vec<usize>) {
        let mut group = Vec::new();
        let mut last_axis = first_axis;
        let mut axis = first_axis;
        while axis <= last_axis {
            for factor in self.take_factors(&[axis]) {
                last_axis = factor.axes().iter().copied().fold(last_axis, usize::max);
                group.push(factor);
            }
            axis += 1;
        }
        (group, (first_axis..last_axis + 1).collect())
    }
}

/// A box of evenly spaced elements, and how far into the result it begins.
pub(super) struct PlacedBox {
    pub output_offset: u64,
    /// One for each axis of the box.
    pub progressions: Vec<Progression>,
}
