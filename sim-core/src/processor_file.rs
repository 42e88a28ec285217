//! Processor files: parameters as TOML.

use crate::parameters::{figure, not_a_figure};
use crate::{Parameter, ParameterError};
use toml::{Table, Value};

/// The newest version of the file format.
const FORMAT: i64 = 1;

/// A processor file as it is written: a base, and the figures that differ from the base's.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ProcessorFile {
    /// What the processor is called.
    pub name: Option<String>,
    /// One line about it.
    pub description: Option<String>,
    /// The built-in processor that supplies whatever the file leaves out.
    pub base: Option<String>,
    /// The figures, in the file's order.
    pub parameters: Vec<Parameter>,
}

impl ProcessorFile {
    /// Reads a file's text. `origin` is the source of figures that name none.
    pub fn parse(text: &str, origin: &str) -> Result<Self, ParameterError> {
        let mut table: Table = text.parse().map_err(|error: toml::de::Error| {
            let line = error.span().map_or(0, |span| text[..span.start].matches('\n').count());
            ParameterError(format!("line {}: {}", line + 1, error.message()))
        })?;
        if let Some(format) = table.remove("format").filter(|f| f.as_integer() != Some(FORMAT)) {
            let message =
                format!("this release reads `format = {FORMAT}`, not `format = {format}`");
            return Err(ParameterError(message));
        }
        let mut text_of = |key| match table.remove(key) {
            None => Ok(None),
            Some(Value::String(text)) => Ok(Some(text)),
            Some(Value::Integer(number)) => Ok(Some(number.to_string())),
            Some(other) => Err(ParameterError(format!("`{key}` must be a string, not {other}"))),
        };
        let (name, description, base) =
            (text_of("name")?, text_of("description")?, text_of("base")?);
        let mut parameters = Vec::new();
        flatten("", table, origin, &mut parameters)?;
        Ok(Self { name, description, base, parameters })
    }

    /// The file's text.
    pub fn to_toml(&self) -> String {
        let mut text = format!("format = {FORMAT}\n");
        let heads =
            [("name", &self.name), ("base", &self.base), ("description", &self.description)];
        for (key, value) in heads {
            text.extend(value.as_deref().map(|value| format!("{key} = {}\n", Value::from(value))));
        }
        let mut current = "";
        for Parameter { key, value, source } in &self.parameters {
            let (section, name) = key.rsplit_once('.').unwrap_or(("", key));
            if std::mem::replace(&mut current, section) != section {
                text += &format!("\n[{section}]\n");
            }
            text +=
                &format!("{name} = {{ value = {value}, source = {} }}\n", Value::from(&**source));
        }
        text
    }
}

fn flatten(
    prefix: &str,
    table: Table,
    origin: &str,
    parameters: &mut Vec<Parameter>,
) -> Result<(), ParameterError> {
    for (name, entry) in table {
        let key = format!("{prefix}{name}");
        let (value, source) = match &entry {
            Value::Table(sourced) if sourced.contains_key("value") => {
                if let Some(stray) = sourced.keys().find(|k| !matches!(&***k, "value" | "source")) {
                    let message = format!("`{key}` holds `value` and `source`, not `{stray}`");
                    return Err(ParameterError(message));
                }
                (&sourced["value"], sourced.get("source").and_then(Value::as_str))
            }
            Value::Table(section) => {
                flatten(&format!("{key}."), section.clone(), origin, parameters)?;
                continue;
            }
            plain => (plain, None),
        };
        let value = figure(value).ok_or_else(|| not_a_figure(&key, value))?;
        parameters.push(Parameter { key, value, source: source.unwrap_or(origin).to_owned() });
    }
    Ok(())
}
