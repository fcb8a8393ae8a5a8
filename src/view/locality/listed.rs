//! Localities along a list of points, which may come back to a chunk that it has left.
//!
//! A band of the list ends where none of the input's bands that it has met comes up again. So
//! points in the bands `a b a c c` make the bands `a b a` and `c c`.

use super::{Locality, mix};
use crate::index::sort::last_with_same_key;
use crate::prelude::*;
use crate::view::{Listed, View};
use core::ops::Range;

/// Neighbours in a list that lie in the same chunks.
struct ListedRun {
    chunk_id: u64,
    positions: Range<u64>,
    /// The [`BandVisit`] in which it starts.
    visit: usize,
}

/// Neighbours in a list that lie in the same band of the input.
struct BandVisit {
    /// A hash that stands for the band.
    band_id: u64,
    /// The position in the list just after the last of them.
    end: u64,
}

/// How a list of points passes through the chunks and bands of the input.
#[derive(Default)]
struct ListSurvey {
    runs: Vec<ListedRun>,
    visits: Vec<BandVisit>,
    /// Whether the input has more than one region along the axes of the points.
    has_several_regions: bool,
}

impl ListSurvey {
    /// Follows the list through `input`. The points span the input's axes from `first_axis` on, and
    /// `point` gives the coordinates along the other axes.
    fn new(listed: &Listed, input: &View, mut point: Vec<u64>, first_axis: usize) -> Self {
        let mut survey = Self::default();
        // The last locality along each axis is kept for as long as the points stay in its run.
        let mut cache: Vec<Option<Locality>> = vec![None; listed.rank];
        for (position, coordinates) in (0..).zip(listed.coordinates.chunks(listed.rank)) {
            point[first_axis..][..listed.rank].copy_from_slice(coordinates);
            let mut chunk_id = 0;
            let mut band_id = 0;
            for (axis, cached) in (first_axis..).zip(&mut cache) {
                cached.take_if(|locality| !locality.run.contains(&point[axis]));
                let locality = cached.get_or_insert_with(|| input.locality(&point, axis));
                chunk_id = mix(chunk_id, locality.chunk_id);
                band_id = mix(band_id, locality.band.start);
                survey.has_several_regions |= locality.region != (0..input.shape[axis]);
            }
            survey.add(position, chunk_id, band_id);
        }
        survey
    }

    /// Adds the next point of the list.
    fn add(&mut self, position: u64, chunk_id: u64, band_id: u64) {
        let end = position + 1;
        match self.visits.last_mut() {
            Some(visit) if visit.band_id == band_id => visit.end = end,
            _ => self.visits.push(BandVisit { band_id, end }),
        }
        match self.runs.last_mut() {
            Some(run) if run.chunk_id == chunk_id => run.positions.end = end,
            _ => self.runs.push(ListedRun {
                chunk_id,
                positions: position..end,
                visit: self.visits.len() - 1,
            }),
        }
    }
}

/// One locality for each run of a list. The arguments are those of [`ListSurvey::new`].
pub(super) fn listed_localities(
    listed: &Listed,
    input: &View,
    point: Vec<u64>,
    first_axis: usize,
) -> Vec<Locality> {
    let point_count = (listed.coordinates.len() / listed.rank) as u64;
    let survey = ListSurvey::new(listed, input, point, first_axis);
    let ListSurvey { runs, visits, .. } = &survey;
    let last_visits = last_with_same_key(visits.len(), &|visit| visits[visit].band_id);

    let mut localities = Vec::with_capacity(runs.len());
    let mut band_end = 0;
    for (index, run) in runs.iter().enumerate() {
        band_end = band_end.max(visits[last_visits[run.visit]].end);
        if run.positions.end < band_end {
            continue;
        }
        let band_runs = &runs[localities.len()..=index];
        let band = band_runs[0].positions.start..run.positions.end;
        let region = if survey.has_several_regions {
            band.clone()
        } else {
            0..point_count
        };
        for run in band_runs {
            localities.push(Locality {
                chunk_id: run.chunk_id,
                run: run.positions.clone(),
                band: band.clone(),
                region: region.clone(),
            });
        }
    }
    localities
}
