//! The literal bytes of the format.
