//! Values without children, in both directions.

use std::io::{self, Write};

use super::source::Json;
use crate::error::Result;
use crate::inspect::Item;
use crate::inspect::node::Printable;
use crate::schema::Leaf;

/// The largest integer that an `f64` tells from its neighbours, and so any JSON tool keeps.
const LARGEST_SAFE: u128 = (1 << 53) - 1;

/// Escapes more than JSON has to, so that the output is safe to show in a terminal.
pub(in crate::optional::cli) fn write_text(out: &mut dyn Write, text: &str) -> io::Result<()> {
    out.write_all(b"\"")?;
    let mut written = 0;
    for (at, special) in text.match_indices(|c| matches!(c, '"' | '\\') || Printable::must_escape(c)) {
        out.write_all(&text.as_bytes()[written..at])?;
        written = at + special.len();
        match special {
            "\"" | "\\" => write!(out, "\\{special}")?,
            "\n" => out.write_all(b"\\n")?,
            "\t" => out.write_all(b"\\t")?,
            _ => special.encode_utf16().try_for_each(|unit| write!(out, "\\u{unit:04x}"))?,
        }
    }
    out.write_all(&text.as_bytes()[written..])?;
    out.write_all(b"\"")
}

/// Returns `false`, and writes nothing, for an item that can have children.
pub(in crate::optional::cli) fn write_scalar(out: &mut dyn Write, item: Item<'_>) -> io::Result<bool> {
    match item {
        Item::Bool(value) => write!(out, "{value}"),
        Item::Unsigned(value @ ..=LARGEST_SAFE) => write!(out, "{}", value as u64),
        Item::Signed(value) if value.unsigned_abs() <= LARGEST_SAFE => write!(out, "{}", value as i64),
        Item::F32(value) if value.to_bits() == USUAL_NAN_32 => out.write_all(b"\"NaN\""),
        Item::F64(value) if value.to_bits() == USUAL_NAN_64 => out.write_all(b"\"NaN\""),
        // The shortest digits of this one `f32` lie so near a tie that going through an `f64` can change it.
        Item::F32(value) if value.abs().to_bits() == 0x15ae_43fd => write!(out, "{:?}", f64::from(value)),
        Item::F32(value) if is_plain(value.into()) => write!(out, "{value:?}"),
        Item::F64(value) if is_plain(value) => write!(out, "{value:?}"),
        Item::Unsigned(_) | Item::Signed(_) | Item::F32(_) | Item::F64(_) => write!(out, "\"{item}\""),
        Item::Char(value) => write_text(out, value.encode_utf8(&mut [0; 4])),
        Item::Text(text) | Item::Id(_, Some(text)) => write_text(out, text),
        Item::Id(number, None) => write!(out, "{number}"),
        Item::Target(Some((slot, generation))) => write!(out, "\"{slot}v{generation}\""),
        Item::Entity(Some(number)) => write!(out, "\"e{number}\""),
        Item::Strong(number) | Item::Weak(Some(number)) => write!(out, "\"#{number}\""),
        Item::Target(None) | Item::Entity(None) | Item::Weak(None) => out.write_all(b"\"none\""),
        _ => return Ok(false),
    }
    .map(|()| true)
}

const USUAL_NAN_32: u32 = 0x7fc0_0000;
const USUAL_NAN_64: u64 = 0x7ff8_0000_0000_0000;

/// JavaScript writes -0.0 as 0.
fn is_plain(value: f64) -> bool {
    value.is_finite() && value.to_bits() != (-0.0f64).to_bits()
}

/// A leaf's rows. A string has none: the caller reads that.
pub(super) fn read_leaf(json: Json<'_>, leaf: Leaf) -> Result<[u64; 2]> {
    let bits = match leaf {
        Leaf::Bool => json.boolean()?.into(),
        Leaf::U8 => json.integer::<u8>()?.into(),
        Leaf::U16 => json.integer::<u16>()?.into(),
        Leaf::U32 => json.integer::<u32>()?.into(),
        Leaf::U64 => json.integer::<u64>()?.into(),
        Leaf::U128 => json.integer::<u128>()?,
        Leaf::I8 => json.integer::<i8>()? as u128,
        Leaf::I16 => json.integer::<i16>()? as u128,
        Leaf::I32 => json.integer::<i32>()? as u128,
        Leaf::I64 => json.integer::<i64>()? as u128,
        Leaf::I128 => json.integer::<i128>()? as u128,
        Leaf::F32 => read_float(
            json,
            "f32",
            USUAL_NAN_32.into(),
            |text| text.parse::<f32>().ok().map(|value| value.to_bits().into()),
            |bits| u32::try_from(bits).ok().map(|bits| f32::from_bits(bits).into()),
        )?
        .into(),
        Leaf::F64 => read_float(
            json,
            "f64",
            USUAL_NAN_64,
            |text| text.parse::<f64>().ok().map(f64::to_bits),
            |bits| Some(f64::from_bits(bits)),
        )?
        .into(),
        Leaf::Char => json.parsed("a string of one character", |text| text.parse::<char>().ok())?.into(),
        Leaf::Text => 0,
        Leaf::Target => {
            let live = |text: &str| slot_and_generation(text).filter(|&(_, generation)| generation % 2 == 1);
            let expected = r#"a slot and an odd generation, such as "12v1", or "none""#;
            let (slot, generation) =
                json.parsed(expected, |text| if text == "none" { Some((u32::MAX, 1)) } else { live(text) })?;
            u128::from(generation) << 64 | u128::from(slot.wrapping_add(1))
        }
        Leaf::Entity => read_reference(json, "e", true)?.into(),
    };
    Ok([bits as u64, (bits >> 64) as u64])
}

