//! A set of elements as a product of factors, each of which knows where its share goes in the result.

use crate::index::Offsets;
use crate::prelude::*;
use core::ops::Range;

/// `count` positions along one axis. The `n`th goes `n * aim` further into the result.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Progression {
    pub start: u64,
    pub step: i64,
    pub count: u64,
    pub aim: u64,
}

impl Progression {
    pub fn single(start: u64) -> Self {
        Self {
            start,
            step: 1,
            count: 1,
            aim: 0,
        }
    }

    pub fn at(&self, index: u64) -> u64 {
        self.start.wrapping_add_signed(self.step * index as i64)
    }

    /// The indices at which it lies within `range`.
    pub(super) fn within(&self, range: &Range<u64>) -> Range<u64> {
        let (step, start) = (self.step.unsigned_abs(), self.start);
        let (first, end) = match self.step {
            0 => (
                0,
                if range.contains(&start) {
                    self.count
                } else {
                    0
                },
            ),
            1.. => (
                range.start.saturating_sub(start).div_ceil(step),
                range.end.saturating_sub(start).div_ceil(step),
            ),
            _ => {
                let steps_to = |bound: u64| (start + 1).saturating_sub(bound).div_ceil(step);
                (steps_to(range.end), steps_to(range.start))
            }
        };
        first.min(self.count)..end.min(self.count)
    }

    /// Cuts it wherever it leaves the range that `cell` gives for a position. Each stretch comes with
    /// that range's start, from which its positions count, and with how far into the result it begins.
    pub(super) fn cut(
        self,
        cell: impl Fn(u64) -> Range<u64>,
    ) -> impl Iterator<Item = (u64, u64, Self)> {
        let mut index = 0;
        core::iter::from_fn(move || {
            let range = (index < self.count).then(|| cell(self.at(index)))?;
            let first = core::mem::replace(&mut index, self.within(&range).end);
            let stretch = Self {
                start: self.at(first) - range.start,
                count: index - first,
                ..self
            };
            Some((range.start, first * self.aim, stretch))
        })
    }
}

/// Single elements, with a coordinate for each of `axes`.
#[derive(Debug, Clone, PartialEq)]
pub struct Points {
    pub axes: Vec<usize>,
    pub coordinates: Vec<u64>,
    pub aims: Vec<u64>,
}

fn room_for(count: u64) -> Result<Vec<u64>> {
    let mut list = Vec::new();
    if !usize::try_from(count).is_ok_and(|count| list.try_reserve_exact(count).is_ok()) {
        fail!(
            LimitExceeded,
            "there is no memory to list {count} scattered elements of the view; read it in parts"
        );
    }
    Ok(list)
}

impl Points {
    pub(super) fn iter(&self) -> impl Iterator<Item = (&[u64], u64)> {
        let rank = self.axes.len();
        self.aims
            .iter()
            .enumerate()
            .map(move |(index, &aim)| (&self.coordinates[index * rank..][..rank], aim))
    }

    pub(super) fn column(&self, axis: usize) -> Option<usize> {
        self.axes.iter().position(|&own| own == axis)
    }

    /// The same points on other axes. `convert` appends each one's new coordinates.
    pub(super) fn map(
        self,
        axes: Vec<usize>,
        convert: &mut dyn FnMut(&[u64], &mut Vec<u64>),
    ) -> Result<Self> {
        let mut coordinates = room_for(self.aims.len() as u64 * axes.len() as u64)?;
        self.iter()
            .for_each(|(point, _)| convert(point, &mut coordinates));
        Ok(Self {
            axes,
            coordinates,
            aims: self.aims,
        })
    }

    /// Replaces the coordinate on `axis` with those that `convert` appends, which are on `axes`.
    pub(super) fn expand(
        self,
        axis: usize,
        axes: &[usize],
        convert: &mut dyn FnMut(u64, &mut Vec<u64>),
    ) -> Result<Self> {
        let column = self
            .column(axis)
            .expect("the caller found the factor by this axis");
        let all = [&self.axes[..column], axes, &self.axes[column + 1..]].concat();
        self.map(all, &mut |point, out| {
            out.extend(&point[..column]);
            convert(point[column], out);
            out.extend(&point[column + 1..]);
        })
    }

