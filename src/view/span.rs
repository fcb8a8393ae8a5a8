//! How the chunks beneath a view fall along one of its axes.
//!
//! This only decides the order of reading. Where chunks do not fall on a grid it is approximate, and a
//! chunk may be read again.

use super::reshape::{push, segments};
use super::{Choice, Listed, Op, Progression, View, kept, part_at, starts, tiled};
use crate::index::{permute, product, strides, unpermute};
use crate::prelude::*;
use alloc::collections::BTreeMap;
use core::ops::Range;

/// Three ranges around one position, each inside the next.
#[derive(Clone)]
pub(super) struct Span {
    /// The same for all positions that lie in the same chunks.
    pub id: u64,
    /// Neighbours that lie in the same chunks.
    pub run: Range<u64>,
    /// The least range that shares no chunk with positions outside it.
    pub band: Range<u64>,
    /// The positions that come from the same part of a concatenation.
    pub region: Range<u64>,
}

fn mix(id: u64, more: u64) -> u64 {
    (id ^ more)
        .wrapping_mul(0x9e37_79b9_7f4a_7c15)
        .rotate_left(29)
}

impl Span {
    fn cell(cell: Range<u64>, length: u64) -> Self {
        Self {
            id: cell.start,
            run: cell.clone(),
            band: cell,
            region: 0..length,
        }
    }

    fn map(self, change: impl Fn(&Range<u64>) -> Range<u64>) -> Self {
        Self {
            id: self.id,
            run: change(&self.run),
            band: change(&self.band),
            region: change(&self.region),
        }
    }
}

impl View {
    pub(super) fn span(&self, point: &[u64], axis: usize) -> Span {
        let (at, length) = (point[axis], self.shape[axis]);
        match &self.op {
            Op::Array { chunks, .. } => {
                let start = at / chunks[axis] * chunks[axis];
                Span::cell(start..(start + chunks[axis]).min(length), length)
            }
            Op::Transpose(of, order) => of.span(&unpermute(point, order), order[axis]),
            Op::Select(of, choices) => {
                let (mut beneath, mut positions) = (Vec::new(), point.iter());
                for choice in choices {
                    let position = if let Choice::Index(_) = choice {
                        None
                    } else {
                        positions.next()
                    };
                    choice.locate(position.copied().unwrap_or(0), &mut beneath);
                }
                match kept(choices).nth(axis).expect("each axis has a choice") {
                    (Choice::Points(listed), first) => {
                        let spans = listed
                            .spans
                            .get_or_init(|| listed_spans(listed, of, beneath, first));
                        spans[spans.partition_point(|span| span.run.end <= at)].clone()
                    }
                    (&Choice::Range { start, step }, first) => {
                        let walk = Progression {
                            start,
                            step,
                            count: length,
                            aim: 0,
                        };
                        of.span(&beneath, first).map(|range| walk.within(range))
                    }
                    (Choice::Index(_), _) => unreachable!("an index leaves no axis"),
                }
            }
            Op::Concat { parts, axis: along } => {
                let (starts, mut beneath) = (starts(parts, *along), point.to_vec());
                let part = part_at(&starts, point[*along]);
                beneath[*along] -= starts[part];
                let (span, shift) = (
                    parts[part].span(&beneath, axis),
                    if axis == *along { starts[part] } else { 0 },
                );
                Span {
                    id: mix(span.id, shift),
                    ..span.map(|range| range.start + shift..range.end + shift)
                }
            }
            Op::Reshape(of) => self.reshaped_span(of, point, axis),
            Op::Tiled {
                of,
                axis: along,
                tiling,
            } if axis == *along => Span::cell(
                tiled::find(at, &of.shape[axis..][..tiling.lengths.len()], tiling).positions,
                length,
            ),
            Op::Tiled {
                of,
                axis: along,
                tiling,
            } => {
                let beneath = [
                    &point[..*along],
                    &vec![0; tiling.lengths.len()],
                    &point[along + 1..],
                ]
                .concat();
                of.span(
                    &beneath,
                    if axis > *along {
                        axis + tiling.lengths.len() - 1
                    } else {
                        axis
                    },
                )
            }
            Op::Spread {
                of, axis: along, ..
            } if axis != *along && !of.shape.contains(&0) => of.span(
                &[&point[..*along], &[0], &point[along + 1..]].concat(),
                axis,
            ),
            Op::Spread { .. } => Span::cell(0..length, length),
        }
    }

