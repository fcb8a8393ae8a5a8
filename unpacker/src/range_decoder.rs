//! LZMA's range decoder, which turns the input into bits, given how likely each is to be 0.

/// How likely a bit is to be 0, out of [`CERTAIN`]. It adapts to each bit that is decoded with it.
pub type Probability = u16;

const PROBABILITY_BITS: u32 = 11;
const CERTAIN: Probability = 1 << PROBABILITY_BITS;
/// What every probability starts as.
pub const EVEN: Probability = CERTAIN / 2;
/// Each bit moves its probability by 1/32 of the way towards itself.
const ADAPTATION_SHIFT: u32 = 5;
/// Below this, the range takes in another byte.
const LEAST_RANGE: u32 = 1 << 24;
/// A zero, and then the first code.
const START_BYTES: usize = 5;

pub struct RangeDecoder<'a> {
    input: core::slice::Iter<'a, u8>,
    range: u32,
    code: u32,
}

impl<'a> RangeDecoder<'a> {
    pub fn new(input: &'a [u8]) -> Self {
        let mut decoder = Self {
            input: input.iter(),
            range: u32::MAX,
            code: 0,
        };
        for _ in 0..START_BYTES {
            decoder.take_byte();
        }
        decoder
    }

    #[inline(always)]
    fn take_byte(&mut self) {
        let byte = *self.input.next().unwrap();
        self.code = (self.code << 8) | u32::from(byte);
    }

    #[inline(always)]
    fn normalize(&mut self) {
        if self.range < LEAST_RANGE {
            self.range <<= 8;
            self.take_byte();
        }
    }

    #[inline(always)]
    pub fn bit(&mut self, probability: &mut Probability) -> bool {
        self.normalize();
        let bound = (self.range >> PROBABILITY_BITS) * u32::from(*probability);
        let is_set = self.code >= bound;
        if is_set {
            self.code -= bound;
            self.range -= bound;
            *probability -= *probability >> ADAPTATION_SHIFT;
        } else {
            self.range = bound;
            *probability += (CERTAIN - *probability) >> ADAPTATION_SHIFT;
        }
        is_set
    }

    /// A number of `count` bits that are as likely to be 0 as 1, the highest first.
    #[inline(always)]
    pub fn direct_bits(&mut self, count: usize) -> usize {
        let mut number = 0;
        for _ in 0..count {
            self.normalize();
            self.range >>= 1;
            let is_set = self.code >= self.range;
            if is_set {
                self.code -= self.range;
            }
            number = (number << 1) | usize::from(is_set);
        }
        number
    }

    /// A number below `N`, the highest bit first. The bits so far choose the next one's
    /// probability: the tree's root is at 1, and the children of `n` are at `2n` and `2n + 1`.
    #[inline(always)]
    pub fn tree<const N: usize>(&mut self, tree: &mut [Probability; N]) -> usize {
        let mut node = 1;
        while node < N {
            node = (node << 1) | usize::from(self.bit(&mut tree[node]));
        }
        node - N
    }

    /// Like [`tree`](Self::tree), for a number of `count` bits whose lowest comes first.
    #[inline(always)]
    pub fn reverse_tree(&mut self, tree: &mut [Probability], count: usize) -> usize {
        let mut node = 1;
        let mut number = 0;
        for place in 0..count {
            let bit = usize::from(self.bit(&mut tree[node]));
            node = (node << 1) | bit;
            number |= bit << place;
        }
        number
    }
}
