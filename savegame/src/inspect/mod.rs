//! Reading a save without its types.