    fn reshaped_span(&self, of: &View, point: &[u64], axis: usize) -> Span {
        let (length, mut beneath, mut own) = (self.shape[axis], vec![0; of.shape.len()], None);
        let flat = |axes: &[usize], upto: usize| -> u64 {
            let along = axes.iter().zip(strides(&permute(&self.shape, axes)));
            along
                .filter(|(axis, _)| **axis < upto)
                .map(|(&axis, stride)| point[axis] * stride)
                .sum()
        };
        let place = |beneath: &mut [u64], lower: &[usize], flat: u64| {
            let mut coordinates = Vec::new();
            push(flat, &permute(&of.shape, lower), &mut coordinates);
            lower
                .iter()
                .zip(coordinates)
                .for_each(|(&axis, at)| beneath[axis] = at);
        };
        for [upper, lower] in segments(&self.shape, &of.shape) {
            place(&mut beneath, &lower, flat(&upper, usize::MAX));
            if upper.contains(&axis) {
                own = Some((upper, lower));
            }
        }
        let Some((upper, lower)) = own else {
            return Span::cell(0..1, 1);
        };
        let mut span_at = |flat: u64| {
            place(&mut beneath, &lower, flat);
            flat_span(of, &beneath, &lower)
        };

        let stride: u64 = upper
            .iter()
            .filter(|&&later| later > axis)
            .map(|&later| self.shape[later])
            .product();
        let row = flat(&upper, axis)..flat(&upper, axis) + length * stride;
        // Rows that share chunks are not cut alike, so they are not cut at all.
        if span_at(row.start).band.start < row.start || span_at(row.end - 1).band.end > row.end {
            return Span::cell(0..length, length);
        }
        let inside = |range: &Range<u64>| {
            let [start, end] =
                [range.start, range.end].map(|bound| bound.clamp(row.start, row.end) - row.start);
            (start.div_ceil(stride)).min(point[axis])..(end / stride).max(point[axis] + 1)
        };
        let mut span = span_at(row.start + point[axis] * stride).map(inside);
        for _ in 0..1000 {
            let start = (span_at(row.start + span.band.start * stride)
                .band
                .start
                .max(row.start)
                - row.start)
                / stride;
            let end = (span_at(row.start + span.band.end * stride - 1)
                .band
                .end
                .min(row.end)
                - row.start)
                .div_ceil(stride);
            if core::mem::replace(&mut span.band, start..end) == (start..end) {
                break;
            }
        }
        span.region = span.region.start.min(span.band.start)..span.region.end.max(span.band.end);
        span
    }
}

/// The span along `axes` taken as one, in C order.
fn flat_span(of: &View, point: &[u64], axes: &[usize]) -> Span {
    let (mut flat, mut inner) = (Span::cell(0..1, 1), 1);
    for &axis in axes.iter().rev() {
        let (span, at) = (of.span(point, axis), point[axis]);
        let scaled = |range: &Range<u64>| range.start * inner..range.end * inner;
        let shifted = |range: &Range<u64>| at * inner + range.start..at * inner + range.end;
        flat = Span {
            id: mix(flat.id, span.id),
            run: if flat.run == (0..inner) {
                scaled(&span.run)
            } else {
                shifted(&flat.run)
            },
            band: if span.band.end - span.band.start > 1 {
                scaled(&span.band)
            } else {
                shifted(&flat.band)
            },
            region: scaled(&span.region),
        };
        inner *= of.shape[axis];
    }
    debug_assert_eq!(inner, product(&permute(&of.shape, axes)));
    flat
}

/// One span for each run of a list. `point` gives the coordinates on the other axes.
fn listed_spans(listed: &Listed, of: &View, mut point: Vec<u64>, first: usize) -> Vec<Span> {
    let count = (listed.coordinates.len() / listed.rank) as u64;
    let (mut runs, mut last_seen, mut several_regions) =
        (Vec::<(Span, u64)>::new(), BTreeMap::new(), false);
    let mut known: Vec<Option<Span>> = vec![None; listed.rank];
    for (position, coordinates) in (0..).zip(listed.coordinates.chunks(listed.rank)) {
        point[first..][..listed.rank].copy_from_slice(coordinates);
        let (mut id, mut band) = (0, 0);
        for (axis, known) in (first..).zip(&mut known) {
            known.take_if(|span| !span.run.contains(&point[axis]));
            let span = known.get_or_insert_with(|| of.span(&point, axis));
            (id, band) = (mix(id, span.id), mix(band, span.band.start));
            several_regions |= span.region != (0..of.shape[axis]);
        }
        match runs.last_mut() {
            Some((span, _)) if span.id == id => span.run.end += 1,
            _ => runs.push((
                Span {
                    id,
                    ..Span::cell(position..position + 1, count)
                },
                band,
            )),
        }
        last_seen.insert(band, position + 1);
    }
    let (mut from, mut end) = (0, 0);
    for index in 0..runs.len() {
        end = end.max(last_seen[&runs[index].1]);
        if runs[index].0.run.end >= end {
            let band = runs[from].0.run.start..runs[index].0.run.end;
            for (span, _) in &mut runs[from..=index] {
                (span.band, span.region) = (
                    band.clone(),
                    if several_regions {
                        band.clone()
                    } else {
                        0..count
                    },
                );
            }
            from = index + 1;
        }
    }
    runs.into_iter().map(|(span, _)| span).collect()
}
