//! Seeded random views, each with a naive model that lists what every element of it is.

use crate::random;
use std::ops::Range;
use zarr_wasm::view::{Choice, Grain, Op, View};

/// The id that every spread gives to the positions that it leaves empty.
pub const FILLER: u64 = u64::MAX;

/// One element of a view: the array that it comes from, and its coordinates there.
#[derive(Debug, Clone, PartialEq)]
pub struct Element {
    pub array: u64,
    pub point: Vec<u64>,
}

impl Element {
    pub const FILLER: Self = Self {
        array: FILLER,
        point: Vec::new(),
    };
}

/// A view, and its elements in C order.
pub struct Modelled {
    pub view: View,
    pub elements: Vec<Element>,
}

/// Every point of a box, in C order.
pub fn points_in(bounds: &[Range<u64>]) -> Vec<Vec<u64>> {
    let mut points = vec![Vec::new()];
    for range in bounds {
        points = points
            .iter()
            .flat_map(|outer| range.clone().map(move |last| [outer, &[last][..]].concat()))
            .collect();
    }
    points
}

/// Every point of a shape, in C order.
pub fn points_of(shape: &[u64]) -> Vec<Vec<u64>> {
    points_in(&shape.iter().map(|&length| 0..length).collect::<Vec<_>>())
}

/// The position of `point` among the points of `shape`, in C order.
pub fn flat_index(point: &[u64], shape: &[u64]) -> usize {
    let mut flat = 0;
    for (&coordinate, &length) in point.iter().zip(shape) {
        assert!(coordinate < length, "{point:?} is outside {shape:?}");
        flat = flat * length + coordinate;
    }
    flat as usize
}

impl Modelled {
    pub fn array(id: u64, shape: &[u64], chunks: &[u64]) -> Self {
        let elements = points_of(shape)
            .into_iter()
            .map(|point| Element { array: id, point })
            .collect();
        let chunks = chunks.to_vec();
        Self::new(shape.to_vec(), Op::Array { id, chunks }, elements)
    }

    fn new(shape: Vec<u64>, op: Op, elements: Vec<Element>) -> Self {
        let view = View { shape, op };
        Self { view, elements }
    }

    pub fn element(&self, point: &[u64]) -> Element {
        self.elements[flat_index(point, &self.view.shape)].clone()
    }

    /// Takes `count` positions of each axis, given as `(start, step, count)`.
    pub fn sliced(self, slices: &[(u64, i64, u64)]) -> Self {
        let picks = slices
            .iter()
            .map(|&(start, step, count)| Pick::range(start, step, count));
        self.selected(picks.collect())
    }

    pub fn selected(self, picks: Vec<Pick>) -> Self {
        let counts: Vec<u64> = picks.iter().map(|pick| pick.points.len() as u64).collect();
        let mut elements = Vec::new();
        for positions in points_of(&counts) {
            let mut point = Vec::new();
            for (pick, position) in picks.iter().zip(positions) {
                point.extend(&pick.points[position as usize]);
            }
            elements.push(self.element(&point));
        }
        let shape = picks
            .iter()
            .filter(|pick| !matches!(pick.choice, Choice::Index(_)))
            .map(|pick| pick.points.len() as u64)
            .collect();
        let choices = picks.into_iter().map(|pick| pick.choice).collect();
        Self::new(shape, Op::Select(Box::new(self.view), choices), elements)
    }

    pub fn transposed(self, order: &[usize]) -> Self {
        let shape: Vec<u64> = order.iter().map(|&axis| self.view.shape[axis]).collect();
        let mut elements = Vec::new();
        for point in points_of(&shape) {
            let mut input_point = point.clone();
            for (&axis, coordinate) in order.iter().zip(point) {
                input_point[axis] = coordinate;
            }
            elements.push(self.element(&input_point));
        }
        let op = Op::Transpose(Box::new(self.view), order.to_vec());
        Self::new(shape, op, elements)
    }

    pub fn reshaped(self, shape: &[u64]) -> Self {
        let op = Op::Reshape(Box::new(self.view));
        Self::new(shape.to_vec(), op, self.elements)
    }

