//! Reading saves without their types.
