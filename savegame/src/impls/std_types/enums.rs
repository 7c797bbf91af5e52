//! std's enums, which are stored as a derived enum with the same variants would be.

use std::cmp::Ordering;
use std::convert::Infallible;
use std::ops::{Bound, ControlFlow};
use std::result::Result as StdResult;

use super::generic::generic_codec;
use crate::impls::proxies::{stored_as, through};

mod stored {
    crate::impls::proxies::stand_ins! {
        pub enum Result<T, E> { Ok(T), Err(E) }
        pub enum ControlFlow<B, C> { Continue(C), Break(B) }
        pub enum Bound<T> { Included(T), Excluded(T), Unbounded }
        pub enum Ordering { Less, Equal, Greater }
        pub enum Infallible {}
    }
}

generic_codec!(
    StdResult<T: TA TK, E: EA EK> as stored::Result,
    save: |result| match result {
        Ok(value) => stored::Result::Ok(through(value)),
        Err(error) => stored::Result::Err(through(error)),
    },
    load: |result| match result {
        stored::Result::Ok(value) => Ok(value.0),
        stored::Result::Err(error) => Err(error.0),
    },
    parts: |part| [Ok(part) => TA, Err(part) => EA],
);

generic_codec!(
    ControlFlow<B: BA BK, C: CA CK> as stored::ControlFlow,
    save: |flow| match flow {
        ControlFlow::Continue(value) => stored::ControlFlow::Continue(through(value)),
        ControlFlow::Break(value) => stored::ControlFlow::Break(through(value)),
    },
    load: |flow| match flow {
        stored::ControlFlow::Continue(value) => ControlFlow::Continue(value.0),
        stored::ControlFlow::Break(value) => ControlFlow::Break(value.0),
    },
    parts: |part| [ControlFlow::Continue(part) => CA, ControlFlow::Break(part) => BA],
);

generic_codec!(
    Bound<T: A K> as stored::Bound,
    save: |bound| match bound {
        Bound::Included(value) => stored::Bound::Included(through(value)),
        Bound::Excluded(value) => stored::Bound::Excluded(through(value)),
        Bound::Unbounded => stored::Bound::Unbounded,
    },
    load: |bound| match bound {
        stored::Bound::Included(value) => Bound::Included(value.0),
        stored::Bound::Excluded(value) => Bound::Excluded(value.0),
        stored::Bound::Unbounded => Bound::Unbounded,
    },
    parts: |part| [Bound::Included(part) | Bound::Excluded(part) => A],
);

stored_as!(
    Ordering as stored::Ordering,
    |ordering| match ordering {
        Ordering::Less => stored::Ordering::Less,
        Ordering::Equal => stored::Ordering::Equal,
        Ordering::Greater => stored::Ordering::Greater,
    },
    |ordering| match ordering {
        stored::Ordering::Less => Ordering::Less,
        stored::Ordering::Equal => Ordering::Equal,
        stored::Ordering::Greater => Ordering::Greater,
    },
);

fn absurd<T>(never: Infallible) -> T {
    match never {}
}

#[allow(unreachable_code, unused_variables)]
const _: () = {
    stored_as!(Infallible as stored::Infallible, |never| absurd(*never), |never| match never {});
};
