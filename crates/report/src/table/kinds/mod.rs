//! One builder function per kind of table.

pub mod competition;
pub mod head_to_head;
pub mod ladder;
pub mod metric;
mod rows;
pub mod summaries;
pub mod updates;
