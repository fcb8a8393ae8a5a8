//! Decodes the `.lzma` streams that scripts/embed.mjs writes, and panics on any other.
//!
//! - Specification: `DOC/lzma-specification.txt` in the LZMA SDK
//!
//! A stream is a sequence of *literals*, which are single bytes, and *matches*, which repeat
//! earlier output. The whole output is at hand, so there is no window to keep.

use crate::range_decoder::{EVEN, Probability, RangeDecoder};

/// The settings, the size of the window and the length of the output.
const HEADER_BYTES: usize = 13;
/// The header's first byte for LZMA's default settings: `lc = 3`, `lp = 0` and `pb = 2`.
const DEFAULT_SETTINGS: u8 = 0x5d;
/// So many of the previous byte's high bits choose the probabilities of a literal (`lc`).
const LITERAL_CONTEXT_BITS: usize = 3;
/// Some probabilities depend on the position in the output, modulo this (`1 << pb`).
const ALIGNMENTS: usize = 4;
const SHORTEST_MATCH: usize = 2;

/// What the last few items were, by the specification's numbers.
#[derive(Clone, Copy)]
struct State(usize);

impl State {
    const COUNT: usize = 12;

    fn follows_literal(self) -> bool {
        self.0 < 7
    }

    fn after_literal(self) -> Self {
        match self.0 {
            0..4 => Self(0),
            4..10 => Self(self.0 - 3),
            _ => Self(self.0 - 6),
        }
    }

    fn after_new_distance(self) -> Self {
        Self(if self.follows_literal() { 7 } else { 10 })
    }

    fn after_recent_distance(self) -> Self {
        Self(if self.follows_literal() { 8 } else { 11 })
    }

    fn after_single_byte_match(self) -> Self {
        Self(if self.follows_literal() { 9 } else { 11 })
    }
}

/// The probabilities of a literal's bits.
#[derive(Clone, Copy)]
struct Literals {
    plain: [Probability; 256],
    /// For as long as the bits agree with those of an expected byte, by its next bit.
    agreeing: [[Probability; 256]; 2],
}

impl Literals {
    const NEW: Self = Self {
        plain: [EVEN; 256],
        agreeing: [[EVEN; 256]; 2],
    };

    /// After a match, `expected` is the byte with which that match would have gone on.
    #[inline(always)]
    fn decode(&mut self, decoder: &mut RangeDecoder, expected: Option<u8>) -> u8 {
        let mut node = 1;
        if let Some(mut expected) = expected {
            while node < 256 {
                let expected_bit = usize::from(expected >> 7);
                expected <<= 1;
                let bit = usize::from(decoder.bit(&mut self.agreeing[expected_bit][node]));
                node = (node << 1) | bit;
                if bit != expected_bit {
                    break;
                }
            }
        }
        while node < 256 {
            node = (node << 1) | usize::from(decoder.bit(&mut self.plain[node]));
        }
        node as u8
    }
}

/// The probabilities of a match's length.
struct Lengths {
    is_beyond_short: Probability,
    is_long: Probability,
    short: [[Probability; 8]; ALIGNMENTS],
    medium: [[Probability; 8]; ALIGNMENTS],
    long: [Probability; 256],
}

impl Lengths {
    const NEW: Self = Self {
        is_beyond_short: EVEN,
        is_long: EVEN,
        short: [[EVEN; 8]; ALIGNMENTS],
        medium: [[EVEN; 8]; ALIGNMENTS],
        long: [EVEN; 256],
    };

    #[inline(always)]
    fn decode(&mut self, decoder: &mut RangeDecoder, alignment: usize) -> usize {
        if !decoder.bit(&mut self.is_beyond_short) {
            SHORTEST_MATCH + decoder.tree(&mut self.short[alignment])
        } else if !decoder.bit(&mut self.is_long) {
            SHORTEST_MATCH + 8 + decoder.tree(&mut self.medium[alignment])
        } else {
            SHORTEST_MATCH + 16 + decoder.tree(&mut self.long)
        }
    }
}

/// The probabilities of a match's distance. Its *slot* gives its two highest bits, and how many
/// bits follow them.
struct Distances {
    /// By the length of the match.
    slots: [[Probability; 64]; 4],
    /// The low bits of a near distance, by its slot.
    near: [[Probability; 32]; Self::FIRST_FAR_SLOT],
    /// The lowest bits of a far distance. Those above them are stored directly.
    far: [Probability; 1 << Self::FAR_TREE_BITS],
}

