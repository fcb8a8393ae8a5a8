//! Localities along an axis of a reshaped view.
//!
//! The input's axes of one segment are first taken as a single flat axis. The locality along that
//! is then divided by the stride of the view's axis. For example, if 24 elements in chunks of 8 are
//! reshaped to 6 by 4, the flat band `8..16` becomes the band `2..4` of rows.

use super::{Locality, mix};
use crate::index::permute;
use crate::prelude::*;
use crate::view::View;
use crate::view::reshape::{Segment, push_coordinates, segments};
use core::ops::Range;

/// How often the band of a reshaped axis is widened before it is taken as it is.
const MAX_BAND_WIDENINGS: usize = 1000;

/// The flat position of `point` within `axes` of `shape`, in C order.
fn flat_position(point: &[u64], shape: &[u64], axes: &[usize]) -> u64 {
    axes.iter()
        .fold(0, |flat, &axis| flat * shape[axis] + point[axis])
}

/// Sets the coordinates of `point` along `axes` of `shape` to those of a flat position.
fn set_flat_position(point: &mut [u64], shape: &[u64], axes: &[usize], flat: u64) {
    let mut coordinates = Vec::new();
    push_coordinates(flat, &permute(shape, axes), &mut coordinates);
    for (&axis, coordinate) in axes.iter().zip(coordinates) {
        point[axis] = coordinate;
    }
}

/// The locality along an axis of `input` when that is reshaped to `shape`.
pub(super) fn reshaped_locality(
    input: &View,
    shape: &[u64],
    point: &[u64],
    axis: usize,
) -> Locality {
    let mut input_point = vec![0; input.shape.len()];
    let mut segment_of_axis = None;
    for segment in segments(shape, &input.shape) {
        let flat = flat_position(point, shape, &segment.view_axes);
        set_flat_position(&mut input_point, &input.shape, &segment.input_axes, flat);
        if segment.view_axes.contains(&axis) {
            segment_of_axis = Some(segment);
        }
    }
    let Some(Segment {
        view_axes,
        input_axes,
    }) = segment_of_axis
    else {
        return Locality::of_whole_axis(1);
    };

    let place = view_axes.partition_point(|&other| other < axis);
    let outer_axes = &view_axes[..place];
    let inner_axes = &view_axes[place + 1..];
    let stride: u64 = inner_axes.iter().map(|&axis| shape[axis]).product();
    let row_size = shape[axis] * stride;
    let row_start = flat_position(point, shape, outer_axes) * row_size;
    let row = FlatRow {
        positions: row_start..row_start + row_size,
        stride,
    };
    row.locality(point[axis], &mut |flat| {
        set_flat_position(&mut input_point, &input.shape, &input_axes, flat);
        flat_locality(input, &input_point, &input_axes)
    })
}

/// One line along an axis of a reshaped view, in the flat positions of that axis's segment.
struct FlatRow {
    positions: Range<u64>,
    /// How many flat positions there are to each position along the axis.
    stride: u64,
}

impl FlatRow {
    /// The flat position at which a position along the axis starts.
    fn flat(&self, position: u64) -> u64 {
        self.positions.start + position * self.stride
    }

    /// How far into the row a flat position is, or the nearer end of the row if it is outside.
    fn offset(&self, flat: u64) -> u64 {
        flat.clamp(self.positions.start, self.positions.end) - self.positions.start
    }

    /// The locality of a position along the axis. `locality_at` gives that of a flat position.
    fn locality(&self, position: u64, locality_at: &mut dyn FnMut(u64) -> Locality) -> Locality {
        let Range { start, end } = self.positions;
        // Rows that share chunks are not cut alike, so they are not cut at all.
        if locality_at(start).band.start < start || locality_at(end - 1).band.end > end {
            return Locality::of_whole_axis((end - start) / self.stride);
        }

        // Each range becomes the positions that lie wholly within it, and at least `position`.
        let mut locality = locality_at(self.flat(position)).map_ranges(&|flat| {
            let first = self.offset(flat.start).div_ceil(self.stride);
            let end = self.offset(flat.end) / self.stride;
            first.min(position)..end.max(position + 1)
        });

        // The band grows until neither of its ends cuts through a flat band.
        for _ in 0..MAX_BAND_WIDENINGS {
            let flat_start = locality_at(self.flat(locality.band.start)).band.start;
            let flat_end = locality_at(self.flat(locality.band.end) - 1).band.end;
            let band =
                self.offset(flat_start) / self.stride..self.offset(flat_end).div_ceil(self.stride);
            if band == locality.band {
                break;
            }
            locality.band = band;
        }
        locality.region.start = locality.region.start.min(locality.band.start);
        locality.region.end = locality.region.end.max(locality.band.end);
        locality
    }
}

/// The locality of `point` along `axes` taken as one, in C order.
fn flat_locality(view: &View, point: &[u64], axes: &[usize]) -> Locality {
    // From the last axis on, `inner` is the locality along the axes so far, which hold
    // `inner_size` elements.
    let mut inner = Locality::of_whole_axis(1);
    let mut inner_size = 1;
    for &axis in axes.iter().rev() {
        let outer = view.locality(point, axis);
        let row_start = point[axis] * inner_size;
        let whole_rows = |rows: &Range<u64>| rows.start * inner_size..rows.end * inner_size;
        let within_row = |range: &Range<u64>| row_start + range.start..row_start + range.end;
        // A run goes on into the next row only if it fills this one. A band takes in whole rows as
        // soon as they share chunks.
        let run_fills_row = inner.run == (0..inner_size);
        let rows_share_chunks = outer.band.end - outer.band.start > 1;
        inner = Locality {
            chunk_id: mix(inner.chunk_id, outer.chunk_id),
            run: if run_fills_row {
                whole_rows(&outer.run)
            } else {
                within_row(&inner.run)
            },
            band: if rows_share_chunks {
                whole_rows(&outer.band)
            } else {
                within_row(&inner.band)
            },
            region: whole_rows(&outer.region),
        };
        inner_size *= view.shape[axis];
    }
    inner
}
