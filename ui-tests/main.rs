//! Each case must fail to compile, with the message beside it.
