//! Paths and foreign strings.
//!
//! Paths are stored as strings, since what is not Unicode in one has no meaning on another platform.

use std::ffi::{CStr, CString, OsStr, OsString};
use std::path::{Path, PathBuf};

use crate::error::{Error, ErrorKind, Result};
use crate::impls::proxies::stored_as;

fn unicode(text: &OsStr) -> Result<&str> {
    text.to_str().ok_or_else(|| {
        let message = format_args!(
            "{text:?} is not Unicode, so it cannot be saved unchanged; rename it, or store its bytes through an adapter"
        );
        Error::new(ErrorKind::Unsavable, message)
    })
}

fn without_nul(bytes: Vec<u8>) -> Result<CString> {
    CString::new(bytes)
        .map_err(|error| Error::invalid("a C string cannot hold a zero byte").in_element(error.nul_position()))
}

macro_rules! os_strings {
    ($($Borrowed:ident, $Owned:ident;)*) => {$(
        stored_as!(save $Borrowed as str, |text| *unicode(text.as_ref())?);
        stored_as!(save $Owned as str, |text| *unicode(text.as_ref())?);
        stored_as!(load $Owned as String, |text| text.into());
        stored_as!(load Box<$Borrowed> as $Owned, |text| text.into());
    )*};
}

os_strings! {
    Path, PathBuf;
    OsStr, OsString;
}

stored_as!(save CStr as [u8], |text| *text.to_bytes());
stored_as!(save CString as [u8], |text| *text.to_bytes());
stored_as!(load CString as Vec<u8>, |bytes| without_nul(bytes)?, limit: NonZero);
stored_as!(load Box<CStr> as CString, |text| text.into());
