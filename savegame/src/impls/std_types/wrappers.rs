//! Wrappers that change how a value behaves, and are stored as the value.

use std::cmp::Reverse;
use std::num::{Saturating, Wrapping};

use super::generic::generic_codec;
use crate::impls::proxies::through;

type Bare<T> = T;

macro_rules! wrappers {
    ($($Wrapper:ident),*) => {$(
        generic_codec!(
            $Wrapper<T: A K> as Bare,
            save: |wrapper| through(&wrapper.0),
            load: |value| $Wrapper(value.0),
            parts: |part| [$Wrapper(part) => A],
        );
    )*};
}

wrappers!(Wrapping, Saturating, Reverse);