    pub fn concatenated(parts: Vec<Self>, axis: usize) -> Self {
        let mut shape = parts[0].view.shape.clone();
        shape[axis] = parts.iter().map(|part| part.view.shape[axis]).sum();
        let mut elements = Vec::new();
        for mut point in points_of(&shape) {
            let mut part = 0;
            while point[axis] >= parts[part].view.shape[axis] {
                point[axis] -= parts[part].view.shape[axis];
                part += 1;
            }
            elements.push(parts[part].element(&point));
        }
        let parts = parts.into_iter().map(|part| part.view).collect();
        Self::new(shape, Op::Concat { parts, axis }, elements)
    }

    pub fn tiled(self, axis: usize, tiling: Grain) -> Self {
        let merged = axis..axis + tiling.lengths.len();
        // The sort is stable, so the points of one tile stay in C order.
        let mut order = points_of(&self.view.shape[merged.clone()]);
        order.sort_by_cached_key(|point| {
            (0..point.len())
                .map(|axis| (point[axis] + tiling.phase[axis]) / tiling.lengths[axis])
                .collect::<Vec<_>>()
        });
        let mut shape = self.view.shape.clone();
        shape.splice(merged, [order.len() as u64]);
        let mut elements = Vec::new();
        for mut point in points_of(&shape) {
            point.splice(axis..=axis, order[point[axis] as usize].clone());
            elements.push(self.element(&point));
        }
        let of = Box::new(self.view);
        Self::new(shape, Op::Tiled { of, axis, tiling }, elements)
    }

    /// Moves position `n` of `axis` to `destinations[n]`, on an axis of `length`.
    pub fn spread(self, axis: usize, destinations: &[u64], length: u64) -> Self {
        let mut shape = self.view.shape.clone();
        shape[axis] = length;
        let mut elements = Vec::new();
        for mut point in points_of(&shape) {
            match destinations.iter().position(|&place| place == point[axis]) {
                Some(position) => {
                    point[axis] = position as u64;
                    elements.push(self.element(&point));
                }
                None => elements.push(Element::FILLER),
            }
        }
        let mut places: Vec<(u64, u64)> = destinations.iter().copied().zip(0..).collect();
        places.sort();
        let op = Op::Spread {
            of: Box::new(self.view),
            axis,
            places,
            filler: FILLER,
        };
        Self::new(shape, op, elements)
    }
}

/// A choice, and the points that it stands for.
pub struct Pick {
    choice: Choice,
    points: Vec<Vec<u64>>,
}

impl Pick {
    pub fn index(index: u64) -> Self {
        Self {
            choice: Choice::Index(index),
            points: vec![vec![index]],
        }
    }

    pub fn range(start: u64, step: i64, count: u64) -> Self {
        let positions = (0..count as i64).map(|index| start as i64 + index * step);
        Self {
            choice: Choice::Range { start, step },
            points: positions.map(|position| vec![position as u64]).collect(),
        }
    }

    pub fn points(points: Vec<Vec<u64>>) -> Self {
        Self {
            choice: Choice::points(points[0].len(), points.concat()),
            points,
        }
    }
}

/// An array under one to four random operations.
pub fn random_view(seed: u64) -> Modelled {
    let mut generator = Generator {
        next: Box::new(random(seed)),
        array_count: 0,
    };
    let shape = generator.shape();
    let mut modelled = generator.array(&shape);
    for _ in 0..=generator.below(4) {
        modelled = generator.operation(modelled);
    }
    modelled
}

struct Generator {
    next: Box<dyn FnMut(u64) -> u64>,
    array_count: u64,
}

impl Generator {
    fn below(&mut self, bound: u64) -> u64 {
        (self.next)(bound)
    }

    fn axis(&mut self, rank: usize) -> usize {
        self.below(rank as u64) as usize
    }

    fn shuffled(&mut self, count: u64) -> Vec<u64> {
        let mut numbers: Vec<u64> = (0..count).collect();
        for last in 1..numbers.len() {
            numbers.swap(last, self.axis(last + 1));
        }
        numbers
    }

