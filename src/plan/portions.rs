//! Plans a shard of very many chunks a few chunks at a time.
//!
//! A projection takes a few hundred bytes, which may be far more than its chunk does. So a task for
//! a million chunks comes without its projections. It has a cursor instead, from which the caller
//! gets them in portions.

use super::tasks::{Span, cell_lengths, grid_coordinates};
use super::walk::Level;
use super::{ChunkProjection, Cover, Plan, Task};
use crate::prelude::*;

/// A position among the chunks that a plan touches in one object. A *span* is the range of a
/// [group](crate::index::Group)'s elements that lie in one object or chunk.
#[derive(Debug, Clone, PartialEq)]
pub struct ChunkCursor {
    /// Each group's span in the object.
    pub object: Vec<Span>,
    /// Each group's span in the next chunk.
    pub chunk: Vec<Span>,
}

impl Plan {
    /// Returns the next task. If that touches more than `max_chunks` chunks, it has no projections,
    /// and comes with a cursor for [`Self::next_projections`].
    pub fn next_bounded(&mut self, max_chunks: u64) -> Option<(Task, Option<ChunkCursor>)> {
        let spans = self.next_spans.as_ref()?;
        let walks = self.walks.iter().zip(spans);
        let chunk_count = walks.fold(1u64, |count, (walk, span)| {
            count.saturating_mul(walk.cell_count(&self.layout, Level::Chunk, span))
        });
        if chunk_count <= max_chunks {
            return Some((self.next()?, None));
        }

        let spans = self.take_object_spans()?;
        let object = self.cells(Level::Object, &spans);
        let first_spans = self.first_spans(Level::Chunk, &|group| spans[group].start);
        let chunk_shape = cell_lengths(&self.cells(Level::Chunk, &first_spans));
        let mut cover = self.cover_by_chunks(&object, &chunk_shape, chunk_count);
        let touches_all = cover != Cover::Partial;
        for (walk, span) in self.walks.iter().zip(&spans) {
            cover = cover.min(self.group_cover(walk, span, &object));
        }
        let task = Task {
            key: self.layout.keys.key(&grid_coordinates(&object)),
            shape: cell_lengths(&object),
            parts: Vec::new(),
            cover,
            touches_all,
        };
        let cursor = ChunkCursor {
            object: spans,
            chunk: first_spans,
        };
        Some((task, Some(cursor)))
    }

    /// Visits up to `count` projections, starting at `cursor`. If more are left, it returns the
    /// cursor from which to continue.
    pub fn next_projections(
        &self,
        mut cursor: ChunkCursor,
        count: u64,
        visit: &mut dyn FnMut(ChunkProjection),
    ) -> Option<ChunkCursor> {
        let object = self.cells(Level::Object, &cursor.object);
        for _ in 0..count {
            visit(self.project(&cursor.chunk, &object));
            let within_object = |group: usize| cursor.object[group].clone();
            if !self.advance(Level::Chunk, &mut cursor.chunk, &within_object) {
                return None;
            }
        }
        Some(cursor)
    }
}
