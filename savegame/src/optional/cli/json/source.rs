//! JSON text, taken apart one level at a time.
//!
//! Nothing here recurses, a number keeps its digits, and every part knows its line.

use std::borrow::Cow;
use std::fmt::{self, Display};

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::error::{Error, Result};
use crate::schema::abridge;

/// A file's text, as editors and shells save it: UTF-8 or UTF-16, with or without a byte-order mark.
pub(in crate::optional::cli) fn decode_text(mut bytes: Vec<u8>) -> Result<String> {
    let from_bytes = match bytes[..] {
        [0xff, 0xfe, ..] | [1..0x80, 0, ..] => u16::from_le_bytes,
        [0xfe, 0xff, ..] | [0, 1..0x80, ..] => u16::from_be_bytes,
        [0x89, b'S', b'A', b'V', ..] => {
            return Err(Error::invalid("this is a save; `pack` takes the JSON that `dump` writes"));
        }
        _ => {
            bytes.drain(..if bytes.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 });
            return String::from_utf8(bytes).map_err(|error| {
                let line = line_after(&error.as_bytes()[..error.utf8_error().valid_up_to()]);
                Error::invalid(format_args!("line {line} is not UTF-8; save the file as UTF-8"))
            });
        }
    };
    let (units, rest) = bytes.as_chunks();
    let text = char::decode_utf16(units.iter().map(|&unit| from_bytes(unit))).skip_while(|c| *c == Ok('\u{feff}'));
    let text = text.collect::<Result<String, _>>().ok().filter(|_| rest.is_empty());
    text.ok_or_else(|| Error::invalid("the text is malformed UTF-16; save the file as UTF-8"))
}

fn line_after(text: &[u8]) -> usize {
    1 + text.iter().filter(|&&byte| byte == b'\n').count()
}

/// Quotes the text at fault, and explains the slips that people make by hand.
fn syntax_error(document: &str, error: &serde_json::Error) -> Error {
    let line_start: usize = document.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let (before, rest) = document.split_at(document.floor_char_boundary(line_start + error.column().saturating_sub(1)));
    let advice = match rest {
        _ if document.trim().is_empty() => return Error::invalid("this is empty; `pack` takes what `dump` prints"),
        _ if error.is_eof() => "the text is cut short".to_owned(),
        _ if rest.starts_with(['/', '#']) => "JSON has no comments".to_owned(),
        _ if rest.starts_with(['}', ']']) && before.trim_end().ends_with(',') => {
            "remove the comma before it".to_owned()
        }
        _ if ["NaN", "Inf", "inf"].iter().any(|word| rest.starts_with(word)) => {
            r#"write "NaN" and "inf" in quotes"#.to_owned()
        }
        _ => format!("the text there is `{:.30}`", rest.lines().next().unwrap_or_default()),
    };
    Error::invalid(format_args!("this is not valid JSON: {error}; {advice}"))
}

/// One well-formed value of a document.
#[derive(Clone, Copy)]
pub(super) struct Json<'a> {
    document: &'a str,
    text: &'a str,
}

impl<'a> Json<'a> {
    pub(super) fn parse(document: &'a str) -> Result<Self> {
        let whole = serde_json::from_str::<&RawValue>(document);
        let whole = whole.map_err(|error| syntax_error(document, &error))?;
        Ok(Self { document, text: whole.get() })
    }

    fn part(self, part: &'a RawValue) -> Self {
        Self { text: part.get(), ..self }
    }

    fn offset(self) -> usize {
        self.text.as_ptr().addr() - self.document.as_ptr().addr()
    }

    /// The bytes of the document that come before this value, and in all.
    pub(super) fn progress(self) -> (u64, u64) {
        (self.offset() as u64, self.document.len() as u64)
    }

    #[cold]
    pub(super) fn error(self, problem: impl Display) -> Error {
        Error::invalid(format_args!("{problem} (line {})", line_after(&self.document.as_bytes()[..self.offset()])))
    }

    #[cold]
    pub(super) fn unexpected(self, expected: impl Display) -> Error {
        self.error(format_args!("expected {expected}, found {}", self.excerpt()))
    }