    /// Some shapes have long rows, since only those stay evenly spaced through a reshape.
    fn shape(&mut self) -> Vec<u64> {
        if self.below(5) == 0 {
            let row_length = 128 + 32 * self.below(8);
            return vec![1 + self.below(3), 1 + self.below(3), row_length];
        }
        (0..=self.below(4)).map(|_| 1 + self.below(6)).collect()
    }

    fn chunks(&mut self, shape: &[u64]) -> Vec<u64> {
        shape
            .iter()
            .map(|&length| 1 + self.below(length + 1))
            .collect()
    }

    fn array(&mut self, shape: &[u64]) -> Modelled {
        self.array_count += 1;
        Modelled::array(self.array_count, shape, &self.chunks(shape))
    }

    fn operation(&mut self, input: Modelled) -> Modelled {
        let rank = input.view.shape.len();
        if rank == 0 {
            return self.reshape(input);
        }
        match self.below(9) {
            0..3 => self.select(input),
            3..5 => self.reshape(input),
            5 => {
                let order = self.shuffled(rank as u64);
                input.transposed(&order.iter().map(|&axis| axis as usize).collect::<Vec<_>>())
            }
            6 => self.concat(input),
            7 => self.tile(input),
            _ => {
                let axis = self.axis(rank);
                let count = input.view.shape[axis];
                let length = count + self.below(4);
                let destinations = self.shuffled(length);
                input.spread(axis, &destinations[..count as usize], length)
            }
        }
    }

    fn select(&mut self, input: Modelled) -> Modelled {
        let mut picks = Vec::new();
        let mut remaining = &input.view.shape[..];
        while !remaining.is_empty() {
            let pick = self.pick(remaining);
            remaining = &remaining[pick.points[0].len()..];
            picks.push(pick);
        }
        input.selected(picks)
    }

    /// A choice from the first axis of `shape`, or from the first few.
    fn pick(&mut self, shape: &[u64]) -> Pick {
        let length = shape[0];
        match self.below(12) {
            0 => Pick::index(self.below(length)),
            1 => Pick::range(self.below(length), 0, 1 + self.below(3)),
            2..4 => {
                let spanned = &shape[..=self.axis(shape.len())];
                let count = 1 + self.below(8);
                let mut point = || spanned.iter().map(|&length| self.below(length)).collect();
                Pick::points((0..count).map(|_| point()).collect())
            }
            4..7 => Pick::range(0, 1, length),
            kind => {
                let step = 1 + self.below(3);
                let skipped = self.below(length.div_ceil(3));
                let count = (length - skipped).div_ceil(step);
                if kind < 10 {
                    Pick::range(skipped, step as i64, count)
                } else {
                    Pick::range(length - 1 - skipped, -(step as i64), count)
                }
            }
        }
    }

    fn reshape(&mut self, input: Modelled) -> Modelled {
        let mut remaining = input.elements.len() as u64;
        let mut shape = Vec::new();
        for _ in 0..self.below(4) {
            let divisors: Vec<u64> = (1..=remaining)
                .filter(|&divisor| remaining.is_multiple_of(divisor))
                .collect();
            let length = divisors[self.axis(divisors.len())];
            shape.push(length);
            remaining /= length;
        }
        shape.push(remaining);
        input.reshaped(&shape)
    }

    /// Joins `input` to other arrays, of which some are empty.
    fn concat(&mut self, input: Modelled) -> Modelled {
        let mut shape = input.view.shape.clone();
        let axis = self.axis(shape.len());
        let length = shape[axis];
        let mut parts = vec![input];
        for _ in 0..=self.below(2) {
            shape[axis] = self.below(length + 1);
            let place = self.axis(parts.len() + 1);
            parts.insert(place, self.array(&shape));
        }
        Modelled::concatenated(parts, axis)
    }

    fn tile(&mut self, input: Modelled) -> Modelled {
        let axis = self.axis(input.view.shape.len());
        let later_axes = &input.view.shape[axis..];
        let merged = &later_axes[..=self.axis(later_axes.len())];
        let lengths = self.chunks(merged);
        let phase = lengths.iter().map(|&length| self.below(length)).collect();
        input.tiled(axis, Grain { lengths, phase })
    }
}
