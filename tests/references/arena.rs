//! `Arena` and `Targeter`.