    pub(super) fn excerpt(self) -> &'a str {
        match self.text.as_bytes()[0] {
            b'{' => "an object",
            b'[' => "an array",
            _ => abridge(self.text),
        }
    }

    pub(super) fn is_null(self) -> bool {
        self.text == "null"
    }

    pub(super) fn is_string(self) -> bool {
        self.text.starts_with('"')
    }

    pub(super) fn is_object(self) -> bool {
        self.text.starts_with('{')
    }

    pub(super) fn boolean(self) -> Result<bool> {
        self.text.parse().map_err(|_| self.unexpected("true or false"))
    }

    pub(super) fn string(self) -> Result<Cow<'a, str>> {
        match self.text.strip_prefix('"').and_then(|text| text.strip_suffix('"')) {
            Some(plain) if !plain.contains('\\') => Ok(Cow::Borrowed(plain)),
            Some(_) => {
                serde_json::from_str(self.text).map_err(|_| self.error("this string has half of a surrogate pair"))
            }
            None => Err(self.unexpected("a string")),
        }
    }

    /// A string that has to be in some form.
    pub(super) fn parsed<T>(self, expected: impl Display, parse: impl FnOnce(&str) -> Option<T>) -> Result<T> {
        let value = if self.is_string() { parse(&self.string()?) } else { None };
        value.ok_or_else(|| self.unexpected(expected))
    }

    /// The text of a number, or of a string that stands for one.
    pub(super) fn number_text(self, expected: &str) -> Result<Cow<'a, str>> {
        match self.text.as_bytes()[0] {
            b'"' => self.string(),
            b'-' | b'0'..=b'9' => Ok(Cow::Borrowed(self.text)),
            _ => Err(self.unexpected(expected)),
        }
    }

    pub(super) fn array(self) -> Result<impl ExactSizeIterator<Item = Json<'a>> + use<'a>> {
        let elements = serde_json::from_str::<Vec<&RawValue>>(self.text).map_err(|_| self.unexpected("an array"))?;
        Ok(elements.into_iter().map(move |element| self.part(element)))
    }

    pub(super) fn array_of(self, len: usize) -> Result<impl ExactSizeIterator<Item = Json<'a>> + use<'a>> {
        let elements = self.array()?;
        match elements.len() {
            found if found == len => Ok(elements),
            found => Err(self.error(format_args!("expected an array of length {len}, found one of length {found}"))),
        }
    }

    pub(super) fn pair(self) -> Result<[Json<'a>; 2]> {
        let mut elements = self.array_of(2)?;
        Ok([(); 2].map(|()| elements.next().expect("there are two")))
    }

    /// Reads each element of an array, with its index in the path of any error.
    pub(super) fn each<T>(self, mut read: impl FnMut(Json<'a>) -> Result<T>) -> Result<Vec<T>> {
        self.array()?
            .enumerate()
            .map(|(index, element)| read(element).map_err(|error| error.in_element(index)))
            .collect()
    }

    pub(super) fn object(self) -> Result<Object<'a>> {
        let Members(members) = serde_json::from_str(self.text).map_err(|_| self.unexpected("an object"))?;
        let members = members.into_iter().map(|(name, value)| Ok((self.part(name).string()?, Some(self.part(value)))));
        let mut members = members.collect::<Result<Vec<_>>>()?;
        members.sort_by(|one, other| one.0.cmp(&other.0));
        if let Some([_, (name, Some(repeat))]) = members.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            return Err(repeat.error(format_args!("the key `{}` is written twice", abridge(name))));
        }
        Ok(Object { whole: self, members })
    }
}

/// An object whose members are taken out by name.
pub(super) struct Object<'a> {
    whole: Json<'a>,
    /// Sorted by name. What has been taken is `None`.
    members: Vec<(Cow<'a, str>, Option<Json<'a>>)>,
}

impl<'a> Object<'a> {
    pub(super) fn take(&mut self, name: &str) -> Option<Json<'a>> {
        let index = self.members.binary_search_by(|(member, _)| (**member).cmp(name)).ok()?;
        self.members[index].1.take()
    }

    pub(super) fn missing(&self, name: &str) -> Error {
        self.whole.error(format_args!("`{}` is missing", abridge(name)))
    }

    /// Reads a member, with its name in the path of any error.
    pub(super) fn read<T>(&mut self, name: &str, read: impl FnOnce(Json<'a>) -> Result<T>) -> Result<T> {
        read(self.take(name).ok_or_else(|| self.missing(name))?).map_err(|error| error.in_field(name))
    }

    /// The same for a member that may be absent or `null`.
    pub(super) fn read_any<T>(&mut self, name: &str, read: impl FnOnce(Json<'a>) -> Result<T>) -> Result<Option<T>> {
        self.take(name).filter(|member| !member.is_null()).map(read).transpose().map_err(|error| error.in_field(name))
    }

    /// The members that have not been taken.
    pub(super) fn rest(&self) -> impl Iterator<Item = (&str, Json<'a>)> {
        self.members.iter().filter_map(|(name, member)| Some((&**name, (*member)?)))
    }

    /// Refuses any member that has not been taken.
    pub(super) fn finish(&self) -> Result<()> {
        let unknown = self.rest().next();
        unknown.map_or(Ok(()), |(name, member)| {
            Err(member.error(format_args!("`{}` does not belong here", abridge(name))))
        })
    }
}

/// An object's members as they are written, repeats included.
struct Members<'a>(Vec<(&'a RawValue, &'a RawValue)>);

impl<'a> Deserialize<'a> for Members<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'a> Visitor<'a> for Members<'a> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<M: MapAccess<'a>>(mut self, mut map: M) -> Result<Self, M::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}