impl Distances {
    const FIRST_SLOT_WITH_LOW_BITS: usize = 4;
    const FIRST_FAR_SLOT: usize = 14;
    const FAR_TREE_BITS: usize = 4;
    const NEW: Self = Self {
        slots: [[EVEN; 64]; 4],
        near: [[EVEN; 32]; Self::FIRST_FAR_SLOT],
        far: [EVEN; 1 << Self::FAR_TREE_BITS],
    };

    /// How far back a match of this length starts. The previous byte is at 1.
    #[inline(always)]
    fn decode(&mut self, decoder: &mut RangeDecoder, length: usize) -> usize {
        let slot = decoder.tree(&mut self.slots[(length - SHORTEST_MATCH).min(3)]);
        if slot < Self::FIRST_SLOT_WITH_LOW_BITS {
            return 1 + slot;
        }
        let low_bit_count = slot / 2 - 1;
        let high_bits = (2 + slot % 2) << low_bit_count;
        if slot < Self::FIRST_FAR_SLOT {
            return 1 + high_bits + decoder.reverse_tree(&mut self.near[slot], low_bit_count);
        }
        let direct = decoder.direct_bits(low_bit_count - Self::FAR_TREE_BITS);
        let lowest = decoder.reverse_tree(&mut self.far, Self::FAR_TREE_BITS);
        1 + high_bits + (direct << Self::FAR_TREE_BITS) + lowest
    }
}

/// The probabilities of which kind of item comes next. There is one set for each state.
#[derive(Clone, Copy)]
struct Choices {
    is_match: [Probability; ALIGNMENTS],
    has_recent_distance: Probability,
    /// Whether that distance is older than the latest, the second latest and the third latest.
    is_older: [Probability; 3],
    is_several_bytes: [Probability; ALIGNMENTS],
}

impl Choices {
    const NEW: Self = Self {
        is_match: [EVEN; ALIGNMENTS],
        has_recent_distance: EVEN,
        is_older: [EVEN; 3],
        is_several_bytes: [EVEN; ALIGNMENTS],
    };
}

/// Fills `output`, whose length the caller has taken from the header of `input`.
pub fn decode(input: &[u8], output: &mut [u8]) {
    assert!(input[0] == DEFAULT_SETTINGS);
    let decoder = &mut RangeDecoder::new(&input[HEADER_BYTES..]);
    let mut choices_by_state = [Choices::NEW; State::COUNT];
    let mut literals = [Literals::NEW; 1 << LITERAL_CONTEXT_BITS];
    let mut lengths_at_new_distance = Lengths::NEW;
    let mut lengths_at_recent_distance = Lengths::NEW;
    let mut distances = Distances::NEW;

    let mut state = State(0);
    // The distances of the last matches, the latest first.
    let mut recent = [1; 4];
    let mut position = 0;
    while position < output.len() {
        let choices = &mut choices_by_state[state.0];
        let alignment = position % ALIGNMENTS;
        if !decoder.bit(&mut choices.is_match[alignment]) {
            let previous = output[..position].last().copied().unwrap_or(0);
            let context = usize::from(previous) >> (8 - LITERAL_CONTEXT_BITS);
            let expected = (!state.follows_literal()).then(|| output[position - recent[0]]);
            output[position] = literals[context].decode(decoder, expected);
            position += 1;
            state = state.after_literal();
            continue;
        }

        let length;
        if decoder.bit(&mut choices.has_recent_distance) {
            let mut age = 0;
            while age < choices.is_older.len() && decoder.bit(&mut choices.is_older[age]) {
                age += 1;
                // This keeps the distance of that age in front, and the others in their order.
                recent.swap(0, age);
            }
            if age == 0 && !decoder.bit(&mut choices.is_several_bytes[alignment]) {
                length = 1;
                state = state.after_single_byte_match();
            } else {
                length = lengths_at_recent_distance.decode(decoder, alignment);
                state = state.after_recent_distance();
            }
        } else {
            length = lengths_at_new_distance.decode(decoder, alignment);
            let distance = distances.decode(decoder, length);
            recent = [distance, recent[0], recent[1], recent[2]];
            state = state.after_new_distance();
        }
        // A match may overlap its own output, so it is copied a byte at a time.
        for _ in 0..length {
            output[position] = output[position - recent[0]];
            position += 1;
        }
    }
}
