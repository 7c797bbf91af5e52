//! Archives for streamed worlds.
