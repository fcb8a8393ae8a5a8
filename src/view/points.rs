//! Elements that are listed one by one, because they are not evenly spaced.

use super::Progression;
use crate::prelude::*;

/// Single elements, as a table with a row for each element and a column for each of `axes`.
#[derive(Debug, Clone, PartialEq)]
pub struct Points {
    /// The axis of each column.
    pub axes: Vec<usize>,
    /// The rows, one after another.
    pub coordinates: Vec<u64>,
    /// The output offsets: how far into the result each element goes.
    pub aims: Vec<u64>,
}

/// An empty list with room for `count` numbers. A view can ask for more than memory holds.
fn try_with_capacity(count: u64) -> Result<Vec<u64>> {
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
    /// Lists the positions of a progression along `axis`.
    pub(super) fn from_progression(axis: usize, progression: Progression) -> Result<Self> {
        let mut coordinates = try_with_capacity(progression.count)?;
        let mut output_offsets = try_with_capacity(progression.count)?;
        coordinates.extend((0..progression.count).map(|index| progression.at(index)));
        output_offsets.extend((0..progression.count).map(|index| index * progression.aim));
        Ok(Self {
            axes: vec![axis],
            coordinates,
            aims: output_offsets,
        })
    }

    fn len(&self) -> usize {
        self.aims.len()
    }

    /// The coordinates of the `index`th element.
    fn point(&self, index: usize) -> &[u64] {
        let rank = self.axes.len();
        &self.coordinates[index * rank..][..rank]
    }

    /// The column that holds the coordinates along `axis`, which must be one of its axes.
    pub(super) fn column(&self, axis: usize) -> usize {
        let column = self.axes.iter().position(|&candidate| candidate == axis);
        column.expect("the points were found by this axis")
    }

    /// The same elements on other axes. `convert` appends the new coordinates of each.
    pub(super) fn map(
        self,
        axes: Vec<usize>,
        convert: &mut dyn FnMut(&[u64], &mut Vec<u64>),
    ) -> Result<Self> {
        let mut coordinates = try_with_capacity(self.len() as u64 * axes.len() as u64)?;
        for index in 0..self.len() {
            convert(self.point(index), &mut coordinates);
        }
        Ok(Self {
            axes,
            coordinates,
            aims: self.aims,
        })
    }

    /// Replaces `axis` with `new_axes`. `convert` is given each coordinate along the old axis, and
    /// appends those along the new ones.
    pub(super) fn replace_axis(
        self,
        axis: usize,
        new_axes: &[usize],
        convert: &mut dyn FnMut(u64, &mut Vec<u64>),
    ) -> Result<Self> {
        let column = self.column(axis);
        let axes = [&self.axes[..column], new_axes, &self.axes[column + 1..]].concat();
        self.map(axes, &mut |point, out| {
            out.extend(&point[..column]);
            convert(point[column], out);
            out.extend(&point[column + 1..]);
        })
    }

    /// Every combination of one of these elements with one of `inner`, in C order.
    pub(super) fn product(&self, inner: &Self) -> Result<Self> {
        let axes = [&self.axes[..], &inner.axes].concat();
        let count = self.len() as u64 * inner.len() as u64;
        let mut coordinates = try_with_capacity(count * axes.len() as u64)?;
        let mut output_offsets = try_with_capacity(count)?;
        for (outer_index, outer_offset) in self.aims.iter().enumerate() {
            let outer_point = self.point(outer_index);
            for (inner_index, inner_offset) in inner.aims.iter().enumerate() {
                coordinates.extend(outer_point.iter().chain(inner.point(inner_index)));
                output_offsets.push(outer_offset + inner_offset);
            }
        }
        Ok(Self {
            axes,
            coordinates,
            aims: output_offsets,
        })
    }

    /// Sorts the elements into `group_count` groups by their coordinates along `axis`. A group that
    /// gets no element is `None`.
    pub(super) fn partition(
        &self,
        axis: usize,
        group_count: usize,
        locate: &dyn Fn(u64) -> GroupPosition,
    ) -> Vec<Option<Self>> {
        let column = self.column(axis);
        let mut groups = Vec::new();
        groups.resize_with(group_count, || None);
        for (index, &output_offset) in self.aims.iter().enumerate() {
            let point = self.point(index);
            let GroupPosition { group, position } = locate(point[column]);
            let group = groups[group].get_or_insert_with(|| Self {
                axes: self.axes.clone(),
                coordinates: Vec::new(),
                aims: Vec::new(),
            });
            let row_start = group.coordinates.len();
            group.coordinates.extend(point.iter().copied());
            group.coordinates[row_start + column] = position;
            group.aims.push(output_offset);
        }
        groups
    }
}

/// Where [`Points::partition`] puts an element.
pub(super) struct GroupPosition {
    pub group: usize,
    /// The coordinate that the element has there.
    pub position: u64,
}
