//! What an entity does with the circuit network. Both of the game's formats become the newer one.

use serde::Deserialize;

use super::{Object, Property, properties, take};

#[derive(Debug, Default)]
pub struct Control {
    /// When the entity is enabled.
    pub condition: Option<Condition>,
    pub arithmetic: Option<Arithmetic>,
    pub decider: Option<Decider>,
    /// A constant combinator's signals.
    pub sections: Vec<Section>,
    pub properties: Vec<Property>,
}

#[derive(Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Signal {
    #[serde(rename = "type", default = "item")]
    pub kind: String,
    pub name: String,
    pub quality: Option<String>,
}

/// Which wires a signal is read from.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Networks {
    pub red: bool,
    pub green: bool,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Condition {
    pub first_signal: Option<Signal>,
    pub first_signal_networks: Networks,
    pub comparator: Option<String>,
    pub second_signal: Option<Signal>,
    pub second_signal_networks: Networks,
    pub constant: i32,
    /// `and` or `or`, with the condition before.
    pub compare_type: Option<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Arithmetic {
    pub first_signal: Option<Signal>,
    pub first_signal_networks: Networks,
    pub first_constant: i32,
    pub operation: Option<String>,
    pub second_signal: Option<Signal>,
    pub second_signal_networks: Networks,
    pub second_constant: i32,
    pub output_signal: Option<Signal>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Decider {
    pub conditions: Vec<Condition>,
    pub outputs: Vec<Output>,
}

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Output {
    pub signal: Option<Signal>,
    pub networks: Networks,
    pub copy_count_from_input: bool,
    pub constant: i32,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Section {
    pub index: u16,
    pub group: Option<String>,
    pub filters: Vec<Constant>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Constant {
    pub index: u16,
    #[serde(rename = "type", default = "item")]
    pub kind: String,
    pub name: String,
    pub quality: Option<String>,
    pub comparator: Option<String>,
    pub count: i32,
    pub max_count: Option<u32>,
}

fn item() -> String {
    "item".into()
}

impl Default for Networks {
    fn default() -> Self {
        Self { red: true, green: true }
    }
}

impl Default for Output {
    fn default() -> Self {
        Self { signal: None, networks: Networks::default(), copy_count_from_input: true, constant: 1 }
    }
}

pub(super) fn read(mut json: Object) -> Control {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Sections {
        sections: Vec<Section>,
    }

    let sections = take(&mut json, "sections").map(|Sections { sections }| sections);
    Control {
        condition: take(&mut json, "circuit_condition"),
        arithmetic: take(&mut json, "arithmetic_conditions"),
        decider: take(&mut json, "decider_conditions").or_else(|| old_decider(&mut json)),
        sections: sections.or_else(|| old_constants(&mut json)).unwrap_or_default(),
        properties: properties(json),
    }
}

/// Before version 2, a decider has one condition and one output, in one object.
fn old_decider(json: &mut Object) -> Option<Decider> {
    let mut fields = json.get("decider_conditions")?.as_object()?.clone();
    let output = Output {
        signal: take(&mut fields, "output_signal"),
        copy_count_from_input: take(&mut fields, "copy_count_from_input").unwrap_or(true),
        ..Output::default()
    };
    let condition = Condition::deserialize(fields).ok()?;
    json.remove("decider_conditions");
    Some(Decider { conditions: vec![condition], outputs: vec![output] })
}

/// Before version 2, a constant combinator has no sections.
fn old_constants(json: &mut Object) -> Option<Vec<Section>> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Old {
        index: u16,
        signal: Signal,
        count: i32,
    }

    let upgrade = |Old { index, signal: Signal { kind, name, quality }, count }| Constant {
        index,
        kind,
        name,
        quality,
        comparator: None,
        count,
        max_count: None,
    };
    let filters = take::<Vec<Old>>(json, "filters")?.into_iter().map(upgrade).collect();
    Some(vec![Section { index: 1, group: None, filters }])
}