    /// Every combination of one element of each factor.
    pub(super) fn product(factors: Vec<Factor>) -> Result<Self> {
        let mut all = Self {
            axes: Vec::new(),
            coordinates: Vec::new(),
            aims: vec![0],
        };
        for factor in factors {
            let next = factor.into_points()?;
            let (count, axes) = (
                all.aims.len() as u64 * next.aims.len() as u64,
                [&all.axes[..], &next.axes].concat(),
            );
            let (mut coordinates, mut aims) =
                (room_for(count * axes.len() as u64)?, room_for(count)?);
            for (outer, outer_aim) in all.iter() {
                for (inner, inner_aim) in next.iter() {
                    coordinates.extend(outer.iter().chain(inner));
                    aims.push(outer_aim + inner_aim);
                }
            }
            all = Self {
                axes,
                coordinates,
                aims,
            };
        }
        Ok(all)
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum Factor {
    Along(usize, Progression),
    Points(Points),
}

impl Factor {
    pub fn axes(&self) -> &[usize] {
        match self {
            Self::Along(axis, _) => core::slice::from_ref(axis),
            Self::Points(points) => &points.axes,
        }
    }

    /// Where its elements go in the result.
    pub fn aims(&self) -> Offsets {
        match self {
            Self::Along(_, walk) => Offsets::Stride {
                start: 0,
                step: walk.aim as i64,
                count: walk.count,
            },
            Self::Points(points) => Offsets::List(points.aims.clone()),
        }
    }

    pub(super) fn into_points(self) -> Result<Points> {
        match self {
            Self::Points(points) => Ok(points),
            Self::Along(axis, walk) => {
                let (mut coordinates, mut aims) = (room_for(walk.count)?, room_for(walk.count)?);
                coordinates.extend((0..walk.count).map(|index| walk.at(index)));
                aims.extend((0..walk.count).map(|index| index * walk.aim));
                Ok(Points {
                    axes: vec![axis],
                    coordinates,
                    aims,
                })
            }
        }
    }
}

/// Every combination of one element of each factor. It goes to the sum of their aims and `origin`.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Piece {
    pub origin: u64,
    /// Between them they have each axis once.
    pub factors: Vec<Factor>,
    /// Further aims, along which the same elements are repeated.
    pub repeats: Vec<Offsets>,
}

impl Piece {
    /// Removes the factors that have any of these axes.
    pub(super) fn take(&mut self, axes: &[usize]) -> Vec<Factor> {
        self.factors
            .extract_if(.., |factor| {
                factor.axes().iter().any(|axis| axes.contains(axis))
            })
            .collect()
    }

    pub(super) fn take_one(&mut self, axis: usize) -> Factor {
        self.take(&[axis]).pop().expect("every axis has a factor")
    }

    pub(super) fn rename(&mut self, name: &dyn Fn(usize) -> usize) {
        for factor in &mut self.factors {
            match factor {
                Factor::Along(axis, _) => *axis = name(*axis),
                Factor::Points(points) => {
                    points.axes.iter_mut().for_each(|axis| *axis = name(*axis))
                }
            }
        }
    }

    pub(super) fn with(&self, offset: u64, factors: impl IntoIterator<Item = Factor>) -> Self {
        let mut piece = self.clone();
        piece.origin += offset;
        piece.factors.extend(factors);
        piece
    }

    /// Makes it a selection that an array takes: the factors in order, each on neighbouring axes.
    pub(super) fn arrange(mut self) -> Result<Self> {
        let mut arranged = Vec::new();
        while let Some(first) = self.factors.iter().flat_map(Factor::axes).min().copied() {
            let (mut group, mut axis, mut last) = (Vec::new(), first, first);
            while axis <= last {
                group.extend(self.take(&[axis]));
                (axis, last) = (
                    axis + 1,
                    group
                        .iter()
                        .flat_map(Factor::axes)
                        .copied()
                        .fold(last, usize::max),
                );
            }
            if let [only] = &group[..]
                && only.axes().is_sorted()
            {
                arranged.append(&mut group);
                continue;
            }
            let points = Points::product(group)?;
            let columns: Vec<usize> = (first..=last)
                .filter_map(|axis| points.column(axis))
                .collect();
            let sorted = points.map((first..=last).collect(), &mut |point, out| {
                out.extend(columns.iter().map(|&column| point[column]))
            });
            arranged.push(Factor::Points(sorted?));
        }
        Ok(Self {
            factors: arranged,
            ..self
        })
    }
}