pub(super) fn slot_and_generation(text: &str) -> Option<(u32, u32)> {
    let (slot, generation) = text.split_once('v')?;
    Some((slot.parse().ok().filter(|&slot| slot != u32::MAX)?, generation.parse().ok()?))
}

/// The number of an entity or a shared object, or 0 for none.
pub(super) fn read_reference(json: Json<'_>, prefix: &str, may_be_none: bool) -> Result<u32> {
    let expected =
        format_args!(r#"a reference such as "{prefix}1"{}"#, if may_be_none { r#", or "none""# } else { "" });
    json.parsed(expected, |text| match text {
        "none" if may_be_none => Some(0),
        _ => text.strip_prefix(prefix)?.parse().ok().filter(|&number| number != 0),
    })
}

fn read_float(
    json: Json<'_>,
    name: &str,
    usual_nan: u64,
    parse: fn(&str) -> Option<u64>,
    value_of: fn(u64) -> Option<f64>,
) -> Result<u64> {
    let text = json.number_text("a number")?;
    let bits = match text.strip_prefix("NaN(0x").and_then(|rest| rest.strip_suffix(')')) {
        Some(hex) => u64::from_str_radix(hex, 16).ok().filter(|&bits| value_of(bits).is_some_and(f64::is_nan)),
        None if text.eq_ignore_ascii_case("nan") => Some(usual_nan),
        None => parse(&text),
    };
    let bits = bits.ok_or_else(|| json.unexpected(r#"a number, "inf", "-inf" or "NaN""#))?;
    match value_of(bits).is_some_and(f64::is_infinite) && text.contains(|c: char| c.is_ascii_digit()) {
        true => {
            Err(json
                .error(format_args!(r#"{} is too large for an `{name}`; write "inf" for infinity"#, json.excerpt())))
        }
        false => Ok(bits),
    }
}

impl Json<'_> {
    /// Takes any spelling of a whole number, such as `5.0` or `1e3`, in quotes or not.
    pub(super) fn integer<T: TryFrom<u128> + TryFrom<i128>>(self) -> Result<T> {
        let (text, name) = (self.number_text("a whole number")?, std::any::type_name::<T>());
        let (is_negative, digits) = text.strip_prefix('-').map_or((false, &*text), |digits| (true, digits));
        let magnitude =
            whole_number(digits).ok_or_else(|| self.unexpected(format_args!("a whole number (`{name}`)")))?;
        let value = match is_negative {
            true => 0i128.checked_sub_unsigned(magnitude).and_then(|value| T::try_from(value).ok()),
            false => T::try_from(magnitude).ok(),
        };
        let value = value.ok_or_else(|| self.error(format_args!("{} does not fit `{name}`", self.excerpt())))?;
        if magnitude > LARGEST_SAFE && !self.is_string() {
            let problem = "is past 2^53, where a JSON tool may have rounded it; check it, and write it in quotes";
            return Err(self.error(format_args!("{} {problem}", self.excerpt())));
        }
        Ok(value)
    }
}

fn whole_number(text: &str) -> Option<u128> {
    if let Ok(plain) = text.parse() {
        return Some(plain);
    }
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let all = format!("{whole}{fraction}");
    let digits = all.trim_end_matches('0');
    let zeros = i64::from(exponent.parse::<i32>().ok()?) + whole.len() as i64 - digits.len() as i64;
    match digits {
        _ if all.is_empty() || !all.bytes().all(|digit| digit.is_ascii_digit()) => None,
        "" => Some(0),
        _ => digits.parse::<u128>().ok()?.checked_mul(10u128.checked_pow(zeros.try_into().ok()?)?),
    }
}
